"""Puts accounts' balances and titles, as they now are, into their organisers' feeds."""

import datetime as dt
from collections.abc import Sequence
from typing import Any

from registry.core import bulk
from registry.models import Organiser
from registry.organisers.feed import now

KIND = "account.standing"
# An account whose awards have all been reversed has no standing, but has earned its player's number.
_HAS_EARNED = "(s.player_id IS NOT NULL OR EXISTS (SELECT 1 FROM titles_entry e WHERE e.account_id = a.id))"


def note_accounts(condition: str, parameters: Sequence[Any] = (), *, told_before: bool = False) -> None:
    """Adds an item for each account that meets the SQL `condition`, in which the account is `a`.

    Those that have not earned are left out, unless they were `told_before` of a standing that they no longer share.
    """
    bulk.execute(
        "INSERT INTO registry_feeditem (organiser_id, at, kind, subject_id, player, balance, title)"
        f" SELECT a.organiser_id, %s, %s, a.id, CASE WHEN {_HAS_EARNED} THEN a.player_id END,"
        " COALESCE(s.balance, 0), COALESCE(s.title, 0)"
        " FROM registry_account a LEFT JOIN titles_standing s ON s.player_id = a.player_id"
        # "+ 0" keeps SQLite from walking the organiser's whole list for a few players.
        " WHERE a.organiser_id + 0 IN (SELECT id FROM registry_organiser WHERE has_feed)"
        f" AND {condition} AND {'TRUE' if told_before else _HAS_EARNED} ORDER BY a.id",
        [now(), KIND, *parameters],
    )


def note_players(players: Sequence[int], *, told_before: bool = False) -> None:
    if players:
        note_accounts(*bulk.among("a.player_id", players), told_before=told_before)


def note_year_start(day: dt.date) -> None:
    if Organiser.objects.filter(has_feed=True).exists():
        note_accounts(
            "a.player_id IN (SELECT player_id FROM titles_yearend WHERE year_start = %s AND balance > 0)", [day]
        )


def open_feed(organiser_id: int) -> None:
    """Begins an organiser's feed with every account that has earned, so that a copy can be built from it alone."""
    if Organiser.objects.filter(pk=organiser_id, has_feed=False).update(has_feed=True):
        note_accounts("a.organiser_id = %s", [organiser_id])
