"""The way in: tell a file's format by its content, and read it."""

import io
import logging
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import IO

from registry.formats.bbo import BBO, is_leaderboard, read_leaderboard
from registry.formats.opening import cannot_be_read, content_of, not_read, seekable
from registry.formats.pbn import PBN, read_pbn
from registry.formats.rows.sheets import SPREADSHEET, TEXT_TABLE, open_sheets, page_sheets
from registry.formats.safe_html import parse_page
from registry.formats.sniff import Content
from registry.formats.table.sheets import read_sheets, results_table
from registry.formats.usebio import USEBIO, read_usebio
from registry.scoring.findings import Unreadable, error
from registry.scoring.ranking import Hints, Reading

logger = logging.getLogger(__name__)

_TABLE = f"Results table ({TEXT_TABLE})"
_SPREADSHEET = f"Results table ({SPREADSHEET})"
_MARKUP = "Results table (HTML or Excel XML)"
FORMATS: tuple[str, ...] = (_TABLE, _SPREADSHEET, _MARKUP, USEBIO, PBN, BBO)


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
        content, recognised = content_of(file, streams=many), False
        for reading in _read(file, content, hints, many):
            recognised = True
            yield reading
        if not recognised:
            raise not_read(content, FORMATS)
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


def _read(file: IO[bytes], content: Content, hints: Hints, many: bool) -> Iterator[Reading]:
    """Yields nothing if the file turns out to be in none of our formats."""
    if content is Content.XML:
        yield from read_usebio(file, hints, many)
    elif content is Content.PBN:
        yield from read_pbn(file, hints, many)
    elif content is Content.HTML:
        page = parse_page(file, hints.encoding)
        if is_leaderboard(page.root):
            yield read_leaderboard(page, hints)
        else:
            yield from read_sheets(page_sheets(page, results_table(hints)), hints, _MARKUP, many)
    else:
        name = {Content.TEXT: _TABLE, Content.SHEET_XML: _MARKUP}.get(content, _SPREADSHEET)
        with open_sheets(file, content, results_table(hints), hints.encoding, many) as sheets:
            yield from read_sheets(sheets, hints, name, many)
