"""Titles whose day nobody knows.

One that dates from a cut-off of its holder's came with an opening balance. It was held by that day, and must never be
shown as won on it, unless it took the awards of that very day to reach it.
"""

import datetime as dt
from collections.abc import Iterable

from registry.core import bulk
from titles.models import Entry
from titles.rules.replay import TITLES, Title
from titles.standings.schemes import scheme_book

# Both are raw, since building them with the ORM took a quarter of a list page's time.
# Each cut-off, with the points that its player had by then, before depreciation.
_POINTS = """
    SELECT a.player_id, a.cut_off, (
        SELECT COALESCE(SUM(e.amount), 0) FROM registry_account own JOIN titles_entry e ON e.account_id = own.id
        WHERE own.player_id = a.player_id AND e.counts_from <= a.cut_off
        AND (e.counts_from < a.cut_off OR e.submission_id IS NULL)
    ) FROM registry_account a WHERE {} AND a.cut_off IS NOT NULL
"""
# Titles that a sheet gave, or that were kept when the opening balance was undone. Its entry outlasts the cut-off.
_GRANTED = """
    SELECT a.player_id, g.counts_from, g.title FROM registry_account a JOIN titles_titlegrant g ON g.account_id = a.id
    WHERE {} AND g.cancelled_at IS NULL AND EXISTS (
        SELECT 1 FROM registry_account own JOIN titles_entry e ON e.account_id = own.id
        WHERE own.player_id = a.player_id AND e.counts_from = g.counts_from AND e.kind = %s
    )
"""


def brought_titles(players: Iterable[int]) -> dict[tuple[int, dt.date], int]:
    """For each player and cut-off, the title up to which one of that day is undated.

    It leaves out depreciation and takes each threshold at its lowest, so a doubtful title stays undated.
    """
    if not (numbers := list(set(players))):
        return {}
    theirs, parameters = bulk.among("a.player_id", numbers)
    found = bulk.fetch(_GRANTED.format(theirs), [*parameters, Entry.Kind.OPENING.value])
    if cut_offs := bulk.fetch(_POINTS.format(theirs), parameters):
        schemes = scheme_book().schemes
        lowest = {title.value: min(scheme.threshold(title) for scheme in schemes) for title in TITLES}
        for player, day, points in cut_offs:
            found.append((player, day, max((title for title in lowest if points >= lowest[title]), default=0)))
    return {(player, day): title for player, day, title in sorted(found)}  # the highest comes last


def undated_days(players: Iterable[int]) -> set[tuple[int, dt.date]]:
    """Each player with each cut-off. For a title that a change is taking away, whose basis can no longer be seen."""
    return set(brought_titles(players))


def undated_among(titles: Iterable[tuple[int, int, dt.date | None]]) -> set[int]:
    """The players whose title is undated. Each is given with a title, which may be none, and its date."""
    held = [(player, title, since) for player, title, since in titles if title and since]
    brought = brought_titles(player for player, _, _ in held)
    return {player for player, title, since in held if title <= brought.get((player, since), Title.NONE)}


def is_undated(player: int, title: int, since: dt.date | None) -> bool:
    return bool(undated_among([(player, title, since)]))
