"""The rules page, made from the very rules that score events."""

import datetime as dt
from collections.abc import Sequence
from typing import Any, NamedTuple

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from registry.core import clock
from registry.events.scale import in_words as scale_in_words
from registry.events.scale import scale_context
from registry.models.events import KINDS
from registry.models.rules import ROUNDINGS, RuleBook
from registry.scoring import limits
from registry.scoring.dates import DAYS_ALLOWED
from registry.scoring.ranking import Kind
from registry.scoring.scale import Band, Rules, Scale, bands, scale_for
from registry.web.fields import BoardsField, DayForm
from titles.models import SchemeChange
from titles.rule_changes.services import scheme_in_words
from titles.rules.replay import TITLES
from titles.standings.schemes import Schemes


def scheme_context(request: HttpRequest) -> dict[str, Any]:
    """Gives every template this year's thresholds and depreciation. Only a page that uses them asks the database."""
    return {"scheme": SimpleLazyObject(lambda: Schemes().this_year)}


class CalculatorForm(forms.Form):
    kind = forms.ChoiceField(label=_("Kind"), choices=KINDS)
    boards = BoardsField()
    entrants = forms.IntegerField(label=_("Entrants"), min_value=1, max_value=limits.ENTRANTS)

    def scale(self, day: dt.date | None = None) -> dict[str, Any] | None:
        if not self.is_valid():
            return None
        given = self.cleaned_data
        scale = scale_context(given["kind"], given["boards"], day or clock.today())
        paid = list(Scale(tuple(scale["places"])).paid(given["entrants"]))
        return {**scale, "places": paid, "too_few": bool(scale["places"]) and not paid}


class ChangeOfRules(NamedTuple):
    """A change of the scale, the thresholds or the depreciation, as the page tells it."""

    day: dt.date  # on which it takes effect, or before which it cannot
    when: str  # "events", "year", or "unknown" for a year start that is not on file
    sentences: list[str]
    coming: bool


def _changes(book: RuleBook, schemes: Schemes) -> list[ChangeOfRules]:
    today = clock.today()
    found = [ChangeOfRules(c.first_day, "events", list(scale_in_words(c)), c.first_day > today) for c in book.changes]
    for change in SchemeChange.objects.all():
        start, sentences = schemes.takes_effect(change.first_day), list(scheme_in_words(change))
        found.append(
            ChangeOfRules(
                start or change.first_day, "year" if start else "unknown", sentences, start not in schemes.applied
            )
        )
    return sorted(found, key=lambda change: change.day)


def band_rows(in_force: Rules) -> list[tuple[object, Band, Sequence[int]]]:
    """Each kind of event and band of boards, with what its places earn."""
    return [
        (label, band, scale_for(kind, band.fewest_boards, in_force).rounded())
        for kind, label in ((Kind.PAIRS, _("Pairs, individual")), (Kind.TEAMS, _("Teams")))
        for band in bands(kind, in_force)
    ]


@require_safe
def rules(request: HttpRequest) -> HttpResponse:
    book, schemes, asked = RuleBook(), Schemes(), DayForm(request.GET)
    other_day = asked.day()
    day = other_day or clock.today()
    in_force, scheme = book.on(day), schemes.on(day) if other_day else schemes.this_year
    calculator = CalculatorForm(request.GET if "boards" in request.GET else None)
    changes = _changes(book, schemes)
    context = {
        "other_day": other_day,
        "day_errors": asked.errors.get("on"),
        "calculator": calculator,
        "scale": calculator.scale(day),
        "rules": in_force,
        "scheme": scheme,
        "rounding": dict(ROUNDINGS)[in_force.rounding],
        "coming": [change for change in changes if change.coming],
        "past": [change for change in reversed(changes) if not change.coming],
        "bands": band_rows(in_force),
        "percents": in_force.percentages,
        "fewest_for_all": 2 * len(in_force.percentages),
        "days_allowed": DAYS_ALLOWED,
        "titles": [(title, scheme.threshold(title)) for title in TITLES],
        "year_starts": schemes.year_starts[::-1],
    }
    return render(request, "public/rules.html", context)
