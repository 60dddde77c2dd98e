"""From bytes to text."""

import codecs
from contextlib import suppress
from typing import IO, NamedTuple

from registry.scoring.findings import Finding, Unreadable, error, warning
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

_CHUNK = 1 << 20
_MARKS = (  # UTF-32's little-endian mark starts with UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
# Python lists these among its codecs, but no file is saved in them.
_NOT_FOR_FILES = frozenset({"idna", "punycode", "unicode-escape", "raw-unicode-escape", "utf-7", "charmap"})


class Encoding(NamedTuple):
    codec: str
    findings: tuple[Finding, ...] = ()


def evident_codec(head: bytes) -> str:
    """What a byte-order mark, or UTF-16's telltale zeros, put beyond doubt. Else empty."""
    for mark, codec in _MARKS:
        if head.startswith(mark):
            return codec
    even, odd, half = head[0:400:2].count(0), head[1:400:2].count(0), len(head[:400]) // 2
    if half >= 4 and max(even, odd) * 2 > half > min(even, odd) * 10:
        return "utf-16-le" if odd > even else "utf-16-be"
    return ""


def choose_encoding(file: IO[bytes], asked: str = "", declared: str = "") -> Encoding:
    """Reads `file` through, in pieces. `asked` is the uploader's choice, `declared` the file's own claim."""
    if asked and not _known(asked):
        message = f"We do not know the encoding {quoted(asked)}. Usual ones are utf-8 and windows-1252."
        raise Unreadable("encoding-unknown", message)
    file.seek(0)
    if codec := evident_codec(file.read(400)) or asked:
        return Encoding(codec) if _fits(file, codec, sure=True) else _misfit(codec)
    # Text in another encoding is hardly ever valid UTF-8, whereas declarations are often wrong.
    if _fits(file, "utf-8"):
        return Encoding("utf-8")
    claimed = _known(declared)
    if claimed and not claimed.startswith("utf"):
        # Programs that say Latin-1 write Windows-1252, which has more letters.
        for codec in ("windows-1252", declared) if claimed == "iso8859-1" else (declared,):
            if _fits(file, codec):
                return Encoding(codec.lower())
    if not _fits(file, "windows-1252"):
        return _misfit("windows-1252")
    message = (
        "The file does not say reliably how its letters are stored, so we read it as Western European "
        "(windows-1252). If names with accents look wrong, it needs another encoding."
    )
    return Encoding("windows-1252", (warning("encoding-guessed", message),))


def decoded(file: IO[bytes], asked: str = "", declared: str = "") -> tuple[str, Encoding]:
    """The whole text, with plain line ends."""
    encoding = choose_encoding(file, asked, declared)
    file.seek(0)
    text = file.read().decode(encoding.codec, "replace").replace("\ufeff", "").rstrip("\x00\x1a")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n"), encoding


def _known(name: str) -> str:
    with suppress(LookupError, ValueError):
        b"text".decode(name, "replace")  # refuses codecs that are not for text
        if (codec := codecs.lookup(name).name) not in _NOT_FOR_FILES:
            return codec
    return ""


def _misfit(codec: str) -> Encoding:
    message = f"Some letters in the file cannot be read as {codec}. It needs another encoding."
    if codecs.lookup(codec).name in ("utf-16", "utf-32"):
        raise Unreadable("encoding-wrong", message)
    return Encoding(codec, (error("encoding-wrong", message),))


def _fits(file: IO[bytes], codec: str, sure: bool = False) -> bool:
    decoder = codecs.getincrementaldecoder(codec)()
    file.seek(0)
    try:
        while chunk := file.read(_CHUNK):
            sure |= not decoder.decode(chunk).isascii()
    except UnicodeError:
        return False
    unfinished = decoder.getstate()[0]
    if unfinished and sure:
        raise Unreadable("cut-off", "The file is cut off: it ends in the middle of a letter. Save it again.")
    return not unfinished
