"""The two-week deadline, and dates in words."""

import datetime as dt
from zoneinfo import ZoneInfo

DAYS_ALLOWED = 14
# On-line points are younger than this; a date outside these years is a slip of the keyboard.
EARLIEST, LATEST = dt.date(1990, 1, 1), dt.date(2199, 12, 31)
# strftime follows the server's locale, and our words are English.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def last_day_on_time(end_date: dt.date) -> dt.date:
    return end_date + dt.timedelta(days=DAYS_ALLOWED)


def deadline(end_date: dt.date, zone: str) -> dt.datetime:
    """The first moment at which a result is late: midnight after the 14th day, in the organiser's zone."""
    day = last_day_on_time(end_date) + dt.timedelta(days=1)
    return dt.datetime.combine(day, dt.time(), ZoneInfo(zone)).astimezone(dt.UTC)


def spelt(day: dt.date) -> str:
    return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"


def has_likely_year(day: dt.date) -> bool:
    """Whether the year can be meant, and is no slip of the keyboard."""
    return EARLIEST.year <= day.year < LATEST.year
