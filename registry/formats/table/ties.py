"""Ties such as 3/4, which spreadsheets turn into dates as they are typed."""

import re
from collections import Counter
from collections.abc import Sequence

from registry.scoring.findings import Report

_DATE = re.compile(r"20(\d\d)-(\d\d)-(\d\d)", re.ASCII)


def with_ties_restored(column: Sequence[str], rows: Sequence[int], report: Report) -> Sequence[str]:
    """A date stays, and so is refused, unless as many rows have it as its tie would cover."""
    if "-" not in "".join(column):
        return column
    ties = {}
    for cell, count in Counter(column).items():
        if match := _DATE.fullmatch(cell):
            year, month, day = map(int, match.groups())
            # Day first or month first, the smaller number came first. 12/13 can also become December 2013.
            readings = {(min(day, month), max(day, month)), *([(month, year)] if day == 1 else [])}
            fitting = [(a, b) for a, b in readings if 0 < a < b and count % (b - a + 1) == 0]
            if len(fitting) == 1:
                ties[cell] = "{}/{}".format(*fitting[0])
    unmentioned = dict(ties)
    for cell, row in zip(column, rows, strict=True):
        if tie := unmentioned.pop(cell, None):
            report.warning("place-was-date", where=f"row {row}", date=cell, tie=tie)
    return [ties.get(cell, cell) for cell in column]
