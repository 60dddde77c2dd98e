"""A sheet's cells as the text that a person would type for them."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator

from python_calamine import CalamineSheet

from registry.formats.rows.header import Row

_HALF_SECOND = dt.timedelta(milliseconds=500)  # times are stored as fractions of a day
_DAY_ZERO = dt.date(1899, 12, 31)


def text_rows(sheet: CalamineSheet) -> Iterator[Row]:
    """Without empty rows and empty ends of rows. A cell merged over several rows is repeated in each."""
    if sheet.end is None:
        return
    width = sheet.end[1] + 1
    merges = defaultdict(list)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        if bottom > top:
            merges[top + 1].append((column, bottom + 1))
    carried: dict[int, tuple[int, str]] = {}  # by column: the last row to get it, and its text
    for number, values in enumerate(sheet.iter_rows(), 1):
        if values.count("") == len(values):
            continue
        cells = [""] * (width - len(values))  # the library leaves out empty columns at the left
        cells += [value if type(value) is str else cell_text(value) for value in values]
        if merges:
            carried = {column: kept for column, kept in carried.items() if kept[0] >= number}
            for column, (_, text) in carried.items():
                cells[column] = cells[column] or text
            carried |= {column: (last, cells[column]) for column, last in merges.get(number, ()) if column < width}
        while not cells[-1]:
            cells.pop()
        yield number, cells


def cell_text(value: object) -> str:
    if isinstance(value, float):
        # Spreadsheets keep 15 digits. A longer number gets an exponent, which shows that digits are lost.
        return f"{value:.15g}"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, dt.datetime):
        return (value + _HALF_SECOND if value.year < 9999 else value).isoformat(" ", "seconds")
    if isinstance(value, dt.date) and value.year == 1900:
        # A small number, typed in a cell that once held a date. Excel counts a 29 February 1900.
        return str((value - _DAY_ZERO).days + (value.month > 2))
    if isinstance(value, dt.time):
        return (dt.datetime.combine(_DAY_ZERO, value) + _HALF_SECOND).time().isoformat("seconds")
    if isinstance(value, dt.timedelta):
        minutes, seconds = divmod(int(value.total_seconds() + 0.5), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def cell_name(row: int, column: int) -> str:
    """Both count from 0."""
    letters = ""
    while column >= 0:
        letters, column = chr(65 + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"
