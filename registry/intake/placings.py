"""Parts of a stored version's placings, read without the rest of its ranking."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from django.db.models import Case, Count, Q, When

from registry.models import Seat, Submission
from registry.models.seats import SeatQuerySet
from registry.scoring.awards import PEOPLE, Placing, place_entrants
from registry.scoring.ranking import Entrant, Role


def paid_placings(versions: Collection[Submission]) -> dict[int, list[Placing]]:
    """By the versions' keys, in two queries. No two of them may share a source."""
    if not versions:
        return {}
    lowest = max(len(version.scale.places) + len(version.shifts) for version in versions)
    leading: dict[int, dict[int, Entrant]] = defaultdict(dict)
    for one in Seat.objects.as_read({version.source_id for version in versions}).filter(rank__lte=lowest).entrants():
        leading[one.source][one.number] = one.entrant
    own: dict[int, dict[int, Entrant]] = defaultdict(dict)
    for one in Seat.objects.filter(version__in=versions).entrants():
        own[one.source][one.number] = one.entrant
    return {one.pk: _paid(one, leading[one.source_id] | own[one.source_id]) for one in versions}


def _paid(version: Submission, entrants: dict[int, Entrant]) -> list[Placing]:
    numbers = sorted(entrants)
    sized = [entrants[n]._replace(field_size=version.field_sizes.get(entrants[n].field, 0)) for n in numbers]
    placed = (at for at in place_entrants(sized, version.scale) if at.points)
    return [at._replace(number=numbers[at.number], entrant=entrants[numbers[at.number]]) for at in placed]


def seats_in(version: Submission) -> SeatQuerySet:
    changed = Seat.objects.filter(version=version).values("entrant")
    return Seat.objects.filter(
        Q(version=version) | (Q(version=None) & ~Q(entrant__in=changed)), source=version.source_id
    )


class StoredPlacings:
    """A version's `placings`, or those with a seat that meets a `condition`, fetched a slice at a time."""

    def __init__(self, version: Submission, condition: Q | None = None) -> None:
        self.version, self.seats = version, seats_in(version)
        self.listed = self.seats.filter(role__in=(*PEOPLE, Role.UNNAMED))
        self.listed = self.listed if condition is None else self.listed.filter(condition)
        self.whole = condition is None

    @cached_property
    def paid(self) -> list[Placing]:
        return paid_placings([self.version])[self.version.pk]

    def __len__(self) -> int:
        return self.version.entrants if self.whole else self.listed.values("entrant").distinct().count()

    def __getitem__(self, part: slice) -> list[Placing]:
        in_order = self.listed.annotate(ranked_at=Case(When(ranked=True, then="place"), default=None))
        in_order = in_order.order_by("-field", "-ranked", "ranked_at", "entrant")
        rows = list(in_order.values_list("entrant", "field", "ranked", "ranked_at", "rank").distinct()[part])
        entrants = {one.number: one.entrant for one in self.seats.filter(entrant__in=[r[0] for r in rows]).entrants()}
        level = self.seats.filter(ranked=True, rank__in={row[4] for row in rows if row[2]})
        sharing = level.values_list("field", "place").annotate(Count("entrant", distinct=True)).order_by()
        tied = {(field, place): count for field, place, count in sharing}
        points, sizes = {at.number: at.points for at in self.paid}, self.version.field_sizes
        return [
            Placing(
                entrants[number],
                number,
                self.version.place_of(Seat(field=field, ranked=ranked, place=place, rank=rank)),
                tied.get((field, place), 1),
                sizes[field],
                points.get(number, 0),
            )
            for number, field, ranked, place, rank in rows
        ]
