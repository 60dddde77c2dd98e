"""What every table on the site shares."""

from collections.abc import Iterator
from typing import Any, TypeVar

import django_tables2 as tables
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.formats import localize
from django.utils.html import conditional_escape
from django.utils.safestring import SafeString, mark_safe
from django_tables2.data import TableListData

PER_PAGE = 50


class Table(tables.Table):  # type: ignore[misc]
    def __init__(self, data: Any, **kwargs: Any) -> None:
        if not isinstance(data, list | QuerySet):
            data = TableListData(data)  # or the table would read all of a list that is meant to be sliced
        super().__init__(data, **{"orderable": False, "default": "", **kwargs})

    def body(self) -> SafeString:
        """The rows' HTML. A cell's attributes depend on its column alone, so they are made once."""
        starts = [f"<td {column.attrs['td'].as_html()}>" for column in self.columns]
        rows = (
            "".join([f"{start}{cell}</td>" for start, cell in zip(starts, cells, strict=True)])
            for cells in self.cells()
        )
        return mark_safe("".join([f"<tr>{row}</tr>\n" for row in rows]))

    def cells(self) -> Iterator[list[str]]:
        """Each row's cells, escaped."""
        names = [column.name for column in self.columns]
        for row in self.paginated_rows:
            yield [conditional_escape(localize(row.get_cell(name))) for name in names]


T = TypeVar("T", bound=Table)


def styled(classes: str) -> dict[str, dict[str, str]]:
    return {"th": {"class": classes}, "td": {"class": classes}}


NUMBER, WIDE_ONLY = styled("number"), styled("wide-only")


def paged(request: HttpRequest, table: T, per_page: int = PER_PAGE) -> T:
    """A page number that makes no sense gives the nearest page."""
    table.paginator = Paginator(table.rows, per_page)
    table.page = table.paginator.get_page(request.GET.get("page"))
    return table
