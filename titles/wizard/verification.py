from collections import Counter
from collections.abc import Iterator

from titles.wizard.models import Month, before_cut_off, calendar
from titles.wizard.services.months import awarded, standing_lines


def check_months() -> Iterator[str]:
    """A closed month that is not flagged has paid what its games give."""
    book = calendar()
    for month in Month.objects.filter(closed_at__isnull=False, flagged=False):
        if not before_cut_off(month.first_day):
            due = Counter({(line.score.player, line.table): line.mp for line in standing_lines(month.first_day, book)})
            paid = awarded(month.first_day)
            for player, table in sorted({*due, *paid}):
                if (stored := paid[player, table]) != (right := due[player, table]):
                    yield f"Wizard, {month}: player {player} has {stored} MP for {table}, but the games give {right}."
