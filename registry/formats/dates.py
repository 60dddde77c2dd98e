"""Dates and times of day, as people and spreadsheets write them."""

import datetime as dt
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from registry.formats.cells import BadCell, keyword, parsed
from registry.scoring.dates import spelt
from registry.scoring.findings import Finding, Report, error
from registry.scoring.ranking import Hints
from registry.scoring.text import excerpt, quoted

# English, French, German, Spanish, Italian, Portuguese, Dutch and Scandinavian, without accents.
_MONTH_NAMES = (
    "january janvier januar enero gennaio janeiro januari",
    "february fevrier februar febrero febbraio fevereiro februari",
    "march mars marz mrz marzo marco maart mrt marts",
    "april avril abril aprile",
    "may mai mayo maggio maio mei maj",
    "june juin juni junio giugno junho",
    "july juillet juli julio luglio julho",
    "august aout agosto augustus augusti",
    "september septembre septiembre settembre setembro",
    "october octobre oktober octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december decembre dezember diciembre dicembre dezembro desember",
)
_WEEKDAY = re.compile(r"^(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b")
_ZONE = r"(?: ?(?:z|utc|gmt))?(?: ?[+-]\d\d:?(?:\d\d)?)?"
_CLOCK = re.compile(rf"(?:t|,? (?:at )?)(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\.?)?){_ZONE}$", re.A)
_TIME = re.compile(rf"(\d\d?)(?:[:.h]?(\d\d)(?::(\d\d)(?:\.\d+)?)?)? ?(?:([ap])\.?m\.?|h|uhr)?{_ZONE}", re.A)
_FILLER = re.compile(r"(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de)\b|[年月日년월일]")
_SHEET_EPOCH = dt.date(1899, 12, 30)


class WrittenDate(NamedTuple):
    """What a date means if its day comes first, and if its month does. Mostly the two are the same."""

    day_first: dt.date | None
    month_first: dt.date | None

    @property
    def possible(self) -> tuple[dt.date, ...]:
        return tuple(sorted({day for day in self if day}))


@lru_cache(maxsize=1024)
def written_date(cell: str) -> WrittenDate | None:
    """The date in a cell, or None if it is empty. Raises `BadCell`."""
    text = keyword(cell)
    if not text:
        return None
    written = _read_date(text) if len(text) < 80 else None
    if written and written.possible:
        return written
    raise BadCell("date-invalid", f"{quoted(cell)} is not a date. Write it like 2026-03-21.")


def day_comes_first(dates: Iterable[WrittenDate]) -> bool | None:
    """Whether a file puts the day first, as 21/03/2026 shows. None if its dates show nothing, or both."""
    shown = {date.month_first is None for date in dates if None in date}
    return shown.pop() if len(shown) == 1 else None


def settle(written: WrittenDate, day_first: bool | None, days: Iterable[dt.date] = ()) -> tuple[dt.date, ...]:
    """The one date that was meant, or both if neither the file nor the expected `days` tell."""
    possible = written.possible
    if len(possible) == 1:
        return possible
    if day_first is not None and (meant := written.day_first if day_first else written.month_first):
        return (meant,)
    return tuple(day for day in possible if day in days) or possible


def read_day_first(cell: str, report: Report, where: str = "") -> dt.date | None:
    """The date in a format that puts the day first. One that can only be month first is read so, with a warning."""
    written = parsed(written_date, cell, report, where, None)
    if written and not written.day_first:
        report.warning("date-month-first", where=where, text=excerpt(cell), day=written.possible[0].isoformat())
    return written and (written.day_first or written.month_first)


def ambiguous(cell: str, possible: Iterable[dt.date], where: str) -> Finding:
    """The error for a date that nothing settles."""
    either = " or ".join(map(spelt, possible))
    return error("date-ambiguous", f"The date {quoted(cell)} is ambiguous: it could be {either}.", where)


def offered_end_date(start: dt.date, hints: Hints, report: Report, zone: str = "") -> dt.date | None:
    """The day of the start, offered as the end date. None if the notified event is within a day of it."""
    if any(abs((day - start).days) <= 1 for day in hints.days):
        return None
    report.warning("date-offered", wording="zone" if zone else "", day=start.isoformat(), zone=zone)
    return start


def time_of_day(cell: str) -> dt.time | None:
    """The time in a cell, or None if it is empty. A date before the time is passed over."""
    text = keyword(cell)
    if not text:
        return None
    if fraction := re.fullmatch(r"(?:0|\d{5})[.,](\d{3,20}|5|25|75)", text, re.A):  # of a day
        scale = 10 ** len(fraction[1])
        minutes = (int(fraction[1]) * 2880 + scale) // (2 * scale) % 1440
        return dt.time(*divmod(minutes, 60))
    clock = _CLOCK.search(text[:80])
    if match := _TIME.fullmatch(clock[1] if clock else text):
        hour = int(match[1])
        if match[4] and hour <= 12:
            hour = hour % 12 + (12 if match[4] == "p" else 0)
        with suppress(ValueError):
            return dt.time(hour, int(match[2] or 0), int(match[3] or 0))
    raise BadCell("time-invalid", f"{quoted(cell)} is not a time of day. Write it like 19:30.")


def _read_date(text: str) -> WrittenDate | None:
    if serial := re.fullmatch(r"([3-6]\d{4})(?:[.,]\d+)?", text, re.A):  # as spreadsheets count days
        return _only(_SHEET_EPOCH + dt.timedelta(int(serial[1])))
    text = _FILLER.sub(" ", _WEEKDAY.sub("", _CLOCK.sub("", text)))
    if re.fullmatch(r"\d{8}", text, re.A):
        return _only(_date(text[:4], text[4:6], text[6:]))
    bare = "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))
    parts = re.findall(r"[0-9]+|[^-–/.,' 0-9]+", bare)
    numbers = [part for part in parts if part.isascii() and part.isdigit()]
    if len(parts) != 3 or len(numbers) < 2:
        return None
    if len(numbers) == 2:
        name = next(part for part in parts if part not in numbers)
        months = [n for n, names in enumerate(_MONTH_NAMES, 1) if f" {name}" in f" {names}"]
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        return _only(_date(year, str(months[0]), day)) if len(months) == 1 and len(name) >= 3 else None
    first, second, third = numbers
    if len(first) == 4:
        return _only(_date(first, second, third))
    return WrittenDate(_date(third, second, first), _date(third, first, second))


def _only(day: dt.date | None) -> WrittenDate:
    return WrittenDate(day, day)


def _date(year: str, month: str, day: str) -> dt.date | None:
    number = int(year)
    if len(year) == 2:
        number += 2000 if number < 70 else 1900
    try:
        return dt.date(number, int(month), int(day)) if 1900 <= number < 2200 else None
    except (ValueError, OverflowError):
        return None
