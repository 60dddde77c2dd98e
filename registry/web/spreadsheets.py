"""Tables to download. Text stays text: nothing that a user typed can become a formula."""

import csv
import datetime as dt
import io
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain
from typing import IO, NamedTuple

from anyascii import anyascii
from django.http import FileResponse, StreamingHttpResponse

from registry.core import bulk

Rows = Iterable[Sequence[object]]
_ROWS_IN_A_SHEET, _WIDTH = 1_048_575, 20


def as_text(value: object) -> object:
    """The value, with an apostrophe before any text that a spreadsheet would take for a formula."""
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@", "＝", "＋", "－", "＠"))
    return f"'{value}" if risky else value


def _csv_cell(value: object) -> object:
    return value.replace(microsecond=0) if isinstance(value, dt.datetime) else as_text(value)


def csv_blocks(header: Sequence[str], rows: Rows) -> Iterator[str]:
    yield "\ufeff"  # the mark makes Excel read it as UTF-8
    for chunk in bulk.chunks(chain([header], rows), 2_000):
        text = io.StringIO()
        csv.writer(text).writerows([map(_csv_cell, row) for row in chunk])
        yield text.getvalue()


def download_name(name: str, *filters: object) -> str:
    """A file's name, without its ending: the list's, then each filter in use, in a few Latin letters and digits."""
    words = ("-".join(re.findall("[A-Za-z0-9]+", anyascii(str(one))))[:40].rstrip("-") for one in filters if one)
    return "-".join([name, *filter(None, words)])


def csv_download(name: str, header: Sequence[str], rows: Rows) -> StreamingHttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return StreamingHttpResponse(csv_blocks(header, rows), content_type="text/csv; charset=utf-8", headers=headers)


class OutputSheet(NamedTuple):
    """One sheet of a workbook that we write."""

    name: str | None
    header: Sequence[str]
    rows: Rows
    first_width: int = _WIDTH


def xlsx_download(name: str, header: Sequence[str], rows: Rows) -> FileResponse:
    return workbook_download(name, [OutputSheet(None, header, rows)])


def workbook_download(name: str, sheets: Iterable[OutputSheet]) -> FileResponse:
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    write_workbook(file, sheets)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{name}.xlsx")


def write_workbook(file: IO[bytes], sheets: Iterable[OutputSheet], scratch_folder: str | None = None) -> None:
    import xlsxwriter  # only now, or it would slow the start of every command and server

    with xlsxwriter.Workbook(
        file, {"constant_memory": True, "remove_timezone": True, "tmpdir": scratch_folder}
    ) as book:
        bold = book.add_format({"bold": True})
        shown = {Decimal: "0.00", dt.date: "yyyy-mm-dd", dt.datetime: "yyyy-mm-dd hh:mm"}
        formats = {kind: book.add_format({"num_format": pattern}) for kind, pattern in shown.items()}

        def new_sheet(table: OutputSheet, title: str | None = None) -> xlsxwriter.worksheet.Worksheet:
            sheet = book.add_worksheet(title)
            sheet.freeze_panes(1, 0)
            for column, heading in enumerate(table.header):
                sheet.set_column(column, column, max(_WIDTH, len(str(heading))) if column else table.first_width)
                sheet.write_string(0, column, str(heading), bold)
            return sheet

        for table in sheets:
            sheet = new_sheet(table, table.name)
            for number, row in enumerate(table.rows):
                if number and not number % _ROWS_IN_A_SHEET:
                    sheet = new_sheet(table)
                line = number % _ROWS_IN_A_SHEET + 1
                for column, value in enumerate(row):
                    # Never `write` for text: it would make a formula or a link of some.
                    if isinstance(value, int | Decimal | dt.date):
                        sheet.write(line, column, value, formats.get(type(value)))
                    elif value:
                        sheet.write_string(line, column, str(value))
