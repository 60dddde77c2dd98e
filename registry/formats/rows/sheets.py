"""The tables in a file of any format that can hold one, and which of them a caller is looking for."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from registry.formats.markup import parse_xml
from registry.formats.rows.delimited import text_sheet
from registry.formats.rows.header import (
    UNCALCULATED,
    Grid,
    Header,
    NumberedRow,
    Sheet,
    Vocabulary,
    find_header,
    rows_below,
)
from registry.formats.rows.markup_tables import page_grids, text_grids, xml_grids
from registry.formats.rows.workbook import open_workbook
from registry.formats.source import Content, SourceFile
from registry.scoring.findings import Finding, Unreadable, warning
from registry.scoring.text import excerpt, quoted

TEXT_TABLE = "CSV or pasted text"
SPREADSHEET = "XLSX, XLS or ODS spreadsheet"


class WantedTable(NamedTuple):
    """The table that a caller is looking for."""

    vocabulary: Vocabulary
    fits: Callable[[Header], bool]
    idle: frozenset[str] = frozenset()  # columns whose values change nothing


@contextmanager
def open_sheets(source: SourceFile, wanted: WantedTable) -> Iterator[list[Sheet]]:
    """The file's tables that fit, if it has any. Their rows can be read only while this is open."""
    if source.content in (Content.ZIP, Content.OLD_OFFICE):
        with open_workbook(source.file, bulk=source.many) as book:
            sheets = _choose_sheets(book.grids, wanted, book.findings) if book else []
            if book and not sheets:
                raise Unreadable("file-empty", "The spreadsheet is empty.")
            yield sheets
    elif source.content is Content.SHEET_XML:
        yield _choose_sheets(xml_grids(parse_xml(source.text())), wanted)
    elif source.content is Content.HTML:
        grids = page_grids(source.page.root) + text_grids(source.page.root, wanted.vocabulary)
        # Any page can have tables, so one counts only if some heading is known.
        sheets = [sheet for sheet in _choose_sheets(grids, wanted) if sheet.header.known]
        if sheets:
            source.page.check_whole()
        yield sheets
    else:
        sheet = text_sheet(source, wanted.vocabulary) if source.content is Content.TEXT else None
        yield [sheet] if sheet else []


def _choose_sheets(grids: Sequence[Grid], wanted: WantedTable, findings: tuple[Finding, ...] = ()) -> list[Sheet]:
    """The grids that fit, or else the likeliest, so that its faults can be named. Findings go with the first."""
    found = [(grid, header) for grid in grids if (header := find_header(grid.rows(), wanted.vocabulary))]
    fitting = [(grid, header) for grid, header in found if header.below and wanted.fits(header)]
    chosen = [pair for pair in fitting if not pair[0].hidden] or fitting
    chosen = chosen or sorted(found, key=lambda p: (-p[1].known, p[0].hidden, -len(p[1].below)))[:1]
    if others := [(grid, header) for grid, header in found if not any(grid is taken for taken, _ in chosen)]:
        read, left = ([excerpt(grid.name) for grid, _ in sheets[:6]] for sheets in (chosen, others))
        # One as wide as the table may be the rest of it, without headings.
        width = len(chosen[0][1].headings)
        alike = any(h.below and (wanted.fits(h) or (len(h.headings) == width and h.known < 2)) for _, h in others)
        findings += (warning("sheet-unclear" if alike else "sheet-ignored", read=read, left=left),)
    return [
        Sheet(header, _rows(grid, header, wanted), () if n else findings, grid.name, grid.title)
        for n, (grid, header) in enumerate(chosen)
    ]


def _rows(grid: Grid, header: Header, wanted: WantedTable) -> Iterator[NumberedRow]:
    """Refuses a formula without a result, in a column that matters."""
    columns = list(map(wanted.vocabulary, header.headings))
    for number, cells in rows_below(header, grid.rows()):
        for position, column in enumerate(columns) if UNCALCULATED in cells else ():
            if cells[position] == UNCALCULATED and column in wanted.idle:
                cells[position] = ""
            elif cells[position] == UNCALCULATED and column:
                raise Unreadable(
                    "formula-uncalculated",
                    f"The column {quoted(header.headings[position])} has a formula, but the file lacks "
                    "its result. Open it in a spreadsheet program, recalculate, and save it again.",
                    f"row {number}",
                )
        yield number, cells


def only_sheet(sheets: Sequence[Sheet]) -> Sheet:
    """The file's one sheet. Refuses a file that has several."""
    if len(sheets) > 1:
        names = ", ".join(quoted(sheet.name) for sheet in sheets[:5]) + (" and more" if sheets[5:] else "")
        raise Unreadable(
            "several-sheets",
            f"The file has more than one table that we could read: {names}. "
            "Save the right one in a file of its own or, if they belong together, join them in one table.",
        )
    return sheets[0]
