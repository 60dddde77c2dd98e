"""The short page on how to earn points. Its figures come from the rules in force."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from registry.core import clock
from registry.models.rules import RuleBook
from registry.scoring.dates import DAYS_ALLOWED
from titles.public.events import next_events, organisers_today
from titles.public.rules import band_rows
from titles.rules.replay import TITLES
from titles.standings.schemes import Schemes
from titles.years.services import next_year_start


@require_safe
def how_to_earn(request: HttpRequest) -> HttpResponse:
    in_force, schemes = RuleBook().on(clock.today()), Schemes()
    context = organisers_today() | {
        "coming": next_events(6),
        "bands": band_rows(in_force),
        "most_places": len(in_force.percentages),
        "days_allowed": DAYS_ALLOWED,
        "titles": [(title, schemes.this_year.threshold(title)) for title in TITLES],
        "scheme": schemes.this_year,
        "next_year": schemes.next_year,
        "next_year_start": next_year_start(),
    }
    return render(request, "public/earning.html", context)
