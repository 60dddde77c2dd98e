"""What every table on the site shares."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import django_tables2 as tables
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.formats import localize
from django.utils.html import conditional_escape, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language
from django_tables2.data import TableListData

PER_PAGE = 50


class _Layout(NamedTuple):
    names: list[str]
    head: SafeString
    cell_starts: list[str]


_layouts: dict[object, _Layout] = {}


class Table(tables.Table):  # type: ignore[misc]
    def __init__(self, data: Any, **kwargs: Any) -> None:
        if not isinstance(data, list | QuerySet):
            data = TableListData(data)  # or the table would read all of a list that is meant to be sliced
        super().__init__(data, **{"orderable": False, "default": "", **kwargs})

    @cached_property
    def layout(self) -> _Layout:
        """The same for every table of a class that shows the same columns, and dearer than its rows, so made once."""
        key = type(self), tuple(self.sequence), tuple(self.exclude), get_language()
        if key not in _layouts:
            columns = list(self.columns)
            headings = [(column.attrs["th"].as_html(), column.header) for column in columns]
            _layouts[key] = _Layout(
                [column.name for column in columns],
                format_html_join("", '<th scope="col" {}>{}</th>', headings),
                [f"<td {column.attrs['td'].as_html()}>" for column in columns],
            )
        return _layouts[key]

    def body(self) -> SafeString:
        row = "<tr>" + "".join(start.replace("%", "%%") + "%s</td>" for start in self.layout.cell_starts) + "</tr>\n"
        return mark_safe("".join([row % tuple(cells) for cells in self.cells()]))

    def cells(self) -> Iterator[list[str]]:
        """Each row's cells, escaped."""
        for row in self.paginated_rows:
            yield [conditional_escape(localize(row.get_cell(name))) for name in self.layout.names]


T = TypeVar("T", bound=Table)


def styled(classes: str) -> dict[str, dict[str, str]]:
    return {"th": {"class": classes}, "td": {"class": classes}}


NUMBER, WIDE_ONLY = styled("number"), styled("wide-only")


def paged(request: HttpRequest, table: T, per_page: int = PER_PAGE) -> T:
    """A page number that makes no sense gives the nearest page."""
    table.paginator = Paginator(table.rows, per_page)
    table.page = table.paginator.get_page(request.GET.get("page"))
    return table
