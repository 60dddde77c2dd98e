"""For the council: how many would gain or lose each title by a change of the rules, and who."""

import datetime as dt
from collections.abc import Iterable
from typing import NamedTuple

from registry.core import bulk, clock
from titles.models import Standing
from titles.rules.replay import TITLES, Title
from titles.rules.scheme import SchemeBook
from titles.standings import histories
from titles.standings.effects import Effect, Forecast
from titles.standings.schemes import Schemes


class Move(NamedTuple):
    title: Title
    gain: list[Effect]
    lose: list[Effect]


def moves(effects: Iterable[Effect]) -> list[Move]:
    """As on the titles list, a player counts under their highest title: who rises gains it, and who falls loses it."""
    moved = sorted((e for e in effects if e.retitled), key=lambda e: (-e.balances[1], e.player_id))
    return [
        Move(
            title,
            gain=[e for e in moved if e.titles[0] < e.titles[1] == title],
            lose=[e for e in moved if e.titles[1] < e.titles[0] == title],
        )
        for title in reversed(TITLES)
    ]


def forecast(before: SchemeBook, first_day: dt.date, moved: Iterable[Effect]) -> Forecast | None:
    """Replays through the year start at which `first_day` takes effect, by `before` and by what is now on file.

    `moved` is what the change did to today's standings. That tells all if the year start has been applied: then None.
    """
    now = Schemes()
    known = now.takes_effect(first_day)
    if known in now.applied:
        return None
    last = known or max(first_day, clock.today() + dt.timedelta(days=1))
    starts = [*(day for day in now.year_starts if day < last), last]
    # Balances only fall from here, so nobody under every threshold can gain or lose a title.
    lowest = min(scheme.wotp for scheme in (*before.schemes, *now.book.schemes))
    near = set(Standing.objects.filter(balance__gte=lowest).values_list("pk", flat=True))
    near |= {effect.player_id for effect in moved if effect.retitled or effect.balances[0] >= lowest}
    found = []
    for players in bulk.chunks(sorted(near), histories.PLAYERS_AT_ONCE):
        old, new = (histories.replayed(players, starts, book=book) for book in (before, now.book))
        found += [Effect(player, old[player].position, new[player].position) for player in new]
    return Forecast(known, found)
