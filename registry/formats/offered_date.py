"""A start day that stands in for the end date, which the file lacks."""

import datetime as dt

from registry.scoring.dates import spelt
from registry.scoring.findings import Report
from registry.scoring.ranking import Hints


def offered_end_date(start: dt.date, hints: Hints, report: Report, zone: str = "") -> dt.date | None:
    """None if the notified event knows better. Time zones can put it a day either side."""
    if any(abs((day - start).days) <= 1 for day in hints.days):
        return None
    if "end_date" not in hints.stated:
        report.warning(
            "date-offered",
            f"The file says only that the event started on {spelt(start)}{zone and f' ({zone})'}, "
            "so we offer that as its end date. Check that it is right.",
        )
    return start
