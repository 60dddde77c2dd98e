"""Titles whose day nobody knows.

One that dates from a cut-off of its holder's came with an opening balance. It was held by that day, and must never be
shown as won on it.
"""

import datetime as dt
from collections.abc import Iterable

from django.db.models import BooleanField, DateField, Exists, ExpressionWrapper, OuterRef, Q
from django.db.models.functions import Cast

from registry.core import bulk
from registry.models import Account

# The cast keeps SQLite on the player's accounts, instead of all that have the same cut-off.
_ACCOUNTS = Account.objects.annotate(opened=Cast("cut_off", DateField()))

# Of the title in a query's standing or year end.
UNDATED = ExpressionWrapper(
    Q(title__gt=0) & Exists(_ACCOUNTS.filter(player=OuterRef("player_id"), opened=OuterRef("title_since"))),
    output_field=BooleanField(),
)


def undated_days(players: Iterable[int]) -> set[tuple[int, dt.date]]:
    """Each player with each day from which a title of theirs would be undated."""
    theirs = (_ACCOUNTS.filter(player__in=some, opened__isnull=False) for some in bulk.chunks(set(players)))
    return {pair for accounts in theirs for pair in accounts.values_list("player", "cut_off")}  # type: ignore[misc]


def is_undated(player: int, since: dt.date | None) -> bool:
    return (player, since) in undated_days([player])
