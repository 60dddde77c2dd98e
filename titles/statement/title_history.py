"""The history of a player's titles, as the replay gives it."""

import datetime as dt
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from registry.models import Player
from titles.models import Standing, TitleGrant
from titles.rules.replay import DIED, TITLES, Cause, Day, Step, Title, replay
from titles.standings.schemes import Schemes
from titles.standings.undated import brought_titles


class TitleLine(NamedTuple):
    """A title that a player came to hold, or lost, on one day."""

    day: dt.date
    title: Title
    lost: bool
    cause: Cause
    taken_over: bool  # from earlier records
    undated: bool  # held by that day, but won nobody knows when
    balance: int  # just afterwards
    needed: int  # the title's threshold that year


def title_history(player: Player, standing: Standing | None, days: Iterable[Day], schemes: Schemes) -> list[TitleLine]:
    """Oldest first. `days` has the sum of each day's entries. What a correction took away was never won."""
    in_force = TitleGrant.objects.filter(account__player=player, cancelled_at=None)
    granted = list(in_force) if standing and standing.title else []
    grants = [(grant.counts_from, grant.title) for grant in granted]
    grants += [(player.died_on, DIED)] if player.died_on else []
    steps = [Step(dt.date.min, Cause.POINTS, 0, (None, None, None))]
    replay(days, schemes.applied, grants, schemes.book.by_year(schemes.applied), trail=steps)
    changes = [
        (step, title, now is None)
        for before, step in pairwise(steps)
        if before.held != step.held
        for title, then, now in zip(TITLES, before.held, step.held, strict=True)
        if then != now
    ]
    brought = brought_titles([player.pk]) if changes else {}
    from_sheets = {(grant.counts_from, grant.title) for grant in granted if grant.taken_over}
    lines = []
    for (day, cause, balance, _), title, lost in changes:
        undated = not lost and title <= brought.get((player.pk, day), Title.NONE)
        taken_over = undated or (day, title) in from_sheets
        lines.append(TitleLine(day, title, lost, cause, taken_over, undated, balance, schemes.on(day).threshold(title)))
    return lines


def latest(history: Sequence[TitleLine], title: int) -> TitleLine | None:
    return next((line for line in reversed(history) if line.title == title), None)
