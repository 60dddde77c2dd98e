"""A long statement is shown a year at a time, and a long year in parts. Only the entries that are shown are read."""

import datetime as dt
from bisect import bisect_right
from dataclasses import replace
from typing import NamedTuple

from django.db.models import Count, Sum

from registry.models import Player
from titles.models import Entry
from titles.standings.schemes import Schemes
from titles.statement.lines import Line, Year, lines_by_day, years_of

AT_ONCE = 100  # entries; a day is never split


class Paged(NamedTuple):
    years: list[Year]  # all of them, perhaps with only one line for each day
    part: Year | None  # None if the years are shown whole


def paged_statement(player: Player, schemes: Schemes, on: dt.date | None = None) -> Paged:
    """All of a short one. Of a long one, the part that holds the day `on`, or else the latest."""
    entries = Entry.objects.filter(account__player=player)
    days = entries.values_list("counts_from").annotate(total=Sum("amount"), count=Count("*")).order_by()
    counts = {day: count for day, _, count in days}
    if sum(counts.values()) <= AT_ONCE:
        return Paged(years_of(lines_by_day(entries), schemes), None)
    summed = {day: [Line(day, total, "", cancelled=not total)] for day, total, _ in days}
    years, on = years_of(summed, schemes), on or dt.date.max
    index = _holding(on, [year.first_day or dt.date.min for year in years])
    parts = _parts(years[index], counts)
    number = _holding(on, [first for first, _ in parts])
    first, last = parts[number]
    year = years_of(summed | lines_by_day(entries.filter(counts_from__range=(first, last))), schemes)[index]
    lines = [line for line in year.lines if first <= line.day <= last]
    opening = year.opening + sum(line.amount for line in year.lines if line.day < first)
    part = replace(year, lines=lines, opening=opening, closing=opening + sum(line.amount for line in lines))
    part.earlier = parts[number - 1][0] if number else None
    part.later = parts[number + 1][0] if number + 1 < len(parts) else None
    return Paged(years, part)


def _holding(day: dt.date, first_days: list[dt.date]) -> int:
    return max(bisect_right(first_days, day) - 1, 0)


def _parts(year: Year, counts: dict[dt.date, int]) -> list[tuple[dt.date, dt.date]]:
    """The first and last day of each. They are filled from the end, so that the latest is never nearly empty."""
    parts: list[list[dt.date]] = []
    room = 0
    for day in sorted({line.day for line in year.lines}, reverse=True):
        if not parts or room < counts.get(day, 0) > 0:
            parts.append([])
            room = AT_ONCE
        parts[-1].append(day)
        room -= counts.get(day, 0)
    return [(days[-1], days[0]) for days in reversed(parts)]
