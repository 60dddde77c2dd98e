"""The history of a player's titles, as the replay gives it."""

import datetime as dt
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from registry.models import Player
from titles.models import Standing, TitleGrant
from titles.rules.replay import DIED, TITLES, Cause, Day, Grant, Step, Title, replay
from titles.standings.schemes import Schemes
from titles.standings.undated import brought_titles


class TitleLine(NamedTuple):
    """A title that a player came to hold, or lost, on one day."""

    day: dt.date
    title: Title
    lost: bool
    cause: Cause
    taken_over: bool  # from earlier records, so it was held by that day
    balance: int  # just afterwards
    needed: int  # the title's threshold that year


def title_history(player: Player, standing: Standing | None, days: Iterable[Day], schemes: Schemes) -> list[TitleLine]:
    """Oldest first. `days` has the sum of each day's entries. What a correction took away was never won."""
    grants: list[Grant] = [(player.died_on, DIED)] if player.died_on else []
    if standing and standing.held.for_life:
        grants += TitleGrant.objects.filter(account__player=player, cancelled_at=None).values_list(
            "counts_from", "title"
        )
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
    return [
        TitleLine(
            step.day,
            title,
            lost,
            step.cause,
            not lost and title <= brought.get((player.pk, step.day), Title.NONE),
            step.balance,
            schemes.on(step.day).threshold(title),
        )
        for step, title, lost in changes
    ]


def latest(history: Sequence[TitleLine], title: int) -> TitleLine | None:
    return next((line for line in reversed(history) if line.title == title), None)
