"""A table as numbered rows of text, and finding its header among its title rows, for any vocabulary of headings."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from registry.formats.cells import without_formatting
from registry.scoring import limits
from registry.scoring.findings import Finding, Unreadable, too_many_empty_rows
from registry.scoring.text import clean

NumberedRow = tuple[int, list[str]]  # its number as a spreadsheet shows it, and its cells
Vocabulary = Callable[[str], str]  # a heading as written -> its column; empty if unknown

SEARCHED_ROWS = 60  # for the header
UNCALCULATED = "#FORMULA!"  # stands for a formula whose result the file lacks
_MAY_BE_FORMATTED = re.compile(r"[<*;\]]")
_DECORATION = " \t\xa0-–—=_:+*`\x00\x1a\ufeff"


class Header(NamedTuple):
    """A table's row of headings, with the rows around it."""

    number: int
    headings: tuple[str, ...]  # an empty one is named after its position
    known: int  # how many of them the vocabulary has
    above: Sequence[NumberedRow]
    below: Sequence[NumberedRow]  # the first few

    def samples(self, position: int) -> list[str]:
        """The first few cells of a column that are not empty."""
        return [cells[position] for _, cells in self.below if position < len(cells) and cells[position].strip()]


class Sheet(NamedTuple):
    """A table with its header, from any kind of file."""

    header: Header
    rows: Iterator[NumberedRow]  # those below the header, without the empty ones, read as they are asked for
    findings: tuple[Finding, ...] = ()
    name: str = ""  # in a workbook
    title: str = ""  # what a page says just above the table


class Grid(NamedTuple):
    """A workbook's sheet or a page's table, before its header is known."""

    name: str
    rows: Callable[[], Iterator[NumberedRow]]  # from the top each time, without the empty ones
    hidden: bool = False
    title: str = ""  # what a page says just above the table


@lru_cache(maxsize=4096)
def heading_key(heading: str) -> str:
    """A heading without letter case, accents, spaces or punctuation: "End date" and "end_date" are the same."""
    text = unicodedata.normalize("NFKD", heading[: limits.TEXT_LENGTH]).casefold()
    return "".join(filter(str.isalnum, text.replace("#", "no").replace("%", "percent")))


def find_header(all_rows: Iterable[NumberedRow], vocabulary: Vocabulary) -> Header | None:
    """The header: of the first rows that are about as wide as the table, the one with the most known headings."""
    rows = list(islice(all_rows, SEARCHED_ROWS + 20))
    filled = [sum(1 for cell in cells if cell.strip()) for _, cells in rows]
    widths = sorted(filter(None, filled))
    if not widths:
        return None
    usual = widths[len(widths) * 3 // 4]
    best, most = 0, -1
    for index, (_, cells) in enumerate(rows[:SEARCHED_ROWS]):
        known = sum(1 for cell in cells[: limits.COLUMNS] if cell and vocabulary(cell))
        if known > most and (filled[index] * 3 >= usual * 2 or known >= 2):
            best, most = index, known
    number, cells = rows[best]
    headings = [clean(cell[: limits.TEXT_LENGTH]) for cell in cells]
    while headings and not headings[-1]:
        headings.pop()
    if len(headings) > limits.COLUMNS:
        raise Unreadable("too-many-columns", f"The table has more than {limits.COLUMNS} columns.")
    named = tuple(heading or f"(column {position})" for position, heading in enumerate(headings, 1))
    return Header(number, named, max(most, 0), rows[:best], rows[best + 1 :])


def rows_below(header: Header, rows: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
    """A table's rows after its header, without empty rows and formatting, each at least as wide as the header."""
    width = len(header.headings)
    for number, cells in filled_rows(rows):
        if number > header.number:
            if _MAY_BE_FORMATTED.search("".join(cells)):
                cells = list(map(without_formatting, cells))
            cells += [""] * (width - len(cells))
            yield number, cells


def filled_rows(rows: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
    """The rows without empty ones, ruled lines, and the fence around a table that was pasted from a chat."""
    room = limits.EMPTY_ROWS
    for row in rows:
        if "".join(row[1]).strip().strip(_DECORATION):
            room += 3  # some programs leave an empty line or two after each row, in a table of any length
            yield row
        else:
            room -= 1
            if room < 0:
                raise too_many_empty_rows()


def too_many_sheets() -> Unreadable:
    return Unreadable("too-many-sheets", f"The file has more than {limits.SHEETS} sheets or tables.")


def sheet_too_large(furthest: str = "") -> Unreadable:
    return Unreadable(
        "sheet-too-big",
        f"The spreadsheet is too large to read{furthest and f': its cells reach as far as {furthest}'}. "
        "Remove stray cells far below or beside the table, or save the table as CSV.",
    )
