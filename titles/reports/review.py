"""A year in review, for the public.

It is drawn afresh after every posting, so it reads stored standings and each result's own totals. The desk's report
counts seats and replays title holders, which takes seconds on a large site.
"""

import datetime as dt
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import Count, QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.formats import date_format
from django.utils.text import get_text_list
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from registry.core import bulk, clock
from registry.models import Submission
from titles.models import YearEnd
from titles.public import lists
from titles.races.periods import Period, Periods
from titles.races.ranking import race
from titles.races.views import race_url
from titles.reports import charts, spans
from titles.reports.contents import MonthFigures
from titles.reports.figures import Figures
from titles.standings.ranks import overall_ranks
from titles.standings.schemes import applied_year_starts

WINNERS, CLIMBERS, EVENTS, NAMED = 10, 10, 6, 18
CLIMB_INTO = 100  # further down, a few points are worth thousands of places


class Climb(NamedTuple):
    """A player's rise in the world ranking during a year."""

    record: lists.PublicStanding  # at its end
    rank_before: int
    places: int


@require_safe
def review(request: HttpRequest) -> HttpResponse:
    periods, asked = Periods(), request.GET.get("year", "")
    this_year = periods.this_year
    years = {year.query["year"]: year for year in reversed(periods.years) if year.first <= this_year.first}
    if (year := years.get(asked) if asked else this_year) is None:
        return render(request, "public/review.html", {"years": years, "unknown": asked[:30]}, status=400)
    with bulk.snapshot():
        context = _contents(year)
    return render(request, "public/review.html", context | {"years": years})


def _contents(year: Period) -> dict[str, Any]:
    # The lists have a year's end only once the next start is applied.
    at_end = lists.Filters(year=next((day for day in applied_year_starts() if day > year.last), None))
    results = Submission.objects.posted().filter(end_date__range=(year.first, year.last))
    months, winners, titles = _months(year, results), race(year.first, year.last), _new_titles(year, at_end)
    largest = results.filter(pk__in=list(results.order_by("-entrants", "pk").values_list("pk", flat=True)[:EVENTS]))
    return {
        "year": year,
        "at_end": at_end,
        "events": sum(month.now.events for month in months),
        "points": sum(month.now.points for month in months),
        "earners": len(winners),
        "winners": (best := winners[:WINNERS]),
        "leaders": get_text_list([row.name for row in best if row.rank == 1], _("and")),
        "race_url": race_url(year),
        "new_holders": len(titles),
        "titles": [
            (title, len(rows := list(found)), rows[:NAMED]) for title, found in groupby(titles, attrgetter("title"))
        ],
        "climbers": _climbers(year, at_end),
        "climb_into": CLIMB_INTO,
        "largest": largest.light().select_related("event__organiser").order_by("-entrants", "pk"),
        "charts": {figure: charts.columns([], months, figure) for figure in ("points", "events")},
    }


def _months(year: Period, results: QuerySet[Submission]) -> list[MonthFigures]:
    days = list(results.values_list("end_date").annotate(events=Count("*"), paid=Sum("points")).order_by("end_date"))
    if not days:
        return []
    first = days[0][0] if year.first == dt.date.min else year.first
    months = []
    for month in spans.months(spans.Span(first, min(year.last, max(clock.today(), days[-1][0])))):
        own = [(events, points) for day, events, points in days if month.covers(day)]
        figures = Figures(events=sum(events for events, _ in own), points=sum(points for _, points in own))
        months.append(MonthFigures(month, date_format(month.first, "YEAR_MONTH_FORMAT"), figures))
    return months


def _new_titles(year: Period, at_end: lists.Filters) -> list[lists.PublicStanding]:
    """Those whose highest title at the year's end dates from that year. Highest title first, then earliest."""
    found = at_end.found().filter(title__gt=0, title_since__range=(year.first, year.last))
    return list(iter(lists.NewTitles(found.order_by("-title", "title_since", "player_id"), at_end.year)))


def _climbers(year: Period, at_end: lists.Filters) -> list[Climb]:
    leaders = {row.player: row for row in lists.rankings(at_end)[:CLIMB_INTO]}
    before, climbs = overall_ranks(year.first), []
    for end in YearEnd.objects.filter(year_start=year.first, player__in=leaders):
        row, rank = leaders[end.player_id], before.rank(end.balance)
        if rank and row.rank and rank > row.rank:
            climbs.append(Climb(row, rank, rank - row.rank))
    return sorted(climbs, key=lambda climb: (-climb.places, climb.rank_before, climb.record.player))[:CLIMBERS]
