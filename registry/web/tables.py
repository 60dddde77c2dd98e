"""What every table on the site shares."""

from typing import Any, TypeVar

import django_tables2 as tables
from django.core.paginator import Paginator
from django.db.models import OrderBy, QuerySet
from django.db.models.functions import Lower
from django.http import HttpRequest
from django_tables2.data import TableListData

PER_PAGE = 50


class _GivenRows(TableListData):  # type: ignore[misc]
    """Rows that stay in their order: they may be fetched a slice at a time, or be shared with other requests."""

    def order_by(self, aliases: Any) -> None:
        """Does nothing. django-tables2 calls it for any `sort` in the address, even if no column can be sorted by."""


class Table(tables.Table):  # type: ignore[misc]
    """The site's base table. `parts/table.html` draws it. It sorts only a queryset, by `orderable` columns."""

    def __init__(self, data: Any, **kwargs: Any) -> None:
        if not isinstance(data, QuerySet):
            data = _GivenRows(data)  # or the table would read all of a list that is meant to be sliced
        super().__init__(data, **{"orderable": False, "default": "", **kwargs})


T = TypeVar("T", bound=Table)


def styled(classes: str) -> dict[str, dict[str, str]]:
    return {"th": {"class": classes}, "td": {"class": classes}}


NUMBER, WIDE_ONLY = styled("number"), styled("wide-only")


def paged(request: HttpRequest, table: T, per_page: int = PER_PAGE) -> T:
    """Sorted and paged as the request asks. The reader cannot choose a page's size: a list may hold millions."""
    paging = {"paginator_class": lambda rows, asked: Paginator(rows, per_page)}
    tables.RequestConfig(request, paginate=paging).configure(table)
    return table


Ordered = tuple[QuerySet[Any], bool]


def ordered_by(rows: QuerySet[Any], key: OrderBy, descending: bool) -> Ordered:
    rows = rows.order_by(key, "pk")
    return rows.reverse() if descending else rows, True


class SortableTable(Table):
    """A table that sorts. Each order must end with the primary key, so that no row is on two pages or on none."""

    def __init__(self, data: Any, **kwargs: Any) -> None:
        super().__init__(data, **{"orderable": True, **kwargs})

    def order_name(self, queryset: QuerySet[Any], is_descending: bool) -> Ordered:
        return ordered_by(queryset, Lower("name").asc(), is_descending)
