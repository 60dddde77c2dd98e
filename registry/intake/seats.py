"""A result's ranking as `Seat` rows: reading a file's, writing a version's, and reading only the places wanted.

A file's seats are stored once, as read. A version adds seats only for the entrants that decisions have changed.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Case, Count, Q, When

from registry.accounts.accounts import Written, spellings_of, written
from registry.core import bulk
from registry.models import Organiser, PartSeat, Seat, Submission
from registry.models.seats import StoredEntrant, pack_doubts
from registry.scoring import packing
from registry.scoring.awards import place_entrants
from registry.scoring.doubts import has_doubts
from registry.scoring.ranking import PEOPLE, Entrant, Member, Placing, Ranking, Role, is_entrant, is_ranked, ranks


class Source(NamedTuple):
    """A file's ranking as it was read, before any decision: fresh from a reader, or from its stored seats."""

    ranking: Ranking
    ranks: Sequence[int | None]  # of each entrant, as `Seat.rank`
    numbers: Sequence[int]  # each entrant's position in the file
    # Of the ids as they were written, so that it outlasts a new id or an erasure. It shows a file that comes twice.
    places_digest: str
    pk: int | None = None  # of the version that the seats are stored under
    unlisted: Mapping[str, int] | None = None  # if it is only the leading places: how many more each field has
    made_of: dict[str, Any] | None = None  # if it is combined from parts, as `Submission.made_of`

    @classmethod
    def of(cls, ranking: Ranking, as_written: Ranking) -> "Source":
        found = ranks(ranking.entrants)
        return cls(ranking, found, range(len(found)), packing.places_digest(as_written.entrants, found))

    def file_facts(self) -> dict[str, Any]:
        counted = {"listed": _listed(self.ranking.entrants), "doubts": has_doubts(self.ranking)}
        return packing.pack_facts(self.ranking) | counted


def _listed(entrants: Iterable[Entrant]) -> Counter[str]:
    return Counter(entrant.field for entrant in entrants if is_entrant(entrant))


def _source(version: Submission, stored: Mapping[int, StoredEntrant], whole: bool) -> Source:
    numbers = sorted(stored)
    ranking = replace(packing.unpack_facts(version.file_facts), entrants=tuple(stored[n].entrant for n in numbers))
    unlisted = None if whole else Counter(version.file_facts["listed"]) - _listed(ranking.entrants)
    found = [stored[n].rank for n in numbers]
    return Source(ranking, found, numbers, version.places_digest, version.source_id, unlisted, version.made_of)


def whole_sources(versions: Collection[Submission]) -> dict[int, Source]:
    """The whole of each version's file, by the version's key."""
    stored = Seat.objects.as_read({version.source_id for version in versions}).by_source()
    return {version.pk: _source(version, stored[version.source_id], whole=True) for version in versions}


def leading_sources(versions: Collection[Submission], paid: int, others: Mapping[int, set[int]]) -> dict[int, Source]:
    """The entrants that could reach the first `paid` places, and the `others`, which are positions by source.

    Only those others may be changed. Whatever becomes of them, the rest earn nothing and are only counted.
    """
    sources = {version.source_id for version in versions}
    theirs = {source: others[source] for source in sources if others.get(source)}
    lowest = paid + max(map(len, theirs.values()), default=0) + 1
    leading = Seat.objects.as_read(sources).filter(rank__lte=lowest).by_source()
    wanted = Q(pk__in=[])
    for source, numbers in theirs.items():
        wanted |= Q(source=source, entrant__in=numbers)
    touched = Seat.objects.filter(wanted, version=None).by_source()
    return {one.pk: _source(one, leading[one.source_id] | touched[one.source_id], whole=False) for one in versions}


_COLUMNS = (
    "source_id", "version_id", "spelling_id", "role", "doubts", "entrant", "rank", "ranked", "field", "place", "score",
    "team", "location", "disqualified", "way",
)  # fmt: skip

# Who it is, then the other columns from the role on. Plain, since a load keeps millions on disk between its passes.
SeatRow = tuple[Any, ...]


class Seats(NamedTuple):
    """The rows to store for one version."""

    as_read: Sequence[SeatRow]  # none if they are stored already
    changed: Sequence[SeatRow]


def _rows(entrants: Iterable[tuple[int, int | None, Entrant]]) -> list[SeatRow]:
    rows = []
    for number, rank, one in entrants:
        shared = (number, rank, is_ranked(one), one.field, one.place, one.score, one.team, one.where, one.disqualified)
        way = packing.pack_way(one.way)
        for who in one.members:
            rows.append((written(who), who.role.value, pack_doubts(one, who), *shared, way))
    return rows


def differ(one: Entrant, other: Entrant) -> bool:
    """Whether two states of an entrant differ in place or people. A doubt that is only settled is no difference."""
    return one is not other and (
        (one.place, one.disqualified) != (other.place, other.disqualified)
        or (one.members is not other.members and [m[:4] for m in one.members] != [m[:4] for m in other.members])
    )


def _changed(source: Source, ranking: Ranking) -> list[int]:
    """The positions of the entrants that decisions have changed."""
    read, now = source.ranking.entrants, ranking.entrants
    return [] if read is now else [n for n, pair in enumerate(zip(read, now, strict=True)) if differ(*pair)]


def _ranks_before_shifts(source: Source, ranking: Ranking, changed: Iterable[int]) -> Sequence[int | None]:
    """The ranks that the file would have with the places that answers and mends have given, and no other change."""
    read, now = source.ranking.entrants, ranking.entrants
    if not (moved := [n for n in changed if read[n].place != now[n].place]):
        return source.ranks
    entrants = list(read)
    for n in moved:
        entrants[n] = read[n]._replace(place=now[n].place)
    return ranks(entrants)


def shifts_of(source: Source, ranking: Ranking) -> list[tuple[str, int, int]]:
    """The entrants that decisions took out of the ranking (-1) or put into it (1), each with its field and place.

    Those below them move without new seats, so that one disqualification need not store a whole field again.
    """
    pairs = [(source.ranking.entrants[n], ranking.entrants[n]) for n in _changed(source, ranking)]
    moves = [(now.field, now.place or 0, is_ranked(now) - is_ranked(read)) for read, now in pairs]
    return [move for move in moves if move[2]]


def seats_to_store(source: Source, ranking: Ranking) -> Seats:
    """The rows for a version whose `ranking` is the source's with the decisions applied."""
    changed = _changed(source, ranking)
    if (found := _ranks_before_shifts(source, ranking, changed)) is not source.ranks:
        changed = sorted({*changed, *(n for n, rank in enumerate(found) if rank != source.ranks[n])})
    as_read = [] if source.pk else _rows(zip(source.numbers, source.ranks, source.ranking.entrants, strict=True))
    return Seats(as_read, _rows((source.numbers[n], found[n], ranking.entrants[n]) for n in changed))


def store_seats(organiser: Organiser, versions: Mapping[tuple[int, int], Seats]) -> None:
    """Writes each version's rows, given by the keys of its source and of itself. Only inside a change."""
    people: dict[Written, None] = {row[0]: None for seats in versions.values() for rows in seats for row in rows}
    spelling = spellings_of(organiser, people)
    rows = [
        (source, version, spelling[row[0]], *row[1:])
        for (source, pk), seats in versions.items()
        for version, theirs in ((None, seats.as_read), (pk, seats.changed))
        for row in theirs
    ]
    bulk.insert(Seat, _COLUMNS, rows)


_NOT_LISTED = (Member("", "", role=Role.UNNAMED),)  # the one seat of an entrant for which a part lists nobody


def part_entrants(parts: Collection[int]) -> dict[int, tuple[Entrant, ...]]:
    """The entrants of the parts with these keys."""
    stored = PartSeat.objects.filter(source__in=parts).by_source()
    entrants = {pk: [one.entrant for one in stored[pk].values()] for pk in parts}
    return {
        pk: tuple(one._replace(members=()) if one.members == _NOT_LISTED else one for one in theirs)
        for pk, theirs in entrants.items()
    }


def store_part_seats(organiser: Organiser, part: int, entrants: Sequence[Entrant]) -> None:
    """Writes a part's entrants. Only inside a change."""
    seated = [one if one.members else one._replace(members=_NOT_LISTED) for one in entrants]
    rows = _rows(zip(range(len(seated)), ranks(seated), seated, strict=True))
    spelling = spellings_of(organiser, {row[0]: None for row in rows})
    bulk.insert(PartSeat, (_COLUMNS[0], *_COLUMNS[2:]), [(part, spelling[row[0]], *row[1:]) for row in rows])


def paid_placings(versions: Collection[Submission]) -> dict[int, list[Placing]]:
    """Each version's paid places, by its key, from its leading seats alone. No two of them may share a source."""
    lowest = max((version.scale.reach + len(version.shifts) for version in versions), default=0)
    leading = Seat.objects.as_read({version.source_id for version in versions}).filter(rank__lte=lowest).by_source()
    own = Seat.objects.filter(version__in=versions).by_source()
    return {one.pk: _paid(one, leading[one.source_id] | own[one.source_id]) for one in versions}


def _paid(version: Submission, stored: Mapping[int, StoredEntrant]) -> list[Placing]:
    numbers = sorted(stored)
    entrants = [stored[number].entrant for number in numbers]
    sized = [one._replace(field_size=version.field_sizes.get(one.field, 0)) for one in entrants]
    placed = (at for at in place_entrants(sized, version.scale) if at.points)
    return [at._replace(number=numbers[at.number], entrant=entrants[at.number]) for at in placed]


class StoredPlacings:
    """A version's `placings`, or those with a seat that meets a `condition`, fetched a slice at a time."""

    def __init__(self, version: Submission, condition: Q | None = None) -> None:
        as_read = Q(version=None) & ~Q(entrant__in=Seat.objects.filter(version=version).values("entrant"))
        self.version, self.seats = version, Seat.objects.filter(Q(version=version) | as_read, source=version.source_id)
        self.listed = self.seats.filter(condition or Q(), role__in=(*PEOPLE, Role.UNNAMED))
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
