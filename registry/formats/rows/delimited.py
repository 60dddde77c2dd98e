"""CSV and pasted text as numbered rows, whatever separates the cells."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, dropwhile, islice
from operator import itemgetter
from typing import IO, NamedTuple

from registry.formats.rows.aligned import aligned_rows, known_headings, too_long
from registry.formats.rows.header import SEARCHED_ROWS, Header, Row, Vocabulary, find_header
from registry.formats.text import Encoding, choose_encoding, undecodable
from registry.scoring import limits
from registry.scoring.findings import Finding, Unreadable, too_many_empty_rows

_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w" \r\n])"?[,;\t ]*(?:\r\n?|\n)', re.I)
_HEAD = 1 << 17
_LONGEST_LINE = 1 << 20


class Sheet(NamedTuple):
    """A table from any kind of file."""

    header: Header
    rows: Iterator[Row]  # those below the header, read as they are asked for
    encoding: str = ""
    findings: tuple[Finding, ...] = ()
    name: str = ""  # in a workbook
    title: str = ""  # what a page says just above the table


def open_sheet(file: IO[bytes], vocabulary: Vocabulary, asked_encoding: str = "") -> Sheet | None:
    """None if the text is no table. Both this and the rows can raise `Unreadable`."""
    encoding = choose_encoding(file, asked_encoding)
    file.seek(0)
    text = io.TextIOWrapper(file, encoding.codec, encoding.errors, newline="")
    with undecodable(encoding.codec):
        head = text.read(_HEAD).lstrip("\ufeff")
    separators = _SEPARATORS
    if stated := _SEPARATOR_LINE.match(head):
        # Spreadsheets hide this line, so it is not counted as a row.
        separators, head = stated[1] + separators, head[stated.end() :]
    found = [(h, s) for s in separators if (h := find_header(_first_rows(head, s), vocabulary))]
    if not found:
        return None
    header, separator = max(found, key=lambda pair: (pair[0].known, len(pair[0].headings)))
    if header.known < 2 and (known := known_headings(head, vocabulary)) is not None and known >= header.known:
        with undecodable(encoding.codec):
            whole = head + text.read(limits.ALIGNED_TEXT)
            if text.read(1):
                raise too_long()
        return aligned_sheet(whole, vocabulary, encoding)
    if len(header.headings) < 2 and not header.known:
        return None
    rows = _Rows(head, text, separator).read(header)
    return Sheet(header, dropwhile(lambda row: row[0] <= header.number, rows), *encoding)


def aligned_sheet(text: str, vocabulary: Vocabulary, encoding: Encoding) -> Sheet | None:
    rows = aligned_rows(text, vocabulary)
    header = find_header(rows[: SEARCHED_ROWS + 20], vocabulary)
    return header and Sheet(header, (row for row in rows if row[0] > header.number), *encoding)


def _first_rows(head: str, separator: str) -> list[Row]:
    numbered = enumerate(csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True), 1)
    rows: list[Row] = []
    with suppress(csv.Error):
        rows.extend(islice((row for row in numbered if any(row[1])), SEARCHED_ROWS + 20))
    return rows


class _Rows:
    def __init__(self, head: str, text: io.TextIOWrapper, separator: str) -> None:
        self._head, self._text, self._separator = head, text, separator
        self._ended = False
        self._last_line_whole = True
        self._rows = 0  # that were not empty lines

    def _blocks(self) -> Iterator[io.StringIO]:
        block, lines = self._head, 0
        while block:
            # Some programs leave an empty line or two after each row, in a table of any length.
            if lines - 3 * self._rows > limits.EMPTY_ROWS:
                raise too_many_empty_rows()
            with undecodable(self._text.encoding):
                rest, following = self._text.readline(_LONGEST_LINE), self._text.read(_HEAD)
            if len(rest) == _LONGEST_LINE:
                raise Unreadable("line-too-long", "The file has a line far too long for a table.")
            block += rest
            lines += max(block.count("\n"), block.count("\r"))
            self._last_line_whole = block.endswith(("\n", "\r"))
            yield io.StringIO(block, newline="")
            block = following
        self._ended = True

    def read(self, header: Header) -> Iterator[Row]:
        separator, width = self._separator, len(header.headings)
        lines = chain.from_iterable(self._blocks())
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        number = extra_lines = shortened = 0
        short: set[int] = set()
        cells: list[str] = []
        try:
            for row in filter(itemgetter(1), enumerate(reader, 1)):
                number, cells = row
                self._rows += 1
                # The parser looks past the last line only while a quotation mark is open.
                if self._ended or reader.line_num != number + extra_lines:
                    extra_lines = reader.line_num - number
                    self._check_quotes(row, width)
                if len(cells) < width and number > header.number:
                    shortened = 0 if len(cells) in short else number
                    short.add(len(cells))
                yield row
        except csv.Error:
            message = "A cell is far too long. Look for a quotation mark that is never closed."
            raise Unreadable("quote-open", message, f"row {number + 1}") from None
        # Typed tables leave out empty cells at the ends of rows, so one short row alone proves nothing.
        if shortened == number and not self._last_line_whole and _is_content(cells):
            raise Unreadable(
                "cut-off",
                f"The file looks cut off: its last row stops after {len(cells)} of {width} columns. "
                "Save it again. If the row is complete, press Enter at its end.",
                f"row {number}",
            )

    def _check_quotes(self, row: Row, width: int) -> None:
        where = f"row {row[0]}"
        if self._ended:
            message = "The file is cut off here, or a quotation mark in this row is never closed."
            raise Unreadable("cut-off", message, where)
        if any(("\n" in c or "\r" in c) and c.count(self._separator) >= max(2, width - 1) for c in row[1]):
            message = "A quotation mark in this row is not closed, so the rows below it run into one cell."
            raise Unreadable("quote-open", message, where)


def _is_content(cells: list[str]) -> bool:
    return any(character.isalnum() for cell in cells for character in cell)
