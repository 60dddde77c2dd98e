"""Tables in HTML and in Excel's XML of 2003. Web sites offer both under the name .xls."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from registry.formats.cells import whole_number
from registry.formats.markup import Element, own_rows, preformatted, shown
from registry.formats.rows.aligned import aligned_rows, known_headings
from registry.formats.rows.header import UNCALCULATED, Grid, NumberedRow, Vocabulary, sheet_too_large, too_many_sheets
from registry.scoring import limits

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_DATE_TIME = re.compile(r"(?:1899-12-3\d|(\d{4}-\d\d-\d\d))T(?:00:00:00|(\d\d:\d\d:\d\d))(?:\.\d+)?")

_Cell = tuple[str, int, int, int]  # its text, its column from 1 (0 for the next free one), its width and height
_Rows = Iterator[tuple[int, list[_Cell]]]


def page_grids(root: Element) -> list[Grid]:
    """The tables of a page. One that holds others is only the page's layout."""
    tables = list(root.iter("table"))
    outer = {next(table.iterancestors("table"), None) for table in tables}
    inner = [(f"table {n}", table) for n, table in enumerate(tables, 1) if table not in outer]
    grids = _grids(inner, _page_rows)
    return [grid._replace(title=_title(table)) for grid, (_, table) in zip(grids, inner, strict=True)]


def text_grids(root: Element, vocabulary: Vocabulary) -> list[Grid]:
    """The tables that a page lines up by spaces."""
    grids = []
    for number, block in enumerate(islice(root.iter("pre"), limits.SHEETS), 1):
        if known_headings(text := preformatted(block), vocabulary):
            grids.append(Grid(f"text {number}", partial(iter, aligned_rows(text, vocabulary)), title=_title(block)))
    return grids


def _title(table: Element) -> str:
    above = table.find("caption") if table.find("caption") is not None else table.getprevious()
    return "" if above is None or above.tag in ("table", "pre") else shown(above)[: limits.TEXT_LENGTH]


def xml_grids(root: Element) -> list[Grid]:
    """The sheets of a workbook in Excel's XML."""
    return _grids([(sheet.get(f"{_SS}Name", ""), sheet) for sheet in root.iter(f"{_SS}Worksheet")], _xml_rows)


def _grids(tables: list[tuple[str, Element]], rows: Callable[[Element], _Rows]) -> list[Grid]:
    if len(tables) > limits.SHEETS:
        raise too_many_sheets()
    return [Grid(name[: limits.TEXT_LENGTH], partial(_laid_out, rows, table)) for name, table in tables]


def _number(element: Element, attribute: str) -> int:
    text = element.get(attribute)
    return (whole_number(text) or 0) if text else 0


def _page_rows(table: Element) -> _Rows:
    for number, cells in enumerate(own_rows(table), 1):
        yield (number, [(shown(c, "\n"), 0, _number(c, "colspan") or 1, _number(c, "rowspan") or 1) for c in cells])


def _xml_rows(sheet: Element) -> _Rows:
    number = 0
    for row in sheet.iter(f"{_SS}Row"):
        number = max(number + 1, _number(row, f"{_SS}Index"))
        yield number, list(map(_xml_cell, row.iterchildren(f"{_SS}Cell")))
        number += _number(row, f"{_SS}Span")


def _xml_cell(cell: Element) -> _Cell:
    data = cell.find(f"{_SS}Data")
    text = UNCALCULATED if cell.get(f"{_SS}Formula") else ""
    if data is not None:
        text = "".join(map(str, data.itertext()))
        if data.get(f"{_SS}Type") == "DateTime" and (match := _DATE_TIME.fullmatch(text)):
            text = " ".join(filter(None, match.groups())) or "00:00:00"
    index, across, down = (_number(cell, _SS + name) for name in ("Index", "MergeAcross", "MergeDown"))
    return text, index, across + 1, down + 1


def _laid_out(rows: Callable[[Element], _Rows], table: Element) -> Iterator[NumberedRow]:
    """The rows with each cell in its own column. A cell that spans rows is repeated in each."""
    carried: dict[int, tuple[int, str]] = {}  # by column: the last row that it covers, and its text
    size = 0
    for number, written in rows(table):
        above = {column: text for column, (last, text) in carried.items() if last >= number}
        cells: list[str] = []
        for text, index, width, height in written:
            while len(cells) in above or len(cells) < min(index - 1, limits.COLUMNS):
                cells.append(above.get(len(cells), ""))
            for piece in [text] + [""] * (min(width, limits.COLUMNS - len(cells)) - 1):
                if height > 1 and len(cells) < limits.COLUMNS:
                    carried[len(cells)] = number + height - 1, piece
                cells.append(piece)
        cells += [above.get(column, "") for column in range(len(cells), max(above, default=-1) + 1)]
        size += sum(map(len, cells)) + 10 * (len(cells) + len(carried))
        if size > limits.SHEET_TEXT:
            raise sheet_too_large()
        while cells and not cells[-1]:
            cells.pop()
        if cells and written:
            yield number, cells
