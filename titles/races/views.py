"""The pages and downloads of races and countries."""

import datetime as dt
from decimal import Decimal
from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from registry.core import clock
from registry.core.nations import nation, nations
from registry.models import Player
from registry.scoring.points import two_decimals
from registry.web.downloads import queued
from registry.web.spreadsheets import csv_download, download_name
from titles.public import lists, views
from titles.races.countries import MONTH_COLUMNS, CountryTotals, country_totals, month_rows
from titles.races.forms import MonthForm, RaceForm
from titles.races.periods import Period, Periods, month_of
from titles.races.ranking import race
from titles.rules.replay import TITLES

ON_HOME, ON_COUNTRY_PAGE = 3, 10
RACE_COLUMNS = ("rank", "player", "name", "country", "points")


def race_url(period: Period, country: str = "") -> str:
    query = urlencode(period.query | ({"country": country} if country else {}))
    return reverse("races") + (query and f"?{query}")


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    """The home page, with the leaders of this month's race, or of this year's while the month has none."""
    period = month_of(clock.today())
    if not race(period.first, period.last):
        period = Periods().this_year
    leaders = race(period.first, period.last)[: 2 * ON_HOME][:ON_HOME]  # some may be hidden
    return views.home(request, race={"period": period, "url": race_url(period), "leaders": leaders})


def _refused(request: HttpRequest, form: RaceForm) -> HttpResponse:
    return render(request, "public/races.html", {"form": form}, status=400)


@require_safe
def races(request: HttpRequest) -> HttpResponse:
    periods = Periods()
    form = RaceForm(request.GET, periods)
    if not form.is_valid():
        return _refused(request, form)
    period, country = form.period(), form.cleaned_data["country"]
    year = (periods.year_of(period.last) if period.has_ended else None) or periods.this_year
    others = {
        "before": periods.before(period),
        "after": periods.after(period),
        "year": year if period.is_month else period,
        "month": period if period.is_month else month_of(min(period.last, clock.today())),
    }
    context = {
        "form": form,
        "period": period,
        "country": country,
        "links": {name: {"period": one, "url": race_url(one, country)} for name, one in others.items() if one},
        "rows": views.page_asked(request, race(period.first, period.last, country)),
    }
    return render(request, "public/races.html", context)


@require_safe
@queued
def races_csv(request: HttpRequest) -> HttpResponseBase:
    form = RaceForm(request.GET, Periods())
    if not form.is_valid():
        return _refused(request, form)
    period, country = form.period(), form.cleaned_data["country"]
    asked = (f"{kind}-{value}" for kind, value in period.query.items() if kind in form.asked)
    rows = (
        (row.rank, row.player, row.name, row.country, Decimal(two_decimals(row.points)))
        for row in race(period.first, period.last, country)
    )
    return csv_download(download_name("races", country, *asked), RACE_COLUMNS, rows)


@require_safe
def countries(request: HttpRequest) -> HttpResponse:
    year = Periods().this_year
    totals = country_totals(year)
    leaders = Player.objects.in_bulk([one.leader for one in totals.values() if one.leader])
    rows = [(code, totals[code], leaders.get(totals[code].leader)) for code in nations() if code in totals]
    return render(request, "public/countries.html", {"rows": rows, "year": year})


@require_safe
def country(request: HttpRequest, code: str) -> HttpResponse:
    if code not in nations() and code.upper() in nations():
        return redirect("country", code.upper(), permanent=True)
    last_month = month_of(clock.today().replace(day=1) - dt.timedelta(days=1))
    return _country_page(request, code, MonthForm(initial={"month": last_month.first}))


def _country_page(request: HttpRequest, code: str, form: MonthForm, status: int = 200) -> HttpResponse:
    if code not in nations():
        raise Http404
    filters, year = lists.Filters(country=code), Periods().this_year
    counts = lists.holder_counts(filters)
    context = {
        "code": code,
        "name": nation(code),
        "totals": country_totals(year, code).get(code, CountryTotals()),
        "filters": filters,
        "leaders": lists.GroupRanking(filters)[:ON_COUNTRY_PAGE],
        "year": year,
        "race": race(year.first, year.last, code)[:ON_COUNTRY_PAGE],
        "month_url": race_url(month_of(clock.today()), code),
        "titles": [(title, counts.get(title, 0)) for title in reversed(TITLES)],
        "holders": lists.holders(filters, with_ranks=False)[:ON_COUNTRY_PAGE],
        "newest": lists.newest(filters)[:ON_COUNTRY_PAGE],
        "form": form,
    }
    return render(request, "public/country.html", context, status=status)


@require_safe
@queued
def country_month(request: HttpRequest, code: str) -> HttpResponseBase:
    form = MonthForm(request.GET)
    if code not in nations() or not form.is_valid():
        return _country_page(request, code, form, status=400)
    month = form.cleaned_data["month"]
    name = download_name("points", code, month.query["month"], "" if month.has_ended else "so-far")
    return csv_download(name, MONTH_COLUMNS, month_rows(code, month))
