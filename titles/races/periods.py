"""The months and the WBF years that have a race."""

import calendar
import datetime as dt
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from registry.core import clock
from registry.models import Event
from titles.models import YearStart

_DAY = dt.timedelta(days=1)


@dataclass(frozen=True)
class Period:
    """A month or a WBF year. A year's end or start that is not on file is the last or first day that there is."""

    first: dt.date
    last: dt.date
    is_month: bool = False

    def __str__(self) -> str:
        if self.is_month:
            return date_format(self.first, "YEAR_MONTH_FORMAT")
        if self.first == dt.date.min:
            return _("This year")
        days = {"first": date_format(self.first), "last": date_format(self.last)}
        return (_("The year from %(first)s") if self.last == dt.date.max else _("%(first)s to %(last)s")) % days

    @property
    def query(self) -> dict[str, str]:
        """What an address needs to ask for it."""
        if self.is_month:
            return {"month": self.first.isoformat()[:7]}
        return {} if self.first == dt.date.min else {"year": self.first.isoformat()}

    @property
    def has_begun(self) -> bool:
        return self.first <= clock.today()

    @property
    def has_ended(self) -> bool:
        return self.last < clock.today()


def month_of(day: dt.date) -> Period:
    return Period(day.replace(day=1), day.replace(day=calendar.monthrange(day.year, day.month)[1]), is_month=True)


class Periods:
    """Finds years, and the periods before and after one. It reads the records once, so make one for each page."""

    @cached_property
    def _starts(self) -> list[tuple[dt.date, dt.datetime | None]]:
        return list(YearStart.objects.values_list("date", "applied_at"))

    @property
    def years(self) -> list[Period]:
        """A year for each start on file, oldest first."""
        firsts = [day for day, _applied in self._starts]
        lasts = [day - _DAY for day in firsts[1:]] + [dt.date.max]
        return [Period(first, last) for first, last in zip(firsts, lasts, strict=False)]

    @property
    def this_year(self) -> Period:
        """The latest that has begun, as it may have in the east. Before any has, all that came before is one year."""
        begun = sum(day <= clock.today() or applied is not None for day, applied in self._starts)
        if begun:
            return self.years[begun - 1]
        return Period(dt.date.min, self._starts[0][0] - _DAY if self._starts else dt.date.max)

    def year_of(self, day: dt.date) -> Period | None:
        begun = bisect_right(years := self.years, day, key=lambda year: year.first)
        return years[begun - 1] if begun else None

    def before(self, period: Period) -> Period | None:
        """None if no result is that old."""
        if not Event.objects.filter(result=Event.Result.POSTED, end_date__lt=period.first).exists():
            return None
        return month_of(period.first - _DAY) if period.is_month else self.year_of(period.first - _DAY)

    def after(self, period: Period) -> Period | None:
        """None if it is still to come."""
        if period.is_month:
            return month_of(period.last + _DAY) if period.has_ended else None
        return self.year_of(period.last + _DAY) if period.first < self.this_year.first else None
