"""Scoring posted results again by the scale that is now set for their dates, and finding any that were missed."""

import datetime as dt
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import NamedTuple

from django.db.models import QuerySet

from registry.core.cached import across_changes
from registry.core.changes import Actor, change, log
from registry.models import Action, Seat, Submission
from registry.models.rules import RuleBook
from registry.scoring import dates
from registry.scoring.awards import place_entrants
from registry.scoring.dates import spelt
from registry.scoring.packing import pack_scale
from registry.scoring.ranking import Kind, Role
from registry.scoring.scale import Rules, Scale, scale_for
from titles.ledger.amendments import Amendment, in_batches, repost, scale_now
from titles.results.corrections import check_span


@change
def recalculate(actor: Actor, *, first_day: dt.date, last_day: dt.date | None = None, reason: str) -> int:
    """Scores posted results again by the rules and opening balances now on file. Returns how many changed."""
    check_span(first_day, last_day)
    span = Submission.objects.posted().filter(end_date__range=(first_day, last_day or dates.LATEST))
    left_out = set(Seat.objects.filter(version__isnull=False, role=Role.COUNTED).values_list("version", flat=True))
    scales = {
        one.pk: one.scale
        for one in _compared(span.order_by("event__organiser", "pk"))
        if one.outdated or one.pk in left_out
    }
    results = chain.from_iterable(in_batches(scales, "Scoring the results again"))
    amendments = (Amendment(posted, scale=scales[posted.pk]) for posted in results)
    count = len(repost(actor, amendments, reason, "Recalculated", "It was scored again by the rules for its date."))
    log(actor, "rules.recalculated", None, f"Recalculated results from {spelt(first_day)}: {count} changed", reason)
    return count


class _Compared(NamedTuple):
    pk: int
    event_pk: int
    scale: Scale  # as now set
    outdated: bool  # it was scored by another, though its awards may be the same


def _compared(posted: QuerySet[Submission]) -> Iterator[_Compared]:
    """Each result's scale against the one now set. It reads no ranking, so it can go through them all."""
    book = RuleBook()

    @cache
    def scale_on(kind: str, boards: int, day: dt.date, special: tuple[int, ...]) -> tuple[Scale, str]:
        scale = scale_for(Kind(kind), boards, book.on(day), special)
        return scale, pack_scale(scale)

    columns = ("pk", "event", "kind", "boards", "end_date", "event__special_table", "packed_scale")
    for pk, event_pk, kind, boards, day, special, packed in posted.values_list(*columns).iterator():
        scale, packed_now = scale_on(kind, boards, day, tuple(special or ()))
        yield _Compared(pk, event_pk, scale, packed != packed_now)


@across_changes(1)
def _maybe_left_behind(scales: tuple[tuple[dt.date, Rules], ...]) -> dict[int, None]:
    """The events whose result has an outdated scale, earliest first. No change adds one while these `scales` hold."""
    posted = Submission.objects.posted().order_by("end_date", "pk")
    return dict.fromkeys(one.event_pk for one in _compared(posted) if one.outdated)


def first_left_behind() -> Submission | None:
    """The earliest result whose awards are still those of another scale, as earlier releases could leave them."""
    if not Action.objects.filter(verb="rules.changed").exists():
        return None
    book = RuleBook()
    events = _maybe_left_behind(tuple((change.first_day, book.on(change.first_day)) for change in book.changes))
    for event_pk in list(events):
        if posted := Submission.objects.posted().filter(event=event_pk).select_related("event").first():
            scale = scale_now(posted, book)
            if place_entrants(posted.ranking.entrants, scale) != posted.placings:
                return posted
        events.pop(event_pk, None)
    return None
