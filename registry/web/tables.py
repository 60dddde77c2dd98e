"""What every table on the site shares."""

from collections.abc import Iterator
from typing import Any, TypeVar

import django_tables2 as tables
from django.core.paginator import Paginator
from django.http import HttpRequest

from registry.templatetags.words import balance

PER_PAGE = 50


class Table(tables.Table):  # type: ignore[misc]
    def __init__(self, data: Any, **kwargs: Any) -> None:
        super().__init__(data, **{"orderable": False, "default": "", **kwargs})

    def cells(self) -> Iterator[list[tuple[str, Any]]]:
        """Each row's cells with their attributes. Ours depend on the column alone, so they are made once."""
        columns = [(column.name, column.attrs["td"].as_html()) for column in self.columns]
        for row in self.paginated_rows:
            yield [(attributes, row.get_cell(name)) for name, attributes in columns]


T = TypeVar("T", bound=Table)


def styled(classes: str) -> dict[str, dict[str, str]]:
    return {"th": {"class": classes}, "td": {"class": classes}}


NUMBER, WIDE_ONLY = styled("number"), styled("wide-only")


class BalanceColumn(tables.Column):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{"attrs": NUMBER, **kwargs})

    def render(self, value: int) -> str:
        return balance(value)


def paged(request: HttpRequest, table: T, per_page: int = PER_PAGE) -> T:
    """A page number that makes no sense gives the nearest page."""
    table.paginator = Paginator(table.rows, per_page)
    table.page = table.paginator.get_page(request.GET.get("page"))
    return table
