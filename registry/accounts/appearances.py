"""Appearances: the seats that someone has had in results, paid or not."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from registry.core import bulk
from registry.models import Account, Seat, Spelling, Submission

# The statuses of versions that no later one has replaced.
LATEST = ("waiting", "posted", "returned", "rejected", "withdrawn", "reversed")


class Appearance(NamedTuple):
    """A seat in one version of a result. What it paid is in the ledger."""

    seat: Seat
    result: Submission

    @property
    def place(self) -> int | None:
        return self.result.place_of(self.seat)

    @property
    def field_size(self) -> int:
        return int(self.result.field_sizes.get(self.seat.field, 0))


def seats_of(accounts: QuerySet[Account]) -> QuerySet[Any]:
    """The accounts' seats in every version, as `in_versions` gives them, latest first."""
    spellings = list(Spelling.objects.filter(account__in=accounts).values_list("pk", flat=True))
    found = Seat.objects.filter(spelling__in=spellings).in_versions()
    return found.order_by("-end_date", "-source__event__start_time", "-result", "pk")


def latest_seats_of(accounts: QuerySet[Account]) -> QuerySet[Any]:
    """Their seats in the versions that stand or wait. One that was turned down is left out once another follows."""
    followed = Submission.objects.filter(event=OuterRef("source__event"), pk__gt=OuterRef("result"))
    return seats_of(accounts).filter(Q(status=Submission.Status.POSTED) | ~Exists(followed), status__in=LATEST)


def appearances(seats: Iterable[Any]) -> list[Appearance]:
    """Some of the rows that `seats_of` gives, each with its result and event."""
    seats = list(seats)
    versions, results = Submission.objects.light().select_related("event__organiser"), dict[int, Submission]()
    spellings = Spelling.objects.select_related("account__organiser").in_bulk({seat.spelling_id for seat in seats})
    for keys in bulk.chunks({seat.result for seat in seats}):
        results |= {version.pk: version for version in versions.filter(pk__in=keys)}
    for seat in seats:
        seat.spelling = spellings[seat.spelling_id]
    return [Appearance(seat, results[seat.result]) for seat in seats]
