"""The queue of visitors' queries and organisers' requests, with what helps to answer each."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest

from registry.accounts.duplicates import in_link_order
from registry.accounts.search import search
from registry.desk.acts import Act, ActForm, MessageForm, NoteForm, TellOrganiserForm
from registry.desk.cells import badge, desk_url, link_to
from registry.desk.lists import choice_filter
from registry.desk.pages import Page
from registry.desk.site import HomeItem, Queue
from registry.models import Account, Player, Request
from registry.models.people import Power
from registry.web.fields import Readers, ReasonField
from titles.inbox import services
from titles.players.desk import played_context
from titles.players.desk_acts import OtherPlayerForm
from titles.players.linking import current
from titles.privacy.desk import EraseForm
from titles.privacy.files import much_to_read_again
from titles.standings.previews import PreviewedAct

Kind = Request.Kind

_CANDIDATES_SHOWN = 10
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
_SENDERS = {
    "visitors": ("Visitors", lambda found: found.filter(organiser=None)),
    "organisers": ("Organisers", lambda found: found.exclude(organiser=None)),
}


class ReplyForm(ActForm):
    reason = ReasonField(Readers.SENDER, label="Your reply", max_length=4000, widget=forms.Textarea({"rows": 8}))
    keep_open = forms.BooleanField(label="Keep it in the queue: there is more to do", required=False)


class WhichPlayerForm(NoteForm, OtherPlayerForm):
    def set_up(self) -> None:
        self.fields["other"].label = "The player"


class GrantRequestForm(NoteForm, MessageForm, EraseForm):
    pass


class RequestPage(Page[Request]):
    help = "secretary/inbox"
    section = "Work"
    order = 3
    about = (
        "Anyone can send a query, in any name, and nothing in it has been checked. Organisers send requests through "
        "the API or by a roster, and your answer goes to their feed and by e-mail."
    )
    list_display = ("reference", "kind", "whom", "sent_by", "received_at", "state")
    list_filter = ("status", choice_filter("sender", "sent_by", _SENDERS), "kind", "organiser")
    list_select_related = ("account__player", "organiser", "submission__event")
    search_fields = ("name", "email", "about", "account__player__name", "text", "player_ref", "wanted")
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
            form=TellOrganiserForm,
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
            tone="primary",
            template="desk/query_reply.html",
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

    @admin.display(description="Number")
    def reference(self, row: Request) -> str:
        return str(row)

    @admin.display(description="About")
    def whom(self, row: Request) -> str:
        found = row.player or row.submission
        return link_to(found) if found else row.about or row.player_ref

    @admin.display(description="From")
    def sent_by(self, row: Request) -> str:
        return link_to(row.organiser) if row.organiser else row.name

    def state(self, row: Request) -> str:
        text = "Erased" if row.erased and row.from_visitor else row.get_status_display()
        return badge("waiting" if row.waiting else "done", text)

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        found, repeats = super().get_search_results(request, queryset, search_term)
        number = search_term.lower().removeprefix("query").removeprefix("request").strip()
        if number.isdecimal() and len(number) < 16:
            found |= queryset.filter(Q(earlier_number=int(number)) | Q(earlier_number=None, pk=int(number)))
        return found, repeats

    def facts(self, row: Request) -> Iterator[tuple[str, object]]:
        yield from (("State", self.state(row)), ("Subject", row.subject), ("Id", row.player_ref))
        yield from (("Player", _player_of(row.account)), ("Result", row.submission and link_to(row.submission)))
        yield "New name" if row.kind == Kind.RENAME else "New id", row.wanted
        yield "Who has it now", _player_of(row.new_account)
        yield from (("Player's name, as given", row.about), ("Other record, as given", row.other))
        yield from (("From", self.sent_by(row)), ("E-mail address", row.email), ("Received", row.received_at))

    def details(self, request: HttpRequest, row: Request) -> dict[str, Any]:
        if row.erased:
            return {}
        if row.from_visitor:
            return _help_with_query(request, row)
        return played_context(request, Account.objects.filter(pk=row.account.pk)) if row.account else {}

    def on_home(self) -> Iterator[HomeItem]:
        count = Request.objects.filter(status=Request.Status.OPEN).count()
        yield Queue(self.list_title, count, self.list_url(status__exact="open"), 5)


def _player_of(account: Account | None) -> str:
    return link_to(account.player, f"{account.player}, player {account.player_id}") if account else ""


def _help_with_query(request: HttpRequest, query: Request) -> dict[str, Any]:
    """Whom a query may be about, what they played, and the acts that fit."""
    player, fitting = query.player, _FITTING[query.kind]

    def links(row: Player | Request, slugs: tuple[str, ...], text: str = "", **initial: int) -> list[tuple[str, str]]:
        """Links to those of the row's acts that this user is offered. Each comes back to the query afterwards."""
        page: Any = admin.site.get_model_admin(type(row))
        given = urlencode({**initial, "reason": str(query), "then": desk_url(query)})
        return [(text or act.label, f"{url}?{given}") for act, url in page.buttons(request, row) if act.slug in slugs]

    def links_for(candidate: Player) -> list[tuple[str, str]]:
        if player:
            staying, linked = in_link_order(player, candidate)
            return links(staying, ("link",), "Link them", other=linked.pk)
        return links(query, ("player",), "It is this player", other=candidate.pk) + links(candidate, fitting)

    names = [query.other, query.about]
    if player and query.kind in (Kind.MISSING, Kind.DUPLICATE, Kind.ERASE):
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
