"""The rules page, made from the very rules that score events."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from registry.core import clock, limits
from registry.models.events import KINDS
from registry.models.rules import ROUNDINGS, RuleBook
from registry.scoring.dates import DAYS_ALLOWED
from registry.scoring.ranking import Kind
from registry.scoring.scale import PERCENT_OF_FIRST, Scale, bands, scale_for
from registry.web.fields import BoardsField
from registry.web.scale_view import scale_context
from titles.models import YearStart
from titles.rules.replay import TITLES


class CalculatorForm(forms.Form):
    kind = forms.ChoiceField(label=_("Kind"), choices=KINDS)
    boards = BoardsField()
    entrants = forms.IntegerField(label=_("Entrants"), min_value=1, max_value=limits.ENTRANTS)

    def scale(self) -> dict[str, Any] | None:
        if not self.is_valid():
            return None
        given = self.cleaned_data
        scale = scale_context(given["kind"], given["boards"], clock.today())
        paid = list(Scale(tuple(scale["places"])).paid(given["entrants"]))
        return {**scale, "places": paid, "too_few": bool(scale["places"]) and not paid}


@require_safe
def rules(request: HttpRequest) -> HttpResponse:
    book = RuleBook()
    in_force = book.on(clock.today())
    kinds = ((Kind.PAIRS, _("Pairs, individual")), (Kind.TEAMS, _("Teams")))
    calculator = CalculatorForm(request.GET if "boards" in request.GET else None)
    context = {
        "calculator": calculator,
        "scale": calculator.scale(),
        "rules": in_force,
        "rounding": dict(ROUNDINGS)[in_force.rounding],
        "changes": book.changes,
        "bands": [
            (label, band, scale_for(kind, band.fewest_boards, in_force).rounded())
            for kind, label in kinds
            for band in bands(kind, in_force)
        ],
        "percents": PERCENT_OF_FIRST,
        "days_allowed": DAYS_ALLOWED,
        "titles": TITLES,
        "year_starts": YearStart.objects.order_by("-date"),
    }
    return render(request, "public/rules.html", context)
