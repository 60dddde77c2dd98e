"""Months, each known by its first day, and the settings in force for each. Pure."""

import datetime as dt
import re
from collections.abc import Iterable, Sequence
from zoneinfo import ZoneInfo

from registry.scoring import dates
from titles.wizard.rules import Settings, default_settings


def following(month: dt.date) -> dt.date:
    return (month + dt.timedelta(days=31)).replace(day=1)


def preceding(month: dt.date) -> dt.date:
    return (month - dt.timedelta(days=1)).replace(day=1)


def parse_month(text: str) -> dt.date | None:
    match = re.fullmatch(r"([0-9]{4})-(0?[1-9]|1[0-2])", text.strip())
    if match and dates.EARLIEST.year <= int(match[1]) < dates.LATEST.year:
        return dt.date(int(match[1]), int(match[2]), 1)
    return None


def listed(months: Iterable[dt.date]) -> str:
    return ", ".join(f"{month:%B %Y}" for month in months)


def in_utc(moment: dt.datetime) -> str:
    """Such as "1 May 2026 at 19:30 UTC". `moment` is in UTC."""
    return f"{dates.spelt(moment.date())} at {moment:%H:%M:%S}".removesuffix(":00") + " UTC"


class Calendar:
    """Knows each month's settings, and so where it starts: a month ends at the next one's first midnight."""

    def __init__(self, changes: Sequence[tuple[dt.date, Settings]] = ()) -> None:
        self.changes = sorted(changes, key=lambda change: change[0])

    def settings(self, month: dt.date) -> Settings:
        return next((given for first, given in reversed(self.changes) if first <= month), default_settings(month))

    def midnight(self, day: dt.date) -> dt.datetime:
        zone = ZoneInfo(self.settings(day.replace(day=1)).time_zone)
        return dt.datetime.combine(day, dt.time(), zone).astimezone(dt.UTC)

    def moment(self, day: dt.date, time: dt.time | None) -> dt.datetime:
        """A day starts in the months' time zone. A time is in UTC, like a game's, so none comes twice."""
        return self.midnight(day) if time is None else dt.datetime.combine(day, time, dt.UTC)

    def day_and_time(self, moment: dt.datetime) -> tuple[dt.date, dt.time | None]:
        """The reverse of `moment`."""
        for day in (moment.date(), moment.date() + dt.timedelta(days=1)):
            if self.midnight(day) == moment:
                return day, None
        return moment.date(), moment.time()

    def spelt(self, moment: dt.datetime) -> str:
        day, time = self.day_and_time(moment)
        return dates.spelt(day) if time is None else in_utc(moment)

    def month_of(self, moment: dt.datetime) -> dt.date:
        """`moment` is in UTC."""
        month = dt.date(moment.year, moment.month, 1)
        if 2 < moment.day < 27:  # the same month in every time zone
            return month
        if moment < self.midnight(month):
            return preceding(month)
        return following(month) if moment >= self.midnight(following(month)) else month
