"""The geometry of the balance chart, in percent, so that it stretches to any width with its words unstretched."""

import datetime as dt
from collections.abc import Sequence
from typing import Any

from titles.rules.replay import TITLES
from titles.statement.lines import Year

_TOP, _BOTTOM = 4, 88  # the years are written below


def chart(years: Sequence[Year], today: dt.date) -> dict[str, Any] | None:
    steps = [(line.day, line.balance) for year in years for line in year.lines if line.balance is not None]
    if not steps:
        return None
    last = max(today, steps[-1][0])
    first = steps[0][0] - max(dt.timedelta(days=7), (last - steps[0][0]) / 40)
    peak = max(balance for _, balance in steps)
    # Up to the next title, so that there is always a line to aim at.
    ceiling = 1.1 * next((title.threshold for title in TITLES if title.threshold >= peak), peak)

    def x(day: dt.date) -> str:
        return f"{100 * (day - first).days / (last - first).days:.2f}"

    def y(balance: int) -> str:
        return f"{_BOTTOM - (_BOTTOM - _TOP) * balance / ceiling:.2f}"

    line = f"M0 {y(0)}" + "".join(f"H{x(day)}V{y(balance)}" for day, balance in steps) + "H100"
    new_years = [dt.date(year, 1, 1) for year in range(first.year + 1, last.year + 1)]
    ticks = [day for day in new_years[:: len(new_years) // 6 + 1] if 5 < float(x(day)) < 95]
    return {
        "line": line,
        "area": f"{line}V{y(0)}Z",
        "floor": y(0),
        "titles": [(title, y(title.threshold)) for title in TITLES if title.threshold <= ceiling],
        "ticks": [(day.year, x(day)) for day in ticks],
        "first": steps[0][0],
        "peak": peak,
    }
