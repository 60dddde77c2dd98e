"""A race: players ranked by the awards of events that end between two days, before depreciation."""

import datetime as dt
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db.models import QuerySet, Sum

from registry.core import bulk, clock
from registry.core.cached import across_changes, until_next_change
from registry.core.nations import nation
from registry.models import Account, Player, Submission
from registry.models.players import shown
from titles.models import Entry
from titles.standings.histories import deaths

_ENTRY_IDENTITY = ("pk", "recorded_at", "cause", "amount")  # more than its key, which a restore gives out again
_NAMES_AT_ONCE = 500
_LONG = dt.timedelta(days=120)  # from which the whole of an index is read sooner than each result's entries


class RaceRow(NamedTuple):
    """One player in a race."""

    rank: int
    player: int
    name: str
    country: str
    points: int  # hundredths
    deceased: bool  # since the race ended

    @property
    def country_name(self) -> str:
        return nation(self.country)


class Race:
    """The players of a race, best first, fetched a slice at a time. Equal points share a rank.

    A hidden player keeps their rank and counts in its length, but leaves a gap in a slice.
    """

    def __init__(self, points: Mapping[int, int]) -> None:
        self.points = points
        self._order = sorted(sorted(points), key=points.__getitem__, reverse=True)

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, part: slice) -> list[RaceRow]:
        players = self._order[part]
        public = Player.objects.filter(shown(earned=True), pk__in=players)
        one_with = {self.points[player]: player for player in players}  # far down a race, hundreds share a rank
        ranks = {points: self.rank(player) for points, player in one_with.items()}
        found = {
            pk: RaceRow(ranks[self.points[pk]], pk, name, country, self.points[pk], died_on is not None)
            for pk, name, country, died_on in public.values_list("pk", "name", "country", "died_on")
        }
        return [found[player] for player in players if player in found]

    def __iter__(self) -> Iterator[RaceRow]:
        for first in range(0, len(self), _NAMES_AT_ONCE):
            yield from self[first : first + _NAMES_AT_ONCE]

    def rank(self, player: int) -> int:
        """Of a player who is in `points`."""
        return bisect_left(self._order, -self.points[player], key=lambda other: -self.points[other]) + 1


@until_next_change(most=16)
def race(first: dt.date, last: dt.date, country: str = "") -> Race:
    """The world's race between these days, both included, or a country's, which has ranks of its own.

    Whoever had died by its last day is not in it. It ranks points won, so no smallest balance applies.
    """
    points = points_won(first, last)
    if country:
        members = Player.objects.filter(country=country).values_list("pk", flat=True)
        points = {player: points[player] for player in members if player in points}
    for player in deaths(last):
        points.pop(player, None)
    return Race(points)


def points_won(first: dt.date, last: dt.date) -> dict[int, int]:
    """Each player's awards between these days, less those reversed. The hidden and the deceased are among them."""
    with bulk.snapshot():
        points = dict(_totals(first, last).brought_up_to_date())
        linked = Account.objects.filter(home__in=Player.objects.filter(linked_into__isnull=False))
        for home, player in linked.values_list("home", "player"):
            if home in points:
                points[player] = points.get(player, 0) + points.pop(home)
    return points


def _by_home(entries: QuerySet[Entry]) -> Iterable[tuple[int, int]]:
    return entries.values_list("account__home").annotate(Sum("amount")).order_by()


@dataclass
class _Totals:
    """A span's awards for each player that an account was opened for, which no link changes.

    The ledger only grows, so after a posting it is enough to add the new entries. Adding up a year afresh takes a
    quarter of a second at a million entries.
    """

    first: dt.date
    last: dt.date
    # The latest entry that is counted, and the totals. Threads share it, so it is replaced and never changed.
    counted: tuple[Any, dict[int, int]] = field(default_factory=lambda: (None, {}))

    def brought_up_to_date(self) -> Mapping[int, int]:
        (seen, totals), ledger = self.counted, Entry.objects.values_list(*_ENTRY_IDENTITY)
        if (latest := ledger.last()) is None:
            return {}
        if latest == seen:
            return totals
        days = self.first, self.last
        # A reversal has its award's date and result.
        dated = Entry.objects.filter(counts_from__range=days)
        entries = dated.filter(kind__in=(Entry.Kind.AWARD, Entry.Kind.REVERSAL))
        if seen and ledger.filter(pk=seen[0]).first() == seen:
            totals, entries = dict(totals), entries.filter(pk__range=(seen[0] + 1, latest[0]))
        elif min(self.last, clock.today()) - self.first > _LONG:
            # The index of dates and amounts has no kinds, so add up all, less the few others, which have their own.
            others = dated.exclude(kind=Entry.Kind.AWARD).exclude(kind=Entry.Kind.REVERSAL)
            totals, entries = {home: -amount for home, amount in _by_home(others) if amount}, dated
        else:
            results = Submission.objects.filter(end_date__range=days)  # entries have an index by result, not by date
            totals, entries = {}, entries.filter(submission__in=results)
        for home, amount in _by_home(entries):
            if total := totals.get(home, 0) + amount:
                totals[home] = total
            else:
                totals.pop(home, None)
        self.counted = latest, totals
        return totals


@across_changes(most=16)
def _totals(first: dt.date, last: dt.date) -> _Totals:
    return _Totals(first, last)
