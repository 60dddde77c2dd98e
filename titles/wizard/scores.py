"""What the stored games and awards add up to."""

import datetime as dt
from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet, Sum

from registry.core import bulk
from titles.wizard.models import Award, Player, Seat
from titles.wizard.rules import Score


def scores(counts: Seat.Counts, month: dt.date | None, fewest_games: int = 1) -> list[Score]:
    """For one month, or for all time."""
    rows = bulk.fetch(
        f"SELECT player_id, COUNT(*), SUM(points), SUM(win) FROM wizard_seat WHERE counts = {counts.value}"
        f" {'AND month = %s' if month else ''} GROUP BY player_id HAVING COUNT(*) >= %s",
        [*filter(None, [month]), fewest_games],
    )
    return list(map(Score._make, rows))


def totals() -> QuerySet[Any]:
    """Everyone who has MP, most first: their key, name and MP."""
    summed = Award.objects.values_list("player", "player__name").annotate(total=Sum("mp"))
    return summed.filter(total__gt=0).order_by("-total", "player")


def names(players: Iterable[int]) -> dict[int, str]:
    found: dict[int, str] = {}
    for chunk in bulk.chunks(set(players)):
        found.update(Player.objects.filter(pk__in=chunk).values_list("pk", "name"))
    return found
