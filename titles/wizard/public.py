"""Wizard's public pages and their addresses, and the page at which its staff sign in."""

import datetime as dt
from collections.abc import Callable
from functools import wraps
from itertools import groupby
from typing import Any

from allauth.account.stages import LoginStageController
from allauth.account.views import LoginView
from django.core.paginator import Paginator
from django.db.models import Count, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from registry.core.cached import until_next_change
from registry.models import Installation
from registry.models.people import PersonRole
from registry.scoring.scale import tied_groups
from registry.web.downloads import queued
from registry.web.spreadsheets import csv_download, download_name
from registry.web.tables import paged
from titles.wizard import rules
from titles.wizard.models import (
    TIE_ROUNDINGS,
    Month,
    Player,
    Seat,
    before_cut_off,
    known_as,
    monthly_awards,
    mp_holders,
    running_month,
    stored_calendar,
)
from titles.wizard.months import paid_places, scores
from titles.wizard.rules import parse_month
from titles.wizard.tables import MPHolder, MPHolderTable, ScoreRow, ScoreTable, month_sections

View = Callable[..., HttpResponseBase]

_LAYOUT = "wizard/base.html"

# A month can hold a million rows, so its sums are cached.
_places_so_far = until_next_change(most=3)(paid_places)


def while_shown(view: View) -> View:
    """Guards a view, so that its page is not found while Wizard is switched off."""

    @wraps(view)
    def shown(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if not Installation.get().wizard_shown:
            raise Http404
        return view(request, **kwargs)

    return shown


def wizard_page(view: View) -> View:
    return require_safe(while_shown(view))


def _asked_name(request: HttpRequest) -> str:
    return request.GET.get("q", "").strip()[:200]


def _asked_month(text: str) -> dt.date:
    month = parse_month(text) if text else running_month()
    if month is None or month > running_month():
        raise Http404
    return month


@wizard_page
def month_tables(request: HttpRequest, month: str = "") -> HttpResponse:
    first_day = _asked_month(month)
    closed = Month.objects.filter(first_day=first_day, closed_at__isnull=False).first()
    places = closed.paid_places if closed else _places_so_far(first_day)
    context = {
        "month": first_day,
        "played": Seat.objects.filter(counts=Seat.Counts.REGULAR, month=first_day).exists(),
        "pays": any(place.mp for place in places),
        "before_cut_off": before_cut_off(first_day),
        "closed": closed,
        "running": first_day == running_month(),
        "settings": stored_calendar().settings(first_day),
        "sections": month_sections(places),
    }
    return render(request, "wizard/month.html", context)


@wizard_page
def past_months(request: HttpRequest) -> HttpResponse:
    months = Month.objects.filter(first_day__lt=running_month()).order_by("-first_day").defer("packed_lines")
    years = [(year, list(group)[::-1]) for year, group in groupby(months, lambda month: month.first_day.year)]
    return render(request, "wizard/months.html", {"years": years})


@until_next_change(most=3)
def _score_rows(month: dt.date | None) -> list[ScoreRow]:
    """Everyone's scores in a month's regular games or, without a month, in all tournament games."""
    found = scores(month)
    fewest = stored_calendar().settings(month).ranked_games if month else 1
    ranked = tied_groups((score for score in found if score.games >= fewest), lambda score: -score.points)
    ranks = {score.player: str(place) for place, group in ranked for score in group}
    names = dict(Player.objects.values_list("pk", "name"))
    rows = [ScoreRow(ranks.get(score.player, ""), score.player, names[score.player], *score[1:]) for score in found]
    return sorted(rows, key=lambda row: (-row.points, -row.games, row.name))


def _score_list(request: HttpRequest, month: dt.date | None, as_csv: bool) -> HttpResponseBase:
    rows, text = _score_rows(month), _asked_name(request)
    if text:
        wanted = set(known_as(text).values_list("pk", flat=True))
        rows = [row for row in rows if row.player in wanted]
    if as_csv:
        header = ("rank", "player", "games", "points", "wins")
        name = download_name(f"wizard-{month:%Y-%m}" if month else "wizard-tournaments", text and f"name {text}")
        return csv_download(name, header, ((row.rank, row.name, row.games, row.points, row.wins) for row in rows))
    table = paged(request, ScoreTable(rows, exclude=["mp"], empty_text=_("No games were found.")), 100)
    context = {"month": month, "table": table, "text": text, "settings": month and stored_calendar().settings(month)}
    return render(request, "wizard/scores.html", context)


@wizard_page
def all_scores(request: HttpRequest, as_csv: bool = False) -> HttpResponseBase:
    return _score_list(request, _asked_month(request.GET.get("month", "")), as_csv)


@wizard_page
def tournaments(request: HttpRequest, as_csv: bool = False) -> HttpResponseBase:
    return _score_list(request, None, as_csv)


@wizard_page
def levels(request: HttpRequest) -> HttpResponse:
    text, found = _asked_name(request), mp_holders()
    if text:
        found = found.filter(player__in=known_as(text))
    page = Paginator(found, 200).get_page(request.GET.get("page"))
    holders = {name: list(map(MPHolder._make, rows)) for name, rows in groupby(page, lambda row: rules.level(row[2]))}
    whole = not text and not page.has_other_pages()
    sections = [
        (
            name,
            threshold,
            MPHolderTable(
                holders.get(name, []), empty_text=_("Nobody is at this level."), attrs={"class": "list holders"}
            ),
        )
        for name, threshold in (*reversed(rules.LEVELS), ("", 0))
        if name in holders or (whole and name)
    ]
    return render(request, "wizard/levels.html", {"sections": sections, "page": page, "text": text})


@wizard_page
def levels_csv(request: HttpRequest) -> HttpResponseBase:
    rows = ((name, mp, rules.level(mp)) for _, name, mp in mp_holders().iterator())
    return csv_download("wizard-levels", ("player", "master_points", "level"), rows)


@wizard_page
def player(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(known_as(), pk=pk)
    earned = dict(monthly_awards().filter(player=found).values_list("month").annotate(Sum("mp")))
    played = (
        found.seats.values_list("counts", "month").annotate(Count("pk"), Sum("points"), Sum("win")).order_by("-month")
    )
    months: dict[int, list[tuple[dt.date, ScoreRow]]] = {counts: [] for counts in Seat.Counts}
    for counts, month, games, points, wins in played:
        months[counts].append((month, ScoreRow("", pk, found.name, games, points, wins, earned.get(month, 0))))
    mp, calendar = found.total_mp(), stored_calendar()
    context = {
        "player": found,
        "mp": mp,
        "level": rules.level(mp),
        "next_level": rules.next_level(mp),
        "opening": found.opening_balance(),
        "former": [(held.name, calendar.spelt(held.until)) for held in found.tenures.order_by("pk") if held.until],
        "open_months": set(Month.objects.filter(closed_at=None).values_list("first_day", flat=True)),
        "flagged": set(Month.objects.filter(flagged=True).values_list("first_day", flat=True)),
        "months": months[Seat.Counts.REGULAR],
        "tournaments": months[Seat.Counts.TOURNAMENT],
    }
    return render(request, "wizard/player.html", context)


@wizard_page
def rules_page(request: HttpRequest) -> HttpResponse:
    calendar = stored_calendar()
    settings = calendar.settings(running_month())
    context = {
        "settings": settings,
        "rounding": dict(TIE_ROUNDINGS)[settings.tie_rounding],
        "changes": [first for first, _ in calendar.changes],
        "games": [rules.game_points(range(size)) for size in range(rules.FEWEST_PLAYERS, rules.MOST_PLAYERS + 1)],
        "scale": rules.SCALE,
        "full_month": rules.FULL_MONTH,
        "first_month": rules.FIRST_MONTH,
        "levels": rules.LEVELS,
    }
    return render(request, "wizard/rules.html", context)


def layout(request: HttpRequest) -> dict[str, Any]:
    """A context processor: the layout of the pages for passwords and codes, so that Wizard's staff see no bridge."""

    def chosen() -> str:
        waiting = LoginStageController.enter(request, "mfa_authenticate")
        person = getattr(waiting.login.user if waiting else request.user, "person", None)
        wizard = person and person.role == PersonRole.WIZARD and Installation.get().wizard_shown
        return _LAYOUT if wizard else "base.html"

    return {"account_layout": chosen}


sign_in = while_shown(LoginView.as_view(template_name="wizard/sign_in.html", extra_context={"account_layout": _LAYOUT}))

app_name = "wizard"
urlpatterns = [
    path("", month_tables, name="home"),
    path("months/", past_months, name="months"),
    path("months/<slug:month>/", month_tables, name="month"),
    path("scores/", all_scores, name="scores"),
    path("scores.csv", queued(all_scores), {"as_csv": True}, name="scores-csv"),
    path("tournaments/", tournaments, name="tournaments"),
    path("tournaments.csv", queued(tournaments), {"as_csv": True}, name="tournaments-csv"),
    path("levels/", levels, name="levels"),
    path("levels.csv", queued(levels_csv), name="levels-csv"),
    path("players/<number:pk>/", player, name="player"),
    path("rules/", rules_page, name="rules"),
    path("sign-in/", sign_in, name="sign-in"),
]
