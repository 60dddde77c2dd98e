"""The process that opens a workbook and writes its sheets out as text. It limits its own memory and time.

The library reads some things wrongly without a word, so it is given a mended copy of an XLSX or ODS file. The XML in
those is searched as bytes: parsing 200 MB would take a minute.
"""

import datetime as dt
import json
import re
import struct
import sys
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from registry.formats.rows.header import UNCALCULATED, NumberedRow, sheet_too_large, too_many_sheets
from registry.formats.rows.workbook import INDEX, ORIGINAL, damaged, reaches_too_far
from registry.scoring import limits
from registry.scoring.findings import Unreadable, entities_declared, nested_too_deep

_HALF_SECOND = dt.timedelta(milliseconds=500)  # times are stored as fractions of a day
_DAY_ZERO = dt.date(1899, 12, 31)
_CODES = rb"[\x00\x07\x0f\x17\x1d\x24\x2a]"
# A BOOLERR record that holds an error, or a FORMULA record whose result is one.
_ERROR_CELL = re.compile(
    rb"\x05\x02\x08\x00(...\x00)..%b\x01|\x06\x00..(...\x00)..\x02.%b...\xff\xff" % (_CODES, _CODES), re.S
)
_MOST_PARTS = 10_000
_TEXT_A_LINE = 100_000  # characters. A line of JSON for each row takes far longer to write and to read
_RECALCULATES = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)""")
_XML = (".xml", ".rels", "mimetype")
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)
_NOT_ELEMENTS = re.compile(rb"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<[?!]", re.S)
_NOT_STEPS = bytes(set(range(256)) - set(b"<\xff"))
_ERROR = re.compile(rb"""(<(?:\w+:)?c\s[^<>]*?\bt=)["']e["']""")
_FORMULA_TAG = re.compile(rb"f(?<=[<:]f)\b")  # a quick first look: a search for a rare letter is far quicker
_FORMULA = re.compile(
    rb"<(?P<prefix>(?:\w+:)?)c(?P<attributes>\s[^<>/]*+|)>\s*+<(?P=prefix)f\b(?:[^<>]*+(?<=/)>|[^<>]*+>[^<]*+</[^<>]*+>)"
    rb"\s*+(?:<(?P=prefix)v\s*+/>|<(?P=prefix)v>(?P<zero>0)?</[^<>]*+>)?\s*+</(?P=prefix)c>"
)
_TYPE = re.compile(rb"""\st=["'](\w*+)["']""")
_ODS_TABLE = re.compile(rb"<table:table[\s>]")
_ODS_ROW = re.compile(rb"<table:table-row(?![s-])")
_ODS_REPEATED = re.compile(rb"""[^<>]*?number-rows-repeated=["'](\d{1,20})""")
_ODS_ERROR = re.compile(rb'<table:table-cell\s[^<>]*?calcext:value-type="error"[^<>]*+>')
_ODS_VALUE = re.compile(rb'\s(?:office|calcext):(?:string-value|value-type|value)="[^"]*+"')
_ODS_FORMULA = re.compile(rb"<table:table-cell(\s[^<>]*?table:formula=[^<>]*?)(?:/>|>\s*+</table:table-cell>)")
_ODS_SHAPE = re.compile(rb"<(/?)(?:draw|dr3d):[^<>]*?(/?)>")
_MARK = UNCALCULATED.encode()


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
        path = _mended_copy(original) if zipped else _checked_xls(original)
        if path is None:
            return {}
        with CalamineWorkbook.from_path(path) as book:
            sheets = _write_sheets(book, folder, limits.SHEET_TEXT * factor)
        return {"sheets": sheets, "errors": [] if zipped else _lost_errors(path.read_bytes())}
    except PasswordError:
        raise _locked() from None
    except MemoryError:
        raise sheet_too_large() from None
    except BaseException as fault:
        # Data that ends early is an OSError without a number. A panic has no class that we can import.
        ends_early = isinstance(fault, OSError) and fault.errno is None
        if isinstance(fault, CalamineError) or ends_early or type(fault).__name__ == "PanicException":
            raise (reaches_too_far(folder) if "exceed" in str(fault).lower() else damaged()) from None
        raise


def _checked_xls(original: Path) -> Path | None:
    """An older Office file under the name that the library needs. None if it is no workbook."""
    data = original.read_bytes()

    def has(stream: str) -> bool:
        return f"{stream}\0".encode("utf-16-le") in data

    if has("EncryptedPackage"):  # a locked XLSX comes in this older wrapping
        raise _locked()
    if has("Root Entry") and not any(map(has, ("Workbook", "Book", "WORKBOOK", "BOOK"))):
        return None
    if has("WordDocument"):  # which can have a workbook embedded
        return None
    if len(data) < 512:
        raise damaged()
    return original.rename(original.with_suffix(".xls"))


def _lost_errors(data: bytes) -> list[str]:
    """The first few cells of an XLS file that hold an error such as #N/A, which the library reads as empty."""
    return [_cell_name(*struct.unpack("<HH", m[1] or m[2])) for m in islice(_ERROR_CELL.finditer(data), 6)]


def _write_sheets(book: CalamineWorkbook, folder: Path, most_text: int) -> list[tuple[str, bool]]:
    """Writes a file for each sheet, in lines of JSON. Gives each one's name, and whether it is hidden."""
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
            raise sheet_too_large(_cell_name(row, column))
        with (folder / str(number)).open("w", encoding="ascii") as file:
            batch, written = [], size
            for numbered in _text_rows(sheet):
                batch.append(numbered)
                size += sum(map(len, numbered[1])) + len(numbered[1])
                if size > most_text:
                    raise sheet_too_large()
                if size - written > _TEXT_A_LINE:
                    file.write(json.dumps(batch) + "\n")
                    batch, written = [], size
            file.write(json.dumps(batch))
        del sheet
    return [(sheet.name[: limits.TEXT_LENGTH], sheet.visible != SheetVisibleEnum.Visible) for sheet in sheets]


def _text_rows(sheet: CalamineSheet) -> Iterator[NumberedRow]:
    """A sheet's rows, without empty ones and empty ends. A cell merged over several rows is repeated in each."""
    if sheet.end is None:
        return
    width = sheet.end[1] + 1
    merges = defaultdict(list)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        if bottom > top and column < width:
            merges[top + 1].append((column, bottom + 1))
    carried: dict[int, tuple[int, str]] = {}  # by column: the last row to get it, and its text
    for number, values in enumerate(sheet.iter_rows(), 1):
        if values.count("") == len(values):
            continue
        cells = [""] * (width - len(values))  # the library leaves out empty columns at the left
        cells += [value if type(value) is str else _cell_text(value) for value in values]
        for column, (last, text) in list(carried.items()):
            if last < number:
                del carried[column]
            elif not cells[column]:
                cells[column] = text
        for column, last in merges.get(number, ()):
            carried[column] = last, cells[column]
        while not cells[-1]:
            cells.pop()
        yield number, cells


def _cell_text(value: object) -> str:
    """The text that a person would type for a cell's value."""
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


def _cell_name(row: int, column: int) -> str:
    """A cell's name, such as B7. Both numbers count from 0."""
    letters = ""
    while column >= 0:
        letters, column = chr(65 + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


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


def _mended_copy(original: Path) -> Path | None:
    """A mended copy of an XLSX or ODS archive. None if it is no workbook that we read."""
    try:
        with zipfile.ZipFile(original) as archive:
            parts = {part.filename.replace("\\", "/").lstrip("/"): part for part in archive.infolist()}
            _check_parts(list(parts.values()))
            return _copy(archive, parts, original)
    except _BAD_ZIP:
        raise damaged() from None


def _check_parts(parts: list[zipfile.ZipInfo]) -> None:
    """Refuses an archive that is locked, or too large to unpack onto the disk."""
    # The archive's own sizes can be trusted: no more than they say is ever unpacked.
    if sum(part.file_size for part in parts) > limits.UNPACKED_BYTES or len(parts) > _MOST_PARTS:
        message = f"Unpacked, the file is over {limits.UNPACKED_BYTES >> 20} MB or {_MOST_PARTS:,} parts."
        raise Unreadable("unpacked-too-big", message)
    if any(part.flag_bits & 0x41 for part in parts):
        raise _locked()
    methods = {part.compress_type for part in parts} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
    if methods or any(not 0 <= part.header_offset <= limits.FILE_BYTES for part in parts):
        raise damaged()


def _copy(archive: zipfile.ZipFile, parts: dict[str, zipfile.ZipInfo], original: Path) -> Path | None:
    def content_of(wanted: str) -> bytes:
        return next((archive.read(part) for name, part in parts.items() if name.lower() == wanted), b"")

    book = content_of("xl/workbook.xml")
    if not book and b"opendocument.spreadsheet" not in content_of("mimetype"):
        return None
    if b"encryption-data" in content_of("meta-inf/manifest.xml"):
        raise _locked()
    path, stale = original.with_suffix(".xlsx" if book else ".ods"), bool(_RECALCULATES.search(book))
    with zipfile.ZipFile(path, "w") as copy:
        for name, part in parts.items():
            # No variable holds a part: it can be 200 MB, and each mend makes another copy.
            if name == "content.xml":
                copy.writestr(name, _mended_ods(_checked_xml(archive.read(part))))
            elif name.lower().endswith(_XML):
                copy.writestr(name, _mended_xlsx(_checked_xml(archive.read(part)), stale))
    return path


def _checked_xml(xml: bytes) -> bytes:
    """Refuses XML that declares entities, is nested too deep or is cut off. The library checks none of these."""
    markup = xml.replace(b"\0", b"").replace(b"\xff", b"")  # as good as decoding UTF-16, for markup
    if b"<!ENTITY" in markup:
        raise entities_declared()
    # Only a byte for each start and end of an element is left. As signed numbers, they are 1 and -1.
    markup = _NOT_ELEMENTS.sub(b"", markup).replace(b"</", b"\xff")
    markup = markup.replace(b"/>", b"\xff").translate(bytes.maketrans(b"<", b"\x01"), _NOT_STEPS)
    if max(accumulate(memoryview(markup).cast("b"), initial=0)) > limits.XML_DEPTH:
        raise nested_too_deep()
    if markup.count(0x01) > markup.count(0xFF):
        raise damaged()
    return xml


def _mended_xlsx(xml: bytes, stale: bool) -> bytes:
    """Turns errors, and formulas without a result, into text. The library would read both as empty.

    A `stale` workbook asks to be recalculated: the program that wrote it put 0 for each result.
    """
    if b'"e"' in xml or b"'e'" in xml:
        xml = _ERROR.sub(rb'\1"str"', xml)
    return _FORMULA.sub(lambda match: _formula(match, stale), xml) if _FORMULA_TAG.search(xml) else xml


def _formula(match: re.Match[bytes], stale: bool) -> bytes:
    attributes = match["attributes"]
    empty_text = _TYPE.findall(attributes) == [b"str"] and not stale
    if (match["zero"] and not stale) or empty_text:
        return match[0]
    return b'<%bc%b t="str"><v>%b</v></%bc>' % (
        match["prefix"],
        _TYPE.sub(b"", attributes),
        _MARK,
        match["prefix"],
    )


def _mended_ods(xml: bytes) -> bytes:
    """Turns errors and formulas without a result into text, as for XLSX, and takes out shapes."""
    for table in _ODS_TABLE.split(xml):
        _check_ods_rows(table)
    if b'value-type="error"' in xml:
        xml = _ODS_ERROR.sub(lambda match: _as_string(match[0]), xml)
    return _without_shapes(_ODS_FORMULA.sub(_ods_formula, xml) if b"table:formula=" in xml else xml)


def _check_ods_rows(table: bytes) -> None:
    """Refuses a value below a sheet's usual end, where the library drops rows."""
    count = 0
    for row in _ODS_ROW.finditer(table):
        repeated = _ODS_REPEATED.match(table, row.end())
        count += int(repeated[1]) if repeated else 1
        if count > limits.SHEET_ROWS:
            if table.find(b"office:value-type", row.start()) >= 0:
                raise sheet_too_large(f"row {count:,}")
            return


def _without_shapes(xml: bytes) -> bytes:
    """ODS without its drawn shapes. Each lies inside a cell, and the library would read its text as the cell's."""
    pieces, depth, start = [], 0, 0
    for tag in _ODS_SHAPE.finditer(xml):
        if not depth:
            pieces.append(xml[start : tag.start()])
            start = tag.start()
        depth += -1 if tag[1] else 0 if tag[2] else 1
        if not depth:
            start = tag.end()
    if depth:
        raise damaged()
    return b"".join([*pieces, xml[start:]])


def _as_string(tag: bytes) -> bytes:
    return _ODS_VALUE.sub(b"", tag).replace(b"table-cell", b'table-cell office:value-type="string"', 1)


def _ods_formula(match: re.Match[bytes]) -> bytes:
    if re.search(rb"office:(?:\w+-)?value=", match[1]):
        return match[0]
    return _as_string(b"<table:table-cell%b/>" % match[1])[:-2] + b' office:string-value="%b"/>' % _MARK


def _locked() -> Unreadable:
    return Unreadable("password", "The file is protected by a password. Save a copy without one.")


if __name__ == "__main__":
    _limit_this_process(limits.WORKBOOK_SECONDS * int(sys.argv[2]))
    convert(Path(sys.argv[1]), int(sys.argv[2]))
