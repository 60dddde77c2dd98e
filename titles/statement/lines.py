"""A player's points, year by year, in lines that add up to their balance."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from django.utils.translation import gettext as _

from registry.models import Player, Submission
from registry.templatetags.words import points
from titles.models import Entry, EntryQuerySet
from titles.rules.replay import depreciated, reduced
from titles.rules.scheme import SMALLEST, Scheme
from titles.standings.schemes import Schemes
from titles.statement.calculation import calculation


@dataclass
class Line:
    day: dt.date
    amount: int
    text: str
    entry: Entry | None = None
    cancelled: bool = False  # an award that was reversed, or its reversal
    balance: int | None = None  # at the end of the day, on the day's last line that counts
    note: str = ""

    @property
    def calculation(self) -> str:
        return calculation(self.entry) if self.entry and self.entry.submission_id else ""


@dataclass
class Year:
    first_day: dt.date | None  # None before the first year start on file
    opening: int
    closing: int
    last_day: dt.date | None = None  # None for the year that is running
    lines: list[Line] = field(default_factory=list)
    # Where only a part of it is shown: a day of the part before, and of the part after.
    earlier: dt.date | None = None
    later: dt.date | None = None

    def add(self, line: Line) -> None:
        self.lines.append(line)
        self.closing += line.amount


def statement(player: Player) -> list[Year]:
    """Oldest year first, from the year of the first entry. Years with nothing in them are left out."""
    return years_of(lines_by_day(Entry.objects.filter(account__player=player)), Schemes())


def lines_by_day(entries: EntryQuerySet) -> dict[dt.date, list[Line]]:
    by_day = groupby(entries.with_results().order_by("counts_from", "pk"), lambda entry: entry.counts_from)
    return {day: sorted(map(_line, found), key=lambda line: not line.cancelled) for day, found in by_day}


def years_of(by_day: Mapping[dt.date, Sequence[Line]], schemes: Schemes) -> list[Year]:
    years = [Year(None, 0, 0)]
    steps: list[tuple[dt.date, Sequence[Line]]] = [(start, ()) for start in schemes.applied]
    for day, lines in sorted([*steps, *by_day.items()], key=lambda step: (step[0], bool(step[1]))):
        if lines:
            _add_day(years[-1], day, lines)
        else:
            years[-1].last_day = day - dt.timedelta(days=1)
            years.append(_start_year(day, years[-1].closing, schemes.on(day)))
    return [year for year in years if year.lines]


def _start_year(day: dt.date, balance: int, scheme: Scheme) -> Year:
    year = Year(day, balance, balance)
    if balance:
        text = _("Depreciation of %(percent)s%%") % {"percent": scheme.lost_percent}
        year.add(Line(day, reduced(balance, scheme) - balance, text, balance=reduced(balance, scheme)))
    if year.closing != depreciated(balance, scheme):
        text = _("Written off, as less than %(points)s points was left") % {"points": points(SMALLEST)}
        year.add(Line(day, -year.closing, text, balance=0))
    return year


def _add_day(year: Year, day: dt.date, lines: Sequence[Line]) -> None:
    for line in lines:
        year.add(line)
    if year.closing < 0:
        year.add(Line(day, -year.closing, _("Not taken, as a balance is never negative")))
    # A day's entries are added up before anything is made of them.
    if not year.lines[-1].cancelled:
        year.lines[-1].balance = year.closing


def _line(entry: Entry) -> Line:
    submission = entry.submission
    if submission is None:
        texts = {
            Entry.Kind.OPENING.value: _("Balance taken over from earlier records"),
            Entry.Kind.REVERSAL.value: _("That balance was entered in error, and is undone"),
        }
        return Line(entry.counts_from, entry.amount, texts.get(entry.kind, _("Adjustment by the secretary")), entry)
    cancelled = submission.status != Submission.Status.POSTED
    note = ""
    if entry.kind == Entry.Kind.REVERSAL:
        withdrawn = submission.status == Submission.Status.REVERSED
        note = _("Reversed: result withdrawn") if withdrawn else _("Reversed by a correction")
    elif submission.correction:
        note = _("Corrected result")
    return Line(entry.counts_from, entry.amount, submission.event.name, entry, cancelled, note=note)
