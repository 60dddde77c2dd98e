"""A player's appearances in results that still wait, with what they would pay as things stand."""

from typing import NamedTuple

from django.db.models import QuerySet

from registry.accounts.appearances import Appearance, appearances, seats_of
from registry.intake.checklist import reassess_each
from registry.models import Account, Submission
from registry.scoring.ranking import Role

# The entrants that one page will score afresh. Larger results are listed without their points.
MOST_SCORED = 2_000


class Provisional(NamedTuple):
    """An appearance that waits. Its points are None if the result has an error or a question, or is too large."""

    appearance: Appearance
    place: int | None
    points: int | None


def _with_same_ids(accounts: QuerySet[Account]) -> QuerySet[Account]:
    """These, and their ids at other clubs on one platform, which are not linked until a result is posted."""
    keys = list(accounts.values_list("pk", flat=True))
    for own in accounts.filter(shared=True).exclude(player_ref="").exclude(organiser__platform=""):
        same = Account.objects.filter(organiser__in=own.organiser.others_on_platform(), key=own.key, shared=False)
        keys += same.values_list("pk", flat=True)
    return Account.objects.filter(pk__in=keys)


def provisional(accounts: QuerySet[Account]) -> list[Provisional]:
    # Few results wait, so name their files: that spares looking up the result of each of a regular's seats.
    sources = Submission.objects.filter(status=Submission.Status.WAITING).values("source")
    seats = seats_of(_with_same_ids(accounts)).filter(status=Submission.Status.WAITING, source__in=sources)
    found = appearances(seats)
    room, chosen = MOST_SCORED, []
    for result in sorted({one.result for one in found}, key=lambda result: result.entrants):
        if (room := room - result.entrants) >= 0:
            chosen.append(result.pk)
    scored = reassess_each(list(Submission.objects.filter(pk__in=chosen).select_related("event__organiser")))
    placings = {
        (result.pk, placing.number): placing
        for result, assessment in scored
        if not (assessment.errors or assessment.open_questions)
        for placing in assessment.scored.placings
    }
    return [
        Provisional(one, placing.place, placing.points if one.seat.role == Role.PLAYER else 0)
        if (placing := placings.get((one.result.pk, one.seat.entrant)))
        else Provisional(one, one.place, None)
        for one in found
    ]
