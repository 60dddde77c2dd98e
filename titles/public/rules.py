"""The rules page, made from the very rules that score events."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from registry import clock
from registry.formats.ranking import Kind
from registry.models.rules import ROUNDINGS, RuleBook
from registry.scoring.dates import DAYS_ALLOWED
from registry.scoring.scale import PERCENT_OF_FIRST, bands, scale_for
from titles.models import YearStart
from titles.replay import KEPT_PERCENT, SMALLEST_TOTAL, TITLES


@require_safe
def rules(request: HttpRequest) -> HttpResponse:
    book = RuleBook()
    in_force = book.on(clock.today())
    kinds = ((Kind.PAIRS, _("Pairs, individual")), (Kind.TEAMS, _("Teams")))
    context = {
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
        "lost_percent": 100 - KEPT_PERCENT,
        "kept_percent": KEPT_PERCENT,
        "smallest": SMALLEST_TOTAL,
        "titles": TITLES,
        "year_starts": YearStart.objects.order_by("-date"),
    }
    return render(request, "public/rules.html", context)
