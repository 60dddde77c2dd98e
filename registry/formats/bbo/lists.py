"""The lists of a BBO leaderboard page: its sections, and its overall leaders."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from registry.formats import cells
from registry.formats.cells import BadCell
from registry.formats.rows.header import heading_key
from registry.formats.safe_html import own_rows, shown
from registry.formats.safe_xml import Element
from registry.scoring import limits
from registry.scoring.findings import Report, Unreadable, too_many_entrants
from registry.scoring.text import excerpt, quoted

_HEADINGS = {
    "name": re.compile(r"(?:user|player)?names?|players?|pairs?"),
    "score": re.compile(r"(?:score|result|total|percent|imps?$).*"),
    "rank": re.compile(r"(?:rank|place|pos).*"),
}
_SCORE = re.compile(r"([+-]?(?:\d{1,3}(?:,\d{3}){1,2}|\d{0,9}))(?:[.,](\d{1,9}))? ?(?:%|imps?)?", re.A | re.I)


class Line(NamedTuple):
    names: tuple[str, ...]
    score: Decimal
    rank: int | None
    where: str
    ids: tuple[str, ...] = ()  # where the names are real ones

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(sorted(name.casefold() for name in self.names))


def read_lists(holders: list[Element], label: str, report: Report) -> list[list[Line]]:
    """The lines of each table. `label` names a list that has no caption."""
    lists: list[list[Line]] = []
    count = 0
    for holder in holders:
        before = holder.getprevious()
        captioned = before is not None and "sectionbreak" in before.get("class", "")
        caption = (shown(before)[:60] if before is not None and captioned else "") or label.format(len(lists) + 1)
        for table in _tables(holder):
            lists.append([])
            for line in _lines(table, caption, report):
                count += 1
                if count > limits.ENTRANTS:
                    raise too_many_entrants()
                if line:
                    lists[-1].append(line)
    return lists


def _tables(holder: Element) -> Iterator[Element]:
    for child in holder:
        if child.tag == "table":
            yield child
        elif "onesection" not in child.get("class", ""):  # which an unclosed tag can put inside another
            yield from _tables(child)


def _lines(table: Element, caption: str, report: Report) -> Iterator[Line | None]:
    index: dict[str, int] = {}
    number = 0
    for row in own_rows(table):
        if not index:
            index = _columns(row)
        elif row and not all(cell.tag == "th" for cell in row):
            number += 1
            yield _line(row, index, f"{caption}, row {number}", report)
    if not index and shown(table):
        message = "We cannot find the names and scores in this list. Save the page again, in English."
        raise Unreadable("page-damaged", message, caption)


def _columns(row: list[Element]) -> dict[str, int]:
    """Empty unless the row holds the headings."""
    index: dict[str, int] = {}
    position = 0
    for cell in row:
        key = heading_key(shown(cell))
        for column, pattern in _HEADINGS.items():
            if pattern.fullmatch(key):
                index.setdefault(column, position)
        position += cells.whole_number(cell.get("colspan", "")) or 1
    return index if "name" in index and "score" in index else {}


def _line(row: list[Element], index: dict[str, int], where: str, report: Report) -> Line | None:
    found = {column: row[position] for column, position in index.items() if position < len(row)}
    if "rank" in found:  # in a table of strata, the first has everyone
        found["rank"] = next(found["rank"].iterdescendants("td"), found["rank"])
    name, written, rank = (shown(found[c]) if c in found else "" for c in ("name", "score", "rank"))
    if not any(map(shown, row[:1])) and not (name or written or rank):
        return None
    return read_line(name, written, rank, where, report)


def read_line(name: str, written: str, rank: str, where: str, report: Report) -> Line | None:
    """None, with an error, if the score or the rank is bad."""
    match = _SCORE.fullmatch(written.replace("−", "-"))
    if not match or not re.search(r"\d", written):
        report.error(
            "score-invalid",
            f"{quoted(name)} has no score that we can read: {quoted(written)}.",
            where,
            text=excerpt(name),
        )
        return None
    try:
        place = cells.place(rank)
    except BadCell as fault:
        report.error(fault.code, str(fault), where, text=excerpt(rank))
        return None
    names = tuple(filter(None, map(str.strip, name.split("+", 4))))
    return Line(names, Decimal(f"{match[1].replace(',', '')}{'.' + match[2] if match[2] else ''}"), place, where)
