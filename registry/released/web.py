"""Stand-ins for retired names of the pages."""

import datetime as dt
import sqlite3
from collections.abc import Callable, Iterator
from functools import cache
from types import SimpleNamespace
from typing import Any

from django.utils.formats import localize
from django.utils.html import conditional_escape, format_html_join
from django.utils.safestring import SafeString, mark_safe


class SharedAnswer:
    """Each caller now puts the question itself."""

    def __init__(self, ask: Callable[[], object]) -> None:
        self._ask = ask

    def __call__(self) -> object:
        return self._ask()


def read_each_date_once(**signal: Any) -> None:
    sqlite3.register_converter("date", cache(lambda stored: dt.date.fromisoformat(stored.decode())))


class RowsAsText:
    """Members that every table was released with. As a base class, it spares each table a stand-in of its own."""

    @property
    def layout(self: Any) -> SimpleNamespace:
        headings = ((column.attrs["th"].as_html(), column.header) for column in self.columns)
        head = format_html_join("", '<th scope="col" {}>{}</th>', headings)
        starts = [f"<td {column.attrs['td'].as_html()}>" for column in self.columns]
        return SimpleNamespace(names=[column.name for column in self.columns], head=head, cell_starts=starts)

    def cells(self: Any) -> Iterator[list[str]]:
        return ([conditional_escape(localize(cell)) for cell in row] for row in self.paginated_rows)

    def body(self: Any) -> SafeString:
        starts = self.layout.cell_starts
        rows = ("".join(map("{}{}</td>".format, starts, cells)) for cells in self.cells())
        return mark_safe("".join(f"<tr>{row}</tr>\n" for row in rows))
