"""The figures of titles and depreciation, which can change from year to year."""

import datetime as dt
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import ClassVar

from registry.scoring.points import POINT

SMALLEST = 3 * POINT  # a smaller balance has no rank, and is written off at a year start


@dataclass(frozen=True, slots=True)
class Scheme:
    """One year's figures. Points are in hundredths."""

    smallest: ClassVar[int] = SMALLEST
    lost_percent: int = 40  # of every balance, at the start of that year
    wotp: int = 500 * POINT
    wobm: int = 1_000 * POINT
    wobim: int = 2_500 * POINT

    @property
    def carried_percent(self) -> int:
        return 100 - self.lost_percent

    @property
    def thresholds(self) -> tuple[int, int, int]:
        return self.wotp, self.wobm, self.wobim

    def threshold(self, title: int) -> int:
        return (0, *self.thresholds)[title]

    def reached(self, balance: int) -> int:
        """The highest title that a balance is enough for."""
        return bisect_right(self.thresholds, balance)


REGULATION = Scheme()


class SchemeBook:
    """The scheme of any year. A change takes effect at the first year start on or after its date."""

    def __init__(self, changes: Iterable[tuple[dt.date, Mapping[str, int]]] = ()) -> None:
        """`changes` are in order of date, each with only the figures that it changes."""
        changes = list(changes)
        self._days = [day for day, _ in changes]
        self.schemes = list(accumulate(changes, lambda scheme, new: replace(scheme, **new[1]), initial=REGULATION))

    def from_year_start(self, day: dt.date) -> Scheme:
        return self.schemes[bisect_right(self._days, day)]

    def on(self, day: dt.date, year_starts: Sequence[dt.date]) -> Scheme:
        begun = bisect_right(year_starts, day)
        return self.from_year_start(year_starts[begun - 1]) if begun else REGULATION

    def by_year(self, year_starts: Iterable[dt.date]) -> dict[dt.date, Scheme]:
        return {day: self.from_year_start(day) for day in year_starts}
