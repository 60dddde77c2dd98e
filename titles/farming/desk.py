"""Signs of farming, and spans of results that were withdrawn."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import admin
from django.db.models import Max, Min, Q, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html_join
from django.utils.text import Truncator

from registry.core.changes import Actor
from registry.core.refusal import Refusal
from registry.desk.acts import Act, ActForm, ActPage, MessageForm, NoteForm, ReasonForm, always
from registry.desk.cells import badge, desk_url, link_to
from registry.desk.inbox import Line, Queue
from registry.desk.lists import choice_filter, ticked
from registry.desk.pages import Page
from registry.desk.site import HomeItem
from registry.models import Account, Event, Sign, Withdrawal
from registry.models.people import Power
from registry.web.access import powers
from titles.farming import signs, withdrawals
from titles.players.desk import played_context
from titles.players.desk_acts import SpanForm
from titles.standings import long_work
from titles.standings.previews import PreviewedAct

_MOST_AT_ONCE, _SEATS_SHOWN = 300, 400
_MEANS = {
    "too-many-boards": "Is in events of more than {boards_a_day} boards in all that end on one day.",
    "streak": "Is first in {streak_wins} or more of {streak_events} events in a row.",
    "quick-title": "Won {quick_points} points or more, less than {quick_days} days after its first event.",
    "closed-circle": "Is in {circle_events} events with exactly the same players, in less than {circle_days} days.",
}


class DismissForm(NoteForm):
    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    def set_up(self) -> None:
        self.initial["seen"] = signs.as_seen(self.subject)


def _figure(label: str) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=2, max_value=100_000)


class FiguresForm(ReasonForm):
    boards_a_day = _figure("Too many boards: more in a day than")
    streak_wins = _figure("A streak: this many wins")
    streak_events = _figure("in this many events in a row")
    quick_points = _figure("Many points very soon: this many")
    quick_days = _figure("in fewer days after the first event than")
    circle_events = _figure("A closed circle: this many events with the same players")
    circle_days = _figure("fewer days apart than")

    def set_up(self) -> None:
        self.initial = asdict(signs.figures())


STATES = {
    "open": ("Open", lambda found: found.filter(open=True)),
    "dismissed": ("Dismissed", lambda found: found.filter(open=False)),
}


class SignPage(Page[Sign]):
    help = "secretary/farming"
    section = "Players"
    order = 3
    about = "A sign is a reason to look. It is never public, and takes no points. New results count within minutes."
    list_display = ("__str__", "name", "evidence", "state")
    list_filter = (choice_filter("state", "state", STATES), "kind")
    list_select_related = ("account__organiser",)
    ordering = ("-open", "kind", "pk")
    detail_template = "desk/sign.html"
    list_acts = [
        Act(
            slug="figures",
            label="Change the figures",
            service=signs.set_figures,
            form=FiguresForm,
            done="The signs are being worked out again.",
        )
    ]
    acts = [
        Act(
            slug="dismiss",
            label="Dismiss",
            service=signs.dismiss_sign,
            form=DismissForm,
            about="It comes back if another event shows it.",
            done="The sign is dismissed.",
            offered=lambda sign: sign.open,
            at_once=always,
        ),
        Act(
            slug="reopen",
            label="Reopen",
            service=signs.reopen_sign,
            form=NoteForm,
            done="The sign is open again.",
            offered=lambda sign: bool(sign.events) and not sign.open,
        ),
    ]

    actions = ["dismiss_selected", "reopen_selected"]

    def has_govern_permission(self, request: HttpRequest) -> bool:
        return Power.GOVERN in powers(request)

    @admin.action(description="Dismiss the selected signs", permissions=["govern"])
    def dismiss_selected(self, request: HttpRequest, selected: QuerySet[Sign]) -> None:
        self._for_each(request, selected, signs.dismiss_sign, "dismissed")

    @admin.action(description="Reopen the selected signs", permissions=["govern"])
    def reopen_selected(self, request: HttpRequest, selected: QuerySet[Sign]) -> None:
        self._for_each(request, selected, signs.reopen_sign, "reopened")

    def _for_each(self, request: HttpRequest, selected: QuerySet[Sign], act: Callable[..., None], done: str) -> None:
        chosen, left = ticked(request, selected)[:_MOST_AT_ONCE], 0
        for sign in chosen:
            try:
                act(Actor.of(request.user), sign)
            except Refusal:
                left += 1
        self.message_user(request, f"Signs {done}: {len(chosen) - left}.", "success" if len(chosen) > left else "info")
        if left:
            self.message_user(request, f"Already {done}, or no longer shown by any event: {left}.", "warning")
        if len(chosen) == _MOST_AT_ONCE:
            self.message_user(request, f"At most {_MOST_AT_ONCE} are taken at a time.", "warning")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Sign]:
        return signs.first_of_each_case().order_by(*self.ordering)

    def as_shown(self, rows: Iterable[Sign]) -> None:
        rows = list(rows)
        cases = signs.cases_of(rows)
        for row in rows:
            row.accounts = [sign.account for sign in cases[row.pk]] or [row.account]

    def row(self, request: HttpRequest, pk: int) -> Sign:
        self.as_shown([found := super().row(request, pk)])
        return found

    def name(self, sign: Sign) -> str:
        return Truncator(", ".join(one.name or str(one) for one in sign.accounts)).chars(200)

    @admin.display(description="Events that show it")
    def evidence(self, sign: Sign) -> int:
        return len(sign.events)

    def state(self, sign: Sign) -> str:
        return badge("waiting", "Open") if sign.open else badge("done", "Dismissed" if sign.events else "Gone")

    def facts(self, row: Sign) -> Iterator[tuple[str, object]]:
        links = [(link_to(one.player, f"{one.player}, {one}"),) for one in row.accounts]
        yield "State", self.state(row)
        yield "Accounts" if len(links) > 1 else "Account", format_html_join("", "<div>{}</div>", links)
        yield "Why", _MEANS[row.kind].format(**asdict(signs.figures()))
        yield "Organiser", link_to(row.account.organiser)

    def details(self, request: HttpRequest, row: Sign) -> dict[str, Any]:
        people = Account.objects.filter(pk__in=[one.pk for one in row.accounts])
        days = Event.objects.filter(pk__in=row.events[:5_000]).aggregate(
            first_day=Min("end_date"), last_day=Max("end_date")
        )
        may_withdraw = row.events and Power.GOVERN in powers(request)
        size = len(row.accounts)
        context = played_context(request, people, row.events[:5_000], size * max(1, min(30, _SEATS_SHOWN // size)))
        return context | {"span": may_withdraw and urlencode(days), "ring": size > 1}

    def logged(self, row: Sign) -> Q:
        return Q(subject_type=self.opts.label_lower, subject_id__in=[sign.pk for sign in signs.case_of(row)])

    def on_home(self) -> Iterator[HomeItem]:
        yield Queue(
            "Signs of farming",
            signs.first_of_each_case().filter(open=True).select_related("account__organiser"),
            self.list_url(state="open"),
            8,
            kind="Sign",
            since="opened_at",
            line=lambda sign: Line(sign, self.name(sign)),
        )


class WithdrawForm(SpanForm, MessageForm):
    pass


class UndoForm(MessageForm, ReasonForm):
    pass


class WithdrawAct(PreviewedAct):
    """Withdraws a span, and leads to the withdrawal's own page."""

    def leads_to(self, page: ActPage, subject: Any, result: Any) -> str:
        return desk_url(result)


def _long_span(form: ActForm) -> bool:
    span = form.cleaned_data["first_day"], form.cleaned_data["last_day"]
    return long_work.many_results(event__organiser=form.subject, end_date__range=span)


WITHDRAW_SPAN = WithdrawAct(
    slug="withdraw-span",
    help="secretary/farming#withdraw-a-span-of-results",
    label="Withdraw a span of results",
    service=withdrawals.withdraw_span,
    form=WithdrawForm,
    long=_long_span,
    about="Every posted result that ended on these days or between them is withdrawn. It can be undone.",
    done="The results are withdrawn.",
    tone="danger",
)


UNDO_LOAD = PreviewedAct(
    slug="undo",
    label="Undo the whole load",
    service=withdrawals.undo_load,
    form=NoteForm,
    long=lambda form: long_work.many_results(source__load=form.subject),
    about="Its results are withdrawn, and count as never posted. The same files can then be loaded again.",
    done="The load is undone.",
    offered=lambda load: load.in_force().exists() and not (load.job and load.job.unfinished),
    tone="danger",
)


class WithdrawalPage(Page[Withdrawal]):
    help = "secretary/farming#withdraw-a-span-of-results"
    section = ""  # reached from the organiser's page
    list_display = ("__str__", "state")
    list_select_related = ("organiser",)
    ordering = ("-pk",)
    acts = [
        PreviewedAct(
            slug="undo",
            label="Undo the withdrawal",
            service=withdrawals.undo_withdrawal,
            form=UndoForm,
            long=lambda form: len(form.subject.results) > long_work.RESULTS_IN_A_REQUEST,
            about="Each result is posted again, as a new version.",
            done="The withdrawal is undone.",
            offered=lambda withdrawal: withdrawal.undone is None and not withdrawal.running,
        )
    ]

    def state(self, row: Withdrawal) -> str:
        if row.running:
            return badge("running", "Being withdrawn" if row.undone is None else "Being restored")
        return badge("done", "Withdrawn" if row.undone is None else "Undone")

    def facts(self, row: Withdrawal) -> Iterator[tuple[str, object]]:
        yield from (("State", self.state(row)), ("Organiser", link_to(row.organiser)), ("Results", len(row.results)))
