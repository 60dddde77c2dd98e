"""Replays players from the ledger, a chunk at a time, beside what is stored for them."""

import datetime as dt
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from registry.core import bulk
from registry.models import Player
from titles.rules.replay import DIED, NO_HISTORY, Close, Grant, History, Position, eve_of, replay
from titles.rules.scheme import SchemeBook
from titles.standings.schemes import scheme_book

PLAYERS_AT_ONCE, ENTRIES_AT_ONCE = 5_000, 200_000


class ReplayDifference(NamedTuple):
    """A player for whom the replay gives something other than what is stored."""

    player_id: int
    stored: History
    replayed: History


def last_player() -> int:
    return int(bulk.fetch("SELECT COALESCE(MAX(id), 0) FROM registry_player")[0][0])


def every_player() -> Iterator[range]:
    """All player numbers, in ranges that fit in memory."""
    last = last_player()
    for first in range(1, last + 1, PLAYERS_AT_ONCE):
        yield range(first, min(first + PLAYERS_AT_ONCE, last + 1))


def _for_players(sql: str, column: str, players: Sequence[int]) -> list[tuple[Any, ...]]:
    if isinstance(players, range):
        return bulk.fetch(sql.format(f"{column} BETWEEN %s AND %s"), [players[0], players[-1]])
    condition, parameters = bulk.among(column, players)
    return bulk.fetch(sql.format(condition), parameters)


def deaths(as_of: dt.date | None = None) -> dict[int, dt.date]:
    """The day on which each deceased player died."""
    dead = Player.objects.filter(died_on__lte=as_of or dt.date.max)
    return {player: day for player, day in dead.values_list("pk", "died_on") if day}


def _grants(players: Sequence[int], first: dt.date, last: dt.date) -> dict[int, list[Grant]]:
    """Each player's grants and death between these days, as the replay takes them."""
    sql = (
        "SELECT * FROM (SELECT a.player_id, g.counts_from, g.title FROM titles_titlegrant g"
        " JOIN registry_account a ON g.account_id = a.id WHERE g.cancelled_at IS NULL"
        f" UNION ALL SELECT id, died_on, {DIED} FROM registry_player WHERE died_on IS NOT NULL) r WHERE {{}}"
    )
    grants: dict[int, list[Grant]] = defaultdict(list)
    for player, day, title in _for_players(sql, "player_id", players):
        if first <= day <= last:
            grants[player].append((day, title))
    return grants


def _days(players: Sequence[int], first: dt.date, last: dt.date) -> dict[int, dict[dt.date, int]] | None:
    """The sum of each player's entries on each of these days. None if they are too many to read at once."""
    sql = (
        "SELECT a.player_id, e.counts_from, e.amount FROM registry_account a JOIN titles_entry e ON e.account_id = a.id"
        " WHERE {}"
    )
    # Only the bounds that bind: until PostgreSQL has statistics, it takes any BETWEEN for rare, and begins there.
    sql += f" AND e.counts_from >= '{first.isoformat()}'" * (first > dt.date.min)
    sql += f" AND e.counts_from <= '{last.isoformat()}'" * (last < dt.date.max)
    limit = ENTRIES_AT_ONCE if len(players) > 1 else None
    entries = _for_players(f"{sql} LIMIT {limit}" if limit else sql, "a.player_id", players)
    if len(entries) == limit:
        return None
    days: dict[int, dict[dt.date, int]] = defaultdict(dict)
    for player, day, amount in entries:
        sums = days[player]
        sums[day] = sums.get(day, 0) + amount
    return days


def replayed(
    players: Sequence[int],
    year_starts: Sequence[dt.date],
    as_of: dt.date = dt.date.max,
    book: SchemeBook | None = None,
    more: Mapping[int, Mapping[dt.date, int]] | None = None,
) -> dict[int, History]:
    """Each player's history up to the end of the day `as_of`. It leaves out those without an entry or a grant by then.

    A what-if gives a `book` other than that on file, or `more` points for each of the players.
    """
    book = book or scheme_book()
    if (days := _days(players, dt.date.min, as_of)) is None:
        # The keenest players tend to be neighbours, since they came first, and would not fit in memory together.
        half, rest = len(players) // 2, (year_starts, as_of, book, more)
        return replayed(players[:half], *rest) | replayed(players[half:], *rest)
    if more:
        for player in players:
            days[player] |= {day: days[player].get(day, 0) + amount for day, amount in more[player].items()}
    starts = [start for start in year_starts if start <= as_of]
    grants, schemes = _grants(players, dt.date.min, as_of), book.by_year(starts)
    return {p: replay(days[p].items(), starts, grants.get(p, ()), schemes) for p in {*days, *grants}}


def positions_on(
    players: Sequence[int], year_starts: Sequence[dt.date], stops: Sequence[dt.date]
) -> dict[dt.date, dict[int, Position]]:
    """Where the players stood at the end of each of these days, from one reading of their entries."""
    if (days := _days(players, dt.date.min, max(stops))) is None:
        half = len(players) // 2
        first, second = (positions_on(some, year_starts, stops) for some in (players[:half], players[half:]))
        return {stop: first[stop] | second[stop] for stop in stops}
    grants, schemes = _grants(players, dt.date.min, max(stops)), scheme_book().by_year(year_starts)

    def position(player: int, stop: dt.date) -> Position | None:
        points, granted = ([row for row in rows if row[0] <= stop] for rows in (days[player].items(), grants[player]))
        return replay(points, [start for start in year_starts if start <= stop], granted, schemes).position

    return {stop: {player: at for player in players if (at := position(player, stop))} for stop in stops}


def _resumed(
    old: dict[int, History], year_starts: Sequence[dt.date], since: dt.date, book: SchemeBook
) -> dict[int, History]:
    """The new histories of the players whose replay can begin at the last year start before `since`."""
    if not (begun := bisect_right(year_starts, since)):
        return {}
    starts = year_starts[begun - 1 :]
    eves = {player: eve for player, history in old.items() if (eve := eve_of(starts[0], history))}
    if not eves or (days := _days(list(eves), starts[0], dt.date.max)) is None:
        return {}
    grants, schemes, found = _grants(list(eves), starts[0], dt.date.max), book.by_year(starts), {}
    for player, eve in eves.items():
        history = replay(days[player].items(), starts, grants[player], schemes, eve)
        if history.position:  # or their latest points are from an earlier year
            found[player] = history
    return found


def stored(players: Sequence[int]) -> dict[int, History]:
    """Each player's history as the standings and the year ends have it."""
    sql = f"SELECT player_id, {', '.join(Position._fields)} FROM titles_standing WHERE {{}}"
    found = {row[0]: History(Position._make(row[1:]), []) for row in _for_players(sql, "player_id", players)}
    sql = (
        "SELECT player_id, year_start, balance, carried, title, title_since FROM titles_yearend"
        " WHERE {} ORDER BY player_id, year_start"
    )
    for row in _for_players(sql, "player_id", players):
        history = found.get(row[0]) or found.setdefault(row[0], History(None, []))
        history.closes.append(Close._make(row[1:]))
    return found


def differences(
    players: Sequence[int], year_starts: Sequence[dt.date], book: SchemeBook, since: dt.date | None = None
) -> list[ReplayDifference]:
    """Replays the players beside what is stored. With `since`, that is taken to be right for all earlier days."""
    old = stored(players)
    new = _resumed(old, year_starts, since, book) if since else {}
    if rest := [player for player in players if player not in new] if new else players:
        new |= replayed(rest, year_starts, book=book)
    pairs = ((player, old.get(player, NO_HISTORY), new.get(player, NO_HISTORY)) for player in sorted({*old, *new}))
    return [ReplayDifference(*pair) for pair in pairs if pair[1] != pair[2]]
