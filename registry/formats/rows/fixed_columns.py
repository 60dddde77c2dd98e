"""Tables whose columns are few and fixed, such as opening balances."""

import re
from collections.abc import Collection, Iterator, Mapping
from operator import itemgetter

from registry.formats.rows.delimited import Sheet
from registry.formats.rows.header import heading_key
from registry.scoring.findings import Report, Unreadable
from registry.scoring.text import excerpt, quoted

_NUMBER = re.compile(r"[+-]?\d[\d,. ']*")


class Columns:
    def __init__(self, spellings: Mapping[str, str], needed: Collection[str]) -> None:
        """`spellings` gives each column's headings, as `heading_key` writes them, with spaces between."""
        self.names, self.needed = list(spellings), needed
        self._by_heading = {heading: name for name, headings in spellings.items() for heading in headings.split()}

    def of(self, heading: str) -> str:
        return self._by_heading.get(heading_key(heading), "")

    def rows(self, sheet: Sheet, report: Report) -> Iterator[tuple[int, tuple[str, ...]]]:
        """Each row's number, and its cells in the order of `names`. Raises `Unreadable`."""
        headings, where = sheet.header.headings, f"row {sheet.header.number}"
        read = [self.of(heading) for heading in headings]
        if missing := [name for name in self.needed if name not in read]:
            raise Unreadable("column-missing", f"There is no column {' or '.join(map(quoted, missing))}.", where)
        if twice := [name for name in self.names if read.count(name) > 1]:
            raise Unreadable("column-twice", f"Two columns both mean {quoted(twice[0])}. Remove one.", where)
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
            elif cells[0].strip() != headings[0] or list(map(self.of, cells[: len(read)])) != read:
                yield number, pick([*cells, ""])

    def _is_data(self, read: list[str], cells: list[str]) -> bool:
        """Unlike a title, which a sorted table's own rows would otherwise pass for."""
        filled = {name: cell.strip() for name, cell in zip(read, cells, strict=False) if name and cell.strip()}
        return len(filled) > 1 and filled.keys() >= set(self.needed) and any(map(_NUMBER.fullmatch, filled.values()))
