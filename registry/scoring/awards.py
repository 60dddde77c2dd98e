"""Who gets what: final places and points from a ranking."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from registry.scoring import checks
from registry.scoring.doubts import Choice, marked_in
from registry.scoring.findings import Finding, errors, gravity, said_once
from registry.scoring.members import is_phantom, label
from registry.scoring.questions import Ask, Asking, Question
from registry.scoring.ranking import (
    Entrant,
    Placing,
    Ranking,
    Role,
    is_entrant,
)
from registry.scoring.scale import Rounding, Rules, Scale, pooled, scale_for, tied_groups


@lru_cache(maxsize=4096)
def _points(paid: tuple[int, ...], rounding: Rounding, place: int, tied: int) -> int:
    return rounding.apply(pooled(paid, place, tied))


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


@dataclass(frozen=True, slots=True)
class Scored:
    ranking: Ranking  # as its questions have been answered
    scale: Scale
    placings: list[Placing]
    findings: list[Finding]  # with one for each open question
    questions: list[Question] = field(default_factory=list)  # the answered ones too

    @property
    def errors(self) -> list[Finding]:
        return errors(self.findings)


def score(
    ranking: Ranking,
    rules: Rules,
    special: tuple[int, ...] = (),
    found: Iterable[Finding] = (),
    scale: Scale | None = None,
    answers: Mapping[str, str] = {},
    choices: Iterable[Choice] = (),
    ask: Ask = Ask.WHAT_MATTERS,
    as_read: Ranking | None = None,
) -> Scored:
    """`found` is what the reader reported. A given `scale` stands instead of the one that the rules give.

    The `answers` are by their questions' keys. The caller can add `choices` of its own to those in the ranking.
    A mended ranking comes with the one `as_read`, so that a mend changes no question's key.
    """

    def scale_of(ranking: Ranking) -> Scale:
        if scale is None and ranking.kind and ranking.boards:
            return scale_for(ranking.kind, ranking.boards, rules, special)
        return scale or Scale((), rules.rounding)

    choices = [*marked_in(ranking, as_read or ranking, answers), *choices]
    asking = Asking(ranking, found, choices, answers, lambda one: place_entrants(one.entrants, scale_of(one)), ask)
    ranking, placings, findings = asking.ranking, asking.placings, asking.findings
    checked = [
        *checks.check_facts(ranking, rules),
        *checks.check_entrants(ranking),
        *checks.check_places(ranking.entrants),
        *checks.check_people(placings),
        *checks.check_field_sizes(placings),
    ]
    # What the reader could not make out is not reported again as missing.
    faulty = errors(findings)
    rows = {where for finding in faulty for where in (finding.where, *finding.also) if where}
    topics = {finding.code.split("-")[0] for finding in faulty}
    for finding in checked:
        repeated = finding.where in rows if finding.where else finding.code.split("-")[0] in topics
        if not (repeated and finding.code in _FOLLOW_FROM_UNREAD):
            findings.append(finding)
    findings = [*said_once(findings), *(found for asked in asking.questions for found in asked.findings)]
    return Scored(ranking, scale_of(ranking), placings, sorted(findings, key=gravity), asking.questions)


_FOLLOW_FROM_UNREAD = frozenset(
    {"kind-missing", "boards-missing", "place-missing", "members-count", "member-empty", "field-missing"}
)


_ROWS_LISTED = 20
_REASONS = {
    Role.ROBOT: "a robot",
    Role.FILL_IN: "a fill-in",
    Role.UNNAMED: "no named player",
    Role.ABSENT: "did not play",
    Role.NO_SHOW: "played no board",
}


class LeftOut(NamedTuple):
    who: str
    reason: str
    where: str

    def __str__(self) -> str:
        return f"{self.who} ({self.where}): {self.reason}"


def left_out(ranking: Ranking) -> list[LeftOut]:
    """A robot that sits in many seats is listed once."""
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
