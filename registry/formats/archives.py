"""The result files in a zip, and the clutter among them. No file is ever written under a member's name."""

import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from registry.formats.reading import read_events
from registry.formats.source import Content, signed_as, too_large_a_file
from registry.scoring import limits
from registry.scoring.findings import Finding, Unreadable, error
from registry.scoring.text import clean

_BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)
# A zip with one of these at its top is a workbook or another document.
_OF_A_DOCUMENT = {"[content_types].xml", "xl/workbook.xml", "mimetype", "index/document.iwa"}
_SYSTEM = re.compile(
    r"(^|/)(__macosx/.*|\.ds_store|thumbs\.db|desktop\.ini|(\._|~\$|\.~lock\.)[^/]*)$", re.IGNORECASE | re.DOTALL
)
_PICTURE = re.compile(r"\.(bmp|webp|svg|ico|heic|avif)$", re.IGNORECASE)
_OF_A_PAGE = re.compile(r"[_-](files|fichiers|dateien|archivos|bestanden|pliki|filer)/", re.IGNORECASE)
_PAGE_CODE = re.compile(r"\.(css|js|download|woff2?|ttf)$", re.IGNORECASE)
_READ_ME = re.compile(r"(^|/)[_ !0-9]*(read[ _-]?me|lisez[ _-]?moi|lies[ _-]?mich|leeme)[^/]*$", re.IGNORECASE)
_ODD_NAME = re.compile(r"^/|^[a-z]:/|(^|/)\.\.(/|$)|[\x00-\x1f]|^$", re.IGNORECASE)
_NO_RESULT = {"format-unknown", "no-ranking", "file-empty"}


class GivenFile(NamedTuple):
    """A file that was given, or a member of a zip that was. At most one of `clutter` and `fault` is set."""

    name: str  # only for showing
    path: Path
    clutter: str = ""  # what it is, if it is passed over
    fault: Finding | None = None  # why it cannot be unpacked


def unpacked(file: GivenFile, folder: Path) -> list[GivenFile]:
    """The members of a zip, which are written to `folder` under numbers. Any other file stands for itself."""
    if not (file.path.is_file() and _content(file.path) is Content.ZIP):
        return [file]
    try:
        if file.path.stat().st_size > limits.FILE_BYTES:
            raise too_large_a_file()
        with zipfile.ZipFile(file.path) as archive:
            if _is_document(archive):
                return [file]
            folder.mkdir()
            members = list(_members(archive, file.name, folder))
        if all(member.clutter for member in members):
            members.append(file._replace(fault=error("zip-empty", "This zip holds no result file.")))
        return members
    except _BAD_ZIP:
        if not file.name.lower().endswith(".zip"):
            return [file]  # more likely a damaged workbook, as its reader will say
        return [file._replace(fault=error("zip-damaged", "This zip is damaged or cut off. Make it again."))]
    except Unreadable as fault:
        return [file._replace(fault=fault.finding)]


def sorted_out(file: GivenFile) -> GivenFile:
    """The file, marked if it is clutter. A read-me or a part of a saved page is so only if it holds no ranking."""
    name, what = file.name, ""
    if file.fault or file.clutter:
        return file
    if _SYSTEM.search(name):
        what = "Files that a computer keeps for itself"
    elif (content := _content(file.path)) is Content.PDF:
        what = "PDF documents, which we cannot read. If one is a result, get it in another format"
    elif _OF_A_PAGE.search(name) and (_PAGE_CODE.search(name) or _holds_no_result(file.path)):
        what = "Parts of saved web pages"
    elif content is Content.IMAGE or (_PICTURE.search(name) and _holds_no_result(file.path)):
        what = "Pictures"
    elif _READ_ME.search(name) and _holds_no_result(file.path):
        what = "Read-me files"
    return file._replace(clutter=what)


def _content(path: Path) -> Content | None:
    with suppress(OSError), path.open("rb") as file:  # its reader says why it cannot be opened
        return signed_as(file.read(16))
    return None


def _holds_no_result(path: Path) -> bool:
    first = next(read_events(path))
    return first.ranking is None and all(found.code in _NO_RESULT for found in first.findings)


def _is_document(archive: zipfile.ZipFile) -> bool:
    return any(name.replace("\\", "/").lstrip("/").lower() in _OF_A_DOCUMENT for name in archive.namelist())


def _members(archive: zipfile.ZipFile, zip_name: str, folder: Path) -> Iterator[GivenFile]:
    if len(archive.infolist()) > limits.ZIP_MEMBERS:
        raise Unreadable("zip-too-many", f"This zip holds over {limits.ZIP_MEMBERS:,} files. Split it into several.")
    room, numbers = limits.UNPACKED_BYTES, count()
    for name, member in sorted(((_name_of(one), one) for one in archive.infolist()), key=lambda pair: pair[0]):
        file = GivenFile(f"{zip_name}/{clean(name)[-300:]}", folder / str(next(numbers)))
        if name.endswith("/") and not member.file_size:
            yield file._replace(clutter="Folders, whose files are read")
        elif fault := _fault_of(name, member):
            yield file._replace(fault=fault)
        else:
            try:
                with archive.open(member) as source, file.path.open("wb") as target:
                    while block := source.read(1 << 16):
                        if (room := room - len(block)) < 0:
                            most = limits.UNPACKED_BYTES >> 20
                            said = f"Unpacked, this zip is over {most} MB. Split it into several."
                            raise Unreadable("unpacked-too-big", said)
                        target.write(block)
            except _BAD_ZIP:
                file = file._replace(fault=error("zip-damaged", "This file is damaged in the zip. Zip it again."))
            yield _unless_nested(sorted_out(file))


def _name_of(member: zipfile.ZipInfo) -> str:
    name = member.orig_filename
    if not member.flag_bits & 0x800:  # a Mac writes UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _fault_of(name: str, member: zipfile.ZipInfo) -> Finding | None:
    if _ODD_NAME.search(name) or stat.S_ISLNK(member.external_attr >> 16):
        said = "This is a link, or its name is not that of a file inside the zip. Rename it, and make the zip again."
        return error("zip-odd-name", said)
    if member.flag_bits & 0x41:
        return error("zip-locked", "This file is locked with a password. Make the zip again without one.")
    if member.header_offset < 0:
        raise zipfile.BadZipFile
    # Python unpacks the other methods a whole block at a time, however large that turns out.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return error("zip-method", "This file is packed in a way that we do not read. Make an ordinary zip (Deflate).")
    return None


def _unless_nested(file: GivenFile) -> GivenFile:
    content = None if file.clutter or file.fault else _content(file.path)
    nested = content is Content.ARCHIVE
    if content is Content.ZIP:
        with suppress(*_BAD_ZIP), zipfile.ZipFile(file.path) as inner:
            nested = not _is_document(inner)
    said = "This is an archive inside the zip. Unpack it, or give it by itself if it is a zip."
    return file._replace(fault=error("zip-nested", said)) if nested else file
