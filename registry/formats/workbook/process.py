"""The process that opens a workbook, within limits of memory and time, and writes its sheets out as text."""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from registry.formats.rows.grids import too_large, too_many_sheets
from registry.formats.rows.header import Row
from registry.formats.workbook import INDEX, ORIGINAL, damaged, locked
from registry.formats.workbook.archive import checked_archive
from registry.formats.workbook.cells import cell_name, text_rows
from registry.formats.workbook.xls import checked_xls, lost_errors
from registry.scoring import limits
from registry.scoring.findings import Unreadable

_BATCH = 100_000  # characters


def convert(folder: Path, factor: int) -> None:
    """Writes a file of rows for each sheet, and an index that lists them or holds the refusal."""
    try:
        index = _convert(folder, factor)
    except Unreadable as fault:
        index = {"refusal": [fault.finding.code, fault.finding.message]}
    (folder / INDEX).write_text(json.dumps(index), "ascii")


def _convert(folder: Path, factor: int) -> dict[str, Any]:
    original = folder / ORIGINAL
    with original.open("rb") as file:
        zipped = file.read(2) == b"PK"
    try:
        path = checked_archive(original, limits.XML_NODES * factor) if zipped else checked_xls(original)
        if path is None:
            return {}
        with CalamineWorkbook.from_path(path) as book:
            sheets = _write_sheets(book, folder, limits.SHEET_TEXT * factor)
        return {"sheets": sheets, "errors": [] if zipped else lost_errors(path.read_bytes())}
    except PasswordError:
        raise locked() from None
    except MemoryError:
        raise too_large() from None
    except BaseException as fault:
        # Data that ends early is an OSError without a number. A panic has no class that we can import.
        ends_early = isinstance(fault, OSError) and fault.errno is None
        if isinstance(fault, CalamineError) or ends_early or type(fault).__name__ == "PanicException":
            raise (too_large() if "exceed" in str(fault).lower() else damaged()) from None
        raise


def _write_sheets(book: CalamineWorkbook, folder: Path, most_text: int) -> list[tuple[str, bool]]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if len(sheets) > limits.SHEETS:
        raise too_many_sheets()
    if len({sheet.name for sheet in sheets}) < len(sheets):  # only one of each name could be opened
        raise damaged()
    area = size = 0
    for number, described in enumerate(sheets):
        sheet = book.get_sheet_by_name(described.name)
        row, column = sheet.end or (0, 0)
        area += (row + 1) * (column + 1)
        if area > limits.SHEET_AREA:
            raise too_large(cell_name(row, column))
        with (folder / str(number)).open("w", encoding="ascii") as file:
            for batch, length in _batches(text_rows(sheet)):
                size += length
                if size > most_text:
                    raise too_large()
                file.write(json.dumps(batch, separators=(",", ":")) + "\n")
        del sheet
    return [(sheet.name[: limits.TEXT_LENGTH], sheet.visible != SheetVisibleEnum.Visible) for sheet in sheets]


def _batches(rows: Iterator[Row]) -> Iterator[tuple[list[Row], int]]:
    batch, length = [], 0
    for row in rows:
        batch.append(row)
        length += sum(map(len, row[1])) + len(row[1])
        if length > _BATCH:
            yield batch, length
            batch, length = [], 0
    yield batch, length


def _limit_this_process(seconds: int) -> None:
    if sys.platform != "win32":
        import resource

        for kind, most in (
            (resource.RLIMIT_CORE, 0),
            (resource.RLIMIT_AS, limits.WORKBOOK_MEMORY),
            (resource.RLIMIT_CPU, seconds),
        ):
            with suppress(ValueError, OSError):  # already lower, or not offered here
                resource.setrlimit(kind, (most, most))


if __name__ == "__main__":
    _limit_this_process(limits.WORKBOOK_SECONDS * int(sys.argv[2]))
    convert(Path(sys.argv[1]), int(sys.argv[2]))
