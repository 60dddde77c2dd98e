"""From bytes to text."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from math import inf
from typing import IO, NamedTuple

from charset_normalizer import from_bytes

from registry.scoring.findings import Finding, Unreadable, errors, warning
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
_BLOCK = 1 << 18
_DECLARED = re.compile(  # by XML, a web page or PBN
    rb"(?:<meta|<\?xml|% ?Content-type:)[^<>]{0,200}?(?:charset|encoding)\s*=\s*[\"']?([\w.:-]{1,40})", re.I
)
_WIDE = re.compile(rb"(?:[\t-~]\0){3}")  # without such zeros, almost any bytes would pass for Chinese in UTF-16
# Python lists these among its codecs, but no file is saved in them.
_NOT_FOR_FILES = frozenset({"idna", "punycode", "unicode-escape", "raw-unicode-escape", "utf-7", "charmap"})


class Encoding(NamedTuple):
    codec: str
    findings: tuple[Finding, ...] = ()

    @property
    def errors(self) -> str:
        """Letters are replaced only in a file that is already refused, so that its names can still be shown."""
        return "replace" if errors(self.findings) else "strict"


def choose_encoding(file: IO[bytes], asked: str = "", declared: str = "") -> Encoding:
    """`asked` is the uploader's choice, `declared` the file's own claim. Only a sample is judged: see `undecodable`."""
    if asked and not _known(asked):
        message = f"We do not know the encoding {quoted(asked)}. Usual ones are utf-8 and windows-1252."
        raise Unreadable("encoding-unknown", message)
    # Programs that say Latin-1 write Windows-1252, which has more letters.
    claimed = "" if _known(declared).startswith(("utf", "ascii")) else _known(declared)
    other = _known(asked) or ("cp1252" if claimed in ("", "iso8859-1") else claimed)
    sample = _sample(file)
    allowed = [other] if asked and not sample.startswith(codecs.BOM_UTF8) else ["ascii", "utf_8", other]
    wide = b"\0" in sample and _WIDE.search(sample)
    allowed = ["utf_16", "utf_32", *(["utf_16_le", "utf_16_be"] if wide else allowed)]
    # Columns of names and scores look like chaos to the library, so no amount of it rules an encoding out.
    # It only tells the two orders of bytes apart. Otherwise the library need not spend its time measuring it.
    steps, size = (5, 512) if wide else (1, 32)
    found = from_bytes(sample, steps, size, cp_isolation=allowed, threshold=inf, preemptive_behaviour=False)
    match = min(found, key=lambda match: match.encoding != "utf_8", default=None)  # never valid by chance
    name = codecs.lookup(match.encoding if match else other).name
    codec = _NAMES.get(name, name)
    if match is None:
        return Encoding("utf-8" if name in ("utf-16", "utf-32") else codec, (_misfit(codec).finding,))
    guessed = codec == "windows-1252" and not (asked or claimed)
    return Encoding(codec, (warning("encoding-guessed"),) if guessed else ())


def decoded(file: IO[bytes], asked: str = "", declared: str = "") -> tuple[str, Encoding]:
    """The whole text, with plain line ends."""
    file.seek(0)
    own = _DECLARED.search(file.read(1 << 14))
    encoding = choose_encoding(file, asked, declared or (own[1].decode() if own else ""))
    file.seek(0)
    with undecodable(encoding.codec):
        text = file.read().decode(encoding.codec, encoding.errors).replace("\ufeff", "").rstrip("\x00\x1a")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n"), encoding


@contextmanager
def undecodable(codec: str) -> Iterator[None]:
    """Around any decoding, for the bytes that the sample did not show."""
    try:
        yield
    except UnicodeError as fault:
        if re.search("end of data|truncated|incomplete", str(fault)):
            message = "The file is cut off: it ends in the middle of a letter. Save it again."
            raise Unreadable("cut-off", message) from None
        raise _misfit(codec) from None


def _sample(file: IO[bytes]) -> bytes:
    """From the first block that has more than ASCII, to a point where a letter ends in any encoding."""
    file.seek(0)
    first = file.read(_BLOCK)
    blocks = chain([first], iter(lambda: file.read(_BLOCK), b""))
    block = next((block for block in blocks if not block.isascii()), first) + file.read(_BLOCK)
    end = next((n for n in range(len(block) // 4 * 4, 0, -4) if block[n - 4 : n].isascii()), 0)
    return block if block[:end].isascii() else block[:end]


def _known(name: str) -> str:
    with suppress(LookupError, ValueError):
        b"text".decode(name, "replace")  # refuses codecs that are not for text
        if (codec := codecs.lookup(name).name) not in _NOT_FOR_FILES:
            return codec.removesuffix("-sig")
    return ""


def _misfit(codec: str) -> Unreadable:
    message = f"Some letters in the file cannot be read as {codec}. It needs another encoding."
    return Unreadable("encoding-wrong", message)
