"""A file before any reader has it: its size, its text, and what it is, told by its content and never by its name."""

import io
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import IO

from registry.formats.markup import WebPage, parse_page
from registry.formats.text import encoding_of, wrong_encoding
from registry.scoring import limits
from registry.scoring.findings import Finding, Unreadable, warning
from registry.scoring.ranking import Hints

HEAD = 16_384  # characters that tell a file's format


class Content(StrEnum):
    """What kind of thing a file holds. Each value finishes the sentence "This file is ..."."""

    EMPTY = "empty"
    TEXT = "plain text"
    XML = "an XML file"
    HTML = "a web page"
    WEB_ARCHIVE = "a web page saved as a single-file archive"
    SHEET_XML = "an XML spreadsheet"
    PBN = "a PBN file"
    LIN = "a LIN file of hands"
    JSON = "a JSON file"
    ZIP = "a ZIP archive, or a document such as Word's, Numbers' or XLSB"
    OLD_OFFICE = "an older Office file, such as Word's"
    PDF = "a PDF document"
    RTF = "a word processor's document"
    IMAGE = "a picture"
    ARCHIVE = "a compressed archive"
    BINARY = "not text"


_SIGNATURES = (
    ((b"PK\x03\x04", b"PK\x05\x06"), Content.ZIP),
    ((b"\xd0\xcf\x11\xe0",), Content.OLD_OFFICE),
    ((b"%PDF-",), Content.PDF),
    ((b"{\\rtf",), Content.RTF),
    ((b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\x00", b"MM\x00*"), Content.IMAGE),
    ((b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ"), Content.ARCHIVE),
)
_PATTERNS = (
    (re.compile(r"\A(?=<).*?<(?:\w+:)?usebio\b", re.I | re.S), Content.XML),
    (re.compile(r"\A(?><[?!][^<>]*+>\s*+)*+<(?:\w+:)?Workbook\s"), Content.SHEET_XML),
    (re.compile(r"\A(?:From: <Saved by|MIME-Version:|bplist00)"), Content.WEB_ARCHIVE),
    (re.compile(r"<table[^<>]{0,99}bbo_t_l", re.I), Content.HTML),
    (re.compile(r"\A(?=<).*?<(?:!doctype html|html|body|table|div|meta|pre)[\s>]", re.I | re.S), Content.HTML),
    (re.compile(r"\A<[?!a-z]", re.I), Content.XML),
    (
        re.compile(r'\A% ?PBN|(?:\A|[\r\n])[ \t]{0,20}\[(?:Event|Board|Deal|Site|TotalScoreTable)\s+"', re.I),
        Content.PBN,
    ),
    (re.compile(r"\A(?:pn|vg|qx|md|st)\|"), Content.LIN),
    (re.compile(r'\A(?:\[\s*)?\{\s*"'), Content.JSON),
)
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_BUT = {
    Content.TEXT: "text, but not a table",
    Content.XML: "XML, but of another kind",
    Content.HTML: "a web page, but without a table that we know",
}


class SourceFile:
    """A file on its way to a reader. One that is empty, too large or in a wrong encoding raises `Unreadable`."""

    def __init__(self, file: IO[bytes], hints: Hints, many: bool) -> None:
        """`many` is for the import commands: several events are welcome, and a table in text may be of any size."""
        self.file, self.hints, self.many = file, hints, many
        self.encoding = self.head = ""  # both stay empty unless the file is text
        self.findings: tuple[Finding, ...] = ()
        self.too_large = file.seek(0, io.SEEK_END) > limits.FILE_BYTES
        file.seek(0)
        data = file.read(limits.FILE_BYTES)
        signed = signed_as(data)
        if self.too_large and (signed or not many):
            raise too_large_a_file()
        self.content = signed or self._content_of_text(data)
        if self.too_large and self.content is not Content.TEXT:
            raise too_large_a_file()
        if self.content is Content.EMPTY:
            raise Unreadable("file-empty", "The file is empty.")

    def _content_of_text(self, data: bytes) -> Content:
        # A table above the limit is never held whole. Its start must end where a letter does, in any encoding.
        while not data[-4:].isascii() and (more := self.file.read(4)):
            data += more
        encoding = encoding_of(data, self.hints.encoding)
        if encoding is None:
            if not self.hints.encoding and _is_binary(data[:HEAD].decode("latin-1")):
                return Content.BINARY
            raise wrong_encoding(self.hints.encoding)
        self.encoding = encoding.codec
        self.findings = (warning("encoding-guessed"),) if encoding.guessed else ()
        self.head = data[: 4 * HEAD].decode(encoding.codec, "ignore")[:HEAD].lstrip("\ufeff \t\r\n")
        if not self.head and len(data) < HEAD:
            return Content.EMPTY
        known = next((content for pattern, content in _PATTERNS if pattern.search(self.head)), None)
        return known or (Content.BINARY if _is_binary(self.head) else Content.TEXT)

    def text(self) -> str:
        """The whole text, with plain line ends."""
        self.file.seek(0)
        text = self.file.read().decode(self.encoding).replace("\ufeff", "").rstrip("\x00\x1a")
        return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def page(self) -> WebPage:
        """The web page that a `Content.HTML` file holds. It is parsed once, however many readers look at it."""
        return parse_page(self.text())

    def not_read(self, formats: Sequence[str]) -> Unreadable:
        """The refusal of a file that is in none of these formats."""
        if self.content is Content.TEXT and self.encoding.startswith("utf-16-"):
            return wrong_encoding()  # almost any bytes pass for UTF-16, where nothing else fits
        what = _BUT.get(self.content, self.content)
        message = f"This file is {what}. The formats that we read are: {'; '.join(formats)}."
        if self.content is Content.WEB_ARCHIVE:
            message += " A browser can save the page as “HTML only”."
        return Unreadable("format-unknown", message)


def signed_as(data: bytes) -> Content | None:
    """What a file's first bytes say that it is. None for any text."""
    return next((content for signatures, content in _SIGNATURES if data.startswith(signatures)), None)


def _is_binary(text: str) -> bool:
    """Fixed-width exports pad text with zeros, so those alone do not make a file binary."""
    unpadded = text.replace("\x00", "")
    return len(_CONTROLS.findall(unpadded)) * 50 > len(unpadded) or len(unpadded) * 4 < len(text)


def too_large_a_file() -> Unreadable:
    return Unreadable("file-too-big", f"The file is over the limit of {limits.FILE_BYTES >> 20} MB.")


@contextmanager
def seekable(path: Path) -> Iterator[IO[bytes]]:
    """Opens a file. A pipe is copied first, since readers go back to the start."""
    with path.open("rb") as file:
        if file.seekable():
            yield file
        else:  # a pipe
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(file, copy)
                yield copy


def cannot_be_read(fault: OSError) -> Unreadable:
    return Unreadable("file-unreadable", f"The file cannot be read: {fault.strerror}.")
