"""Finding a table's header among its title rows, for any vocabulary of headings."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from registry.scoring import limits
from registry.scoring.findings import Unreadable
from registry.scoring.text import clean

Row = tuple[int, list[str]]  # its number as a spreadsheet shows it, and its cells
Vocabulary = Callable[[str], str]  # a heading as written -> its column; empty if unknown

SEARCHED_ROWS = 60
_SAMPLES = 3
_DECORATION = " \t\xa0-–—=_:+*`\x00\x1a\ufeff"


class Header(NamedTuple):
    number: int
    headings: tuple[str, ...]  # an empty one is named after its position
    known: int  # how many of them the vocabulary has
    above: Sequence[Row]
    below: Sequence[Row]  # the first few

    def samples(self, index: int) -> tuple[str, ...]:
        values = (clean(cells[index][: limits.TEXT_LENGTH]) for _, cells in self.below if index < len(cells))
        return tuple(filter(None, values))[:_SAMPLES]


@lru_cache(maxsize=4096)
def _folded(heading: str) -> str:
    text = unicodedata.normalize("NFKD", heading).casefold().replace("#", "no").replace("%", "percent")
    return "".join(filter(str.isalnum, text))


def heading_key(heading: str) -> str:
    """Without letter case, accents, spaces or punctuation: "End date" and "end_date" are the same."""
    return _folded(heading[: limits.TEXT_LENGTH])


def is_empty(cells: Sequence[str]) -> bool:
    """A ruled line says nothing either, nor does the fence around a table that was pasted from a chat."""
    return not "".join(cells).strip().strip(_DECORATION)


def find_header(rows: Sequence[Row], vocabulary: Vocabulary) -> Header | None:
    """Of the first rows that are about as wide as the table, the one with the most known headings."""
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
