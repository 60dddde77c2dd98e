"""What the replay would give under other rules, or with other points. Nothing here writes."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from registry.core import bulk, clock
from titles.models import Standing
from titles.rules.replay import NO_HISTORY, TITLES, Title
from titles.rules.scheme import SchemeBook
from titles.standings import histories
from titles.standings.effects import Effect, Effects, Forecast
from titles.standings.schemes import Schemes


class TitleMoves(NamedTuple):
    """Who gains a title and who loses it."""

    title: Title
    gain: list[Effect]
    lose: list[Effect]


def moves(effects: Iterable[Effect]) -> list[TitleMoves]:
    """Who gains and who loses each title. As on the titles list, a player counts only under their highest."""
    moved = sorted((e for e in effects if e.retitled), key=lambda e: (-e.balances[1], e.player_id))
    return [
        TitleMoves(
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


def with_points(points: Iterable[tuple[int, dt.date, int]], year_starts: Sequence[dt.date]) -> Effects:
    """What these would do to the standings. Each is a player, a day, and the points won on it or taken back.

    It is for commands that commit in batches, which are too long to be run and rolled back first.
    """
    more: dict[int, Counter[dt.date]] = defaultdict(Counter)
    for player, day, amount in points:
        more[player][day] += amount
    moved = sorted(player for player, days in more.items() if any(days.values()))
    found = Effects()
    for players in bulk.chunks(moved, histories.PLAYERS_AT_ONCE):
        before = histories.replayed(players, year_starts)
        for player, after in histories.replayed(players, year_starts, more=more).items():
            found.by_player[player] = Effect(player, before.get(player, NO_HISTORY).position, after.position)
    return found
