"""What a file is, told by its first bytes and never by its name."""

import io
import re
from enum import StrEnum

from registry.formats.text import choose_encoding

HEAD = 16_384


class Content(StrEnum):
    """Each value finishes the sentence "This file is ..."."""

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


def beginning(head: bytes) -> str:
    """Good enough to recognise markup by, whatever the encoding."""
    return head.decode(choose_encoding(io.BytesIO(head)).codec, "replace").lstrip("\ufeff \t\r\n")


def sniff(head: bytes) -> Content:
    for signatures, content in _SIGNATURES:
        if head.startswith(signatures):
            return content
    text = beginning(head)
    if not text and len(head) < HEAD:
        return Content.EMPTY
    for pattern, content in _PATTERNS:
        if pattern.search(text):
            return content
    # Fixed-width exports pad text with zeros, so those alone do not make a file binary.
    unpadded = text.replace("\x00", "")
    binary = len(_CONTROLS.findall(unpadded)) * 50 > len(unpadded) or len(unpadded) * 4 < len(text)
    return Content.BINARY if binary else Content.TEXT
