"""Writes a version's seats: the file's once, and beside them only the entrants that decisions have changed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from registry.accounts.spellings import Written, spellings_of, written
from registry.core import bulk
from registry.intake.sources import Source
from registry.models import Organiser, Seat
from registry.models.seats import pack_doubts
from registry.scoring.awards import is_ranked, ranks
from registry.scoring.ranking import Entrant, Ranking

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
