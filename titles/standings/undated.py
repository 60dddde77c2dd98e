"""Titles whose day nobody knows.

One that dates from a cut-off of its holder's came with an opening balance. It was held by that day, and must never be
shown as won on it, unless it took the awards of that very day to reach it.
"""

import datetime as dt
from collections.abc import Iterable
from typing import Any

from django.db import models
from django.db.models import Case, Exists, ExpressionWrapper, OuterRef, Q, Subquery, Sum, When
from django.db.models.functions import Cast
from django.db.models.lookups import GreaterThanOrEqual

from registry.core import bulk
from registry.models import Account
from titles.models import Entry, TitleGrant
from titles.rules.replay import TITLES, Title
from titles.standings.schemes import scheme_book

# Titles that a sheet gave, or that were kept when the opening balance was undone. Its entry outlasts the cut-off.
_GRANTED = TitleGrant.objects.filter(
    Exists(
        Entry.objects.filter(
            account__player=OuterRef("account__player"), counts_from=OuterRef("counts_from"), kind=Entry.Kind.OPENING
        )
    ),
    cancelled_at=None,
)


def _accounts() -> models.QuerySet[Any]:
    """Accounts with their cut-off, `opened`, and the highest title that their player's points had `reached` by then.

    That leaves out depreciation and takes each threshold at its lowest, so a doubtful title stays undated.
    """
    player, day, schemes = OuterRef("player"), OuterRef("cut_off"), scheme_book().schemes
    entries = Entry.objects.filter(Q(counts_from__lt=day) | Q(counts_from=day, submission=None), account__player=player)
    points = Subquery(entries.values("account__player").annotate(total=Sum("amount")).values("total"))
    cases = [
        When(GreaterThanOrEqual(points, min(scheme.threshold(title) for scheme in schemes)), then=title.value)
        for title in reversed(TITLES)
    ]
    # The cast keeps SQLite on the player's accounts, instead of all that have the same cut-off.
    return Account.objects.annotate(opened=Cast("cut_off", models.DateField()), reached=Case(*cases, default=0))


def title_is_undated() -> ExpressionWrapper[Any]:
    """Of the title in a query's standing or year end."""
    player, title, since = OuterRef("player_id"), OuterRef("title"), OuterRef("title_since")
    by_points = _accounts().filter(player=player, opened=since, reached__gte=title)
    by_grant = _GRANTED.filter(account__player=player, counts_from=since, title__gte=title)
    undated = Q(title__gt=0) & (Exists(by_points) | Exists(by_grant))
    return ExpressionWrapper(undated, output_field=models.BooleanField())


def brought_titles(players: Iterable[int]) -> dict[tuple[int, dt.date], int]:
    """For each player and cut-off, the title up to which one of that day is undated."""
    by_points = _accounts().filter(opened__isnull=False).values_list("player", "opened", "reached")
    by_grant = _GRANTED.values_list("account__player", "counts_from", "title")
    found: list[tuple[int, dt.date, int]] = []
    for some in bulk.chunks(set(players)):
        found += by_points.filter(player__in=some).union(by_grant.filter(account__player__in=some))
    return {(player, day): title for player, day, title in sorted(found)}  # the highest comes last


def undated_days(players: Iterable[int]) -> set[tuple[int, dt.date]]:
    """Each player with each cut-off. For a title that a change is taking away, whose basis can no longer be seen."""
    return set(brought_titles(players))


def is_undated(player: int, title: int, since: dt.date | None) -> bool:
    return since is not None and Title.NONE < title <= brought_titles([player]).get((player, since), Title.NONE)
