"""The sheets of a workbook or the tables of a page, and which of them holds the wanted table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import dropwhile, islice
from typing import NamedTuple

from registry.formats.rows.delimited import Sheet
from registry.formats.rows.header import SEARCHED_ROWS, Header, Row, Vocabulary, find_header
from registry.scoring import limits
from registry.scoring.findings import Finding, Unreadable, warning
from registry.scoring.text import excerpt, quoted

UNCALCULATED = "#FORMULA!"  # stands for a formula whose result the file lacks


class Grid(NamedTuple):
    name: str
    rows: Callable[[], Iterator[Row]]  # from the top each time, without the empty ones
    hidden: bool = False
    title: str = ""  # what a page says just above the table


class Wanted(NamedTuple):
    """The table that a caller is looking for."""

    vocabulary: Vocabulary
    fits: Callable[[Header], bool]
    idle: frozenset[str] = frozenset()  # columns whose values change nothing


def choose_sheets(
    grids: Sequence[Grid], wanted: Wanted, encoding: str = "", findings: tuple[Finding, ...] = ()
) -> list[Sheet]:
    """Those that fit, or else the likeliest, so that its faults can be named. Findings go with the first."""
    found = [(grid, header) for grid in grids if (header := _header(grid, wanted.vocabulary))]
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
        Sheet(header, _rows(grid, header, wanted), encoding, () if n else findings, grid.name, grid.title)
        for n, (grid, header) in enumerate(chosen)
    ]


def only_sheet(sheets: Sequence[Sheet]) -> Sheet:
    if len(sheets) > 1:
        raise Unreadable(
            "several-sheets",
            f"The file has more than one table that we could read: {listed(sheet.name for sheet in sheets)}. "
            "Save the right one in a file of its own or, if they belong together, join them in one table.",
        )
    return sheets[0]


def listed(names: Iterable[str]) -> str:
    shown = list(map(quoted, islice(names, 6)))
    return ", ".join(shown[:5]) + (" and more" if shown[5:] else "")


def too_many_sheets() -> Unreadable:
    return Unreadable("too-many-sheets", f"The file has more than {limits.SHEETS} sheets or tables.")


def too_large(furthest: str = "") -> Unreadable:
    return Unreadable(
        "sheet-too-big",
        f"The spreadsheet is too large to read{furthest and f': its cells reach as far as {furthest}'}. "
        "Remove stray cells far below or beside the table, or save the table as CSV.",
    )


def _header(grid: Grid, vocabulary: Vocabulary) -> Header | None:
    header = find_header(list(islice(grid.rows(), SEARCHED_ROWS + 20)), vocabulary)
    if header:
        for _, cells in (*header.above, *header.below):
            cells += [""] * (len(header.headings) - len(cells))
    return header


def _rows(grid: Grid, header: Header, wanted: Wanted) -> Iterator[Row]:
    columns = list(map(wanted.vocabulary, header.headings))
    for number, cells in dropwhile(lambda row: row[0] <= header.number, grid.rows()):
        cells += [""] * (len(columns) - len(cells))
        if UNCALCULATED in cells:
            for position, column in enumerate(columns):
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
