"""Takes an erased person out of rankings and free text."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from registry.scoring.edits import Change
from registry.scoring.findings import Finding
from registry.scoring.names import words
from registry.scoring.ranking import Member, Ranking

ERASED = "[erased]"


class Scrub:
    """Replaces whole names and ids. One too short to mean only this person in a sentence is left."""

    def __init__(self, people: Iterable[Member]) -> None:
        people = list(people)
        names = {who.name for who in people if len(who.name) >= 3 or not who.name.isascii()}
        ids = {who.id for who in people if len(who.id) >= (5 if who.id.isdigit() else 4)}
        self.terms = sorted(names | ids, key=len, reverse=True)
        self.words = {word for who in people for word in words(who.name) if len(word) > 2}
        either = "|".join(r"[\W_]+".join(map(re.escape, term.split())) for term in self.terms) or "(?!)"
        self._pattern = re.compile(rf"(?<![a-z0-9])(?:{either})(?![a-z0-9])", re.IGNORECASE)

    def __call__(self, text: str) -> str:
        return self._pattern.sub(ERASED, text)

    def file_name(self, name: str) -> str:
        return "" if self.words & set(words(name)) else self(name)[:200]

    def findings(self, findings: Iterable[Finding]) -> list[Finding]:
        return [replace(found, message=self(found.message), where=self(found.where)) for found in findings]

    def changes(self, changes: Iterable[Change]) -> list[Change]:
        return [Change(change.code, *map(self, change[1:])) for change in changes]


def with_stand_ins(ranking: Ranking, stand_in: Callable[[Member], Member | None]) -> tuple[Ranking, list[Member]]:
    """The ranking with erased members replaced, and those members as they were written."""
    entrants, found = list(ranking.entrants), []
    for number, entrant in enumerate(entrants):
        others = [stand_in(who) for who in entrant.members]
        if erased := [who for who, other in zip(entrant.members, others, strict=True) if other]:
            found += erased
            scrub = Scrub(erased)
            pairs = zip(entrant.members, others, strict=True)
            entrants[number] = entrant._replace(
                members=tuple(other._replace(role=who.role) if other else who for who, other in pairs),
                # Teams are often named after their captain.
                team=scrub.file_name(entrant.team),
                where=scrub(entrant.where),
            )
    return (replace(ranking, entrants=tuple(entrants)) if found else ranking), found
