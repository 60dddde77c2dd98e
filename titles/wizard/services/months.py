import datetime as dt
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from django.db.models import Max, Sum

from registry.core import bulk, clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.templatetags.words import number_of
from titles.wizard import scores
from titles.wizard.calendar import Calendar
from titles.wizard.models import Award, Month, Seat, before_cut_off, calendar, cut_off, running_month
from titles.wizard.rules import FULL_MONTH, Line, Table, level, month_tables, reckon


class Change(NamedTuple):
    name: str
    before: int
    after: int

    @property
    def levels(self) -> tuple[str, str]:
        return level(self.before), level(self.after)


class Closed(NamedTuple):
    summary: str
    changes: list[Change]


def touch(months: Collection[dt.date]) -> None:
    """Their games or settings have changed, so any that is closed is flagged. Only inside a change."""
    now = clock.now()
    Month.objects.bulk_create([Month(first_day=day, changed_at=now) for day in months], ignore_conflicts=True)
    touched = Month.objects.filter(first_day__in=months)
    touched.update(changed_at=now)
    touched.exclude(closed_at=None).update(flagged=True)


def standing_lines(month: dt.date, book: Calendar) -> list[Line]:
    """The tables by today's games. Before the cut-off, they pay only what has already been awarded."""
    settings = book.settings(month)
    lines = month_tables(scores.scores(Seat.Counts.REGULAR, month, settings.qualifying_games), settings)
    if before_cut_off(month):
        paid = awarded(month)
        return [line._replace(mp=paid[line.score.player, line.table]) for line in lines]
    return lines


def awarded(month: dt.date) -> Counter[tuple[int, str]]:
    paid = Award.objects.filter(month=month).exclude(table__in=Award.OPENINGS).values_list("player_id", "table")
    return Counter({(player, table): mp for player, table, mp in paid.annotate(total=Sum("mp"))})


def paid_before(month: dt.date) -> set[int]:
    """The players with MP from earlier months. An award that was taken back does not count."""
    paid = Award.objects.filter(month__lt=month).exclude(table__in=Award.OPENINGS).values_list("player_id")
    return {player for player, mp in paid.annotate(total=Sum("mp")) if mp}


def explained(month: dt.date, lines: Sequence[Line]) -> str:
    """The month's total against the usual one."""
    if (first := cut_off()) and month < first:
        paid = awarded(month).total()
        outcome = f"{paid} MP stay as they were awarded" if paid else "Nothing is awarded"
        return f"{outcome}: the opening balances cover the months before {first:%B %Y}."
    total, from_ties, unfilled = reckon(lines)
    # The lines come first: the settings may have changed since they were worked out.
    if not total and (lines or not calendar().settings(month).awards):
        return "The scheme awards no MP for this month."
    qualified = f"only {len(lines) // len(Table)}" if lines else "nobody"
    why = [f"{abs(from_ties)} {'more' if from_ties > 0 else 'fewer'} from rounding shared places"] * bool(from_ties)
    why += [f"{unfilled} fewer because {qualified} qualified"] * bool(unfilled)
    return f"{total} MP against the usual {FULL_MONTH}: {', and '.join(why)}." if why else f"{total} MP, as usual."


def mp_of(players: Collection[int]) -> Counter[int]:
    return Counter(dict(Award.objects.filter(player__in=players).values_list("player_id").annotate(total=Sum("mp"))))


def last_award() -> int:
    return Award.objects.aggregate(last=Max("pk"))["last"] or 0


def changes_since(award: int, labels: Mapping[int, str] | None = None) -> list[Change]:
    """Changes of level come first, since a long preview is cut short. `labels` tell namesakes apart."""
    added = dict(Award.objects.filter(pk__gt=award).values_list("player_id").annotate(total=Sum("mp")).exclude(total=0))
    after = {player: mp for chunk in bulk.chunks(added) for player, mp in mp_of(chunk).items()}
    names = {**scores.names(added), **(labels or {})}
    changes = [Change(names[player], after[player] - mp, after[player]) for player, mp in added.items()]
    return sorted(changes, key=lambda c: (c.levels[0] == c.levels[1], -abs(c.after - c.before), c.name))


@change
def close_month(actor: Actor, month: dt.date, *, reason: str = "") -> Closed:
    """Run again, it posts only the differences."""
    if month >= running_month():
        raise Refusal(f"{month:%B %Y} is not over yet.")
    lines, differences = standing_lines(month, calendar()), Counter[tuple[int, str]]()
    if not lines and not Month.objects.filter(first_day=month).exists():
        return Closed(f"{month:%B %Y} has no regular games, so there is nothing to award.", [])
    if not before_cut_off(month):
        differences.update({(line.score.player, line.table): line.mp for line in lines})
        differences.subtract(awarded(month))
    now, players = clock.now(), {player for (player, _), mp in differences.items() if mp}
    before = mp_of(players)
    rows = [(player, month, table, mp, now) for (player, table), mp in differences.items() if mp]
    bulk.insert(Award, ("player_id", "month", "table", "mp", "recorded_at"), rows)
    closed = {"closed_at": now, "flagged": False, "packed_lines": lines}
    row = Month.objects.update_or_create(
        first_day=month, defaults=closed, create_defaults=closed | {"changed_at": now}
    )[0]
    after, names, summary = mp_of(players), scores.names(players), explained(month, lines)
    log(actor, "wizard.month-closed", row, f"Closed {row}, posting {number_of(len(rows), 'award')}. {summary}", reason)
    changes = [Change(names[player], before[player], after[player]) for player in players]
    return Closed(summary, sorted(changes, key=lambda c: (c.before - c.after, c.name)))
