"""The way in: tell a file's format by its content, and read it."""

import io
import logging
import shutil
import tempfile
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import IO, NamedTuple

from registry.formats import limits
from registry.formats.delimited import open_sheet
from registry.formats.findings import Unreadable, error
from registry.formats.layout import vocabulary
from registry.formats.ranking import Hints, Reading
from registry.formats.sniff import HEAD, Content, sniff
from registry.formats.table import read_table
from registry.formats.usebio import USEBIO, read_usebio

logger = logging.getLogger(__name__)

_TABLE = "Results table (CSV or pasted text)"


class _Format(NamedTuple):
    name: str
    # Takes the file, the hints and whether several events are welcome.
    # Yields nothing if the file turns out not to be in its format.
    read: Callable[[IO[bytes], Hints, bool], Iterator[Reading]]
    streams: bool = False


def _read_text(file: IO[bytes], hints: Hints, many: bool) -> Iterator[Reading]:
    if sheet := open_sheet(file, vocabulary(hints.columns), hints.encoding):
        yield from read_table(sheet, hints, _TABLE, many)


_READERS = {
    Content.TEXT: _Format(_TABLE, _read_text, streams=True),
    Content.XML: _Format(USEBIO, read_usebio),
}
FORMATS: tuple[str, ...] = tuple(dict.fromkeys(reader.name for reader in _READERS.values()))


def read(data: bytes, hints: Hints | None = None) -> Reading:
    """One event. Never raises: whatever is wrong is in the findings."""
    with closing(_readings(io.BytesIO(data), hints or Hints(), many=False)) as readings:
        return next(readings)


def read_events(path: Path, hints: Hints | None = None) -> Iterator[Reading]:
    """A reading for each event, in the order of their first rows; always at least one.

    Errors of the whole file come in a reading without a ranking. Its warnings come only once.
    """
    try:
        with ExitStack() as stack:
            file: IO[bytes] = stack.enter_context(path.open("rb"))
            if not file.seekable():  # a pipe
                pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(pipe, file)
            yield from _readings(file, hints or Hints(), many=True)
    except OSError as fault:
        yield Reading(None, (error("file-unreadable", f"The file cannot be read: {fault.strerror}."),))


def _readings(file: IO[bytes], hints: Hints, many: bool) -> Generator[Reading, None, None]:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    content = sniff(file.read(HEAD))
    reader, recognised = _READERS.get(content), False
    try:
        if size > limits.FILE_BYTES and not (many and reader and reader.streams):
            raise Unreadable("file-too-big", f"The file is over the limit of {limits.FILE_BYTES >> 20} MB.")
        if content is Content.EMPTY:
            raise Unreadable("file-empty", "The file is empty.")
        for reading in reader.read(file, hints, many) if reader else ():
            recognised = True
            yield reading
        if not recognised:
            raise _not_read(content)
    except Unreadable as fault:
        yield Reading(None, (fault.finding,))
    except OSError:
        if many:
            raise
        logger.exception("A temporary file failed")
        yield Reading(None, (error("file-unreadable", "The server could not read the file. Try again."),))
    except Exception:
        logger.exception("A reader failed")
        message = "We could not read this file, and the fault may be ours. Please send it to the secretary."
        yield Reading(None, (error("reader-failed", message),))


def _not_read(content: Content) -> Unreadable:
    what = {Content.TEXT: "text, but not a table", Content.XML: "XML, but not USEBIO"}.get(content, content)
    message = f"This file is {what}. The formats that we read are: {'; '.join(FORMATS)}."
    if content in (Content.ZIP, Content.OLD_OFFICE):
        message += " A spreadsheet program can save a table as CSV."
    return Unreadable("format-unknown", message)
