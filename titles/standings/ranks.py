"""Ranks, from the count of players at each balance."""

import datetime as dt
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate

from registry.core import bulk
from registry.core.cached import until_next_change
from titles.rules import sql
from titles.rules.scheme import SMALLEST


class Ladder:
    def __init__(self, rungs: Iterable[tuple[int, int]]) -> None:
        """`rungs` are balances with their counts of players, highest first."""
        rungs = list(rungs)
        self._lowered = [-balance for balance, _ in rungs]
        self._above = [0, *accumulate(players for _, players in rungs)]
        self.players = self._above[-1]

    def rank(self, balance: int) -> int | None:
        """Equal balances share a rank. One that is too small has none."""
        return self._above[bisect_left(self._lowered, -balance)] + 1 if balance >= SMALLEST else None

    def locate(self, offset: int) -> tuple[int, int]:
        """The balance of the player at `offset` from the top, and how many with that balance come before them."""
        rung = bisect_right(self._above, offset) - 1
        return -self._lowered[rung], offset - self._above[rung]


@until_next_change(most=4)
def ladder(year_start: dt.date | None = None) -> Ladder:
    """Today's, or as it stood on the eve of a year start."""
    if year_start is None:
        return Ladder(bulk.fetch("SELECT balance, players FROM titles_rung ORDER BY balance DESC"))
    return Ladder(
        bulk.fetch(
            "SELECT balance, COUNT(*) FROM titles_yearend WHERE year_start = %s AND balance >= %s"
            f" AND player_id NOT IN ({sql.DECEASED} AND died_on < %s) GROUP BY balance ORDER BY balance DESC",
            [year_start, SMALLEST, year_start],
        )
    )
