"""A player's statement: their points, year by year, in lines that add up to their balance."""

import datetime as dt
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from django.db.models import Count, Sum
from django.utils.html import escape, format_html
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _

from registry.events.scale import table_in_words
from registry.models import Player, Submission
from registry.scoring.points import exact
from registry.scoring.ranking import Kind
from registry.scoring.scale import pooled
from registry.templatetags.words import count, listed, localised, ordinal, points
from titles.models import Entry, EntryQuerySet
from titles.results.display import FIELDS
from titles.rules.replay import depreciated, reduced
from titles.rules.scheme import SMALLEST, Scheme
from titles.standings.schemes import Schemes
from titles.statement.lineups import Lineup, lineups_of_awards

AT_ONCE = 100  # entries on a page; a day is never split
_TERMS_SHOWN = 8  # of the sum that tied entrants share


class DaySum(NamedTuple):
    """A player's entries of one day, added up."""

    day: dt.date
    total: int
    entries: int
    won: int  # the awards that stand, as a race counts them
    taken_over: int  # opening balances, less those that were undone


@dataclass
class StatementLine:
    """A ledger entry, or a depreciation or write-off that follows from the entries."""

    day: dt.date
    amount: int
    text: str
    entry: Entry | None = None
    cancelled: bool = False  # an award that was reversed, or its reversal
    balance: int | None = None  # at the end of the day, on the day's last line that counts
    note: str = ""
    lineup: Lineup | None = None  # of an award that counts, once `add_lineups` has read it

    @property
    def calculation(self) -> str:
        return calculation(self.entry) if self.entry and self.entry.submission_id else ""

    @cached_property
    def entrant(self) -> str:
        return _entrant(self.lineup, self.entry.submission) if self.lineup and self.entry else ""


@dataclass
class StatementYear:
    """The lines between two year starts, with the balances before and after them."""

    first_day: dt.date | None  # None before the first year start on file
    opening: int
    closing: int
    last_day: dt.date | None = None  # None for the year that is running
    lines: list[StatementLine] = field(default_factory=list)
    # Where only a part of it is shown: a day of the part before, and of the part after.
    earlier: dt.date | None = None
    later: dt.date | None = None

    def add(self, line: StatementLine) -> None:
        self.lines.append(line)
        self.closing += line.amount


def day_sums(player: Player) -> list[DaySum]:
    """Awards are added up from an index: reading a regular's thousands of rows made their page a quarter slower."""
    entries = Entry.objects.filter(account__player=player)
    not_won, taken_over = Counter[dt.date](), Counter[dt.date]()
    # Not by `submission=None`, for which SQLite would read everyone's opening balances.
    others = entries.exclude(kind=Entry.Kind.AWARD).values_list("counts_from", "kind", "amount", "submission")
    for day, kind, amount, result in others:
        if not result:
            not_won[day] += amount
            taken_over[day] += amount if kind != Entry.Kind.ADJUSTMENT else 0
    days = entries.values_list("counts_from").annotate(total=Sum("amount"), count=Count("*")).order_by()
    return [DaySum(day, total, number, total - not_won[day], taken_over[day]) for day, total, number in days]


def statement(player: Player) -> list[StatementYear]:
    """The whole statement, oldest year first. Years with nothing in them are left out."""
    return _years_of(_lines_by_day(Entry.objects.filter(account__player=player)), Schemes())


def add_lineups(years: Sequence[StatementYear], player: Player) -> None:
    """Gives each award that counts its entrant, with the players other than this one."""
    counting = [line for year in years for line in year.lines if not line.cancelled]
    awards = {line.entry: line for line in counting if line.entry and line.entry.kind == Entry.Kind.AWARD}
    for award, lineup in lineups_of_awards(awards).items():
        awards[award].lineup = lineup._replace(players=[one for one in lineup.players if one.number != player.pk])


def _lines_by_day(entries: EntryQuerySet) -> dict[dt.date, list[StatementLine]]:
    by_day = groupby(entries.with_results().order_by("counts_from", "pk"), lambda entry: entry.counts_from)
    return {day: sorted(map(_line, found), key=lambda line: not line.cancelled) for day, found in by_day}


def _shown_by_day(entries: EntryQuerySet) -> dict[dt.date, list[StatementLine]]:
    return {day: _without_idle_corrections(lines) for day, lines in _lines_by_day(entries).items()}


def _without_idle_corrections(lines: list[StatementLine]) -> list[StatementLine]:
    """A day's lines, less each award and its reversal where a correction made the same award again."""
    before: dict[tuple[int, int], tuple[Submission, int]] = {}
    idle = set()
    for entry in (line.entry for line in lines):  # an event's are in the order of its versions
        if entry and entry.submission and entry.kind == Entry.Kind.AWARD:
            key = entry.submission.event_id, entry.account_id
            version, amount = before.get(key, (None, 0))
            if version and version.status == Submission.Status.CORRECTED and amount == entry.amount:
                idle.add((version.pk, entry.account_id))
            before[key] = entry.submission, entry.amount
    return [line for line in lines if not line.entry or (line.entry.submission_id, line.entry.account_id) not in idle]


def _years_of(by_day: Mapping[dt.date, Sequence[StatementLine]], schemes: Schemes) -> list[StatementYear]:
    years = [StatementYear(None, 0, 0)]
    steps: list[tuple[dt.date, Sequence[StatementLine]]] = [(start, ()) for start in schemes.applied]
    for day, lines in sorted([*steps, *by_day.items()], key=lambda step: (step[0], bool(step[1]))):
        if lines:
            _add_day(years[-1], day, lines)
        else:
            years[-1].last_day = day - dt.timedelta(days=1)
            years.append(_start_year(day, years[-1].closing, schemes.on(day)))
    return [year for year in years if year.lines]


def _start_year(day: dt.date, balance: int, scheme: Scheme) -> StatementYear:
    year = StatementYear(day, balance, balance)
    if balance:
        text = _("Depreciation of %(percent)s%%") % {"percent": scheme.lost_percent}
        year.add(StatementLine(day, reduced(balance, scheme) - balance, text, balance=reduced(balance, scheme)))
    if year.closing != depreciated(balance, scheme):
        text = _("Written off, as less than %(points)s points was left") % {"points": points(SMALLEST)}
        year.add(StatementLine(day, -year.closing, text, balance=0))
    return year


def _add_day(year: StatementYear, day: dt.date, lines: Sequence[StatementLine]) -> None:
    for line in lines:
        year.add(line)
    if year.closing < 0:
        year.add(StatementLine(day, -year.closing, _("Not taken, as a balance is never negative")))
    # A day's entries are added up before anything is made of them.
    if not year.lines[-1].cancelled:
        year.lines[-1].balance = year.closing


def _line(entry: Entry) -> StatementLine:
    submission = entry.submission
    if submission is None:
        texts = {
            Entry.Kind.OPENING.value: _("Balance taken over from earlier records"),
            Entry.Kind.REVERSAL.value: _("That balance was entered in error, and is undone"),
        }
        return StatementLine(
            entry.counts_from, entry.amount, texts.get(entry.kind, _("Adjustment by the secretary")), entry
        )
    cancelled = submission.status != Submission.Status.POSTED
    note = ""
    if entry.kind == Entry.Kind.REVERSAL:
        withdrawn = submission.status == Submission.Status.REVERSED
        note = _("Reversed: result withdrawn") if withdrawn else _("Reversed by a correction")
    elif submission.correction:
        note = _("Corrected result")
    return StatementLine(entry.counts_from, entry.amount, submission.event.name, entry, cancelled, note=note)


def calculation(entry: Entry) -> str:
    """An award's working, such as "tied 3rd of 15 pairs, 20 boards: (7.5 + 6) / 2 = 6.75, rounded to 7"."""
    result, place, tied, size = entry.submission, entry.place or 1, entry.tied or 1, entry.field_size or 0
    assert result
    entrants = {Kind.PAIRS: _("pairs"), Kind.INDIVIDUAL: _("players"), Kind.TEAMS: _("teams")}[Kind(result.kind)]
    if entry.field:
        entrants = _("%(field)s %(entrants)s") % {"field": FIELDS[entry.field], "entrants": entrants}
    words = {
        "place": ordinal(place),
        "size": count(size),
        "entrants": entrants,
        "boards": result.boards,
    }
    if tied > 1:
        finish = _("tied %(place)s of %(size)s %(entrants)s, %(boards)s boards") % words
    else:
        finish = _("%(place)s of %(size)s %(entrants)s, %(boards)s boards") % words
    paid = result.scale.paid(size)
    share = pooled(paid, place, tied)
    rounded = "" if share == abs(entry.amount) else _(", rounded to %(points)s") % {"points": _exact(abs(entry.amount))}
    working = _sum(paid, place, tied, table_in_words(result, size)) + _exact(share) + rounded
    return _("%(finish)s: %(working)s") % {"finish": finish, "working": working}


def _entrant(lineup: Lineup, result: Submission | None) -> str:
    """Such as "Team: Delta · Team-mates: Ann Lee, Bo Ek · Score: 88"."""
    others = [format_html('<a href="{}">{}</a>', one.url, one.name) for one in lineup.players]
    others += [escape(_("Robot"))] * lineup.robots
    in_team = result and result.kind == Kind.TEAMS
    facts = (
        (_("Team: %(value)s") if in_team else "%(value)s", escape(lineup.team)),
        (_("Team-mates: %(value)s") if in_team else _("Partner: %(value)s"), listed(others)),
        (_("Score: %(value)s"), escape(lineup.score)),
    )
    return mark_safe(" · ".join(words % {"value": value} for words, value in facts if value))


def _exact(hundredths: Fraction | int) -> str:
    return localised(exact(hundredths))


def _sum(paid: tuple[int, ...], place: int, tied: int, special: str) -> str:
    if tied > 1:
        covered = [*paid[place - 1 : place - 1 + tied], *[0] * tied][:tied]
        terms = [_exact(term) for term in covered] if tied <= _TERMS_SHOWN else [_exact(sum(covered))]
        return f"{special}({' + '.join(terms)}) / {tied} = "
    if special:
        return special
    if place == 1:
        return _("first place is worth ")
    return _("%(percent)s%% of %(first)s = ") % {"percent": paid[place - 1] * 100 // paid[0], "first": _exact(paid[0])}


def paged_statement(
    player: Player, days: Sequence[DaySum], schemes: Schemes, on: dt.date | None = None
) -> tuple[list[StatementYear], StatementYear | None]:
    """The statement's years and, if it is long, the part to show: the one that holds the day `on`, or the latest.

    Only that part's entries are read, so the years of a long statement have just one line for each day.
    """
    entries = Entry.objects.filter(account__player=player)
    counts = {one.day: one.entries for one in days}
    if sum(counts.values()) <= AT_ONCE:
        return _years_of(_shown_by_day(entries), schemes), None
    summed = {one.day: [StatementLine(one.day, one.total, "", cancelled=not one.total)] for one in days}
    years, on = _years_of(summed, schemes), on or dt.date.max
    index = _holding(on, [year.first_day or dt.date.min for year in years])
    parts = _parts(years[index], counts)
    number = _holding(on, [first for first, _ in parts])
    first, last = parts[number]
    year = _years_of(summed | _shown_by_day(entries.filter(counts_from__range=(first, last))), schemes)[index]
    lines = [line for line in year.lines if first <= line.day <= last]
    opening = year.opening + sum(line.amount for line in year.lines if line.day < first)
    part = replace(year, lines=lines, opening=opening, closing=opening + sum(line.amount for line in lines))
    part.earlier = parts[number - 1][0] if number else None
    part.later = parts[number + 1][0] if number + 1 < len(parts) else None
    return years, part


def _holding(day: dt.date, first_days: list[dt.date]) -> int:
    return max(bisect_right(first_days, day) - 1, 0)


def _parts(year: StatementYear, counts: dict[dt.date, int]) -> list[tuple[dt.date, dt.date]]:
    """The first and last day of each part of a year. They fill from the end, so the latest is never nearly empty."""
    parts: list[list[dt.date]] = []
    room = 0
    for day in sorted({line.day for line in year.lines}, reverse=True):
        if not parts or room < counts.get(day, 0) > 0:
            parts.append([])
            room = AT_ONCE
        parts[-1].append(day)
        room -= counts.get(day, 0)
    return [(days[-1], days[0]) for days in reversed(parts)]
