"""Decisions and bans on the pages of what they are about, and the act that lifts a decision."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse

from registry.accounts.appearances import seats_of
from registry.desk.acts import TellOrganiserForm
from registry.desk.cells import desk_url
from registry.intake.decisions import subjects_of
from registry.models import Account, Ban, Decision, Event, Player, Spelling, Submission
from registry.models.people import Power
from registry.web.access import powers
from titles.results import corrections
from titles.results.decision_view import DecisionShown, described
from titles.standings.previews import PreviewedAct

_MOST_ABOUT_A_PLAYER = 100


class LiftForm(TellOrganiserForm):
    decision = forms.ModelChoiceField(
        Decision.objects.none(),
        label="The decision",
        widget=forms.RadioSelect,
        error_messages={"invalid_choice": "That decision is no longer in force."},
    )

    def set_up(self) -> None:
        found = (one for one in described(self.subject.decisions.in_force()) if one.liftable)
        words = {one.decision.pk: f"{one} — {one.whose}" for one in found}
        field: Any = self.fields["decision"]
        field.label_from_instance = lambda decision: words[decision.pk]
        field.queryset = Decision.objects.filter(pk__in=words).order_by("pk")
        field.help_text = "" if words else "No decision about this event is in force."


LIFT = PreviewedAct(
    slug="lift",
    label="Lift a decision",
    service=corrections.lift_decision,
    form=LiftForm,
    about="The result then counts as if it had never been made. A posted one is corrected at once, as a new version.",
    done="The decision is lifted.",
    offered=lambda _: False,  # each decision has its own button
    power=Power.MEND,
)


def _context(
    request: HttpRequest, decisions: Iterable[DecisionShown], found: QuerySet[Ban], then: str = ""
) -> dict[str, Any]:
    """For `desk/decisions.html`."""

    def with_url(one: DecisionShown) -> DecisionShown:
        given = urlencode({"decision": one.decision.pk} | ({"then": then} if then else {}))
        return one._replace(lift_url=f"{reverse('admin:registry_event_lift', args=[one.decision.event_id])}?{given}")

    may_lift = Power.MEND in powers(request)
    return {
        "decisions": [with_url(one) if may_lift and one.liftable else one for one in decisions],
        "bans": list(found.select_related("account__player").order_by("pk")),
        "may_lift": may_lift,
    }


def _bans_on(versions: Iterable[Submission]) -> QuerySet[Ban]:
    """Those of their dates, on anyone who is in them."""
    keys: list[int] = []
    for version in versions:
        of_the_day = Ban.objects.filter(first_day__lte=version.end_date, last_day__gte=version.end_date)
        if players := list(of_the_day.values_list("account__player", flat=True)):
            seats = seats_of(Account.objects.filter(player__in=players)).filter(result=version.pk)
            present = set(seats.values_list("spelling__account__player", flat=True))
            keys += of_the_day.filter(account__player__in=present).values_list("pk", flat=True)
    return Ban.objects.filter(pk__in=keys)


def about_event(request: HttpRequest, event: Event) -> dict[str, Any]:
    versions = event.submissions.light().filter(status__in=("waiting", "posted"))
    return _context(request, described(event.decisions.all()), _bans_on(versions))


def about_result(request: HttpRequest, version: Submission) -> dict[str, Any]:
    applying = version.event.decisions.filter(Q(by_secretary=True) | Q(made_on=version.source_id))
    applying = applying.exclude(verb=Decision.Verb.ANSWER, made_on__gt=version.source_id)
    return _context(request, described(applying), _bans_on([version]))


def about_player(request: HttpRequest, player: Player) -> dict[str, Any]:
    """The latest. A mend names a whole entrant, but may be about only their partner."""
    spellings = list(Spelling.objects.filter(account__player=player))
    latest = list(
        Decision.objects.naming(spellings).order_by("-pk").values_list("pk", flat=True)[:_MOST_ABOUT_A_PLAYER]
    )
    written = {spelling.member for spelling in spellings}

    def is_theirs(decision: Decision) -> bool:
        return decision.new in spellings or not written.isdisjoint(subjects_of(decision))

    theirs = [one for one in described(Decision.objects.filter(pk__in=latest)) if is_theirs(one.decision)]
    return _context(request, theirs, Ban.objects.filter(account__player=player), desk_url(player)) | {"of_player": True}
