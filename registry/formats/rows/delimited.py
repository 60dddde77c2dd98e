"""CSV and pasted text as numbered rows, whatever separates the cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from registry.formats.rows.aligned import aligned_sheet, known_headings
from registry.formats.rows.header import Header, NumberedRow, Sheet, Vocabulary, find_header, rows_below
from registry.formats.source import SourceFile
from registry.formats.text import wrong_encoding
from registry.scoring import limits
from registry.scoring.findings import Unreadable

_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w" \r\n])"?[,;\t ]*(?:\r\n?|\n)', re.I)
_START = 1 << 17  # characters in which to look for the header
_LONGEST_LINE = 1 << 20


def text_sheet(source: SourceFile, vocabulary: Vocabulary) -> Sheet | None:
    """The table in a text file, or None. Its rows are read as asked for, so they too can raise `Unreadable`."""
    source.file.seek(0)
    text = io.TextIOWrapper(source.file, source.encoding, newline="")
    written = text.read(_START)
    start, separators = written.lstrip("\ufeff"), _SEPARATORS
    if stated := _SEPARATOR_LINE.match(start):
        # Spreadsheets hide this line, so it is not counted as a row.
        start, separators = start[stated.end() :], stated[1] + separators
    found = [(h, s) for s in separators if (h := find_header(_first_rows(start, s), vocabulary))]
    if not found:
        return None
    header, separator = max(found, key=lambda pair: (pair[0].known, len(pair[0].headings)))
    text.seek(0)
    text.read(len(written) - len(start))
    if header.known < 2 and (known := known_headings(start, vocabulary)) is not None and known >= header.known:
        return aligned_sheet(text.read(limits.ALIGNED_TEXT + 1), vocabulary)
    if len(header.headings) < 2 and not header.known:
        return None
    return Sheet(header, rows_below(header, _checked_rows(_Lines(text), separator, header)))


def csv_rows(lines: Iterable[str], separator: str) -> Iterator[NumberedRow]:
    """The lines' rows, numbered from 1. Can raise `csv.Error`."""
    return enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1)


def _first_rows(start: str, separator: str) -> Iterator[NumberedRow]:
    with suppress(csv.Error):
        yield from (row for row in csv_rows(io.StringIO(start, newline=""), separator) if any(row[1]))


@dataclass
class _Lines:
    """Gives the CSV parser its lines, and keeps track of how far it has read."""

    text: io.TextIOWrapper
    count: int = 0
    latest: str = ""  # empty once the parser has asked for a line after the last

    def __iter__(self) -> Iterator[str]:
        try:
            while line := self.text.readline(_LONGEST_LINE):
                if len(line) == _LONGEST_LINE:
                    raise Unreadable("line-too-long", "The file has a line far too long for a table.")
                self.count, self.latest = self.count + 1, line
                yield line
        except UnicodeError:  # only in a file above the limit, whose encoding was told from its start
            raise wrong_encoding(self.text.encoding) from None
        self.latest = ""


def _checked_rows(lines: _Lines, separator: str, header: Header) -> Iterator[NumberedRow]:
    """Refuses a file that is cut off, or whose rows run together because a quotation mark is left open."""
    width = len(header.headings)
    number = lines_before = 0
    short: set[int] = set()  # the lengths of the rows that stopped short
    try:
        for number, cells in csv_rows(lines, separator):
            if not lines.latest:  # the parser looks past the last line only while a quotation mark is open
                message = "The file is cut off here, or a quotation mark in this row is never closed."
                raise Unreadable("cut-off", message, f"row {number}")
            if lines.count > lines_before + 1 and any(_holds_rows(cell, separator, width) for cell in cells):
                message = "A quotation mark in this row is not closed, so the rows below it run into one cell."
                raise Unreadable("quote-open", message, f"row {number}")
            lines_before = lines.count
            # Typed tables leave out empty cells at the ends of rows, so one short row alone proves nothing.
            if len(cells) < width and number > header.number and len(cells) not in short:
                short.add(len(cells))
                if not lines.latest.endswith(("\n", "\r")) and any(map(str.isalnum, "".join(cells))):
                    raise Unreadable(
                        "cut-off",
                        f"The file looks cut off: its last row stops after {len(cells)} of {width} columns. "
                        "Save it again. If the row is complete, press Enter at its end.",
                        f"row {number}",
                    )
            yield number, cells
    except csv.Error:
        message = "A cell is far too long. Look for a quotation mark that is never closed."
        raise Unreadable("quote-open", message, f"row {number + 1}") from None


def _holds_rows(cell: str, separator: str, width: int) -> bool:
    return ("\n" in cell or "\r" in cell) and cell.count(separator) >= max(2, width - 1)
