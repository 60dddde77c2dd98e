"""Which thresholds and depreciation hold when, by the changes and the year starts on file."""

import datetime as dt
from functools import cached_property

from registry.core import clock
from titles.models import SchemeChange, YearStart
from titles.rules.scheme import Scheme, SchemeBook


def scheme_book() -> SchemeBook:
    return SchemeBook((change.first_day, change.figures) for change in SchemeChange.objects.all())


def applied_year_starts() -> list[dt.date]:
    return list(YearStart.objects.exclude(applied_at=None).values_list("date", flat=True))


class Schemes:
    """Gives the scheme of any day or year. It reads the records once, so make one for each page or change."""

    @cached_property
    def book(self) -> SchemeBook:
        return scheme_book()

    @cached_property
    def _years(self) -> list[YearStart]:
        return list(YearStart.objects.all())

    @property
    def year_starts(self) -> list[dt.date]:
        return [year.date for year in self._years]

    @property
    def applied(self) -> list[dt.date]:
        return [year.date for year in self._years if year.applied_at]

    @property
    def coming(self) -> list[dt.date]:
        return [year.date for year in self._years if not year.applied_at]

    def on(self, day: dt.date) -> Scheme:
        return self.book.on(day, self.year_starts)

    @property
    def this_year(self) -> Scheme:
        """The scheme that the stored standings follow."""
        return self.book.on(dt.date.max, self.applied)

    @property
    def next_year(self) -> Scheme:
        """Next year's scheme.

        While its start is not known, only the changes whose dates have come are sure to count.
        """
        return self.book.from_year_start(min(self.coming, default=clock.today() + dt.timedelta(days=1)))

    @property
    def next_year_is_sure(self) -> bool:
        return bool(self.coming) or self.next_year == self.book.schemes[-1]

    def takes_effect(self, first_day: dt.date) -> dt.date | None:
        """The year start from which a change with this date counts. None while that is not on file."""
        return next((day for day in self.year_starts if day >= first_day), None)
