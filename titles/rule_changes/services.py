"""Changes of the scale, the thresholds and the depreciation, with the standings that timely entry would have given."""

import datetime as dt
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.utils.translation import gettext as _

from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.events import scale
from registry.models import RuleChange, Submission
from registry.scoring.dates import spelt
from registry.templatetags.words import points
from titles.models import SchemeChange
from titles.rule_changes import recalculating
from titles.rules.scheme import SMALLEST
from titles.standings import effects, what_if
from titles.standings.refresh import refresh_everyone
from titles.standings.schemes import Schemes
from titles.years.services import catch_up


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
        scale.remove_rule_change(actor, earlier, reason=reason)
    changed = scale.change_rules(actor, first_day=first_day, reason=reason, **figures)
    effects.remark(f"For events that end on or after {spelt(first_day)}. {' '.join(scale.in_words(changed))}")
    _follow_scale(actor, min(first_day, (earlier or changed).first_day), reason)
    return changed


@change
def remove_scale_change(actor: Actor, removed: RuleChange, *, reason: str) -> None:
    scale.remove_rule_change(actor, removed, reason=reason)
    _follow_scale(actor, removed.first_day, reason)


def _follow_scale(actor: Actor, first_day: dt.date, reason: str) -> None:
    """Scores the posted results again, so that two like events of one day never pay differently."""
    posted = Submission.objects.posted().filter(end_date__gte=first_day).count()
    if posted:
        changed = recalculating.recalculate(actor, first_day=first_day, reason=reason)
        effects.remark(f"Posted results whose awards change: {changed:,} of {posted:,}. Their organisers are told.")


def _check_free(model: type[RuleChange | SchemeChange], moved: RuleChange | SchemeChange, day: dt.date) -> None:
    if day != moved.first_day and model.objects.filter(first_day=day).exists():
        raise Refusal(f"Another change is on file from {spelt(day)}. Correct that one, and remove this.")


def in_words(scheme: SchemeChange) -> Iterator[str]:
    """A sentence for each figure that it changes."""
    if scheme.lost_percent is not None:
        yield _("Balances lose %(percent)s%% at each year start.") % {"percent": scheme.lost_percent}
    if scheme.wotp:
        needed = {name: points(figure) for name, figure in scheme.figures.items()}
        yield _("WOTP needs %(wotp)s points, WOBM %(wobm)s and WOBIM %(wobim)s.") % needed


def _described(scheme: SchemeChange) -> str:
    return " ".join([f"from {spelt(scheme.first_day)}.", *in_words(scheme)])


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
    catch_up()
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
    scale.check_date(first_day)
    figures = _figures(thresholds, lost_percent)
    with _standings_following(max(first_day, earlier.first_day if earlier else first_day)):
        if earlier:
            _check_free(SchemeChange, earlier, first_day)
            _remove(actor, earlier, reason)
        changed = SchemeChange.objects.update_or_create(first_day=first_day, defaults=figures)[0]
    log(actor, "scheme.changed", changed, f"Changed the titles or the depreciation {_described(changed)}", reason)
    start = Schemes().takes_effect(first_day)
    when = f"the year start of {spelt(start)}" if start else f"the first year start on or after {spelt(first_day)}"
    effects.remark(f"From {when}{'' if start else ', which is not on file yet'}. {' '.join(in_words(changed))}")
    return changed


@change
def remove_scheme_change(actor: Actor, removed: SchemeChange, *, reason: str) -> None:
    with _standings_following(removed.first_day):
        _remove(actor, removed, reason)


def _remove(actor: Actor, removed: SchemeChange, reason: str) -> None:
    log(actor, "scheme.removed", removed, f"Removed the change of titles or depreciation {_described(removed)}", reason)
    removed.delete()
