"""When a game was played: ISO 8601, or the way a spreadsheet has rewritten that. UTC unless it has an offset."""

import datetime as dt
import re
from contextlib import suppress

from registry.formats import dates
from registry.formats.cells import BadCell
from registry.scoring.dates import EARLIEST, LATEST
from registry.scoring.text import clean, quoted

_ADVICE = "Write it like 2026-03-21T19:30:00Z."
_SPLIT = re.compile(
    r"(?P<day>.+?)[,\sT]+(?:at )?(?P<clock>\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?P<half>[ap]\.?m\.?)?"
    r" ?(?:Z|UTC|GMT)? ?(?P<offset>[+-]\d\d(?::?\d\d)?)?",
    re.IGNORECASE | re.ASCII,
)


def _iso(cell: str) -> dt.datetime | None:
    try:
        # Without hyphens, the digits could as well be a spreadsheet's count of days.
        return dt.datetime.fromisoformat(cell) if "-" in cell[:5] or "T" in cell else None
    except ValueError:
        return None


class Moments:
    """`notice` every cell first: one date such as 21/03/2026 settles the file's others."""

    def __init__(self) -> None:
        self._dates: set[dates.Written] = set()
        self._last: tuple[str, dt.datetime] | None = None

    def notice(self, cell: str) -> None:
        if not _iso(cell):
            with suppress(BadCell):
                parts = _SPLIT.fullmatch(clean(cell)[:80])
                self._dates.update(filter(None, [dates.written_date(parts["day"] if parts else cell)]))

    def read(self, cell: str) -> dt.datetime:
        if self._last is None or self._last[0] != cell:
            moment = _iso(cell) or self._respelt(cell)
            if not EARLIEST.year <= moment.year < LATEST.year:
                raise BadCell("date-invalid", f"Please check the year of {quoted(cell)}.")
            self._last = cell, moment.replace(tzinfo=moment.tzinfo or dt.UTC).astimezone(dt.UTC)
        return self._last[1]

    def _respelt(self, cell: str) -> dt.datetime:
        text = clean(cell)[:80]
        if not text:
            raise BadCell("date-invalid", f"This row has no date and time. {_ADVICE}")
        if moment := _iso(text.upper()):
            return moment
        parts = _SPLIT.fullmatch(text)
        unreadable = BadCell("date-invalid", f"{quoted(cell)} is not a date and time. {_ADVICE}")
        if not parts or not (written := dates.written_date(parts["day"])):
            raise unreadable
        day, *other = dates.settle(written, dates.day_comes_first(self._dates))
        if other:
            raise BadCell("date-ambiguous", f"{quoted(cell)} could be two days. {_ADVICE}")
        hour, _, rest = parts["clock"].partition(":")
        hours = int(hour)
        if parts["half"]:
            afternoon = parts["half"][0] in "pP"
            if hours > (23 if afternoon else 12):
                raise unreadable
            hours = hours % 12 + 12 * afternoon
        if moment := _iso(f"{day}T{hours:02}:{rest}{parts['offset'] or ''}"):
            return moment
        raise unreadable
