"""An event's table of points, and changes of the scale. `titles.rule_changes` scores posted results again."""

import datetime as dt
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from django.utils.translation import gettext as _

from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Event, RuleChange, Series, Submission
from registry.models.rules import RuleBook
from registry.scoring import dates, limits
from registry.scoring.dates import spelt
from registry.scoring.ranking import Kind
from registry.scoring.scale import Band, BandStart, SpecialTable, bands, bands_from, scale_for
from registry.templatetags.words import count, listed


def check_date(day: dt.date) -> None:
    if not dates.EARLIEST <= day <= dates.LATEST:
        raise Refusal(f"Please check the year: {spelt(day)} cannot be right.")


def _check_percentages(percentages: Sequence[int]) -> None:
    if percentages[0] != 100:
        raise Refusal("The percentages are shares of first place, so the first of them must be 100.")
    if any(lower > higher for higher, lower in pairwise(percentages)):
        raise Refusal("No place may get a higher percentage than the place above it.")
    if percentages[-1] < 1:
        raise Refusal("Each percentage must be 1 or more. Leave out the places that earn nothing.")
    if len(percentages) > limits.PERCENTAGES:
        raise Refusal(f"At most {limits.PERCENTAGES} places can have a percentage.")


def _checked_bands(steps: Sequence[BandStart]) -> list[BandStart]:
    steps = sorted(steps)
    if len(steps) > limits.BANDS:
        raise Refusal(f"A kind of event can have at most {limits.BANDS} bands.")
    for fewest, first in steps:
        if not 1 <= fewest <= limits.BOARDS:
            raise Refusal(f"A band must begin at 1 to {limits.BOARDS:,} boards.")
        if not 1 <= first <= limits.FIRST_PLACE:
            raise Refusal(f"First place must be worth 1 to {limits.FIRST_PLACE:,} points.")
    for shorter, longer in pairwise(steps):
        if shorter[0] == longer[0]:
            raise Refusal(f"Two bands begin at {shorter[0]} boards.")
        if shorter[1] > longer[1]:
            raise Refusal(f"An event of {longer[0]} boards would pay less than one of {shorter[0]}.")
    return steps


def band_in_words(band: Band) -> str:
    words = {"fewest": band.fewest_boards, "most": band.most_boards, "points": count(band.first_place)}
    if band.most_boards is None:
        return _("%(points)s for %(fewest)s boards or more") % words
    if band.most_boards == band.fewest_boards:
        return _("%(points)s for %(fewest)s boards") % words
    return _("%(points)s for %(fewest)s to %(most)s boards") % words


def in_words(rules: RuleChange) -> Iterator[str]:
    """A sentence for each figure that the change sets."""
    for sentence, steps in (
        (_("First place in pairs and individual events: %(bands)s."), rules.pairs_bands),
        (_("First place in team events: %(bands)s."), rules.teams_bands),
    ):
        if steps:
            yield sentence % {"bands": _("; ").join(map(band_in_words, bands_from(steps)))}
    if rules.percentages:
        yield _("Percentages of first place: %(list)s.") % {"list": listed(rules.percentages)}
    if (twelve := rules.twelve_joins_above) is not None:
        yield _("12 boards join the band above.") if twelve else _("12 boards do not reach the band above.")
    if (eighteen := rules.eighteen_joins_above) is not None:
        yield _("18 boards join the band above.") if eighteen else _("18 boards do not reach the band above.")
    if rules.rounding:
        yield _("Rounding: %(way)s.") % {"way": rules.get_rounding_display().lower()}


def _described(rules: RuleChange) -> str:
    return " ".join([f"from {spelt(rules.first_day)}.", *in_words(rules)])


@change
def change_rules(
    actor: Actor,
    *,
    first_day: dt.date,
    twelve_joins_above: bool | None = None,
    eighteen_joins_above: bool | None = None,
    rounding: str = "",
    percentages: Sequence[int] = (),
    pairs_bands: Sequence[BandStart] = (),
    teams_bands: Sequence[BandStart] = (),
    reason: str,
) -> RuleChange:
    """Stores a change of the scale from `first_day`. What is not given stays as it is.

    A second change from one day is added to the first.
    """
    check_date(first_day)
    if percentages:
        _check_percentages(percentages)
    figures = RuleChange(
        twelve_joins_above=twelve_joins_above,
        eighteen_joins_above=eighteen_joins_above,
        rounding=rounding,
        percentages=percentages or None,
        pairs_bands=_checked_bands(pairs_bands) or None,
        teams_bands=_checked_bands(teams_bands) or None,
    ).figures
    if not figures:
        raise Refusal("Nothing would change. Give at least one new figure.")
    rules = RuleChange.objects.update_or_create(first_day=first_day, defaults=figures)[0]
    log(actor, "rules.changed", rules, f"Changed the scale {_described(rules)}", reason)
    return rules


@change
def remove_rule_change(actor: Actor, rules: RuleChange, *, reason: str) -> None:
    log(actor, "rules.removed", rules, f"Removed the change of the scale {_described(rules)}", reason)
    rules.delete()


def scale_context(kind: str, boards: int, day: dt.date, special: SpecialTable | None = None) -> dict[str, Any]:
    """A table of points, for `parts/scale.html`."""
    rules = RuleBook().on(day)
    standard = scale_for(Kind(kind), boards, rules)
    return {
        "places": scale_for(Kind(kind), boards, rules, special).rounded(),
        "standard": standard.rounded(),
        "special": special,
        "fewest_boards": bands(Kind(kind), rules)[0].fewest_boards,
    }


def event_scale(notified: Event | Series) -> dict[str, Any]:
    day = notified.end_date if isinstance(notified, Event) else notified.first_day
    return scale_context(notified.kind, notified.boards, day, notified.special)


def result_scale(result: Submission) -> dict[str, Any]:
    """The table that a version was scored with, for `parts/scale.html`."""
    scale = result.scale
    context = scale_context(result.kind, result.boards, result.end_date, result.event.special)
    if not scale.name:
        return context | {"places": scale.rounded()}
    standard = [scale.rounding.apply(points) for points in scale.standard]
    unused = all(map(scale.too_small, result.field_sizes.values()))
    return context | {"places": standard if unused else scale.rounded(), "standard": standard, "unused": unused}


def table_in_words(result: Submission, size: int) -> str:
    """How an award's working names the special table that paid a field of this size. Empty for the standard one."""
    if name := result.scale.name_for(size):
        return _("the table “%(name)s” gives ") % {"name": name}
    return _("the approved special table gives ") if result.event.has_typed_table and not result.scale.name else ""
