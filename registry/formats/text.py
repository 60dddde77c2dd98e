"""How a file's bytes stand for letters. charset-normalizer decides, among the encodings that we allow it."""

import codecs
import re
from contextlib import suppress
from math import inf
from typing import NamedTuple

from charset_normalizer import from_bytes

from registry.scoring.findings import Unreadable
from registry.scoring.text import quoted

ENCODINGS: tuple[tuple[str, str], ...] = (
    ("utf-8", "Unicode (UTF-8)"),
    ("utf-16", "Unicode (UTF-16)"),
    ("windows-1252", "Western European (Windows)"),
    ("windows-1250", "Central European (Windows)"),
    ("windows-1251", "Cyrillic (Windows)"),
    ("windows-1253", "Greek (Windows)"),
    ("windows-1254", "Turkish (Windows)"),
    ("windows-1255", "Hebrew (Windows)"),
    ("windows-1256", "Arabic (Windows)"),
    ("windows-1257", "Baltic (Windows)"),
    ("iso-8859-2", "Central European (ISO)"),
    ("mac-roman", "Western European (older Macs)"),
    ("cp850", "Western European (MS-DOS)"),
    ("gb18030", "Chinese, simplified"),
    ("cp950", "Chinese, traditional"),
    ("cp932", "Japanese"),
    ("cp949", "Korean"),
    ("cp874", "Thai"),
)

_NAMES = {codecs.lookup(name).name: name for name, _ in ENCODINGS} | {"ascii": "utf-8"}
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_WITH_MARK = ["utf_8", "utf_16", "utf_32"]
_UTF_16 = ["utf_16_le", "utf_16_be"]
_DECLARED = re.compile(  # by XML, a web page or PBN
    rb"(?:<meta|<\?xml|% ?Content-type:)[^<>]{0,200}?(?:charset|encoding)\s*=\s*[\"']?([\w.:-]{1,40})", re.I
)
# Python lists these among its codecs, but no file is saved in them.
_NOT_FOR_FILES = frozenset({"idna", "punycode", "unicode-escape", "raw-unicode-escape", "utf-7", "charmap"})


class Encoding(NamedTuple):
    """The encoding in which a file's text is read."""

    codec: str
    guessed: bool = False  # neither the uploader nor the file named it, and many others would fit too


def encoding_of(data: bytes, asked: str = "") -> Encoding | None:
    """The allowed encoding that fits, or None. A byte-order mark outranks `asked`, which is the uploader's choice."""
    chosen, declared = _codec(asked), _declared(data)
    if asked and not chosen:
        message = f"We do not know the encoding {quoted(asked)}. Usual ones are utf-8 and windows-1252."
        raise Unreadable("encoding-unknown", message)
    if data.startswith(_BYTE_ORDER_MARKS):
        allowed = [*_WITH_MARK, chosen or "utf_8"]
    elif chosen:
        allowed = _UTF_16 if chosen == "utf-16" else [chosen]
    else:
        allowed = ["ascii", "utf_8", *_UTF_16, declared or "cp1252"]
    # Columns of names and scores look like chaos to the library, so no amount of it may rule an encoding out.
    matches = from_bytes(data, cp_isolation=allowed, threshold=inf, preemptive_behaviour=False)
    # They come best first, but letters beyond ASCII are never valid UTF-8 by chance.
    best = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if best is None:
        return None
    name = codecs.lookup(best.encoding).name
    return Encoding(_NAMES.get(name, name), guessed=name == "cp1252" and not (chosen or declared))


def wrong_encoding(codec: str = "") -> Unreadable:
    how = f" as {codec}" if codec else ""
    message = f"Some letters in the file cannot be read{how}. It needs another encoding, or it is cut off."
    return Unreadable("encoding-wrong", message)


def _declared(data: bytes) -> str:
    """The code page that the file itself names. A claim of Unicode counts for nothing: that is allowed anyway."""
    match = _DECLARED.search(data, 0, 1 << 14)
    codec = _codec(match[1].decode()) if match else ""
    if codec.startswith(("utf", "ascii")):
        return ""
    return "cp1252" if codec == "iso8859-1" else codec  # programs that say Latin-1 write Windows-1252


def _codec(name: str) -> str:
    """Python's own name for an encoding. Empty if there is none."""
    with suppress(LookupError, ValueError):
        b"text".decode(name, "replace")  # refuses codecs that are not for text
        if (codec := codecs.lookup(name).name) not in _NOT_FOR_FILES:
            return codec.removesuffix("-sig")
    return ""
