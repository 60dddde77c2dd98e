"""Tables other than results, whose columns are few and fixed, such as opening balances. Any format will do."""

import io
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path

from registry.formats.rows.header import Header, Sheet, heading_key
from registry.formats.rows.sheets import SPREADSHEET, TEXT_TABLE, WantedTable, only_sheet, open_sheets
from registry.formats.source import SourceFile, cannot_be_read, seekable
from registry.scoring import limits
from registry.scoring.findings import Report, Unreadable, too_many_cells
from registry.scoring.ranking import Hints
from registry.scoring.text import excerpt, quoted

_NUMBER = re.compile(r"[+-]?\d[\d,. ']*")


class FixedColumns:
    """The columns of one kind of table, and the headings that each may have."""

    def __init__(self, spellings: Mapping[str, str], needed: Collection[str]) -> None:
        """`spellings` gives each column's headings, as `heading_key` writes them, with spaces between."""
        self.names, self.needed = list(spellings), needed
        self._by_heading = {heading: name for name, headings in spellings.items() for heading in headings.split()}

    def of(self, heading: str) -> str:
        return self._by_heading.get(heading_key(heading), "")

    def rows(self, sheet: Sheet, report: Report, chosen: Sequence[str] = ()) -> Iterator[tuple[int, tuple[str, ...]]]:
        """Each row's number, and its cells in the order of `names`. Raises `Unreadable`.

        `chosen` says what each column holds, in place of its heading.
        """
        headings, where = sheet.header.headings, f"row {sheet.header.number}"
        as_headed = [self.of(heading) for heading in headings]
        read = list(chosen) or as_headed
        if missing := [name for name in self.needed if name not in read]:
            raise Unreadable("column-missing", f"There is no column {' or '.join(map(quoted, missing))}.", where)
        if twice := [name for name in self.names if read.count(name) > 1]:
            raise Unreadable("column-twice", f"Two columns both mean {quoted(twice[0])}. Leave one out.", where)
        for finding in sheet.findings:
            report.add(finding)
        for heading in (heading for heading, name in zip(headings, read, strict=True) if not name):
            report.warning("column-unknown", where=where, text=excerpt(heading))
        for number, cells in sheet.header.above:
            if self._is_data(read, cells):
                message = "This looks like a row of the table, but is above the headings. Move it down, or remove it."
                report.error("row-above-header", message, f"row {number}")
        # A column that is not there reads the empty cell that is added to each row.
        pick = itemgetter(*(read.index(name) if name in read else -1 for name in self.names))
        for number, cells in sheet.rows:
            if any(map(str.strip, cells[len(headings) :])):
                report.error("row-too-long", "This row has more cells than there are headings.", f"row {number}")
            elif cells[0].strip() != headings[0] or list(map(self.of, cells[: len(read)])) != as_headed:
                yield number, pick([*cells, ""])

    def _is_data(self, read: list[str], cells: list[str]) -> bool:
        """Whether a row above the headings is one of the table's own, as after sorting, and not a title."""
        filled = {name: cell.strip() for name, cell in zip(read, cells, strict=False) if name and cell.strip()}
        return len(filled) > 1 and filled.keys() >= set(self.needed) and any(map(_NUMBER.fullmatch, filled.values()))


def table_from_bytes(data: bytes, columns: FixedColumns, encoding: str = "") -> Sheet:
    """An uploaded table: of several sheets, the one that has all the needed columns. Raises `Unreadable`."""
    with _table(SourceFile(io.BytesIO(data), Hints(encoding), many=False), columns) as sheet:
        rows, cells = [], 0
        for row in sheet.rows:
            rows.append(row)
            cells += len(row[1])
            if len(rows) > limits.PLAYERS:
                message = f"A table can have at most {limits.PLAYERS:,} rows of players. Send a longer one in parts."
                raise Unreadable("too-many-players", message)
            if cells > limits.CELLS:
                raise too_many_cells()
        return sheet._replace(rows=iter(rows))


@contextmanager
def table_from_path(path: Path, columns: FixedColumns, encoding: str = "") -> Iterator[Sheet]:
    """A table in a file, of any size if it is text. Its rows are read as asked for, and can raise `Unreadable` too."""
    opened = False
    try:
        with seekable(path) as file, _table(SourceFile(file, Hints(encoding), many=True), columns) as sheet:
            opened = True
            yield sheet
    except OSError as fault:
        if opened:  # it may be the caller's own
            raise
        raise cannot_be_read(fault) from fault


@contextmanager
def _table(source: SourceFile, columns: FixedColumns) -> Iterator[Sheet]:
    def fits(header: Header) -> bool:
        return header.known > 0 and set(columns.needed) <= set(map(columns.of, header.headings))

    with open_sheets(source, WantedTable(columns.of, fits)) as sheets:
        if not sheets:
            raise source.not_read((TEXT_TABLE, SPREADSHEET))
        sheet = only_sheet(sheets)
        yield sheet._replace(findings=source.findings + sheet.findings)
