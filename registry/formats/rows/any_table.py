"""Numbered rows of text from a table in any format, for a caller with its own headings."""

import io
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from registry.formats.opening import cannot_be_read, content_of, not_read, seekable
from registry.formats.rows.delimited import Sheet
from registry.formats.rows.grids import Wanted, only_sheet
from registry.formats.rows.header import Header, Vocabulary
from registry.formats.rows.sheets import SPREADSHEET, TEXT_TABLE, open_sheets

TABLE_FORMATS = (TEXT_TABLE, SPREADSHEET)


def table_from_bytes(data: bytes, vocabulary: Vocabulary, needed: Collection[str] = (), encoding: str = "") -> Sheet:
    """Raises `Unreadable`. Of several sheets it takes the one that has all the `needed` columns."""
    with _table(io.BytesIO(data), vocabulary, needed, encoding, streams=False) as sheet:
        return sheet._replace(rows=iter(list(sheet.rows)))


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
    width = len(sheet.header.headings)
    for row in sheet.rows:
        if any(map(str.strip, row[1])):
            row[1].extend([""] * (width - len(row[1])))
            yield row
