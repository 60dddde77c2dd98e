"""Spares `verify` the day-by-day replay of the many who have never been near a title.

While a player only gains points, their balance peaks at each year's end. If no such peak reaches a title, the years'
totals settle all that is stored for them, and the database can check those by itself. This can only clear a player:
any doubt is for the replay to decide.
"""

import datetime as dt
from collections.abc import Sequence

from registry import bulk
from titles import facts
from titles.replay import Title
from titles.standings import CARRIED

_MOST_YEARS = 60  # SQLite joins at most 64 tables


def doubtful(players: range, year_starts: Sequence[dt.date]) -> list[int]:
    """Everyone among `players` whose stored records could differ from the replay."""
    if len(year_starts) > _MOST_YEARS:
        return list(players)
    span = f"player_id BETWEEN {players[0]:d} AND {players[-1]:d}"
    cleared = _adding_up(span, year_starts) - _with_unusual_year_ends(span, year_starts)
    cleared.difference_update(player for player, _, _ in facts.granted(players))
    return [player for player in players if player not in cleared]


def _adding_up(span: str, year_starts: Sequence[dt.date]) -> set[int]:
    """Those without a title whose every stored balance is what they carried into that year plus what they won in it."""
    totals, joins, checks, brought = "", "", "", "0"
    for n in range(len(year_starts)):
        totals += f", COALESCE(SUM(amount) FILTER (WHERE counts_from < %s), 0) AS before{n}"
        joins += f" LEFT JOIN titles_yearend y{n} ON y{n}.player_id = t.player_id AND y{n}.year_start = %s"
        joins += f" AND y{n}.{span}"  # or PostgreSQL reads the whole year for each span
        checks += f" AND COALESCE(y{n}.balance, 0) = {brought} + before{n}"
        brought = f"COALESCE(y{n}.carried, 0) - before{n}"
    rows = bulk.fetch(
        "SELECT t.player_id FROM"
        f" (SELECT player_id, MIN(amount) AS smallest, MAX(counts_from) AS latest, SUM(amount) AS total{totals}"
        f" FROM registry_account a JOIN titles_entry e ON e.account_id = a.id WHERE {span} GROUP BY player_id) t"
        f" JOIN titles_standing s ON s.player_id = t.player_id AND s.{span}{joins}"
        f" WHERE smallest > 0 AND s.last_day = latest AND s.balance = {brought} + total{checks}"
        f" AND s.balance < {Title.WOTP.threshold} AND s.title = 0"
        " AND COALESCE(s.title_since, wotp_on, wobm_on, wobim_on) IS NULL",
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
