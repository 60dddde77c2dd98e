"""Checks an XLSX or ODS archive against the limits, and copies it. The library sees only the copy."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from registry.formats.workbook import damaged, locked
from registry.formats.workbook.xml_parts import PartChecker, with_gaps_shown, without_shapes
from registry.scoring import limits
from registry.scoring.findings import Unreadable

_CHUNK = 1 << 21
_MOST_PARTS = 10_000
_RECALCULATES = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)""")
_XML = (".xml", ".rels", "mimetype")
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


def checked_archive(original: Path, most_elements: int) -> Path | None:
    """None if it is no workbook that we read."""
    try:
        with zipfile.ZipFile(original) as archive:
            parts = {part.filename.replace("\\", "/").lstrip("/"): part for part in archive.infolist()}
            _check_parts(list(parts.values()))
            suffix = _suffix(archive, parts)
            if suffix:
                _copy(archive, parts, original.with_suffix(suffix), most_elements)
    except _BAD_ZIP:
        raise damaged() from None
    return original.with_suffix(suffix) if suffix else None


def _check_parts(parts: list[zipfile.ZipInfo]) -> None:
    # The archive's own sizes can be trusted: no more than they say is ever unpacked.
    if sum(part.file_size for part in parts) > limits.UNPACKED_BYTES or len(parts) > _MOST_PARTS:
        message = f"Unpacked, the file is over {limits.UNPACKED_BYTES >> 20} MB or {_MOST_PARTS:,} parts."
        raise Unreadable("unpacked-too-big", message)
    if any(part.flag_bits & 0x41 for part in parts):
        raise locked()
    methods = {part.compress_type for part in parts} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
    if methods or any(not 0 <= part.header_offset <= limits.FILE_BYTES for part in parts):
        raise damaged()


def _suffix(archive: zipfile.ZipFile, parts: dict[str, zipfile.ZipInfo]) -> str:
    if "xl/workbook.xml" in map(str.lower, parts):
        return ".xlsx"
    if b"opendocument.spreadsheet" not in _start(archive, parts, "mimetype"):
        return ""
    if b"encryption-data" in _start(archive, parts, "meta-inf/manifest.xml"):
        raise locked()
    return ".ods"


def _start(archive: zipfile.ZipFile, parts: dict[str, zipfile.ZipInfo], name: str) -> bytes:
    for written, part in parts.items():
        if written.lower() == name:
            with archive.open(part) as file:
                return file.read(_CHUNK)
    return b""


def _copy(archive: zipfile.ZipFile, parts: dict[str, zipfile.ZipInfo], path: Path, room: int) -> None:
    stale = bool(_RECALCULATES.search(_start(archive, parts, "xl/workbook.xml")))
    with zipfile.ZipFile(path, "w") as copy:
        for name, part in parts.items():
            if name.lower().endswith(_XML):
                checker = PartChecker(room)
                with archive.open(part) as source, copy.open(name, "w") as target:
                    for chunk in _chunks(source):
                        checker.check(chunk)
                        target.write(with_gaps_shown(without_shapes(chunk) if name == "content.xml" else chunk, stale))
                room = checker.finish()


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    """Cut after a row if possible, or else before a tag, so that no cell or tag is split."""
    rest = b""
    while data := file.read(_CHUNK):
        data = rest + data
        cut = data.rfind(b"row>") + 4
        if cut < 4:
            cut = data.rfind(b"<") if data.rfind(b"<") > 0 else len(data)
        yield data[:cut]
        rest = data[cut:]
    yield rest
