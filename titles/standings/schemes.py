"""Which thresholds and depreciation hold when, by the changes and the year starts on file."""

import datetime as dt
from collections.abc import Iterable
from functools import cached_property

from registry.core import bulk, clock
from titles.models import SchemeChange, YearStart
from titles.rules.scheme import Scheme, SchemeBook


def _book(changes: Iterable[SchemeChange]) -> SchemeBook:
    return SchemeBook((change.first_day, change.figures) for change in changes)


def scheme_book() -> SchemeBook:
    return _book(SchemeChange.objects.all())


def applied_years() -> tuple[list[dt.date], SchemeBook]:
    """The year starts that are applied, and the book. In one query, since every posting asks."""
    rows = bulk.fetch(
        "SELECT * FROM (SELECT first_day, id, lost_percent, wotp, wobm, wobim FROM titles_schemechange UNION ALL"
        " SELECT date, NULL, NULL, NULL, NULL, NULL FROM titles_yearstart WHERE applied_at IS NOT NULL) r ORDER BY 1"
    )
    changes = [SchemeChange(pk, day, lost, wotp, wobm, wobim) for day, pk, lost, wotp, wobm, wobim in rows if pk]
    return [day for day, pk, *_ in rows if not pk], _book(changes)


class Schemes:
    """For one page or one change: it reads what it needs once."""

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
        """That of the stored standings."""
        return self.book.on(dt.date.max, self.applied)

    @property
    def next_year(self) -> Scheme:
        """While its date is not known, only the changes whose dates have come are sure to count."""
        return self.book.from_year_start(min(self.coming, default=clock.today() + dt.timedelta(days=1)))

    @property
    def next_year_is_sure(self) -> bool:
        return bool(self.coming) or self.next_year == self.book.schemes[-1]

    def takes_effect(self, first_day: dt.date) -> dt.date | None:
        """None while that year start is not on file."""
        return next((day for day in self.year_starts if day >= first_day), None)
