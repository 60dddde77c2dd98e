"""Spares `verify` the day-by-day replay of the many who have never been near a title.

While a player only gains points, their balance peaks at each year's end. If no such peak reaches a title, the years'
totals settle all that is stored for them, and the database can check those by itself. This can only clear a player:
any doubt is for the replay to decide.
"""

import datetime as dt
from collections.abc import Sequence

from django.db import connection

from registry.core import bulk
from titles.rules.replay import Title
from titles.standings import CARRIED, histories

_MOST_YEARS = 60  # SQLite joins at most 64 tables
# A player's least mark is 1 if every entry is a gain, and the latest is on the stored day.
_MARK = "CASE WHEN amount <= 0 THEN 0 WHEN counts_from < last_day THEN 2 WHEN counts_from = last_day THEN 1 ELSE 0 END"


def doubtful(players: range, year_starts: Sequence[dt.date]) -> list[int]:
    """Everyone among `players` whose stored records could differ from the replay."""
    if len(year_starts) > _MOST_YEARS:
        return list(players)
    span = f"player_id BETWEEN {players[0]:d} AND {players[-1]:d}"
    cleared = _adding_up(span, year_starts) - _with_unusual_year_ends(span, year_starts)
    cleared.difference_update(player for player, _, _ in histories.granted(players))
    return [player for player in players if player not in cleared]


def _adding_up(span: str, year_starts: Sequence[dt.date]) -> set[int]:
    """Those without a title whose every stored balance is what they carried into that year plus what they won in it."""
    totals, joins, checks, brought = "", "", "", "0"
    for n in range(len(year_starts)):
        totals += f", CAST(COALESCE(SUM(amount) FILTER (WHERE counts_from < %s), 0) AS BIGINT) AS before{n}"
        joins += f" LEFT JOIN titles_yearend y{n} ON y{n}.player_id = t.player_id AND y{n}.year_start = %s"
        joins += f" AND y{n}.{span}"
        checks += f" AND COALESCE(y{n}.balance, 0) = {brought} + before{n}"
        brought = f"COALESCE(y{n}.carried, 0) - before{n}"
    # PostgreSQL wants the standing's key too. SQLite would sort every entry for it.
    by = "a.player_id, s.player_id" if connection.vendor == "postgresql" else "a.player_id"
    rows = bulk.fetch(
        f"SELECT t.player_id FROM (SELECT a.player_id, s.balance, MIN({_MARK}) AS mark, SUM(amount) AS total{totals}"
        # CROSS keeps SQLite to this order. Each table is given the span, or PostgreSQL reads it from its start.
        " FROM registry_account a CROSS JOIN titles_standing s CROSS JOIN titles_entry e"
        f" WHERE a.{span} AND s.{span} AND s.player_id = a.player_id AND e.account_id = a.id"
        f" AND s.balance < {Title.WOTP.threshold} AND title = 0"
        " AND title_since IS NULL AND wotp_on IS NULL AND wobm_on IS NULL AND wobim_on IS NULL"
        f" GROUP BY {by}) t{joins}"
        # As one condition, or PostgreSQL expects few rows and looks each up by itself.
        f" WHERE (mark = 1 AND t.balance = {brought} + total{checks}) IS TRUE",
        [*year_starts, *year_starts],
    )
    return {player for (player,) in rows}


def _with_unusual_year_ends(span: str, year_starts: Sequence[dt.date]) -> set[int]:
    known = " OR ".join(["year_start = %s"] * len(year_starts)) or "1 = 0"
    rows = bulk.fetch(
        f"SELECT player_id FROM titles_yearend WHERE {span} AND NOT (({known}) AND title = 0 AND title_since IS NULL"
        f" AND balance > 0 AND balance < {Title.WOTP.threshold} AND carried = {CARRIED})",
        year_starts,
    )
    return {player for (player,) in rows}
