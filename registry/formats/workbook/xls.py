"""What must be known about an older Office file besides its cells."""

import re
import struct
from itertools import islice
from pathlib import Path

from registry.formats.workbook import damaged, locked
from registry.formats.workbook.cells import cell_name

_CODES = rb"[\x00\x07\x0f\x17\x1d\x24\x2a]"
# A BOOLERR record that holds an error, or a FORMULA record whose result is one.
_ERROR_CELL = re.compile(
    rb"\x05\x02\x08\x00(...\x00)..%b\x01|\x06\x00..(...\x00)..\x02.%b...\xff\xff" % (_CODES, _CODES), re.S
)


def checked_xls(original: Path) -> Path | None:
    """The file under the name that the library needs. None if it is no workbook."""
    data = original.read_bytes()

    def has(stream: str) -> bool:
        return f"{stream}\0".encode("utf-16-le") in data

    if has("EncryptedPackage"):  # a locked XLSX comes in this older wrapping
        raise locked()
    if has("Root Entry") and not any(map(has, ("Workbook", "Book", "WORKBOOK", "BOOK"))):
        return None
    if has("WordDocument"):  # which can have a workbook embedded
        return None
    if len(data) < 512:
        raise damaged()
    return original.rename(original.with_suffix(".xls"))


def lost_errors(data: bytes) -> list[str]:
    """The first few cells that hold such as #N/A, since the library reads those as empty."""
    return [cell_name(*struct.unpack("<HH", m[1] or m[2])) for m in islice(_ERROR_CELL.finditer(data), 6)]
