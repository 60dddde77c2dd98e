"""Posted results against the scale that is now set for their dates."""

import datetime as dt
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from django.db.models import QuerySet

from registry.core.cached import across_changes
from registry.models import Action, Submission
from registry.models.rules import RuleBook
from registry.scoring.awards import place_entrants
from registry.scoring.packing import pack_scale
from registry.scoring.ranking import Kind
from registry.scoring.scale import Rules, Scale, scale_for
from titles.ledger.amendments import facts_of, scale_now


class Compared(NamedTuple):
    pk: int
    event_pk: int
    entrants: int
    scale: Scale  # as now set
    outdated: bool  # it was scored by another, though its awards may be the same


def compared(posted: QuerySet[Submission]) -> Iterator[Compared]:
    """It reads no ranking, so it can go through them all."""
    book = RuleBook()

    @cache
    def scale_on(kind: str, boards: int, day: dt.date, special: tuple[int, ...]) -> tuple[Scale, str]:
        scale = scale_for(Kind(kind), boards, book.on(day), special)
        return scale, pack_scale(scale)

    columns = ("pk", "event", "entrants", "kind", "boards", "end_date", "event__special_table", "packed_scale")
    for pk, event_pk, entrants, kind, boards, day, special, packed in posted.values_list(*columns).iterator():
        scale, packed_now = scale_on(kind, boards, day, tuple(special or ()))
        yield Compared(pk, event_pk, entrants, scale, packed != packed_now)


@across_changes(1)
def _maybe_left_behind(scales: tuple[tuple[dt.date, Rules], ...]) -> dict[int, None]:
    """Events, earliest first. No change adds to them, so they are looked for once for these `scales`."""
    posted = Submission.objects.posted().order_by("end_date", "pk")
    return dict.fromkeys(one.event_pk for one in compared(posted) if one.outdated)


def first_left_behind() -> Submission | None:
    """The earliest result whose awards are still those of another scale, as earlier releases could leave them."""
    if not Action.objects.filter(verb="rules.changed").exists():
        return None
    book = RuleBook()
    events = _maybe_left_behind(tuple((change.first_day, book.on(change.first_day)) for change in book.changes))
    for event_pk in list(events):
        if posted := Submission.objects.posted().filter(event=event_pk).select_related("event").first():
            scale = scale_now(posted.event, facts_of(posted), book)
            if place_entrants(posted.ranking.entrants, scale) != posted.placings:
                return posted
        events.pop(event_pk, None)
    return None
