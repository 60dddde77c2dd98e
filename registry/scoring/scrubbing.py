"""Takes an erased person's names and ids out of free text, findings and the notes of changes."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from registry.scoring.findings import Finding
from registry.scoring.mends import ChangeNote
from registry.scoring.names import folded_words, same_name, spelling_key
from registry.scoring.ranking import Member
from registry.scoring.wordings import OUR_OWN

ERASED = "[erased]"
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_MOST_WORDS = 6
_LATIN = r"[a-z0-9\u00c0-\u024f]"


def is_wide(letter: str) -> bool:
    """Whether it is Chinese, Japanese or Korean, which are written without a gap around a name."""
    return unicodedata.east_asian_width(letter) == "W"


def _whole(term: str) -> str:
    """A pattern for the term, except as part of a longer word."""
    if all(map(is_wide, letters := "".join(term.split()))):
        return r"\s*".join(letters)
    words = r"[\W_]+".join(map(re.escape, term.split()))
    return rf"(?<!{_LATIN}){words}(?!{_LATIN})"


class Scrub:
    """Replaces whole names and ids. One too short to mean only this person in a sentence is left, unless `short_too`.

    A name is found however it is spelt, and in any order of its words.
    """

    def __init__(self, people: Iterable[Member], short_too: bool = False) -> None:
        people = list(people)
        names = {who.name for who in people if len(who.name) >= 3 or not who.name.isascii()}
        ids = {who.id for who in people if len(who.id) >= (5 if who.id.isdigit() else 4)}
        terms = {term for who in people for term in (who.id, who.name)} if short_too else names | ids
        self.terms = sorted(filter(str.strip, terms), key=len, reverse=True)
        self.words = {word for who in people for word in folded_words(who.name) if len(word) > 2}
        self._names = {name: spelling_key(name) for name in names if len(spelling_key(name)) > 4}
        self._pattern = re.compile("|".join(map(_whole, self.terms)) or "(?!)", re.IGNORECASE)

    def __call__(self, text: str) -> str:
        text = self._pattern.sub(ERASED, text)
        spans = list(self._other_spellings(text)) if self._may_be_in(text) else []
        for start, end in reversed(spans):
            text = text[:start] + ERASED + text[end:]
        return text

    def _other_spellings(self, text: str) -> Iterator[tuple[int, int]]:
        """The start and the end of each longest run of words that is one of the names."""
        words, done = list(_WORD.finditer(text)), 0
        for n, first in enumerate(words):
            for last in reversed(words[n : n + _MOST_WORDS]):
                if first.start() >= done and self._is_name(text[first.start() : last.end()]):
                    done = last.end()
                    yield first.start(), done

    def _may_be_in(self, text: str) -> bool:
        """Whether one of the names may be in the text. It is a quick look, since an erasure reads every text."""
        letters = "".join(folded_words(text)) if self._names else ""
        return any(part[:3] in letters for name in self._names for part in sorted(folded_words(name), key=len)[-1:])

    def _is_name(self, text: str) -> bool:
        key = spelling_key(text)
        return any(key == known and same_name(text, name) for name, known in self._names.items())

    def file_name(self, name: str) -> str:
        """A file's or a team's name, scrubbed. It is empty if it has any word of the erased person's."""
        return "" if self.words & set(folded_words(name)) else self(name)[:200]


def in_findings(scrub: Callable[[str], str], findings: Iterable[Finding]) -> list[Finding]:
    return [replace(found, values=in_values(scrub, found.values), where=scrub(found.where)) for found in findings]


def in_values(scrub: Callable[[str], str], values: Any) -> Any:
    """Scrubs each text in a finding's values, but for our own words and dates, which its wording needs whole."""
    if isinstance(values, dict):
        return {name: one if name in OUR_OWN else in_values(scrub, one) for name, one in values.items()}
    if isinstance(values, list):
        return [in_values(scrub, one) for one in values]
    return scrub(values) if isinstance(values, str) else values


def in_changes(scrub: Callable[[str], str], changes: Iterable[ChangeNote]) -> list[ChangeNote]:
    return [ChangeNote(change.code, *map(scrub, change[1:])) for change in changes]
