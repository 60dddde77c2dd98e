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
from titles.models import Entry, TitleGrant

# The cast keeps SQLite on the player's accounts, instead of all that have the same cut-off.
_ACCOUNTS = Account.objects.annotate(opened=Cast("cut_off", DateField()))
# A title that was kept when its opening balance was undone. The account has lost its cut-off, but not its entry.
_KEPT = TitleGrant.objects.filter(
    Exists(
        Entry.objects.filter(
            account__player=OuterRef("account__player"), counts_from=OuterRef("counts_from"), kind=Entry.Kind.OPENING
        )
    ),
    cancelled_at=None,
)

# Of the title in a query's standing or year end.
UNDATED = ExpressionWrapper(
    Q(title__gt=0)
    & (
        Exists(_ACCOUNTS.filter(player=OuterRef("player_id"), opened=OuterRef("title_since")))
        | Exists(_KEPT.filter(account__player=OuterRef("player_id"), counts_from=OuterRef("title_since")))
    ),
    output_field=BooleanField(),
)


def undated_days(players: Iterable[int]) -> set[tuple[int, dt.date]]:
    """Each player with each day from which a title of theirs would be undated."""
    found: set[tuple[int, dt.date]] = set()
    for some in bulk.chunks(set(players)):
        opened = _ACCOUNTS.filter(player__in=some, opened__isnull=False).values_list("player", "opened")
        found.update(opened.union(_KEPT.filter(account__player__in=some).values_list("account__player", "counts_from")))
    return found


def is_undated(player: int, since: dt.date | None) -> bool:
    return (player, since) in undated_days([player])
