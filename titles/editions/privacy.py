"""What the editions hold on a person, and how erasure reaches it."""

from collections.abc import Callable, Collection
from typing import Any

from django.db.models import F

from registry.scoring.points import two_decimals
from registry.scoring.scrubbing import ERASED
from titles.models import EditionLine
from titles.rules.replay import Title


def in_editions(players: Collection[int]) -> list[dict[str, Any]]:
    return [
        {
            "edition": line.edition_id,
            "as_of": line.edition.as_of,
            "player": line.player_id,
            **{name: getattr(line, name) for name in ("name", "country", "wbf_number", "title_since", "deceased")},
            "balance": None if line.balance is None else two_decimals(line.balance),
            "title": Title(line.title).letters,
            "title_before": Title(line.title_before or 0).letters,
        }
        for line in EditionLine.objects.filter(player__in=players).select_related("edition")
    ]


def forget_in_editions(players: Collection[int], anywhere: Callable[[str], str]) -> None:
    """Blanks the players' lines, and their name where another player was published under it and renamed since."""
    lines = EditionLine.objects.all()
    lines.filter(player__in=players).update(name="", country="", wbf_number="")
    former = lines.exclude(name=F("player__name")).exclude(name="").values_list("name", flat=True).order_by()
    theirs = [name for name in former.distinct() if anywhere(name) == ERASED]
    lines.filter(name__in=theirs).exclude(name=F("player__name")).update(name="")
