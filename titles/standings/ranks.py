"""Ranks among all players, worked out from the count of players at each balance."""

import datetime as dt
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import Any

from django.db.models import Count, QuerySet, Sum

from registry.core.cached import until_next_change
from registry.models import Player
from titles.models import BalanceCount, YearEnd
from titles.rules.scheme import SMALLEST

LEADING = 300


class Ranks:
    """The rank of any balance."""

    def __init__(self, counts: Iterable[tuple[int, int]]) -> None:
        """`counts` are balances with their numbers of players, highest balance first."""
        counts = list(counts)
        self._negated = [-balance for balance, _ in counts]  # bisect needs a rising list
        self._players_above = [0, *accumulate(players for _, players in counts)]
        self.players = self._players_above[-1]

    def rank(self, balance: int) -> int | None:
        """Equal balances share a rank. One that is too small has none."""
        return self._players_above[bisect_left(self._negated, -balance)] + 1 if balance >= SMALLEST else None

    def locate(self, offset: int) -> tuple[int, int]:
        """The balance of the player at `offset` from the top, and how many with that balance come before them."""
        if offset >= self._players_above[-1]:  # a change has shortened the list since it was counted
            return 0, 0
        index = bisect_right(self._players_above, offset) - 1
        return -self._negated[index], offset - self._players_above[index]


class _TodaysRanks(Ranks):
    """Reads the leading balances, which are all that the busiest pages need, and the thousands below if it is asked."""

    def __init__(self) -> None:
        self._counts = BalanceCount.objects.order_by("-balance").values_list("balance", "players")
        leading = list(self._counts[:LEADING])
        super().__init__(leading)
        self._leaders, self._lowest = self.players, 0
        if len(leading) == LEADING:
            self._lowest = leading[-1][0]
            self.players = BalanceCount.objects.aggregate(all=Sum("players", default=0))["all"]

    @cached_property
    def _everyone(self) -> Ranks:
        return Ranks(self._counts.all())

    def rank(self, balance: int) -> int | None:
        return self._everyone.rank(balance) if SMALLEST <= balance < self._lowest else super().rank(balance)

    def locate(self, offset: int) -> tuple[int, int]:
        return super().locate(offset) if offset < self._leaders else self._everyone.locate(offset)


def ranked(standings: QuerySet[Any], year_start: dt.date | None) -> QuerySet[Any]:
    """The rows that have a rank, best first: today's standings, or the year ends of `year_start`."""
    deceased = Player.objects.filter(died_on__isnull=False, died_on__lt=year_start or dt.date.max)
    return standings.filter(balance__gte=SMALLEST).exclude(player__in=deceased).order_by("-balance", "player_id")


@until_next_change(most=4)
def overall_ranks(year_start: dt.date | None = None) -> Ranks:
    """Everyone's ranks today, or as they stood on the eve of a year start."""
    if year_start is None:
        return _TodaysRanks()
    year_ends = ranked(YearEnd.objects.filter(year_start=year_start), year_start)
    return Ranks(year_ends.values_list("balance").annotate(players=Count("*")).order_by("-balance"))
