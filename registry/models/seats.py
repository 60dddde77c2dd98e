"""A result's ranking, as rows that point at accounts."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from django.db import models
from django.db.models import Exists, F, OuterRef, Q

from registry.models.players import Account
from registry.scoring.packing import unpack_way
from registry.scoring.ranking import Doubt, Entrant, Member, Role, Unsure

_ROLES = {role.value: role for role in Role}
# The few seats that have any text of their own. An erasure reads them all.
WITH_TEXT = Q(team__gt="") | Q(doubts__gt="")
_READ = (
    "source", "entrant", "rank", "place", "location", "field", "team", "score", "disqualified", "doubts",
    "spelling__player_ref", "spelling__name", "spelling__country", "role", "way",
)  # fmt: skip


class Spelling(models.Model):
    """Someone as a result writes them. Only robots and unnamed guests have no account."""

    account = models.ForeignKey(Account, models.PROTECT, null=True, related_name="spellings", db_index=False)
    player_ref = models.TextField("id", blank=True)
    name = models.TextField(blank=True)
    country = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["account", "name"], name="spelling_of_account")]

    def __str__(self) -> str:
        return self.name or self.player_ref

    @property
    def member(self) -> Member:
        return Member(self.player_ref, self.name, self.country)


class StoredEntrant(NamedTuple):
    """An entrant as its seats give it, with its position in its file and its `Seat.rank`."""

    source: int
    number: int
    rank: int | None
    entrant: Entrant


def pack_doubts(entrant: Entrant, who: Member) -> str:
    return json.dumps([entrant.doubts, who.doubts], ensure_ascii=False) if entrant.doubts or who.doubts else ""


def _doubts(packed: str, whose: int) -> tuple[Doubt, ...]:
    return tuple(Doubt(Unsure(code), *rest) for code, *rest in json.loads(packed)[whose])


def _entrant(rows: list[tuple[Any, ...]]) -> StoredEntrant:
    source, number, rank, place, where, field, team, score, disqualified, doubts = rows[0][:10]
    members = tuple([Member(r[10], r[11], r[12], _ROLES[r[13]], _doubts(r[9], 1) if r[9] else ()) for r in rows])
    own, way = _doubts(doubts, 0) if doubts else (), unpack_way(rows[0][14])
    entrant = Entrant(place, members, where, field, team, score, disqualified, 0, own, way)
    return StoredEntrant(source, number, rank, entrant)


Row = TypeVar("Row", bound="MemberRow")


class MemberRowQuerySet(models.QuerySet[Row]):
    def entrants(self) -> Iterator[StoredEntrant]:
        """The entrants of these seats, in order. They must be whole entrants, of one version of each result."""
        rows = self.order_by("source", "entrant", "pk").values_list(*_READ)
        return (_entrant(list(seats)) for _, seats in groupby(rows, itemgetter(0, 1)))

    def by_source(self) -> defaultdict[int, dict[int, StoredEntrant]]:
        """The entrants of these seats, by their source and then by their position in it."""
        found: defaultdict[int, dict[int, StoredEntrant]] = defaultdict(dict)
        for one in self.entrants():
            found[one.source][one.number] = one
        return found


class SeatQuerySet(MemberRowQuerySet["Seat"]):
    def as_read(self, sources: Iterable[int]) -> "SeatQuerySet":
        """The seats of these files, before any decision."""
        return self.filter(source__in=list(sources), version=None)

    def in_versions(self) -> models.QuerySet[Any]:
        """A row for each version that the seat counts in, with that version's `result` key, `status` and `end_date`."""
        columns = {name: F(f"source__versions__{name}") for name in ("status", "end_date")}
        replaced = Exists(Seat.objects.filter(version=OuterRef("result"), entrant=OuterRef("entrant")))
        found: models.QuerySet[Any] = self.annotate(result=F("source__versions"), **columns)
        return found.filter(Q(version=F("result")) | (Q(version=None) & ~replaced))

    def of_versions(self, sources: Mapping[int, int]) -> models.QuerySet[Any]:
        """The rows of `in_versions` for some versions only. `sources` maps each version's key to its source's."""
        return self.filter(source__in=set(sources.values())).in_versions().filter(result__in=list(sources))

    def played(self) -> "SeatQuerySet":
        return self.filter(role__in=(Role.PLAYER, Role.COUNTED))


class MemberRow(models.Model):
    """One member of an entrant, with that entrant's columns: a table of entrants beside it took a third more disk."""

    entrant = models.PositiveIntegerField()  # its position in the file, from 0. Its members are in order of key
    role = models.CharField(max_length=10)
    doubts = models.TextField(blank=True)  # the entrant's and the member's, as JSON; nearly always empty

    field = models.CharField(max_length=2, blank=True)
    place = models.PositiveIntegerField(null=True)  # as the file gives it
    score = models.TextField(blank=True)
    team = models.TextField(blank=True)
    location = models.TextField(blank=True)  # in the file, such as "row 5"
    disqualified = models.BooleanField()
    # One more than the ranked entrants above it in the file. `Submission.place_of` gives its place in a version.
    rank = models.PositiveIntegerField(null=True)
    ranked = models.BooleanField()  # it is an entrant, and is not disqualified
    way = models.TextField(null=True)  # noqa: DJ001  # through an event's parts, as `pack_way` gives it

    class Meta:
        abstract = True


class Seat(MemberRow):
    """A member of an entrant in a result.

    A file's seats are written once, as they were read, and all versions made from that file share them. A version has
    seats of its own only for the entrants that decisions have changed. Those stand instead of the file's.
    """

    source = models.ForeignKey("Submission", models.PROTECT, related_name="seats", db_index=False)
    version = models.ForeignKey("Submission", models.PROTECT, null=True, related_name="own_seats", db_index=False)
    spelling = models.ForeignKey(Spelling, models.PROTECT, related_name="seats")

    objects = SeatQuerySet.as_manager()

    class Meta:
        indexes = [
            # It serves for the leading places too: one by rank took a tenth of the database, and SQLite never chose it.
            models.Index(fields=["source", "entrant"], name="seat_in_order"),
            models.Index(fields=["version", "entrant"], condition=Q(version__isnull=False), name="seat_of_version"),
            models.Index(fields=["source"], condition=WITH_TEXT, name="seat_with_text"),
        ]
