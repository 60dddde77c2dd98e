"""The way in: tell a file's format by its content, and read it."""

import io
import logging
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import IO

from registry.formats import bbo, magic, pbn, usebio
from registry.formats.bbo import extractor
from registry.formats.finishing import finished
from registry.formats.opening import Source, cannot_be_read, content_of, not_read, seekable
from registry.formats.table import sheets
from registry.scoring.findings import Unreadable, error
from registry.scoring.ranking import Hints, Reading

logger = logging.getLogger(__name__)

# The first to claim a file reads it. The results table claims whatever is left.
READERS = [magic.READER, extractor.READER, bbo.READER, pbn.READER, usebio.READER, sheets.READER]
FORMATS: tuple[str, ...] = tuple(name for reader in reversed(READERS) for name in reader.formats)


def read(data: bytes, hints: Hints | None = None) -> Reading:
    """One event. Never raises: whatever is wrong is in the findings."""
    with closing(_readings(io.BytesIO(data), hints or Hints(), many=False)) as readings:
        return next(readings)


def read_events(path: Path, hints: Hints | None = None) -> Iterator[Reading]:
    """A reading for each event, in the order of their first rows; always at least one.

    Errors of the whole file come in a reading without a ranking. Its warnings come only once.
    """
    try:
        with seekable(path) as file:
            yield from _readings(file, hints or Hints(), many=True)
    except OSError as fault:
        yield Reading(None, (cannot_be_read(fault).finding,))


def _readings(file: IO[bytes], hints: Hints, many: bool) -> Generator[Reading, None, None]:
    try:
        source, recognised = Source(file, content_of(file, streams=many), hints, many), False
        for reading in next(reader for reader in READERS if reader.claims(source)).read(source):
            recognised = True
            yield finished(reading)
        if not recognised:
            raise not_read(source.content, FORMATS)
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
