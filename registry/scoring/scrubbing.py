"""Takes an erased person out of rankings and free text."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from registry.scoring.findings import Finding
from registry.scoring.mends import ChangeNote
from registry.scoring.names import folded_words, same_name, spelling_key
from registry.scoring.ranking import Doubt, Entrant, Member, Ranking
from registry.scoring.wordings import OUR_OWN

ERASED = "[erased]"
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_MOST_WORDS = 6
_LATIN = r"[a-z0-9\u00c0-\u024f]"


def is_wide(letter: str) -> bool:
    """Chinese, Japanese and Korean are written without a gap around a name."""
    return unicodedata.east_asian_width(letter) == "W"


def _whole(term: str) -> str:
    """A pattern for it, except as part of a longer word."""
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
        found, n, spans = list(_WORD.finditer(text)) if self._may_be_in(text) else [], 0, []
        while n < len(found):
            stretches = ((found[n].start(), last.end()) for last in reversed(found[n : n + _MOST_WORDS]))
            span = next((span for span in stretches if self._is_name(text[span[0] : span[1]])), None)
            spans += [span] if span else []
            n += len(_WORD.findall(text[span[0] : span[1]])) if span else 1
        for start, end in reversed(spans):
            text = text[:start] + ERASED + text[end:]
        return text

    def _may_be_in(self, text: str) -> bool:
        """A quick look, since an erasure reads every reason and warning."""
        letters = "".join(folded_words(text)) if self._names else ""
        return any(part[:3] in letters for name in self._names for part in sorted(folded_words(name), key=len)[-1:])

    def _is_name(self, text: str) -> bool:
        key = spelling_key(text)
        return any(key == known and same_name(text, name) for name, known in self._names.items())

    def file_name(self, name: str) -> str:
        return "" if self.words & set(folded_words(name)) else self(name)[:200]

    def findings(self, findings: Iterable[Finding]) -> list[Finding]:
        return in_findings(self, findings)

    def changes(self, changes: Iterable[ChangeNote]) -> list[ChangeNote]:
        return in_changes(self, changes)


def in_notes(scrub: Callable[[str], str], entrant: Entrant) -> Entrant:
    """The notes that are in doubt, such as “playing for Bo Ek”."""

    def scrubbed(doubts: tuple[Doubt, ...]) -> tuple[Doubt, ...]:
        return tuple(doubt._replace(text=scrub(doubt.text)) for doubt in doubts)

    if not (entrant.doubts or any(who.doubts for who in entrant.members)):
        return entrant
    members = tuple(who._replace(doubts=scrubbed(who.doubts)) for who in entrant.members)
    return entrant._replace(members=members, doubts=scrubbed(entrant.doubts))


def in_findings(scrub: Callable[[str], str], findings: Iterable[Finding]) -> list[Finding]:
    return [replace(found, values=in_values(scrub, found.values), where=scrub(found.where)) for found in findings]


def in_values(scrub: Callable[[str], str], values: Any) -> Any:
    """Each text in a finding's values, but for our own words and dates, which its wording needs as they are."""
    if isinstance(values, dict):
        return {name: one if name in OUR_OWN else in_values(scrub, one) for name, one in values.items()}
    if isinstance(values, list):
        return [in_values(scrub, one) for one in values]
    return scrub(values) if isinstance(values, str) else values


def in_changes(scrub: Callable[[str], str], changes: Iterable[ChangeNote]) -> list[ChangeNote]:
    return [ChangeNote(change.code, *map(scrub, change[1:])) for change in changes]


def with_stand_ins(
    ranking: Ranking, stand_in: Callable[[Member], Member | None], erase: bool = True
) -> tuple[Ranking, list[Member]]:
    """The ranking with erased members replaced, and those members as they were written."""
    entrants, found = list(ranking.entrants), []
    for number, entrant in enumerate(entrants):
        others = [stand_in(who) for who in entrant.members]
        if any(others):
            erased = [who for who, other in zip(entrant.members, others, strict=True) if other]
            found += erased
            scrub = Scrub(erased)
            pairs = zip(entrant.members, others, strict=True)
            entrants[number] = entrant._replace(
                members=tuple(
                    other._replace(role=who.role, doubts=who.doubts) if other else who for who, other in pairs
                ),
                # Teams are often named after their captain.
                team=scrub.file_name(entrant.team) if erase else entrant.team,
                where=scrub(entrant.where) if erase else entrant.where,
            )
    if found and erase:
        scrub = Scrub(found)
        entrants = [in_notes(scrub, entrant) for entrant in entrants]
    return (replace(ranking, entrants=tuple(entrants)) if found else ranking), found
