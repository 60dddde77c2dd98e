"""Copies an XLSX or ODS archive for the library, mending what it would read wrongly without a word.

The XML inside is searched as bytes: parsing 200 MB would take a minute.
"""

import re
import zipfile
import zlib
from pathlib import Path

from registry.formats.rows.header import UNCALCULATED, sheet_too_large
from registry.formats.rows.workbook import damaged
from registry.scoring import limits
from registry.scoring.findings import Unreadable, entities_declared

_MOST_PARTS = 10_000
_RECALCULATES = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)""")
_XML = (".xml", ".rels", "mimetype")
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)
_ERROR = re.compile(rb"""(<(?:\w+:)?c\s[^<>]*?\bt=)["']e["']""")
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


def mended_copy(original: Path) -> Path | None:
    """None if the archive is no workbook that we read."""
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
        raise locked()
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
        raise locked()
    path, stale = original.with_suffix(".xlsx" if book else ".ods"), bool(_RECALCULATES.search(book))
    with zipfile.ZipFile(path, "w") as copy:
        for name, part in parts.items():
            if name.lower().endswith(_XML):
                xml = archive.read(part)
                if b"<!ENTITY" in xml.replace(b"\0", b""):  # as good as decoding UTF-16, for markup
                    raise entities_declared()
                copy.writestr(name, _mended_ods(xml) if name == "content.xml" else _mended_xlsx(xml, stale))
    return path


def _mended_xlsx(xml: bytes, stale: bool) -> bytes:
    """Turns errors, and formulas without a result, into text. The library would read both as empty.

    A `stale` workbook asks to be recalculated: the program that wrote it put 0 for each result.
    """
    if b'"e"' in xml or b"'e'" in xml:
        xml = _ERROR.sub(rb'\1"str"', xml)
    return _FORMULA.sub(lambda match: _formula(match, stale), xml)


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
    """In ODS a shape lies inside the cell that it is anchored to, and the library would read its text as the cell's."""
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


def locked() -> Unreadable:
    return Unreadable("password", "The file is protected by a password. Save a copy without one.")
