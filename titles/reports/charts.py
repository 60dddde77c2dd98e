"""The charts' shapes, in hundredths of their width and height, so that they fit any screen or sheet."""

from collections.abc import Sequence
from itertools import count
from typing import Any

from django.utils.formats import date_format

from registry.scoring.points import POINT
from titles.reports.contents import Comparison, MonthFigures
from titles.reports.figures import Figures

_TOP, _FLOOR, _LEFT = 8, 86, 1
_MOST_TICKS, _MOST_BARS, _BAR_HEIGHT = 4, 10, 44


def _percent(value: float) -> str:
    return f"{value:.2f}%"


def _round_step(peak: int) -> int:
    """The least of 1, 2, 5, 10, 20… of which four reach the peak."""
    return next(step for power in count() for lead in (1, 2, 5) if 4 * (step := lead * int(10**power)) >= peak)


def columns(before: Sequence[MonthFigures], months: Sequence[MonthFigures], figure: str) -> dict[str, Any] | None:
    """A column chart of one of the `Figures` by month, with the span before leading up to it."""
    unit, shown = POINT if figure == "points" else 1, [*before, *months]
    values: list[int] = [getattr(month.now, figure) for month in shown]
    if not any(values):
        return None
    step: int = _round_step(-(-max(values) // unit)) * unit
    steps, width = -(-max(values) // step), (100 - _LEFT) / len(shown)

    def height(value: int) -> float:
        return (_FLOOR - _TOP) * value / (steps * step)

    every = -(-len(shown) // _MOST_TICKS)
    peak = max(months or before, key=lambda month: getattr(month.now, figure))
    return {
        "columns": [
            {
                "x": _percent(_LEFT + width * (number + 0.12)),
                "width": _percent(width * 0.76),
                "y": _percent(_FLOOR - height(value)),
                "height": _percent(height(value)),
                "before": number < len(before),
                "name": month.name,
                "value": value * POINT // unit,
            }
            for number, (month, value) in enumerate(zip(shown, values, strict=True))
        ],
        "levels": [(_percent(_FLOOR - height(n * step)), n * step // unit) for n in range(steps + 1)],
        "ticks": [
            (_percent(_LEFT + width * (number + 0.5)), date_format(shown[number].days.first, "SHORT_YEAR_MONTH_FORMAT"))
            for number in range(every // 2, len(shown), every)
        ],
        "peak": {"name": peak.name, "value": getattr(peak.now, figure) * POINT // unit},
    }


def bars(lines: Sequence[Comparison[Figures]]) -> dict[str, Any] | None:
    """A bar chart of the points of the first lines that have any, over those of the span before."""
    earning = [line for line in lines if line.now.points or line.before.points]
    shown = earning[:_MOST_BARS]
    if not shown:
        return None
    peak = max(max(line.now.points, line.before.points) for line in shown)
    return {
        "height": _BAR_HEIGHT * len(shown),
        "more": len(earning) - len(shown),
        "bars": [
            {
                "y": _BAR_HEIGHT * number,
                "line": line,
                "now": _percent(100 * line.now.points / peak),
                "before": _percent(100 * line.before.points / peak),
            }
            for number, line in enumerate(shown)
        ],
    }
