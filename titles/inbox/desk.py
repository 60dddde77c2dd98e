"""The queue of queries and of players' and organisers' requests, with what helps to answer each."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import mark_safe
from django.utils.translation import get_language_info

from registry.accounts.duplicates import in_link_order
from registry.accounts.search import search
from registry.core.changes import Actor, one_at_a_time
from registry.core.refusal import Refusal
from registry.desk.acts import Act, ActForm, MessageForm, NoteForm, TellOrganiserForm, came_from, never
from registry.desk.cells import badge, desk_url, link_to
from registry.desk.inbox import Line, Queue
from registry.desk.lists import choice_filter, ticked
from registry.desk.pages import Page
from registry.desk.site import HomeItem
from registry.mail import outbox
from registry.models import Account, Action, Player, Request
from registry.models.log import logged_about
from registry.models.people import Power
from registry.models.requests import FROM_PLAYER, IS_QUERY, UNANSWERED, VISITORS_KINDS
from registry.scoring.packing import digest
from registry.web.access import powers
from registry.web.fields import Readers, ReasonField
from titles.claims.services import claim_facts
from titles.inbox import services
from titles.inbox.drafts import draft
from titles.players.desk import played_context
from titles.players.desk_acts import OtherPlayerForm
from titles.players.linking import current
from titles.privacy.desk import EraseForm
from titles.privacy.files import much_to_read_again
from titles.standings.previews import PreviewedAct

Kind = Request.Kind

_CANDIDATES_SHOWN = 10
_MOST_AT_ONCE = 200
# For each kind of query, the slugs of the acts on a player that may answer it.
_FITTING: dict[str, tuple[str, ...]] = {
    Kind.MISSING: ("link", "adjust"),
    Kind.DETAILS: ("edit",),
    Kind.DUPLICATE: ("link",),
    Kind.DEATH: ("died",),
    Kind.HIDE: ("hide",),
    Kind.ERASE: ("hide", "export", "erase"),
    Kind.OTHER: ("export",),
}
# The kinds of query that can give or take a whole record.
_NEED_PROOF = {Kind.DUPLICATE, Kind.MISSING, Kind.HIDE, Kind.ERASE}
_SENDERS = {
    "visitors": ("Visitors", lambda found: found.filter(IS_QUERY, proved=False)),
    "players": ("Players", lambda found: found.filter(FROM_PLAYER | Q(proved=True))),
    "organisers": ("Organisers", lambda found: found.exclude(FROM_PLAYER | Q(organiser=None))),
}
# For how a reply has gone: the badge's tone, and its words.
_REPLY_STATES = {
    "sent": ("done", "Sent"),
    "filed": ("failed", "Reply not mailed: no mail server is set up"),
    "waiting": ("waiting", "Reply waiting to go"),
    "refused": ("failed", "Reply bounced"),
    "given up": ("failed", "Reply could not be sent"),
}


class Offer(NamedTuple):
    """An act on a query's page."""

    label: str
    url: str
    other: str  # the player that its form asks for, if that is known
    at_once: bool  # it needs nothing typed, so the page sends its form


def _asking(kind: str) -> Any:
    return lambda found: found.filter(Q(kind=kind) | Q(also__contains=kind))


class ReplyTextForm(ActForm):
    reason = ReasonField(Readers.SENDER, label="Your reply", max_length=4000, widget=forms.Textarea({"rows": 8}))


class ReplyForm(ReplyTextForm):
    email = forms.EmailField(label="To", max_length=150, required=False)
    keep_open = forms.BooleanField(label="Keep it in the queue: there is more to do", required=False)
    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    def set_up(self) -> None:
        query = self.subject
        if not services.is_readable_query(query):
            return
        text, left = draft(query)
        self.not_done = [VISITORS_KINDS[kind] for kind in left if kind not in (Kind.OTHER, Kind.ERASE)]
        self.asks_more = Kind.OTHER in left
        self.language = get_language_info(query.language)["name"]
        self.english = "" if query.language == settings.LANGUAGE_CODE else draft(query, settings.LANGUAGE_CODE).text
        self.initial.update({"reason": text, "seen": digest(text), "email": query.email})
        self.initial["keep_open"] = Kind.ERASE in query.kinds and query.waiting
        self.fields["reason"].widget.attrs["lang"] = query.language
        if query.reply and outbox.progress_of(query.reply).failed and (earlier := _to_send_again(query)):
            self.initial["reason"], self.not_done, self.asks_more = earlier, [], False
            self.english = self.english if earlier == text else ""
        # A draft that was not edited gives way to the new one, which the service then asks to have read.
        if self.is_bound and self.data.get("seen") == digest(self.data.get("reason", "").replace("\r\n", "\n")):
            self.replace_sent("reason", text)

    def clean_reason(self) -> str:
        return str(self.cleaned_data["reason"]).replace("\r\n", "\n")


def _to_send_again(query: Request) -> str:
    """The text of the latest reply, unless something has since been done to the player."""
    latest = query.replies.last()
    if latest is None or (query.player and logged_about(query.player).filter(pk__gt=latest.pk).exists()):
        return ""
    return latest.why


class QueriesField(forms.ModelMultipleChoiceField[Request]):
    def label_from_instance(self, query: Request) -> str:
        language = get_language_info(query.language)["name"]
        return f"{query}, from {query.name or query.email}, in {language}: {query.subject}"


class ReplyToManyForm(ReplyTextForm):
    queries = QueriesField(Request.objects.none(), label="To", widget=forms.CheckboxSelectMultiple)

    def set_up(self) -> None:
        given = self.sent.getlist("queries") if self.is_bound else self.initial.get("queries", "").split(",")
        self.initial["queries"] = keys = [key for key in given if key.isdecimal() and len(key) < 16]
        found = Request.objects.filter(IS_QUERY, pk__in=keys).order_by("pk")
        self.fields["queries"].queryset = found  # type: ignore[attr-defined]


class BounceForm(ActForm):
    reason = ReasonField(Readers.STAFF, label="What the notice said", required=False)


class WhichPlayerForm(NoteForm, OtherPlayerForm):
    def set_up(self) -> None:
        self.fields["other"].label = "The player"


class AnswerForm(ActForm):
    """Says who reads the answer, where that is a player."""

    def set_up(self) -> None:
        for field in self.fields.values():
            if self.subject.from_player and isinstance(field, ReasonField) and field.readers is Readers.ORGANISER:
                field.label = str(field.label).replace("organiser", "player")
                field.declare(Readers.SENDER)


class GrantRequestForm(AnswerForm, NoteForm, MessageForm, EraseForm):
    pass


class DeclineRequestForm(AnswerForm, TellOrganiserForm):
    pass


class RequestPage(Page[Request]):
    help = "secretary/inbox"
    section = "Work"
    order = 3
    about = (
        "Anyone can send a query, in any name. It is proved only if the sender was signed in, and holds that player. "
        "Players and organisers also send requests, which you grant or decline. They are told the answer."
    )
    list_display = ("reference", "asks_for", "whom", "sent_by", "proof", "received_at", "state")
    list_filter = (
        "status",
        choice_filter("sender", "sent_by", _SENDERS),
        choice_filter("kind", "kind__exact", {kind.value: (kind.label, _asking(kind)) for kind in Kind}),
        "organiser",
    )
    actions = ("reply_to_selected", "close_selected", "close_as_spam", "reopen_selected")
    list_select_related = ("account__player", "organiser", "submission__event", "reply", "sign_in")
    search_fields = (
        "name",
        "email",
        "sign_in__email",
        "about",
        "account__player__name",
        "text",
        "player_ref",
        "wanted",
    )
    search_help_text = "Its number, or any name, id, address or word in it."
    ordering = ("-received_at", "-pk")
    detail_template = "desk/request.html"
    acts = [
        PreviewedAct(
            slug="grant",
            label="Grant it",
            service=services.grant_request,
            long=lambda form: form.subject.kind == Kind.ERASE and much_to_read_again(),
            form=GrantRequestForm,
            done="The request is granted, and carried out.",
            offered=services.can_decide,
            power=Power.CORRECT,
            secretary_only_if=lambda request: request.kind == Kind.ERASE,
            tone="primary",
            template="desk/grant_request.html",
        ),
        Act(
            slug="decline",
            label="Decline",
            service=services.decline_request,
            form=DeclineRequestForm,
            done="The request is declined.",
            offered=services.can_decide,
            power=Power.CORRECT,
        ),
        Act(
            slug="reply",
            label="Reply by mail",
            service=services.answer_query,
            form=ReplyForm,
            done="Your reply is on its way.",
            button="Send the reply",
            offered=services.is_readable_query,
            power=Power.CORRECT,
            template="desk/query_reply.html",
            context=lambda query: {"replies": _replies(query)},
        ),
        Act(
            slug="bounced",
            label="The reply came back",
            service=services.mark_bounced,
            form=BounceForm,
            about="For when a notice in the office's mailbox says that the latest reply was not delivered.",
            done="The query is waiting again. Correct the address, and send the reply again.",
            button="Mark it as bounced",
            offered=services.can_mark_bounced,
            help="secretary/inbox#when-a-reply-does-not-arrive",
            power=Power.CORRECT,
        ),
        Act(
            slug="player",
            label="Say which player it is about",
            service=services.name_player,
            form=WhichPlayerForm,
            about="It is then shown beside what they played. It goes into their export, and is erased with them.",
            done="The query is filed with that player.",
            button="Save",
            offered=services.is_readable_query,
            power=Power.CORRECT,
        ),
        Act(
            slug="close",
            label="Close without a reply",
            service=services.close_query,
            form=NoteForm,
            done="The query is closed. No mail was sent.",
            offered=services.can_close,
            power=Power.CORRECT,
        ),
        Act(
            slug="spam",
            label="Close as spam",
            service=partial(services.close_query, spam=True),
            form=NoteForm,
            done="The query is closed as spam. No mail was sent.",
            offered=services.can_close,
            power=Power.CORRECT,
        ),
        Act(
            slug="reopen",
            label="Reopen",
            service=services.reopen_query,
            form=NoteForm,
            done="The query is waiting again.",
            offered=services.can_reopen,
            power=Power.CORRECT,
        ),
        Act(
            slug="erase",
            help="secretary/privacy#erase-someone",
            label="Erase only this query",
            service=services.erase_query,
            form=NoteForm,
            about="Its names, address and text go, and so do the replies. No player changes. It cannot be undone.",
            done="The query is erased.",
            offered=services.is_readable_query,
            tone="danger",
        ),
    ]
    list_acts = [
        Act(
            slug="reply-selected",
            label="Send one reply to several queries",
            service=services.answer_queries,
            form=ReplyToManyForm,
            about="Each gets a mail of its own. Your text is not translated: only the lines around it are.",
            done="Replies on their way: {result:,}.",
            button="Send the reply",
            offered=never,  # reached from the list's ticks
            power=Power.CORRECT,
        )
    ]

    def has_correct_permission(self, request: HttpRequest) -> bool:
        return Power.CORRECT in powers(request)

    @admin.action(description="Close the selected queries as spam", permissions=["correct"])
    def close_as_spam(self, request: HttpRequest, selected: QuerySet[Request]) -> None:
        self._for_each(request, selected, partial(services.close_query, spam=True), "Queries closed as spam")

    @admin.action(description="Close the selected queries without a reply", permissions=["correct"])
    def close_selected(self, request: HttpRequest, selected: QuerySet[Request]) -> None:
        self._for_each(request, selected, services.close_query, "Queries closed without a reply")

    @admin.action(description="Reopen the selected queries", permissions=["correct"])
    def reopen_selected(self, request: HttpRequest, selected: QuerySet[Request]) -> None:
        self._for_each(request, selected, services.reopen_query, "Queries reopened")

    @admin.action(description="Send one reply to the selected queries", permissions=["correct"])
    def reply_to_selected(self, request: HttpRequest, selected: QuerySet[Request]) -> HttpResponse:
        keys = ",".join(str(row.pk) for row in self._ticked(request, selected))
        return redirect(f"{self.act_url('reply-selected')}?queries={keys}")

    def _ticked(self, request: HttpRequest, selected: QuerySet[Request]) -> list[Request]:
        rows = ticked(request, selected)
        if others := rows.exclude(IS_QUERY).count():
            self.message_user(request, f"Requests left out: {others:,}. Open each to decide.", "warning")
        if rows.count() - others > _MOST_AT_ONCE:
            self.message_user(request, f"This takes the first {_MOST_AT_ONCE} queries only.", "warning")
        return list(rows.filter(IS_QUERY)[:_MOST_AT_ONCE])

    def _for_each(self, request: HttpRequest, selected: QuerySet[Request], service: Any, done: str) -> None:
        count, actor = 0, Actor.of(request.user)
        with one_at_a_time():
            for query in self._ticked(request, selected):
                try:
                    service(actor, query)
                    count += 1
                except Refusal as refusal:
                    self.message_user(request, f"{query} was left as it is. {refusal}", "warning")
        self.message_user(request, f"{done}: {count:,}.", "success" if count else "info")

    @admin.display(description="Kind", ordering="kind")
    def asks_for(self, row: Request) -> str:
        return " / ".join(Kind(kind).label for kind in row.kinds)

    @admin.display(description="Number")
    def reference(self, row: Request) -> str:
        return str(row)

    @admin.display(description="About")
    def whom(self, row: Request) -> str:
        found = row.player or row.submission
        return link_to(found) if found else row.about or row.player_ref

    @admin.display(description="From")
    def sent_by(self, row: Request) -> str:
        if row.from_player or row.proved or row.sign_in:
            return row.sign_in.email if row.sign_in else "A player"
        return link_to(row.organiser) if row.organiser else row.name

    def proof(self, row: Request) -> str:
        words = _proof(row)
        return words and badge({"Proved": "done", "No longer proved": "failed"}.get(words, "waiting"), words)

    def state(self, row: Request) -> str:
        if row.reply and not row.erased and row.status in (Request.Status.OPEN, Request.Status.ANSWERED):
            state = outbox.progress_of(row.reply).state
            if state != "sent" and not (state == "filed" and row.waiting):
                return badge(*_REPLY_STATES[state])
        text = "Erased" if row.erased and row.is_query else row.get_status_display()
        return badge("waiting" if row.status in UNANSWERED else "done", text)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Request]:
        return Request.objects.with_proof().prefetch_related("reply__deliveries").order_by(*self.ordering)

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        found, repeats = super().get_search_results(request, queryset, search_term)
        number = search_term.lower().removeprefix("query").removeprefix("request").strip()
        if number.isdecimal() and len(number) < 16:
            found |= queryset.filter(Q(earlier_number=int(number)) | Q(earlier_number=None, pk=int(number)))
        return found, repeats

    def facts(self, row: Request) -> Iterator[tuple[str, object]]:
        yield from (("State", self.state(row)), ("Subject", row.subject), ("Proof", self.proof(row)))
        yield from (("Organiser", row.organiser if row.from_player else None), ("Id", row.player_ref))
        yield from (("Player", _player_of(row.account)), ("Result", row.submission and link_to(row.submission)))
        yield "New name" if row.kind in (Kind.RENAME, Kind.EDIT) else "New id", row.wanted
        yield "To be linked with" if row.kind == Kind.JOIN else "Who has it now", _player_of(row.new_account)
        yield from (("Player's name, as given", row.about), ("Other record, as given", row.other))
        yield from (("From", self.sent_by(row)), ("E-mail address", "" if row.sign_in else row.email))
        if row.sign_in:
            claims = row.sign_in.claims.held().select_related("account__organiser", "account__player").order_by("pk")
            held = ((_player_of(claim.account), claim.account, claim.get_proof_display()) for claim in claims)
            yield "The sender holds", format_html_join(mark_safe("<br>"), "{}, by {}. {}.", held) or "No player"
        if row.kind == Kind.CLAIM:
            yield from claim_facts(row)
        yield from (("Received", row.received_at), ("Answer", row.answer))

    def details(self, request: HttpRequest, row: Request) -> dict[str, Any]:
        if row.erased:
            return {}
        context: dict[str, Any] = {"proof": _proof(row), "me": settings.SITE_URL + reverse("me:home")}
        if row.is_query:
            context |= _help_with_query(request, row) | {"replies": _replies(row)}
            context["needs_proof"] = row.waiting and not _NEED_PROOF.isdisjoint(row.kinds)
            if row.waiting and self.has_correct_permission(request):
                urls = {slug: self.act_url(slug, row) for slug in ("reply", "spam", "close")}
                context |= {"form": ReplyForm(row), "urls": urls}
                context["buttons"] = [(act, url) for act, url in self.buttons(request, row) if act.slug not in urls]
            return context
        about = Q(pk=row.account_id)
        if row.from_player:  # it is about whole players
            about = Q(player__in=[one.player_id for one in (row.account, row.new_account) if one])
        return context | (played_context(request, Account.objects.filter(about)) if row.account else {})

    def on_home(self) -> Iterator[HomeItem]:
        yield Queue(
            self.list_title,
            Request.objects.filter(status=Request.Status.OPEN)
            .with_proof()
            .select_related("organiser", "account__player", "sign_in")
            .prefetch_related("reply__deliveries"),
            self.list_url(status__exact="open"),
            5,
            kind="Query or request",
            power=Power.CORRECT,
            secretary_only=Q(kind=Kind.ERASE) & ~IS_QUERY,
            line=self._line,
        )

    def _line(self, row: Request) -> Line:
        sender = row.player if row.still_proved else self.sent_by(row) if row.sign_in else row.organiser or row.name
        return Line(
            f"{row}: {row.subject}",
            format_html("{} {} {}", sender, self.proof(row), self.state(row) if row.reply else ""),
        )


def _proof(row: Request) -> str:
    """Whether the sender is known to be the player. Empty for an organiser's request."""
    if row.erased or not (row.is_query or row.from_player):
        return ""
    if row.kind == Kind.CLAIM:
        return "The organiser vouched" if row.proved else "Not proved"
    return "Proved" if row.still_proved else "No longer proved" if row.proved else "Not proved"


def _player_of(account: Account | None) -> str:
    return link_to(account.player, f"{account.player}, player {account.player_id}") if account else ""


def _replies(query: Request) -> list[tuple[Action, str, str]]:
    """Each reply, with a badge for how it has gone, and the mail server's words."""
    went = {mail.key: outbox.progress_of(mail) for mail in query.mails}
    found = [(reply, went[key]) for reply in query.replies if (key := f"{query.mail_key}{reply.pk}") in went]
    return [(reply, badge(*_REPLY_STATES[one.state]), one.words) for reply, one in found]


def _help_with_query(request: HttpRequest, query: Request) -> dict[str, Any]:
    """Whom a query may be about, what they played, and the acts that fit."""
    player, fitting = query.player, [slug for kind in query.kinds for slug in _FITTING[kind]]

    def links(row: Player | Request, slugs: Collection[str], text: str = "", other: object = "") -> list[Offer]:
        """Those of the row's acts that this user is offered. Each comes back to the query afterwards."""
        page: Any = admin.site.get_model_admin(type(row))
        given = urlencode({"reason": str(query), "then": came_from(request) or desk_url(query)})
        return [
            Offer(text or act.label, f"{url}?{given}", str(other), at_once=bool(other) or act.slug == "hide")
            for act, url in page.buttons(request, row)
            if act.slug in slugs
        ]

    def links_for(candidate: Player) -> list[Offer]:
        if player:
            staying, linked = in_link_order(player, candidate)
            return links(staying, ("link",), "Link them", other=linked.pk)
        return links(query, ("player",), "It is this player", other=candidate.pk)

    names = [query.other, query.about]
    if player and {Kind.MISSING, Kind.DUPLICATE, Kind.ERASE} & set(query.kinds):
        names.append(player.name)  # they may have played under another id
    names = [name for name in dict.fromkeys(names) if name]
    candidates = [found for found in _players_called(names) if found != player]
    context = {
        "player": player,
        "fitting": links(player, fitting) if player else [],
        "sought": names,
        "candidates": [(found, links_for(found)) for found in candidates[:_CANDIDATES_SHOWN]],
        "more": len(candidates) > _CANDIDATES_SHOWN,
    }
    meant = [player] if player else candidates
    return context | (played_context(request, meant[0].accounts.all()) if len(meant) == 1 else {})


def _players_called(names: list[str]) -> list[Player]:
    """The players whom a search for any of these names finds. Those who have earned come first."""
    groups = (Player.objects.filter(standing__isnull=False), Player.objects.all())
    numbers = [number for among in groups for name in names for number in search(name, among)]
    found = Player.objects.select_related("standing").prefetch_related("accounts__organiser").in_bulk(numbers)
    return list(dict.fromkeys(current(found[number]) for number in numbers if number in found))
