"""A month's scores and awards: closing it, by hand or by a job, checking it, and changing its settings."""

import datetime as dt
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from django.conf import settings
from django.db.models import Count, Sum

from registry.core import clock, jobs
from registry.core.changes import SYSTEM, Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Installation
from registry.templatetags.words import number_of
from titles.wizard.models import (
    Award,
    Game,
    Month,
    RuleChange,
    Seat,
    before_cut_off,
    latest_cut_off,
    monthly_awards,
    running_month,
    stored_calendar,
)
from titles.wizard.outcomes import Baseline, WizardOutcome
from titles.wizard.rules import (
    FULL_MONTH,
    Calendar,
    MonthTable,
    PaidPlace,
    Score,
    following,
    listed,
    month_tables,
    month_total,
    preceding,
)

AwardKey = tuple[int, dt.date, str]  # a player, a month and a table


def scores(month: dt.date | None, fewest_games: int = 1) -> list[Score]:
    """Each player's sums over a month's regular games or, without a month, over all tournament games."""
    seats = Seat.objects.filter(counts=Seat.Counts.TOURNAMENT)
    if month:
        seats = Seat.objects.filter(counts=Seat.Counts.REGULAR, month=month)
    sums = seats.values_list("player").annotate(games=Count("*"), total=Sum("points"), wins=Sum("win"))
    return [Score(*row) for row in sums.filter(games__gte=fewest_games)]


def paid_places(month: dt.date) -> list[PaidPlace]:
    """The paid places of a month's tables, by today's games. Before the cut-off, they pay only what was awarded."""
    in_force = stored_calendar().settings(month)
    places = month_tables(scores(month, in_force.qualifying_games), in_force)
    if before_cut_off(month):
        paid = awarded(month)
        return [place._replace(mp=paid[place.score.player, place.table]) for place in places]
    return places


def awarded(month: dt.date) -> Counter[tuple[int, str]]:
    """The MP that stand for a month, by player and table."""
    paid = monthly_awards().filter(month=month).values_list("player", "table").annotate(Sum("mp"))
    return Counter({(player, table): mp for player, table, mp in paid})


def _differences(month: dt.date, places: Sequence[PaidPlace]) -> dict[AwardKey, int]:
    """The MP that `places` pay, less those that stand. Before the cut-off, awards stay as they are."""
    if before_cut_off(month):
        return {}
    due = Counter({(place.score.player, place.table): place.mp for place in places})
    due.subtract(awarded(month))
    return {(player, month, table): mp for (player, table), mp in due.items() if mp}


def post(awards: Mapping[AwardKey, int]) -> None:
    """Adds awards. Only inside a change."""
    now = clock.now()
    Award.objects.bulk_create(
        Award(player_id=player, month=month, table=table, mp=mp, recorded_at=now)
        for (player, month, table), mp in awards.items()
    )


def explained(month: dt.date, places: Sequence[PaidPlace]) -> str:
    """The month's total against the usual one."""
    if before_cut_off(month):
        paid = awarded(month).total()
        outcome = f"{paid} MP stay as they were awarded" if paid else "Nothing is awarded"
        return f"{outcome}: the opening balances cover the months before {latest_cut_off():%B %Y}."
    total, from_ties, unfilled = month_total(places)
    # The places come first: the settings may have changed since they were worked out.
    if not total and (places or not stored_calendar().settings(month).awards):
        return "The scheme awards no MP for this month."
    why = []
    if from_ties:
        why.append(f"{abs(from_ties)} {'more' if from_ties > 0 else 'fewer'} from rounding shared places")
    if unfilled:
        qualified = f"only {len(places) // len(MonthTable)}" if places else "nobody"
        why.append(f"{unfilled} fewer because {qualified} qualified")
    return f"{total} MP against the usual {FULL_MONTH}: {', and '.join(why)}." if why else f"{total} MP, as usual."


@change
def close_month(actor: Actor, month: dt.date, *, reason: str = "") -> WizardOutcome:
    """Awards a finished month. Run again, it posts only the differences."""
    if month >= running_month():
        raise Refusal(f"{month:%B %Y} is not over yet.")
    baseline, places, row = Baseline(), paid_places(month), Month.objects.filter(first_day=month).first()
    if row is None:  # a month gets its row with its first regular game
        return baseline.outcome(f"{month:%B %Y} has no regular games, so there is nothing to award.")
    differences = _differences(month, places)
    post(differences)
    row.closed_at, row.flagged, row.packed_lines = clock.now(), False, places
    row.save()
    summary, posted = explained(month, places), number_of(len(differences), "award")
    log(actor, "wizard.month-closed", row, f"Closed {row}, posting {posted}. {summary}", reason)
    return baseline.outcome(summary)


def mark_changed(months: Collection[dt.date]) -> None:
    """Notes that their games or settings have changed, and flags any that is closed. Only inside a change."""
    now = clock.now()
    Month.objects.bulk_create([Month(first_day=day, changed_at=now) for day in months], ignore_conflicts=True)
    changed = Month.objects.filter(first_day__in=months)
    changed.update(changed_at=now)
    changed.exclude(closed_at=None).update(flagged=True)


def closed_among(months: Collection[dt.date]) -> list[dt.date]:
    closed = Month.objects.filter(first_day__in=months).exclude(closed_at=None)
    return sorted(closed.values_list("first_day", flat=True))


def close_again(actor: Actor, changed: Collection[dt.date], reason: str) -> list[str]:
    """Marks months as changed, and closes again those that are closed. Says which, if any. Only inside a change."""
    mark_changed(changed)
    closed = closed_among(changed)
    for month in closed:
        close_month(actor, month, reason=reason)
    return [f"Months worked out again: {listed(closed)}."] if closed else []


def check_months() -> Iterator[str]:
    """Names each award of a closed month, unless it is flagged, that is not what its games give."""
    for month in Month.objects.filter(closed_at__isnull=False, flagged=False):
        paid = awarded(month.first_day)
        for (player, _, table), lacking in sorted(_differences(month.first_day, paid_places(month.first_day)).items()):
            stored, due = paid[player, table], paid[player, table] + lacking
            yield f"Wizard, {month}: player {player} has {stored} MP for {table}, but the games give {due}."


@change
def change_settings(actor: Actor, *, first_month: dt.date, reason: str, **values: Any) -> RuleChange:
    """Closed months that it affects are flagged. Their awards stay until they are closed again."""
    before = stored_calendar()
    rules = RuleChange.objects.update_or_create(first_month=first_month, defaults=values)[0]
    after = stored_calendar()
    known = Month.objects.filter(first_day__gte=first_month).values_list("first_day", flat=True)
    mark_changed([month for month in known if before.settings(month) != after.settings(month)])
    _move_games(before, after, first_month)
    what = f"Changed the Wizard settings from {first_month:%B %Y}"
    log(actor, "wizard.settings-changed", rules, what, reason, **values)
    return rules


def _move_games(before: Calendar, after: Calendar, month: dt.date) -> None:
    """Moves games near each month's start, from `month` on, to the month that a new time zone puts them in."""
    latest = Game.objects.order_by("played_at").last()
    while latest and month <= following(latest.month):
        old, new = before.midnight(month), after.midnight(month)
        between = Game.objects.filter(played_at__gte=min(old, new), played_at__lt=max(old, new))
        belongs = month if new < old else preceding(month)
        if between.update(month=belongs):
            Seat.objects.filter(game__in=between).update(month=belongs)
            mark_changed([month, preceding(month)])
        month = following(month)


@jobs.planner
def enqueue_finished_months() -> None:
    """Enqueues the closing of each finished month that is open. One whose games still arrive waits a minute."""
    now, pause = clock.now(), dt.timedelta(seconds=4 * settings.JOB_SWEEP_SECONDS)
    open_months = Month.objects.filter(closed_at=None).order_by("first_day")
    # One that changed far ahead did so before the clock was set back.
    months = list(open_months.exclude(changed_at__gt=now - pause, changed_at__lt=now + pause))
    if months and Installation.get().wizard_shown:
        running = running_month()
        for month in months:
            if month.first_day < running:
                key = month.first_day.isoformat()
                jobs.enqueue("wizard-month", key, f"Award the Wizard master points of {month}", month=key)


@jobs.job("wizard-month")
def award_month(month: str) -> str:
    first_day = dt.date.fromisoformat(month)
    if closed_among([first_day]):
        return "It had already been closed."
    return close_month(SYSTEM, first_day).summary
