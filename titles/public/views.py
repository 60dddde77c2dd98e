"""The home page and the lists."""

from itertools import groupby
from operator import attrgetter
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from registry.core import clock
from registry.models import Event
from registry.web.tables import PER_PAGE
from titles.public import lists
from titles.public.events import next_events, sanctioned_events
from titles.public.forms import FilterForm, TitleFilterForm
from titles.rules.replay import TITLES
from titles.standings.schemes import Schemes
from titles.years.services import next_year_start

HOLDERS_PER_PAGE, HOLDERS_IN_PRINT = 100, 5_000
ON_HOME = 6


def page_asked(request: HttpRequest, items: Any, per_page: int = PER_PAGE) -> Page[Any]:
    """The page that the address asks for, or the nearest that there is."""
    return Paginator(items, per_page).get_page(request.GET.get("page"))


@require_safe
def home(request: HttpRequest, **more: object) -> HttpResponse:
    """The home page, with `more` from the subjects that come after this one."""
    everyone, events = lists.Filters(), sanctioned_events()
    counts, schemes = lists.holder_counts(everyone), Schemes()
    context = {
        "leaders": lists.rankings(everyone)[:ON_HOME],
        "newest": lists.newest()[:ON_HOME],
        "recent": events.filter(result=Event.Result.POSTED).order_by("-end_date", "-pk")[:ON_HOME],
        "coming": next_events(ON_HOME),
        "titles": [(title, counts.get(title, 0), schemes.this_year.threshold(title)) for title in reversed(TITLES)],
        "next_year": schemes.next_year,
        "next_year_start": next_year_start(),
    }
    return render(request, "public/home.html", context | more)


@require_safe
def titles(request: HttpRequest) -> HttpResponse:
    form = TitleFilterForm(request.GET)
    filters = form.filters()
    counts = lists.holder_counts(filters)
    holders = lists.holders(filters, sum(counts.values()), with_ranks=False)
    page = page_asked(request, holders, HOLDERS_IN_PRINT if "all" in request.GET else HOLDERS_PER_PAGE)
    scheme = Schemes().on(filters.last_day) if filters.last_day else Schemes().this_year
    sections = [
        (title, counts.get(title, 0), scheme.threshold(title), list(rows))
        for title, rows in groupby(page, attrgetter("title"))
    ]
    context = {"form": form, "filters": filters, "page": page, "sections": sections, "today": clock.today()}
    return render(request, "public/titles.html", context)


@require_safe
def new_titles(request: HttpRequest) -> HttpResponse:
    return render(request, "public/new_titles.html", {"players": page_asked(request, lists.newest())})


@require_safe
def rankings(request: HttpRequest) -> HttpResponse:
    form = FilterForm(request.GET)
    filters = form.filters()
    players = page_asked(request, lists.GroupRanking(filters) if filters.is_group else lists.rankings(filters))
    context = {"form": form, "filters": filters, "players": players}
    return render(request, "public/rankings.html", context)
