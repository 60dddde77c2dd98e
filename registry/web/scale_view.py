"""A table of points as the pages show it."""

import datetime as dt
from collections.abc import Sequence
from typing import Any

from registry.models import Event
from registry.models.rules import RuleBook
from registry.scoring.ranking import Kind
from registry.scoring.scale import bands, scale_for


def scale_context(kind: str, boards: int, day: dt.date, special: Sequence[int] | None = None) -> dict[str, Any]:
    rules = RuleBook().on(day)
    standard = scale_for(Kind(kind), boards, rules)
    return {
        "places": scale_for(Kind(kind), boards, rules, tuple(special or ())).rounded(),
        "standard": standard.rounded(),
        "special": bool(special),
        "fewest_boards": bands(Kind(kind), rules)[0].fewest_boards,
    }


def event_scale(event: Event) -> dict[str, Any]:
    return scale_context(event.kind, event.boards, event.end_date, event.special_table)
