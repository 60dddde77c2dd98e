"""Changes of the scale, the thresholds and the depreciation. Results and standings follow, as if entered in time."""

import datetime as dt
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from registry.core.cached import across_changes
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.events.scale import change_rules, check_date, in_words, remove_rule_change
from registry.models import Action, RuleChange, Seat, Submission
from registry.models.rules import RuleBook
from registry.scoring import dates
from registry.scoring.awards import place_entrants
from registry.scoring.dates import spelt
from registry.scoring.packing import pack_scale
from registry.scoring.ranking import Kind, Role
from registry.scoring.scale import Rules, Scale, SpecialTable, scale_for
from registry.templatetags.words import points
from titles.ledger.amendments import Amendment, in_batches, repost, scale_now
from titles.models import SchemeChange
from titles.results.corrections import check_span
from titles.rules.scheme import SMALLEST
from titles.standings import effects, what_if
from titles.standings.refresh import refresh_everyone
from titles.standings.schemes import Schemes
from titles.years.services import depreciate_if_due


@change
def change_scale(
    actor: Actor,
    earlier: RuleChange | None = None,
    *,
    first_day: dt.date,
    reason: str,
    **figures: Any,
) -> RuleChange:
    """Enters a change of the scale, in place of `earlier` if that is given, and scores posted results again."""
    if earlier:
        _check_free(RuleChange, earlier, first_day)
        remove_rule_change(actor, earlier, reason=reason)
    changed = change_rules(actor, first_day=first_day, reason=reason, **figures)
    effects.remark(f"For events that end on or after {spelt(first_day)}. {' '.join(in_words(changed))}")
    _follow_scale(actor, min(first_day, (earlier or changed).first_day), reason)
    return changed


@change
def remove_scale_change(actor: Actor, removed: RuleChange, *, reason: str) -> None:
    remove_rule_change(actor, removed, reason=reason)
    _follow_scale(actor, removed.first_day, reason)


def _follow_scale(actor: Actor, first_day: dt.date, reason: str) -> None:
    """Scores the posted results again, so that two like events of one day never pay differently."""
    posted = Submission.objects.posted().filter(end_date__gte=first_day).count()
    if posted:
        changed = recalculate(actor, first_day=first_day, reason=reason)
        effects.remark(f"Posted results whose awards change: {changed:,} of {posted:,}. Their organisers are told.")


def _check_free(model: type[RuleChange | SchemeChange], moved: RuleChange | SchemeChange, day: dt.date) -> None:
    if day != moved.first_day and model.objects.filter(first_day=day).exists():
        raise Refusal(f"Another change is on file from {spelt(day)}. Correct that one, and remove this.")


def scheme_in_words(scheme: SchemeChange) -> Iterator[str]:
    """A sentence for each figure that the change sets."""
    if scheme.lost_percent is not None:
        yield _("Balances lose %(percent)s%% at each year start.") % {"percent": scheme.lost_percent}
    if scheme.wotp:
        needed = {name: points(figure) for name, figure in scheme.figures.items()}
        yield _("WOTP needs %(wotp)s points, WOBM %(wobm)s and WOBIM %(wobim)s.") % needed


def _described(scheme: SchemeChange) -> str:
    return " ".join([f"from {spelt(scheme.first_day)}.", *scheme_in_words(scheme)])


def _figures(thresholds: Sequence[int], lost_percent: int | None) -> dict[str, int]:
    figures = {}
    if thresholds:
        if len(thresholds) != 3:
            raise Refusal("Give three thresholds: for WOTP, WOBM and WOBIM.")
        if not SMALLEST <= thresholds[0] < thresholds[1] < thresholds[2]:
            raise Refusal(f"WOTP must need {points(SMALLEST)} points or more, WOBM more than that, and WOBIM most.")
        figures = dict(zip(("wotp", "wobm", "wobim"), thresholds, strict=True))
    if lost_percent is not None:
        if not 0 <= lost_percent <= 100:
            raise Refusal("The depreciation is the percentage that a balance loses: from 0 to 100.")
        figures["lost_percent"] = lost_percent
    if not figures:
        raise Refusal("Nothing would change. Give new thresholds, a new rate of depreciation, or both.")
    return figures


@contextmanager
def _standings_following(last_day: dt.date) -> Iterator[None]:
    """Makes the standings follow what is done to the scheme inside. `last_day` is the latest date that it touches."""
    depreciate_if_due()
    before = Schemes()
    old = before.book.by_year(before.applied)
    yield
    moved = []
    if Schemes().book.by_year(before.applied) != old:
        with effects.watching() as today:
            refresh_everyone()
        moved = today.changed()
    if effects.watched() and (forecast := what_if.forecast(before.book, last_day, moved)):
        effects.note_forecast(forecast)


@change
def change_scheme(
    actor: Actor,
    earlier: SchemeChange | None = None,
    *,
    first_day: dt.date,
    thresholds: Sequence[int] = (),
    lost_percent: int | None = None,
    reason: str,
) -> SchemeChange:
    """Enters new thresholds or depreciation, in place of `earlier` or else added to any change from the same day."""
    check_date(first_day)
    figures = _figures(thresholds, lost_percent)
    with _standings_following(max(first_day, earlier.first_day if earlier else first_day)):
        if earlier:
            _check_free(SchemeChange, earlier, first_day)
            _remove(actor, earlier, reason)
        changed = SchemeChange.objects.update_or_create(first_day=first_day, defaults=figures)[0]
    log(actor, "scheme.changed", changed, f"Changed the titles or the depreciation {_described(changed)}", reason)
    start = Schemes().takes_effect(first_day)
    when = f"the year start of {spelt(start)}" if start else f"the first year start on or after {spelt(first_day)}"
    effects.remark(f"From {when}{'' if start else ', which is not on file yet'}. {' '.join(scheme_in_words(changed))}")
    return changed


@change
def remove_scheme_change(actor: Actor, removed: SchemeChange, *, reason: str) -> None:
    with _standings_following(removed.first_day):
        _remove(actor, removed, reason)


def _remove(actor: Actor, removed: SchemeChange, reason: str) -> None:
    log(actor, "scheme.removed", removed, f"Removed the change of titles or depreciation {_described(removed)}", reason)
    removed.delete()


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
    """A posted result, with the scale that is now set for it."""

    pk: int
    event_pk: int
    scale: Scale  # as now set
    outdated: bool  # it was scored by another, though its awards may be the same


def _compared(posted: QuerySet[Submission]) -> Iterator[_Compared]:
    """Each result's scale against the one now set. It reads no ranking, so it can go through them all."""
    book = RuleBook()

    @cache
    def scale_on(kind: str, boards: int, day: dt.date, special: SpecialTable | None) -> tuple[Scale, str]:
        scale = scale_for(Kind(kind), boards, book.on(day), special)
        return scale, pack_scale(scale)

    columns = ("pk", "event", "kind", "boards", "end_date", "packed_scale")
    table = ("event__special_table", "event__table_name", "event__smallest_field")
    for pk, event_pk, kind, boards, day, packed, places, *named in posted.values_list(*columns, *table).iterator():
        scale, packed_now = scale_on(kind, boards, day, SpecialTable(tuple(places), *named) if places else None)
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
