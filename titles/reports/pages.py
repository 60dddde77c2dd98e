"""The report's page and its download: all of it at the desk, and an organiser's own part in the portal."""

from typing import Any

from django import forms
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils.text import slugify

from registry.core import clock
from registry.core.refusal import Refusal
from registry.desk.pages import Page
from registry.models import Organiser
from registry.web.access import for_organiser, require
from registry.web.fields import DayField
from titles.models import Report, YearStart
from titles.reports import charts, spans
from titles.reports.contents import NOTES, Contents, contents, with_names
from titles.reports.spans import Span
from titles.reports.workbook import workbook
from titles.results.corrections import check_span

_NAMED_ON_THE_PAGE, _YEARS_IN_SIGHT = 100, 4


class ReportSpanForm(forms.Form):
    def __init__(self, data: Any) -> None:
        super().__init__(data, label_suffix="")
        # As the command's options are named; Python has no attribute "from".
        self.fields = {"from": DayField(label="From"), "to": DayField(label="To")}

    def clean(self) -> None:
        try:
            if not self.errors:
                check_span(*self.span)
        except Refusal as refusal:
            self.add_error("to", str(refusal))

    @property
    def span(self) -> Span:
        return Span(self.cleaned_data["from"], self.cleaned_data["to"])


def _shown(report: Contents) -> dict[str, Any]:
    whole, named = report.whole, report.title_changes[-_NAMED_ON_THE_PAGE:]
    return {
        "report": report,
        "notes": {slugify(name).replace("-", "_"): text for name, text in NOTES.items()},
        "headlines": [
            (name, now, before, None if report.unfinished else _change(now, before))
            for name, now, before in zip(whole.now._fields, whole.now, whole.before, strict=True)
        ],
        "month_charts": {
            figure: charts.columns(report.months_before, report.months, figure) for figure in ("points", "players")
        },
        "charts": {name: charts.bars(getattr(report, name)) for name in ("organisers", "zones", "countries")},
        "named": list(with_names(named)),
        "not_named": len(report.title_changes) - len(named),
    }


def _change(now: int, before: int) -> str | None:
    if not before:
        return None
    percent = (200 * abs(now - before) + before) // (2 * before)
    return (
        "No change" if now == before else f"{'Up' if now > before else 'Down'} {f'{percent:,}' if percent else '<1'}%"
    )


def _respond(
    request: HttpRequest, template: str, context: dict[str, Any], download: bool, organiser: Organiser | None = None
) -> HttpResponseBase:
    today = clock.today()
    years = spans.wbf_years(list(YearStart.objects.values_list("date", flat=True)), today)
    usual = years[-1] if years else spans.last_twelve_months(today)
    asked = "from" in request.GET or "to" in request.GET
    form = ReportSpanForm(request.GET if asked else {"from": usual.first, "to": usual.last})
    latest = years[::-1]
    context |= {"form": form, "years": latest[:_YEARS_IN_SIGHT], "earlier": latest[_YEARS_IN_SIGHT:], "today": today}
    if not form.is_valid():
        return render(request, template, context)
    report = contents(form.span, spans.span_before(form.span, years), organiser)
    if download:
        return workbook(report)
    return render(request, template, context | _shown(report) | {"is_year": form.span in years})


@for_organiser
def own_report(request: HttpRequest, organiser: Organiser, download: bool = False) -> HttpResponseBase:
    return _respond(request, "report/portal.html", {"organiser": organiser}, download, organiser)


class ReportPage(Page[Report]):
    help = "secretary/report"
    section = "Publishing"
    order = 3

    def routes(self) -> list[tuple[str, Any, str]]:
        return [("", self.report_view, "changelist"), ("report.xlsx", self.download_view, "xlsx")]

    def report_view(self, request: HttpRequest, download: bool = False) -> HttpResponseBase:
        require(request, self.sees)
        context = {**self.admin_site.each_context(request), "title": "Report", "tabs": self.tabs(request)}
        return _respond(request, "report/desk.html", context, download)

    def download_view(self, request: HttpRequest) -> HttpResponseBase:
        return self.report_view(request, download=True)
