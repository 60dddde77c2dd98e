"""The geometry of the balance chart, in percent, so that it stretches to any width with its words unstretched."""

import datetime as dt
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from titles.rules.replay import TITLES, Title
from titles.rules.scheme import REGULATION, Scheme
from titles.statement.lines import StatementYear

_TOP, _BOTTOM = 4, 88  # the years are written below
_LABEL_WIDTH, _LABEL_HEIGHT = 0.3, 0.07  # of the chart, on a phone


def chart(years: Sequence[StatementYear], today: dt.date, schemes: Mapping[dt.date, Scheme]) -> dict[str, Any] | None:
    """What the template draws, or None for no lines. `schemes` has the figures from each applied year start."""
    steps = [(line.day, line.balance) for year in years for line in year.lines if line.balance is not None]
    if not steps:
        return None
    last = max(today, steps[-1][0])
    first = steps[0][0] - max(dt.timedelta(days=7), (last - steps[0][0]) / 40)
    peak = max(balance for _, balance in steps)
    eras = {first: REGULATION} | {max(first, day): scheme for day, scheme in schemes.items() if day <= last}
    needed = [eras[max(eras)].threshold(title) for title in TITLES]
    # Up to the next title, so that there is always a line to aim at.
    ceiling = 1.1 * next((points for points in needed if points >= peak), peak)

    def x(day: dt.date) -> str:
        return f"{100 * (day - first).days / (last - first).days:.2f}"

    def y(balance: int) -> str:
        return f"{_BOTTOM - (_BOTTOM - _TOP) * balance / ceiling:.2f}"

    def levels(title: Title) -> list[dict[str, Any]]:
        """A line for each threshold that the title has had, unless its label would run into the next title's."""
        starts = [(next(days), points) for points, days in groupby(eras, lambda day: eras[day].threshold(title))]
        ends = [*(day for day, _ in starts[1:]), last]
        return [
            {
                "title": title,
                "points": points,
                "y": y(points),
                "from": x(start),
                "to": x(end),
                # Today's after a change, and one that the balance has left far below, have more room there.
                "at_right": end == last and (start != first or steps[-1][1] - points > ceiling / 4),
                "wide": (end - start) / (last - first) > _LABEL_WIDTH,
            }
            for (start, points), end in zip(starts, ends, strict=True)
            if points <= ceiling
            and not any(0 < other - points < ceiling * _LABEL_HEIGHT for other in eras[start].thresholds)
        ]

    line = f"M0 {y(0)}" + "".join(f"H{x(day)}V{y(balance)}" for day, balance in steps) + "H100"
    new_years = [dt.date(year, 1, 1) for year in range(first.year + 1, last.year + 1)]
    ticks = [day for day in new_years[:: len(new_years) // 6 + 1] if 5 < float(x(day)) < 95]
    return {
        "line": line,
        "area": f"{line}V{y(0)}Z",
        "floor": y(0),
        "levels": [level for title in TITLES for level in levels(title)],
        "ticks": [(day.year, x(day)) for day in ticks],
        "first": steps[0][0],
        "peak": peak,
    }
