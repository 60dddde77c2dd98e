"""The editions' public pages and downloads."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from registry.accounts.search import matching
from registry.core.cached import until_next_change
from registry.scoring.points import two_decimals
from registry.web.downloads import queued
from registry.web.errors import bad_request
from registry.web.spreadsheets import csv_download
from titles.editions import pdfs
from titles.editions.holders import DAY, TitleHolder, by_move, by_title, differences, holders_in
from titles.models import PrivateWbfNumber
from titles.models.editions import Edition, EditionLine, EditionLineQuerySet
from titles.public.forms import FilterForm
from titles.public.open_data import WBF_NUMBER, named_by
from titles.public.views import page_asked
from titles.standings.schemes import applied_year_starts

PER_PAGE = 100
COLUMNS = (
    *("edition", "as_of", "player", "name", "country", "balance", "title", "title_since"),
    *("deceased", "change", "title_before", "title_held_by"),
)


@until_next_change(most=1)
def _countries() -> list[str]:
    """Those in any edition. Today's would not do, since a holder may have moved."""
    return list(EditionLine.objects.public().order_by().values_list("country", flat=True).distinct())


class EditionFilterForm(FilterForm):
    organiser = year = None  # type: ignore[assignment]

    def countries(self) -> Iterable[str]:
        return _countries()

    def narrow(self, lines: EditionLineQuerySet) -> EditionLineQuerySet:
        filters = self.filters()
        if filters.country:
            lines = lines.filter(country=filters.country)
        # The index has today's names, and the edition may have an earlier one.
        return (
            lines.filter(matching(filters.q, "player_id", public=True) | Q(name__icontains=filters.q))
            if filters.q
            else lines
        )


def _show(request: HttpRequest, template: str, edition: Edition, **context: Any) -> HttpResponse:
    context |= {"edition": edition, "latest": Edition.objects.first()}
    return render(request, f"editions/{template}.html", context)


@require_safe
def editions(request: HttpRequest) -> HttpResponse:
    counts = dict(EditionLine.objects.holders().public().values_list("edition").annotate(Count("player")).order_by())
    listed = [(edition, counts.get(edition.number, 0)) for edition in Edition.objects.all()]
    return render(request, "editions/editions.html", {"editions": listed})


@require_safe
def holders(request: HttpRequest, number: int) -> HttpResponse:
    edition, form = get_object_or_404(Edition, number=number), EditionFilterForm(request.GET)
    found = form.narrow(edition.lines.holders().public())
    counts = dict(found.values_list("title").annotate(Count("player")).order_by())
    page = page_asked(request, found.values_list(*TitleHolder._fields), PER_PAGE)
    sections = [
        (title, edition.threshold(title), counts[title], rows)
        for title, rows in by_title(map(TitleHolder._make, page)).items()
        if rows
    ]
    return _show(request, "holders", edition, form=form, page=page, sections=sections, withheld=edition.withheld())


@require_safe
def changes(request: HttpRequest, number: int) -> HttpResponse:
    edition, form = get_object_or_404(Edition, number=number), EditionFilterForm(request.GET)
    moved = [row for rows in by_move(holders_in(form.narrow(edition.lines.public()))).values() for row in rows]
    counts, page = Counter(row.move for row in moved), page_asked(request, moved, PER_PAGE)
    sections = [(move, counts[move], rows) for move, rows in by_move(page).items() if rows]
    return _show(request, "changes", edition, form=form, page=page, sections=sections)


@require_safe
def live(request: HttpRequest, number: int) -> HttpResponse:
    edition = get_object_or_404(Edition, number=number)
    # A year start that has since been moved or removed leaves no live list of that day.
    year_start = edition.as_of + DAY if edition.year_end and edition.as_of + DAY in applied_year_starts() else None
    today, corrected = differences(number, None), differences(number, year_start) if year_start else []
    same_day = bool(year_start) and "corrections" in request.GET
    context = {"year_start": year_start, "same_day": same_day, "corrected": len(corrected)}
    return _show(
        request, "live", edition, page=page_asked(request, corrected if same_day else today, PER_PAGE), **context
    )


def pdf_download(edition: Edition, pdf: bytes, draft: bool = False) -> HttpResponse:
    name = f"official-list-{edition.number}{'-draft' if draft else ''}.pdf"
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Content-Language": settings.LANGUAGE_CODE}
    return HttpResponse(pdf, "application/pdf", headers=headers)


@require_safe
def as_pdf(request: HttpRequest, number: int) -> HttpResponseBase:
    edition = get_object_or_404(Edition, number=number)
    pdf = pdfs.stored(edition)
    return pdf_download(edition, pdf) if pdf else _before_its_job(request, edition)


@queued
def _before_its_job(request: HttpRequest, edition: Edition) -> HttpResponse:
    """Programs fetch the PDF too, so it is drawn, and not promised. The job may have ended during the wait."""
    return pdf_download(edition, pdfs.stored(edition) or pdfs.drawn_now(edition))


@require_safe
@queued
def as_csv(request: HttpRequest, number: int) -> HttpResponseBase:
    edition, form = get_object_or_404(Edition, number=number), EditionFilterForm(request.GET)
    if not form.is_valid():
        return bad_request(request)
    rows, filters = holders_in(form.narrow(edition.lines.public())), form.filters()
    name = named_by(f"official-list-{number}", filters)
    if filters.country:
        private = set(PrivateWbfNumber.objects.values_list("player", flat=True))
        numbered = ([*_cells(edition, row), "" if row.player in private else row.wbf_number] for row in rows)
        return csv_download(name, [*COLUMNS, WBF_NUMBER], numbered)
    return csv_download(name, COLUMNS, (_cells(edition, row) for row in rows))


def _cells(edition: Edition, row: TitleHolder) -> list[object]:
    balance = None if row.balance is None else Decimal(two_decimals(row.balance))
    won_on, held_by = (None, row.title_since) if row.undated else (row.title_since, None)
    held = [row.player, row.name, row.country, balance, row.held.letters, won_on, "yes" if row.deceased else ""]
    return [edition.number, edition.as_of, *held, row.move, row.held_before.letters, held_by]
