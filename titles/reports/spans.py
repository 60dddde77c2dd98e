"""A span of days, the WBF's years as spans, and the span before. Pure."""

import datetime as dt
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from registry.scoring.dates import spelt

DAY = dt.timedelta(days=1)


class Span(NamedTuple):
    """The days from `first` to `last`, both included."""

    first: dt.date
    last: dt.date

    def __str__(self) -> str:
        return spelt(self.first) if self.first == self.last else f"{spelt(self.first)} to {spelt(self.last)}"

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def query(self) -> str:
        return f"from={self.first}&to={self.last}"

    def covers(self, day: dt.date | None) -> bool:
        return day is not None and self.first <= day <= self.last


def _month_number(day: dt.date) -> int:
    return day.year * 12 + day.month - 1


def _first_of(month_number: int) -> dt.date:
    return dt.date(month_number // 12, month_number % 12 + 1, 1)


def _in_whole_months(span: Span) -> bool:
    return span.first.day == 1 == (span.last + DAY).day


def months(span: Span) -> Iterator[Span]:
    """The span's months. The first and the last may be parts of months."""
    for number in range(_month_number(span.first), _month_number(span.last) + 1):
        yield Span(max(span.first, _first_of(number)), min(span.last, _first_of(number + 1) - DAY))


def month_name(month: Span) -> str:
    if _in_whole_months(month):
        return spelt(month.first).partition(" ")[2]
    return spelt(month.last) if month.days == 1 else f"{month.first.day}–{spelt(month.last)}"


def wbf_years(starts: Sequence[dt.date], today: dt.date) -> list[Span]:
    """The years that have begun, oldest first. Until the next start is on file, the present one runs to today."""
    years = [Span(first, following - DAY) for first, following in pairwise(starts) if first <= today]
    return [*years, Span(starts[-1], today)] if starts and starts[-1] <= today else years


def last_twelve_months(today: dt.date) -> Span:
    return Span(_first_of(_month_number(today) - 11), _first_of(_month_number(today) + 1) - DAY)


def span_before(span: Span, years: Sequence[Span]) -> Span:
    """The span to compare with: as many WBF years, calendar months or days as this one has, up to its eve."""
    firsts, lasts, eve = [year.first for year in years], [year.last for year in years], span.first - DAY
    if span.first in firsts and span.last in lasts:
        earliest = 2 * firsts.index(span.first) - lasts.index(span.last) - 1
        if earliest >= 0:
            return Span(firsts[earliest], eve)
    if _in_whole_months(span):
        return Span(_first_of(2 * _month_number(span.first) - _month_number(span.last) - 1), eve)
    return Span(span.first - span.days * DAY, eve)
