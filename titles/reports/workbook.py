"""The whole report as one workbook, with a sheet for each table."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from django.http import FileResponse
from django.utils.text import slugify

from registry.core import clock
from registry.models import Installation
from registry.scoring.points import two_decimals
from registry.web.spreadsheets import OutputSheet, workbook_download
from titles.reports.contents import NOTES, Comparison, Contents, with_names
from titles.reports.figures import Figures

_FIGURES = ("Events", "Players", "Earners", "Points")
_TIMES = ("On time", "Late", "Missing", "Percent on time")
_TITLES = ("Won", "Lost", "Taken over", "Holders")


def _twice(header: tuple[str, ...]) -> list[str]:
    return [*header, *(f"{name}, span before" for name in header)]


def _cells(figures: Figures) -> list[object]:
    return [*figures[:3], Decimal(two_decimals(figures.points))]


def _breakdown(name: str, column: str, lines: Iterable[Comparison[Figures]]) -> OutputSheet:
    rows = [[line.name, *_cells(line.now), *_cells(line.before)] for line in lines]
    return OutputSheet(name, [column, *_twice(_FIGURES)], rows, first_width=42)


def _sheets(report: Contents) -> Iterator[OutputSheet]:
    rows = [
        ["This span, not over yet" if report.unfinished else "This span", *report.span, *_cells(report.whole.now)],
        ["The span before", *report.before, *_cells(report.whole.before)],
    ]
    yield OutputSheet(
        "In all", [str(report.organiser or "All organisers"), "From", "To", *_FIGURES], rows, first_width=42
    )
    if not report.organiser:
        yield _breakdown("Organisers", "Organiser", [*report.organisers, report.whole])
    spans = (("The span before", report.months_before), ("This span", report.months))
    rows = [[name, *month.days, *_cells(month.now)] for name, months in spans for month in months]
    yield OutputSheet("Months", ["Span", "From", "To", *_FIGURES], rows)
    yield _breakdown("Zones", "Zone", [*report.zones, report.whole])
    yield _breakdown("Countries", "Country", [*report.countries, report.whole])
    rows = [[name, *now, now.percent, *before, before.percent] for name, now, before in report.on_time]
    yield OutputSheet("On time", ["Organiser", *_twice(_TIMES)], rows, first_width=42)
    if report.titles:
        rows = [[title.name, *now, *before] for title, now, before in report.titles]
        yield OutputSheet("Titles", ["Title", *_twice(_TITLES)], rows)
        changes = (
            [change.day, change.what, change.title.name, change.player, name, country]
            for change, name, country in with_names(report.title_changes)
        )
        yield OutputSheet("Titles by player", ["Date", "What", "Title", "Player", "Name", "Country"], changes)
    notes = [["Made", f"On {clock.today()}. Later results and corrections change the figures."]]
    notes += [["Demo", "Everything here is made up."]] if Installation.get().demo else []
    notes += [[name, text] for name, text in NOTES.items() if report.titles or name != "Titles"]
    yield OutputSheet("Notes", ["About", "Note"], notes)


def workbook(report: Contents) -> FileResponse:
    whose = f"-{slugify(report.organiser.code)}" if report.organiser else ""
    return workbook_download(f"report{whose}-{report.span.first}-to-{report.span.last}", _sheets(report))
