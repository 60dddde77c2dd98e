"""Who gets what: a ranking is placed and paid, with its questions asked and its own checks run."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from registry.scoring.checks import check_ranking, check_smallest_field
from registry.scoring.doubts import Choice, marked_in
from registry.scoring.findings import Finding, errors, gravity, said_once
from registry.scoring.members import is_phantom, label
from registry.scoring.mends import ChangeNote, Edit
from registry.scoring.moves import move_notes
from registry.scoring.questions import Ask, Asking, ResultQuestion
from registry.scoring.ranking import (
    Entrant,
    Placing,
    Ranking,
    Role,
    is_entrant,
)
from registry.scoring.scale import Rounding, Rules, Scale, SpecialTable, pooled, scale_for, tied_groups

_ROWS_LISTED = 20
_REASONS = {
    Role.ROBOT: "a robot",
    Role.FILL_IN: "a fill-in",
    Role.UNNAMED: "no named player",
    Role.ABSENT: "did not play",
    Role.NO_SHOW: "played no board",
}


@dataclass(frozen=True, slots=True)
class Scored:
    """A ranking with its places and points, and all that there is to say about it."""

    ranking: Ranking  # as its questions have been answered
    scale: Scale
    placings: list[Placing]
    findings: list[Finding]  # with one for each open question
    questions: list[ResultQuestion] = field(default_factory=list)  # the answered ones too
    moved: list[ChangeNote | None] = field(default_factory=list)  # what each move changed

    @property
    def errors(self) -> list[Finding]:
        return errors(self.findings)


def score(
    ranking: Ranking,
    rules: Rules,
    special: SpecialTable | None = None,
    found: Iterable[Finding] = (),
    scale: Scale | None = None,
    answers: Mapping[str, str] = {},
    choices: Iterable[Choice] = (),
    ask: Ask = Ask.WHAT_MATTERS,
    as_read: Ranking | None = None,
    moves: Sequence[Edit] = (),
) -> Scored:
    """Places and pays a ranking as its questions are answered, and checks it.

    `found` is what the reader reported. A given `scale` stands instead of the one that the rules and a `special` table
    give. The `answers` are by their questions' keys, and the caller can add `choices` to those that the reader marked.
    A mended ranking comes with the one `as_read`, so that a mend changes no question's key. Its `moves` are
    made here. The places are checked without them, so that numbering a field again hides no missing row.
    """

    def scale_of(ranking: Ranking) -> Scale:
        if scale is None and ranking.kind and ranking.boards:
            return scale_for(ranking.kind, ranking.boards, rules, special)
        return scale or Scale((), rules.rounding)

    choices = [*marked_in(ranking, as_read or ranking, answers), *choices]
    asking = Asking(
        ranking, found, choices, answers, lambda one: place_entrants(one.entrants, scale_of(one)), ask, moves
    )
    ranking, unmoved, placings = asking.ranking, asking.unmoved, asking.placings
    findings = said_once([*asking.findings, *check_ranking(unmoved, placings, rules, errors(asking.findings))])
    findings += check_smallest_field(placings, scale_of(ranking))
    findings += [finding for asked in asking.questions for finding in asked.findings]
    findings.sort(key=gravity)
    return Scored(ranking, scale_of(ranking), placings, findings, asking.questions, move_notes(unmoved, moves))


def place_entrants(entrants: Sequence[Entrant], scale: Scale) -> list[Placing]:
    """Every real entrant, field by field, best first, with the disqualified last."""
    fields: dict[str, list[int]] = defaultdict(list)
    for number, entrant in enumerate(entrants):
        if is_entrant(entrant):
            fields[entrant.field].append(number)
    placings: list[Placing] = []
    for _, numbers in sorted(fields.items(), reverse=True):
        size = max(len(numbers), entrants[numbers[0]].field_size)
        paid = scale.paid(size)
        ranked = [n for n in numbers if not entrants[n].disqualified]
        for place, group in tied_groups(ranked, lambda n: entrants[n].place or 0):
            points = _points(paid, scale.rounding, place, len(group)) if place <= len(paid) else 0
            placings += [Placing(entrants[n], n, place, len(group), size, points) for n in group]
        placings += [Placing(entrants[n], n, None, 1, size, 0) for n in numbers if entrants[n].disqualified]
    return placings


@lru_cache(maxsize=4096)
def _points(paid: tuple[int, ...], rounding: Rounding, place: int, tied: int) -> int:
    return rounding.apply(pooled(paid, place, tied))


class LeftOut(NamedTuple):
    """Someone whom a file names but who can earn nothing, with the reason."""

    who: str
    reason: str
    where: str

    def __str__(self) -> str:
        return f"{self.who} ({self.where}): {self.reason}"


def left_out(ranking: Ranking) -> list[LeftOut]:
    """Everyone who can earn nothing. A robot that sits in many seats is listed once."""
    rows: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for entrant in ranking.entrants:
        for who in entrant.members:
            if who.role in _REASONS:
                phantom = who.role is Role.FILL_IN and is_phantom(who.name or who.id)
                reason = "a phantom" if phantom else _REASONS[who.role]
                reason += "" if is_entrant(entrant) else ", so the entry is not counted and those below move up"
                rows[label(who), reason][entrant.where] = None
    return [LeftOut(who, reason, _listed(list(where))) for (who, reason), where in rows.items()]


def _listed(rows: list[str]) -> str:
    more = f", and {len(rows) - _ROWS_LISTED:,} more" if len(rows) > _ROWS_LISTED else ""
    return ", ".join(rows[:_ROWS_LISTED]) + more
