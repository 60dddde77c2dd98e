"""Entering, moving and applying year starts, and reporting what one does to the balances."""

import datetime as dt
from typing import Any, NamedTuple

from django.db.models import Count, IntegerField, QuerySet, Sum
from django.db.models.expressions import RawSQL

from registry.core import clock, jobs
from registry.core.changes import SYSTEM, Actor, change, log
from registry.core.refusal import Refusal
from registry.events.scale import check_date
from registry.scoring.dates import spelt
from registry.templatetags.words import balance
from titles.models import Standing, YearEnd, YearStart
from titles.rules import sql
from titles.rules.replay import Title
from titles.standings import effects
from titles.standings.refresh import close_year, refresh_everyone
from titles.standings.schemes import applied_year_starts, scheme_book

_DAY, _CLOSE = dt.timedelta(days=1), dt.timedelta(days=120)

# Championship starts seen in public notices. They are only offered: the secretary confirms each.
KNOWN_STARTS = tuple(
    dt.date.fromisoformat(day)
    for day in (
        "2000-01-07", "2000-08-26", "2001-10-21", "2002-08-16", "2003-11-02", "2004-10-23", "2005-10-23",
        "2006-06-09", "2007-09-29", "2008-10-03", "2009-08-29", "2010-10-01", "2011-10-15", "2012-08-09",
        "2013-09-16", "2014-10-10", "2015-09-26", "2016-09-03", "2017-08-12", "2018-09-21", "2019-09-14",
        "2022-03-27", "2022-08-19", "2023-08-20", "2024-10-21", "2025-08-20",
    )
)  # fmt: skip


def next_year_start() -> dt.date | None:
    coming = YearStart.objects.filter(date__gt=clock.today(), applied_at=None)
    return coming.values_list("date", flat=True).first()


def _has_begun(day: dt.date) -> bool:
    """Whether a day has begun. Tomorrow in UTC has, once points count from it: an event in the east has ended on it."""
    today = clock.today()
    return day <= today or (day == today + _DAY and Standing.objects.filter(last_day__gte=day).exists())


def _due(through: dt.date | None = None) -> list[YearStart]:
    """The year starts that wait to be applied: those that have begun, and any others up to the day `through`."""
    through = through or clock.today()
    near = YearStart.objects.filter(applied_at=None, date__lte=max(through, clock.today() + _DAY))
    return [year for year in near if year.date <= through or _has_begun(year.date)]


def _remark_on(year: YearStart) -> None:
    """Tells a preview of any year start close to this one, and of what a coming one will do."""
    if not effects.watched():
        return
    lost = scheme_book().from_year_start(year.date).lost_percent
    near = YearStart.objects.filter(date__range=(year.date - _CLOSE, year.date + _CLOSE)).exclude(pk=year.pk)
    for other in near:
        effects.remark(f"{spelt(other.date)} is a year start too. Balances would be depreciated twice in a few months.")
    if not _has_begun(year.date) and (report := year_report(year)):
        effects.remark(
            f"On {spelt(year.date)} every balance will lose {lost}%. By today's balances, {report.lose_wotp.count():,} "
            f"will lose WOTP and {report.drop_to_zero.count():,} will drop to zero."
        )
        if winners := report.win_a_title.count():
            effects.remark(f"The thresholds change that day, and {winners:,} will win a title by them.")


def life_titles_since(day: dt.date) -> list[int]:
    """The only players whose life title a new year start on `day` can take."""
    return list(Standing.objects.filter(title__gte=Title.WOBM, title_since__gte=day).values_list("pk", flat=True))


def _enter(actor: Actor, day: dt.date, reason: str) -> YearStart | None:
    check_date(day)
    year, new = YearStart.objects.get_or_create(date=day)
    if not new:
        return None
    _remark_on(year)
    log(actor, "year.entered", year, f"Entered the year start of {spelt(day)}", reason)
    enqueue_due_years()
    return year


def _leave_no_title_to_a_job(days: list[dt.date]) -> None:
    """Applies past year starts at once if they could take a life title, so that Confirm sees each one that goes."""
    if days and effects.watched() and life_titles_since(min(days)):
        _apply_due_years()


@change
def enter_year_start(actor: Actor, *, day: dt.date, reason: str = "") -> YearStart | None:
    """Enters a year start. None if it was on file already. The standings follow once `apply_due_years` has run."""
    year = _enter(actor, day, reason)
    _leave_no_title_to_a_job([day])
    return year


@change
def enter_year_starts(actor: Actor, *, days: list[dt.date], reason: str = "") -> None:
    for day in sorted(days):
        _enter(actor, day, reason)
    _leave_no_title_to_a_job(days)


@change
def move_year_start(actor: Actor, year: YearStart, *, day: dt.date, reason: str) -> None:
    check_date(day)
    if YearStart.objects.filter(date=day).exists():
        raise Refusal("That date is already on file.")
    depreciate_if_due()
    what = f"Moved the year start of {spelt(year.date)} to {spelt(day)}"
    year.date, year.applied_at = day, clock.now() if _has_begun(day) else None
    year.save()
    refresh_everyone()
    _remark_on(year)
    log(actor, "year.moved", year, what, reason)


@change
def remove_year_start(actor: Actor, year: YearStart, *, reason: str) -> None:
    depreciate_if_due()
    log(actor, "year.removed", year, f"Removed the year start of {spelt(year.date)}", reason)
    year.delete()
    refresh_everyone()


@jobs.planner
def enqueue_due_years() -> None:
    for year in _due():
        title = f"Depreciation and titles for the year starting {spelt(year.date)}"
        jobs.enqueue("year-start", f"{year.pk}:{year.date}", title, day=year.date.isoformat())


@change
def apply_due_years() -> None:
    """Applies the due year starts as a change of its own. Inside another change, use `depreciate_if_due`."""
    _apply_due_years()


def _apply_due_years(through: dt.date | None = None) -> None:
    """Applies the year starts that are due.

    SQL can apply only the latest year start, and notes no effects. For anything else, everyone is replayed.
    """
    due = _due(through)
    if not due:
        return
    if YearStart.objects.exclude(applied_at=None).filter(date__gt=due[0].date).exists() or effects.watched():
        YearStart.objects.filter(pk__in=[year.pk for year in due]).update(applied_at=clock.now())
        refresh_everyone()
    else:
        for year in due:
            YearStart.objects.filter(pk=year.pk).update(applied_at=clock.now())
            close_year(year.date)
    for year in due:
        log(SYSTEM, "year.applied", year, f"Depreciated all balances for the year starting {spelt(year.date)}")


def depreciate_if_due(through: dt.date | None = None) -> None:
    """Applies the due year starts. Call it before writing to the ledger, or an old balance could show a title.

    `through` covers an event that ended on a day that has begun in the east, but not yet in UTC.
    The depreciation is not counted among the effects of the caller's change.
    """
    with effects.unwatched():
        _apply_due_years(through)


def year_starts_begun(through: dt.date | None = None) -> list[dt.date]:
    """The year starts that are applied once `depreciate_if_due` has run."""
    return sorted([*applied_year_starts(), *(year.date for year in _due(through))])


def outcome(day: dt.date) -> str:
    """What an applied year start did, in a few sentences."""
    totals = YearEnd.objects.filter(year_start=day, balance__gt=0).aggregate(
        players=Count("player"),
        before=Sum("balance", default=0),
        after=Sum("carried", default=0),
        zero=Count("player", filter=sql.DROPS_TO_ZERO),
        wotp=Count("player", filter=sql.loses_wotp(scheme_book().from_year_start(day))),
    )
    report = year_report(YearStart(date=day, applied_at=clock.now()))
    winners = report.win_a_title.count() if report else 0
    return (
        f"Balances depreciated: {totals['players']:,}, from {balance(totals['before'])} to "
        f"{balance(totals['after'])} points in all. Lost WOTP: {totals['wotp']:,}. "
        f"Dropped to zero: {totals['zero']:,}."
    ) + (f" Won a title by the new thresholds: {winners:,}." if winners else "")


class YearReport(NamedTuple):
    """Who loses WOTP, drops to zero or wins a title at a year start."""

    lose_wotp: QuerySet[Any]
    drop_to_zero: QuerySet[Any]
    win_a_title: QuerySet[Any]


def year_report(year: YearStart) -> YearReport | None:
    """A forecast before the day, and the facts after it. None while an earlier year start is still to come."""
    lines: QuerySet[Any]
    scheme = scheme_book().from_year_start(year.date)
    if year.applied_at:
        lines = YearEnd.objects.filter(year_start=year.date)
    elif YearStart.objects.filter(applied_at=None, date__lt=year.date).exists():
        return None
    else:
        lines = Standing.objects.annotate(carried=RawSQL(sql.carried(scheme), (), IntegerField()))
    lines = lines.order_by("-balance", "player_id").values("player_id", "player__name", "balance", "carried")
    # The balance is never below what is carried, and has an index.
    winners = lines.filter(sql.wins_a_title(scheme), balance__gte=scheme.wotp).exclude(player__died_on__lt=year.date)
    return YearReport(lines.filter(sql.loses_wotp(scheme)), lines.filter(sql.DROPS_TO_ZERO), winners)


@jobs.job("year-start")
def start_year(day: str) -> str:
    apply_due_years()
    year = YearStart.objects.filter(date=dt.date.fromisoformat(day)).first()
    return outcome(year.date) if year else "That year start has since been moved or removed."
