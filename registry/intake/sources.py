"""A file's ranking as it was read, before any decision: fresh from a reader, or from its stored seats."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from django.db.models import Q

from registry.models import Seat, Submission
from registry.models.seats import StoredEntrant
from registry.scoring import packing
from registry.scoring.awards import is_entrant, ranks
from registry.scoring.doubts import has_doubts
from registry.scoring.ranking import Entrant, Ranking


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
