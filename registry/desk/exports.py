"""A desk list as a spreadsheet, with its search and filters."""

import datetime as dt
import html
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from django.contrib.admin.utils import label_for_field, lookup_field
from django.db.models import QuerySet
from django.http import FileResponse, StreamingHttpResponse
from django.utils.safestring import SafeString
from django.utils.text import capfirst, slugify

from registry.core import bulk
from registry.web.spreadsheets import Rows, csv_download, xlsx_download

# Enough for our own cells, in which a user's text is escaped, and far quicker than a parser.
_TAG = re.compile(r"<[^>]*>")
# Few, because prefetched rows refer to each other, and those that outlive one garbage collection wait for ten more.
_ROWS_AT_ONCE = 250


def export_list(page: Any, found: QuerySet[Any]) -> FileResponse:
    return xlsx_download(file_name(page), *table_of(page, found))


def export_list_as_csv(page: Any, found: QuerySet[Any]) -> StreamingHttpResponse:
    """Sent as it is made, so that a proxy does not give up on a long list, as it may on a workbook."""
    return csv_download(file_name(page), *table_of(page, found))


def _columns(page: Any) -> list[str]:
    return [*page.list_display, *page.exported_too]


def file_name(page: Any) -> str:
    return str(slugify(page.opts.verbose_name_plural))


def table_of(page: Any, found: QuerySet[Any]) -> tuple[list[str], Rows]:
    header = [capfirst(str(label_for_field(name, page.model, page))) for name in _columns(page)]
    return header, page.exported_rows(found)


def cells_as_listed(page: Any, found: QuerySet[Any]) -> Rows:
    for rows in bulk.chunks(found.iterator(_ROWS_AT_ONCE), _ROWS_AT_ONCE):
        page.as_shown(rows)
        yield from (list(_cells(page, row)) for row in rows)


def _cells(page: Any, row: Any) -> Iterator[object]:
    for name in _columns(page):
        field, _, value = lookup_field(name, row, page)
        if field is not None and getattr(field, "choices", None):
            value = getattr(row, f"get_{name}_display")()
        if isinstance(value, SafeString):
            value = " ".join(html.unescape(_TAG.sub("", value)).split())
        if isinstance(value, bool):
            value = "Yes" if value else "No"
        yield value if value is None or isinstance(value, int | dt.date | Decimal) else str(value)
