"""Numbered rows of text from a table in any format, for a caller with its own headings."""

import io
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from registry.formats.opening import cannot_be_read, content_of, not_read, seekable
from registry.formats.rows.delimited import Sheet
from registry.formats.rows.grids import Wanted, only_sheet
from registry.formats.rows.header import Header, Vocabulary, is_empty
from registry.formats.rows.sheets import SPREADSHEET, TEXT_TABLE, open_sheets
from registry.scoring import limits
from registry.scoring.findings import Unreadable, too_many_cells, too_many_empty_rows

TABLE_FORMATS = (TEXT_TABLE, SPREADSHEET)


def table_from_bytes(data: bytes, vocabulary: Vocabulary, needed: Collection[str] = (), encoding: str = "") -> Sheet:
    """Raises `Unreadable`. Of several sheets it takes the one that has all the `needed` columns."""
    with _table(io.BytesIO(data), vocabulary, needed, encoding, streams=False) as sheet:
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
def table_from_path(
    path: Path, vocabulary: Vocabulary, needed: Collection[str] = (), encoding: str = ""
) -> Iterator[Sheet]:
    """Like `table_from_bytes`, but the rows come as asked for, and can raise too. Text may be of any size."""
    opened = False
    try:
        with seekable(path) as file, _table(file, vocabulary, needed, encoding, streams=True) as sheet:
            opened = True
            yield sheet
    except OSError as fault:
        if opened:  # it may be the caller's own
            raise
        raise cannot_be_read(fault) from fault


@contextmanager
def _table(
    file: IO[bytes], vocabulary: Vocabulary, needed: Collection[str], encoding: str, streams: bool
) -> Iterator[Sheet]:
    def fits(header: Header) -> bool:
        return header.known > 0 and set(needed) <= set(map(vocabulary, header.headings))

    content = content_of(file, streams)
    with open_sheets(file, content, Wanted(vocabulary, fits), encoding, streams) as sheets:
        if not sheets:
            raise not_read(content, TABLE_FORMATS)
        sheet = only_sheet(sheets)
        yield sheet._replace(rows=_filled(sheet))


def _filled(sheet: Sheet) -> Iterator[tuple[int, list[str]]]:
    """Without empty rows, and each at least as wide as the header."""
    width, room = len(sheet.header.headings), limits.EMPTY_ROWS
    for row in sheet.rows:
        if not is_empty(row[1]):
            room += 1
            row[1].extend([""] * (width - len(row[1])))
            yield row
        elif (room := room - 1) < 0:
            raise too_many_empty_rows()
