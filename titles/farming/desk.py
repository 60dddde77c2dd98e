"""Signs of farming, and spans of results that were withdrawn."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import admin
from django.db.models import Max, Min
from django.http import HttpRequest

from registry.desk.acts import Act, ActForm, ActPage, MessageForm, ReasonForm
from registry.desk.cells import badge, desk_url, link_to
from registry.desk.lists import choice_filter
from registry.desk.pages import Page
from registry.desk.site import HomeItem, Queue
from registry.models import Account, Event, Sign, Withdrawal
from registry.models.people import Power
from registry.scoring.packing import digest
from registry.web.access import powers
from titles.farming import signs, withdrawals
from titles.players.desk import played_context
from titles.players.desk_acts import SpanForm
from titles.standings import long_work
from titles.standings.previews import PreviewedAct

_MEANS = {
    "too-many-boards": "It is in events of more than {boards_a_day} boards in all that end on one day.",
    "streak": "It is first in {streak_wins} or more of {streak_events} events in a row.",
    "quick-title": "It won {quick_points} points or more, less than {quick_days} days after its first event.",
    "closed-circle": "It is in {circle_events} events with exactly the same players, in less than {circle_days} days.",
}


class DismissForm(ReasonForm):
    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    def set_up(self) -> None:
        self.initial["seen"] = digest(*self.subject.events)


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
        ),
        Act(
            slug="reopen",
            label="Reopen",
            service=signs.reopen_sign,
            form=ReasonForm,
            done="The sign is open again.",
            offered=lambda sign: bool(sign.events) and not sign.open,
        ),
    ]

    def name(self, sign: Sign) -> str:
        return sign.account.name

    @admin.display(description="Events that show it")
    def evidence(self, sign: Sign) -> int:
        return len(sign.events)

    def state(self, sign: Sign) -> str:
        return badge("waiting", "Open") if sign.open else badge("done", "Dismissed" if sign.events else "Gone")

    def facts(self, row: Sign) -> Iterator[tuple[str, object]]:
        yield from (
            ("State", self.state(row)),
            ("Account", link_to(row.account.player, f"{row.account.player}, {row.account}")),
        )
        yield "Why", _MEANS[row.kind].format(**asdict(signs.figures()))
        yield "Organiser", link_to(row.account.organiser)

    def details(self, request: HttpRequest, row: Sign) -> dict[str, Any]:
        people = Account.objects.filter(pk=row.account_id)
        days = Event.objects.filter(pk__in=row.events[:5_000]).aggregate(
            first_day=Min("end_date"), last_day=Max("end_date")
        )
        may_withdraw = row.events and Power.GOVERN in powers(request)
        return played_context(request, people, row.events[:5_000]) | {"span": may_withdraw and urlencode(days)}

    def on_home(self) -> Iterator[HomeItem]:
        if count := Sign.objects.filter(open=True).count():
            yield Queue("Signs of farming", count, self.list_url(state="open"), 8)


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
