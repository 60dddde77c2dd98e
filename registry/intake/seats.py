"""A file's ranking as it was read, before any decision: fresh from a reader, or from its stored seats."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Case, Count, Q, When

from registry.accounts.accounts import Written, spellings_of, written
from registry.core import bulk
from registry.models import Organiser, Seat, Submission
from registry.models.seats import SeatQuerySet, StoredEntrant, pack_doubts
from registry.scoring import packing
from registry.scoring.awards import place_entrants
from registry.scoring.doubts import has_doubts
from registry.scoring.ranking import PEOPLE, Entrant, Placing, Ranking, Role, is_entrant, is_ranked, ranks


class Source(NamedTuple):
    ranking: Ranking
    ranks: Sequence[int | None]
    numbers: Sequence[int]  # each entrant's position in the file
    # Of the ids as they were written, so that it outlasts a new id or an erasure. It shows a file that comes twice.
    places_digest: str
    pk: int | None = None  # of the version that the seats are stored under
    unlisted: Mapping[str, int] | None = None  # if it is only the leading places: how many more each field has

    @classmethod
    def of(cls, ranking: Ranking, as_written: Ranking) -> "Source":
        found = ranks(ranking.entrants)
        return cls(ranking, found, range(len(found)), packing.places_digest(as_written.entrants, found))

    def file_facts(self) -> dict[str, Any]:
        counted = {"listed": _listed(self.ranking.entrants), "doubts": has_doubts(self.ranking)}
        return packing.pack_facts(self.ranking) | counted


def _listed(entrants: Iterable[Entrant]) -> Counter[str]:
    return Counter(entrant.field for entrant in entrants if is_entrant(entrant))


def _source(version: Submission, stored: Sequence[StoredEntrant], whole: bool) -> Source:
    ranking = replace(packing.unpack_facts(version.file_facts), entrants=tuple([one.entrant for one in stored]))
    unlisted = None if whole else Counter(version.file_facts["listed"]) - _listed(ranking.entrants)
    found, numbers = [one.rank for one in stored], [one.number for one in stored]
    return Source(ranking, found, numbers, version.places_digest, version.source_id, unlisted)


def whole_sources(versions: Collection[Submission]) -> dict[int, Source]:
    """By the versions' keys."""
    stored: dict[int, list[StoredEntrant]] = defaultdict(list)
    for one in Seat.objects.as_read({version.source_id for version in versions}).entrants() if versions else ():
        stored[one.source].append(one)
    return {version.pk: _source(version, stored[version.source_id], True) for version in versions}


def leading_sources(versions: Collection[Submission], paid: int, others: Mapping[int, set[int]]) -> dict[int, Source]:
    """The entrants that could reach the first `paid` places, and the `others`, which are positions by source.

    Only those others may be changed. Whatever becomes of them, the rest earn nothing and are only counted.
    """
    sources = {version.source_id for version in versions}
    theirs = {source: others[source] for source in sources if others.get(source)}
    stored: dict[int, dict[int, StoredEntrant]] = defaultdict(dict)
    found = [Seat.objects.as_read(sources).filter(rank__lte=paid + max(map(len, theirs.values()), default=0) + 1)]
    if theirs:
        each = [Q(source=source, entrant__in=numbers) for source, numbers in theirs.items()]
        found.append(Seat.objects.filter(Q(*each, _connector=Q.OR), version=None))
    for one in (one for seats in found for one in seats.entrants()) if versions else ():
        stored[one.source][one.number] = one
    in_order = {source: [stored[source][number] for number in sorted(stored[source])] for source in sources}
    return {version.pk: _source(version, in_order[version.source_id], False) for version in versions}


_COLUMNS = (
    "source_id", "version_id", "spelling_id", "role", "doubts", "entrant", "rank", "ranked", "field", "place", "score",
    "team", "location", "disqualified",
)  # fmt: skip

# Who it is, then the other columns from the role on. Plain, since a load keeps millions on disk between its passes.
SeatRow = tuple[Any, ...]


class Seats(NamedTuple):
    as_read: Sequence[SeatRow]  # none if they are stored already
    changed: Sequence[SeatRow]


def _rows(entrants: Iterable[tuple[int, int | None, Entrant]]) -> list[SeatRow]:
    return [
        (written(who), who.role.value, pack_doubts(e, who), number, rank, *of_entrant)
        for number, rank, e in entrants
        for of_entrant in [(is_ranked(e), e.field, e.place, e.score, e.team, e.where, e.disqualified)]
        for who in e.members
    ]


def differ(one: Entrant, other: Entrant) -> bool:
    """In their place or their people. A doubt that has only been settled is no difference."""
    return one is not other and (
        (one.place, one.disqualified) != (other.place, other.disqualified)
        or (one.members is not other.members and [m[:4] for m in one.members] != [m[:4] for m in other.members])
    )


def _changed(source: Source, ranking: Ranking) -> list[int]:
    read, now = source.ranking.entrants, ranking.entrants
    return [] if read is now else [n for n, pair in enumerate(zip(read, now, strict=True)) if differ(*pair)]


def _reordered(source: Source, ranking: Ranking, changed: Iterable[int]) -> bool:
    return any(source.ranking.entrants[n].place != ranking.entrants[n].place for n in changed)


def shifts_of(source: Source, ranking: Ranking) -> list[tuple[str, int, int]]:
    """For `Submission.shifts`."""
    changed = _changed(source, ranking)
    pairs = [(source.ranking.entrants[n], ranking.entrants[n]) for n in changed]
    moves = [(now.field, now.place or 0, is_ranked(now) - is_ranked(read)) for read, now in pairs]
    return [] if _reordered(source, ranking, changed) else [move for move in moves if move[2]]


def seats_of(source: Source, ranking: Ranking) -> Seats:
    """`ranking` is the source's, with the decisions applied."""
    changed, found = _changed(source, ranking), source.ranks
    if _reordered(source, ranking, changed):  # an answer has put everyone in another order
        changed, found = list(range(len(found))), ranks(ranking.entrants)
    as_read = [] if source.pk else _rows(zip(source.numbers, source.ranks, source.ranking.entrants, strict=True))
    return Seats(as_read, _rows((source.numbers[n], found[n], ranking.entrants[n]) for n in changed))


def store_seats(organiser: Organiser, versions: Mapping[tuple[int, int], Seats]) -> None:
    """By the keys of the source and of the version. Only inside a change."""
    people: dict[Written, None] = {row[0]: None for seats in versions.values() for rows in seats for row in rows}
    spelling = spellings_of(organiser, people)
    rows = [
        (source, version, spelling[row[0]], *row[1:])
        for (source, pk), seats in versions.items()
        for version, theirs in ((None, seats.as_read), (pk, seats.changed))
        for row in theirs
    ]
    bulk.insert(Seat, _COLUMNS, rows)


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
