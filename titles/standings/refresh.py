"""Keeps the stored standings equal to the replay. Only inside a change."""

import datetime as dt
from collections import Counter
from collections.abc import Iterable, Sequence

from registry.core import bulk, progress
from titles.models import Standing, YearEnd
from titles.rules import sql
from titles.rules.replay import Position, Title
from titles.rules.scheme import SMALLEST
from titles.standings import effects, feed, histories
from titles.standings.schemes import applied_year_starts, scheme_book


def refresh_standings(player_ids: Iterable[int], since: dt.date | None = None) -> None:
    """Replays these players, and stores whatever differs.

    `since` is the earliest day that the change touches. It spares a regular the replay of earlier years.
    """
    batches = list(bulk.chunks(sorted(set(player_ids)), histories.PLAYERS_AT_ONCE))
    if not batches:
        return
    year_starts, book = applied_year_starts(), scheme_book()
    for players in progress.through(batches, "Working out the standings"):
        changed = histories.differences(players, year_starts, book, since)
        _store(changed)
        _move_balance_counts(changed)


def refresh_everyone() -> int:
    """Replays every player from their first entry. Returns how many players' records changed."""
    year_starts, book, count = applied_year_starts(), scheme_book(), 0
    batches = list(histories.every_player())
    for players in progress.through(batches, "Working out every standing"):
        changed = histories.differences(players, year_starts, book)
        _store(changed)
        count += len(changed)
    count_balances()
    return count


def _store(changed: Sequence[histories.ReplayDifference]) -> None:
    for player, old, new in changed:
        effects.note(player, old.position, new.position)
    moved = [d for d in changed if d.stored.position != d.replayed.position]
    _delete("titles_standing", [d.player_id for d in moved if d.stored.position])
    positions = [(player, *new.position) for player, _, new in moved if new.position]
    bulk.insert(Standing, ("player_id", *Position._fields), positions)
    news = [d.player_id for d in moved if _in_feed(d.stored.position) != _in_feed(d.replayed.position)]
    feed.note_players(news, told_before=True)
    reclosed = [d for d in changed if d.stored.closes != d.replayed.closes]
    _delete("titles_yearend", [d.player_id for d in reclosed if d.stored.closes])
    columns = ("player_id", "year_start", "balance", "carried", "title", "title_since")
    bulk.insert(YearEnd, columns, [(player, *close) for player, _, new in reclosed for close in new.closes])


def _in_feed(position: Position | None) -> tuple[int, int] | None:
    """What a feed shows of a standing. A first one is news even at zero, as when late points are written off."""
    return (position.balance, position.title) if position else None


def _delete(table: str, players: list[int]) -> None:
    if players:
        condition, parameters = bulk.among("player_id", players)
        bulk.execute(f"DELETE FROM {table} WHERE {condition}", parameters)


def _move_balance_counts(changed: Sequence[histories.ReplayDifference]) -> None:
    moves: Counter[int] = Counter()
    deceased = histories.deaths()
    for _, old, new in (difference for difference in changed if difference.player_id not in deceased):
        moves[old.position.balance if old.position else 0] -= 1
        moves[new.position.balance if new.position else 0] += 1
    rows = [(balance, count) for balance, count in moves.items() if count and balance >= SMALLEST]
    for some in bulk.chunks(rows):
        bulk.execute(
            f"INSERT INTO titles_balancecount (balance, players) VALUES {', '.join(['(%s, %s)'] * len(some))}"
            " ON CONFLICT (balance) DO UPDATE SET players = titles_balancecount.players + excluded.players",
            [value for row in some for value in row],
        )
    if left := [balance for balance, count in rows if count < 0]:
        condition, parameters = bulk.among("balance", left)
        bulk.execute(f"DELETE FROM titles_balancecount WHERE players = 0 AND {condition}", parameters)


def count_balances() -> None:
    """Counts the ranked players at each balance afresh."""
    bulk.execute("DELETE FROM titles_balancecount")
    bulk.execute(f"INSERT INTO titles_balancecount (balance, players) {sql.balance_counts()}")


def close_year(year_start: dt.date) -> None:
    """Depreciates everyone at once. `year_start` is the latest of those applied."""
    scheme = scheme_book().from_year_start(year_start)
    bulk.execute(
        "INSERT INTO titles_yearend (player_id, year_start, balance, carried, title, title_since)"
        f" SELECT player_id, %s, balance, {sql.carried(scheme)}, title, title_since FROM titles_standing"
        f" WHERE last_day < %s AND ({sql.HAS_POINTS} OR title > 0)",
        [year_start, year_start],
    )
    loses_wotp = f"title = {Title.WOTP.value} AND {sql.below_wotp(scheme)}"
    bulk.execute(
        f"UPDATE titles_standing SET balance = {sql.carried(scheme)},"
        f" title = CASE WHEN {loses_wotp} THEN 0 ELSE title END,"
        f" title_since = CASE WHEN {loses_wotp} THEN NULL ELSE title_since END,"
        f" wotp_on = CASE WHEN {sql.below_wotp(scheme)} THEN NULL ELSE wotp_on END"
        f" WHERE last_day < %s AND {sql.HAS_POINTS}",
        [year_start],
    )
    count_balances()
    feed.note_year_start(year_start)
    # The replay does the few who need more than one step: they have points in the new year, or win a title today.
    few = f"SELECT player_id FROM titles_standing WHERE last_day >= %s OR ({sql.reaches_unheld(scheme)})"
    refresh_standings(player for (player,) in bulk.fetch(few, [year_start]))
