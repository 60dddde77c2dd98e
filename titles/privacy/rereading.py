"""Looks for a person in a stored file, without the options that it was loaded with: they are not kept."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import fields
from encodings.aliases import aliases
from pathlib import Path
from typing import NamedTuple

from registry.formats.reading import read_events
from registry.formats.text import ENCODINGS
from registry.scoring.ranking import Hints, Member, Stated

# Only the members matter here, so no fault in an event's facts may stop a reader.
_FACTS = frozenset(field.name for field in fields(Stated))


class _Look(NamedTuple):
    found: bool
    whole: bool  # every event was read
    sure: bool  # of its letters beyond ASCII


def file_names(path: Path, is_them: Callable[[Member], bool], spellings: Collection[str]) -> bool | None:
    """None if the file cannot be read, so that nobody can tell."""
    first = _look(path, "", is_them)
    if first.found:
        return True
    whole = first.whole
    for codec in () if first.sure and whole else _codecs_for(spellings):
        look = _look(path, codec, is_them)
        if look.found:
            return True
        whole |= look.whole
    for codec, _ in ENCODINGS:
        if whole:
            break
        found, whole, _sure = _look(path, codec, is_them)
        if found:
            return True
    return False if whole else None


def _look(path: Path, codec: str, is_them: Callable[[Member], bool]) -> _Look:
    whole = sure = True
    for reading in read_events(path, Hints(encoding=codec, stated=_FACTS)):
        entrants = reading.ranking.entrants if reading.ranking else ()
        if any(is_them(who) for entrant in entrants for who in entrant.members):
            return _Look(True, whole, sure)
        whole &= reading.ranking is not None
        sure &= not reading.encoding or reading.encoding.lower().startswith("utf")
        sure &= not any(finding.code.startswith("encoding-") for finding in reading.findings)
    return _Look(False, whole, sure)


def _codecs_for(spellings: Collection[str]) -> list[str]:
    """One for each way in which their letters beyond ASCII can be stored."""
    letters = sorted({letter for text in spellings for letter in text + text.swapcase() if not letter.isascii()})
    ways: dict[tuple[bytes, ...], str] = {}
    for codec in (*(codec for codec, _ in ENCODINGS), *sorted(set(aliases.values()))):
        with suppress(LookupError):  # not for text, or not on this system
            stored = tuple(letter.encode(codec, "ignore") for letter in letters)
            if any(stored) and "a,".encode(codec) == b"a,":
                ways.setdefault(stored, codec)
    return list(ways.values())
