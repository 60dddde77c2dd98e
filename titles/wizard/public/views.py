import datetime as dt
from collections.abc import Callable
from functools import wraps
from itertools import groupby
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from registry.models import Installation
from registry.web.spreadsheets import csv_download
from registry.web.tables import paged
from titles.wizard import rules, scores
from titles.wizard.balances import opening_of
from titles.wizard.calendar import parse_month
from titles.wizard.models import TIE_ROUNDINGS, Award, Month, Seat, before_cut_off, calendar, known_as, running_month
from titles.wizard.public import lists
from titles.wizard.public.tables import Holder, HolderTable, ScoreRow, ScoreTable, month_sections

View = Callable[..., HttpResponseBase]


def while_shown(view: View) -> View:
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
    lines = closed.lines if closed else lists.lines_so_far(first_day)
    context = {
        "month": first_day,
        "played": Seat.objects.filter(counts=Seat.Counts.REGULAR, month=first_day).exists(),
        "pays": any(line.mp for line in lines),
        "before_cut_off": before_cut_off(first_day),
        "closed": closed,
        "running": first_day == running_month(),
        "settings": calendar().settings(first_day),
        "sections": month_sections(lines),
    }
    return render(request, "wizard/month.html", context)


@wizard_page
def past_months(request: HttpRequest) -> HttpResponse:
    months = Month.objects.filter(first_day__lt=running_month()).order_by("-first_day").defer("packed_lines")
    years = [(year, list(group)[::-1]) for year, group in groupby(months, lambda month: month.first_day.year)]
    return render(request, "wizard/months.html", {"years": years})


def _score_list(request: HttpRequest, month: dt.date | None, as_csv: bool) -> HttpResponseBase:
    rows, text = lists.all_scores(month), _asked_name(request)
    if text:
        wanted = set(known_as(text).values_list("pk", flat=True))
        rows = [row for row in rows if row.player in wanted]
    if as_csv:
        header = ("rank", "player", "games", "points", "wins")
        name = f"wizard-{month:%Y-%m}" if month else "wizard-tournaments"
        return csv_download(name, header, ((row.rank, row.name, row.games, row.points, row.wins) for row in rows))
    table = paged(request, ScoreTable(rows, exclude=["mp"], empty_text=_("No games were found.")), 100)
    context = {"month": month, "table": table, "text": text, "settings": month and calendar().settings(month)}
    return render(request, "wizard/scores.html", context)


@wizard_page
def all_scores(request: HttpRequest, as_csv: bool = False) -> HttpResponseBase:
    return _score_list(request, _asked_month(request.GET.get("month", "")), as_csv)


@wizard_page
def tournaments(request: HttpRequest, as_csv: bool = False) -> HttpResponseBase:
    return _score_list(request, None, as_csv)


@wizard_page
def levels(request: HttpRequest) -> HttpResponse:
    text, found = _asked_name(request), scores.totals()
    if text:
        found = found.filter(player__in=known_as(text))
    page = Paginator(found, 200).get_page(request.GET.get("page"))
    holders = {name: list(map(Holder._make, rows)) for name, rows in groupby(page, lambda row: rules.level(row[2]))}
    whole = not text and not page.has_other_pages()
    sections = [
        (
            name,
            threshold,
            HolderTable(
                holders.get(name, []), empty_text=_("Nobody is at this level."), attrs={"class": "list holders"}
            ),
        )
        for name, threshold in (*reversed(rules.LEVELS), ("", 0))
        if name in holders or (whole and name)
    ]
    return render(request, "wizard/levels.html", {"sections": sections, "page": page, "text": text})


@wizard_page
def levels_csv(request: HttpRequest) -> HttpResponseBase:
    rows = ((name, mp, rules.level(mp)) for _, name, mp in scores.totals().iterator())
    return csv_download("wizard-levels", ("player", "master_points", "level"), rows)


@wizard_page
def player(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(known_as(), pk=pk)
    earned = dict(found.awards.exclude(table__in=Award.OPENINGS).values_list("month").annotate(Sum("mp")))
    played = (
        found.seats.values_list("counts", "month").annotate(Count("pk"), Sum("points"), Sum("win")).order_by("-month")
    )
    months: dict[int, list[tuple[dt.date, ScoreRow]]] = {counts: [] for counts in Seat.Counts}
    for counts, month, games, points, wins in played:
        months[counts].append((month, ScoreRow("", pk, found.name, games, points, wins, earned.get(month, 0))))
    opening, book = opening_of(found), calendar()
    mp = sum(earned.values()) + (opening.mp if opening else 0)
    context = {
        "player": found,
        "mp": mp,
        "level": rules.level(mp),
        "next_level": rules.next_level(mp),
        "opening": opening,
        "former": [(held.name, book.spelt(held.until)) for held in found.tenures.order_by("pk") if held.until],
        "open_months": set(Month.objects.filter(closed_at=None).values_list("first_day", flat=True)),
        "flagged": set(Month.objects.filter(flagged=True).values_list("first_day", flat=True)),
        "months": months[Seat.Counts.REGULAR],
        "tournaments": months[Seat.Counts.TOURNAMENT],
    }
    return render(request, "wizard/player.html", context)


@wizard_page
def rules_page(request: HttpRequest) -> HttpResponse:
    book = calendar()
    settings = book.settings(running_month())
    context = {
        "settings": settings,
        "rounding": dict(TIE_ROUNDINGS)[settings.tie_rounding],
        "changes": [first for first, _ in book.changes],
        "games": [rules.game_points(range(size)) for size in range(rules.FEWEST_PLAYERS, rules.MOST_PLAYERS + 1)],
        "scale": rules.SCALE,
        "full_month": rules.FULL_MONTH,
        "first_month": rules.FIRST_MONTH,
        "levels": rules.LEVELS,
    }
    return render(request, "wizard/rules.html", context)
