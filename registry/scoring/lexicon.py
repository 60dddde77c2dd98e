"""Looks words up in `words.toml`, however they are spelled."""

import re
import tomllib
from collections.abc import Mapping
from functools import lru_cache
from importlib.resources import files

from registry.scoring.names import words

_TABLE: dict[str, dict[str, str]] = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
_LONGEST = 200


class _Letters(dict[int, str]):
    """A table for `str.translate` that folds each letter, working each out only once."""

    def __missing__(self, letter: int) -> str:
        return self.setdefault(letter, "".join(words(chr(letter))))


_LETTERS = _Letters()
_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())


def folded(text: str) -> str:
    """The text without letter case, accents, spaces or punctuation."""
    if text.isascii():
        return text[:_LONGEST].encode().translate(None, _NOT_LETTERS).decode().lower()
    return text[:_LONGEST].translate(_LETTERS)


def spellings(section: str, *meanings: str) -> list[str]:
    """A section's words as the table writes them, for the given meanings or else for all."""
    lists = [_TABLE[section][meaning] for meaning in meanings or _TABLE[section]]
    return [spelling.strip() for written in lists for spelling in written.split(",")]


class Words:
    """One section of the table."""

    def __init__(self, section: str) -> None:
        pairs = [(spelling, meaning) for meaning in _TABLE[section] for spelling in spellings(section, meaning)]
        self.meanings: Mapping[str, str] = {folded(spelling): meaning for spelling, meaning in pairs}
        phrases = {" ?".join(words(spelling)) for spelling, _ in pairs}
        # Chinese has no spaces between its words.
        self._within = f"(?<![a-z0-9])(?:{'|'.join(sorted(phrases, key=len, reverse=True))})(?![a-z0-9])"
        self.within = lru_cache(maxsize=256)(self._meanings_within)  # a file repeats its notes

    def __call__(self, text: str) -> str:
        """What the whole text means. Empty if it is none of these words."""
        return self.meanings.get(folded(text), "")

    def _meanings_within(self, text: str) -> frozenset[str]:
        """The meanings of the words that are somewhere in the text."""
        found = re.findall(self._within, " ".join(words(text)))
        return frozenset(self.meanings[phrase.replace(" ", "")] for phrase in found)


PEOPLE, ROLES, OUT, SEATS = Words("people"), Words("roles"), Words("out"), Words("seats")
