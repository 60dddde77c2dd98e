"""The way in: tell a file's format by its content, and read it."""

import io
import logging
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import IO, NamedTuple

from registry.formats import magic
from registry.formats.bbo import extractor, leaderboard
from registry.formats.facts import unless_stated
from registry.formats.finishing import finished
from registry.formats.pbn import reader as pbn
from registry.formats.rows.sheets import SPREADSHEET, TEXT_TABLE
from registry.formats.source import Content, SourceFile, cannot_be_read, seekable
from registry.formats.table import reader as table
from registry.formats.usebio import reader as usebio
from registry.scoring.findings import Unreadable, error
from registry.scoring.ranking import Hints, Reading

logger = logging.getLogger(__name__)


class Reader(NamedTuple):
    """One file format: its name, how to recognise a file of it, and how to read one."""

    format: str  # as users know it
    claims: Callable[[SourceFile], bool]
    read: Callable[
        [SourceFile], Iterator[Reading]
    ]  # one for each event; none if the file turns out to be something else


def _holding(*contents: Content) -> Callable[[SourceFile], bool]:
    return lambda source: source.content in contents


# The first to claim a file reads it, so the results table comes last.
READERS = [
    Reader("Magic Contest page (saved HTML)", magic.claims, magic.read),
    Reader("BBO Extractor CSV", extractor.claims, extractor.read),
    Reader("BBO leaderboard page (saved HTML)", leaderboard.claims, leaderboard.read),
    Reader("PBN", _holding(Content.PBN), pbn.read),
    Reader("USEBIO XML", _holding(Content.XML), usebio.read),
    Reader("Results table (HTML or Excel XML)", _holding(Content.HTML, Content.SHEET_XML), table.read),
    Reader(f"Results table ({SPREADSHEET})", _holding(Content.ZIP, Content.OLD_OFFICE), table.read),
    Reader(f"Results table ({TEXT_TABLE})", _holding(Content.TEXT), table.read),
]
FORMATS = tuple(reader.format for reader in reversed(READERS))


def read(data: bytes, hints: Hints | None = None) -> Reading:
    """Reads a file of one event. Never raises: whatever is wrong is in the findings."""
    try:
        with closing(_readings(io.BytesIO(data), hints or Hints(), many=False)) as readings:
            return next(readings)
    except OSError:
        logger.exception("A temporary file failed")
        return Reading(None, (error("file-unreadable", "The server could not read the file. Try again."),))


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
        source = SourceFile(file, hints, many)
        reader = next((reader for reader in READERS if reader.claims(source)), None)
        if reader is None:
            raise source.not_read(FORMATS)
        count = 0
        for count, reading in enumerate(reader.read(source), 1):
            findings = (source.findings if count == 1 else ()) + unless_stated(reading.findings, hints.stated)
            yield finished(replace(reading, findings=findings, format=reader.format, encoding=source.encoding))
        if not count:
            raise source.not_read(FORMATS)
    except Unreadable as fault:
        yield Reading(None, (fault.finding,))
    except OSError:
        raise
    except Exception:
        logger.exception("A reader failed")
        message = "We could not read this file, and the fault may be ours. Please send it to the secretary."
        yield Reading(None, (error("reader-failed", message),))
