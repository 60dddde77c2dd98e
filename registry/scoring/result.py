"""A reading, completed by what was stated about it, checked and scored."""

import datetime as dt
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from registry.scoring import checks
from registry.scoring.awards import Placing, place_entrants
from registry.scoring.doubts import Choice, marked_in
from registry.scoring.findings import Finding, errors, gravity
from registry.scoring.questions import Ask, Asking, Question
from registry.scoring.ranking import Kind, Ranking
from registry.scoring.scale import Rules, Scale, scale_for
from registry.scoring.summaries import said_once


@dataclass(frozen=True, slots=True)
class Stated:
    """Facts that someone supplied. They override the file's."""

    event: str | None = None
    end_date: dt.date | None = None
    kind: Kind | None = None
    boards: int | None = None
    field_size: int | None = None  # of each field, where the file lists only part of it

    def given(self) -> dict[str, Any]:
        values = {fact.name: getattr(self, fact.name) for fact in fields(self)}
        return {name: value for name, value in values.items() if value is not None}

    def packed(self) -> dict[str, int | str]:
        return {name: value if isinstance(value, int) else str(value) for name, value in self.given().items()}

    def over(self, ranking: Ranking) -> Ranking:
        given = self.given()
        if size := given.pop("field_size", None):
            given["entrants"] = tuple(entrant._replace(field_size=size) for entrant in ranking.entrants)
        return replace(ranking, **given) if given else ranking


_FACTS: dict[str, Callable[[Any], Any]] = {"event": str, "end_date": dt.date.fromisoformat, "kind": Kind}


def stated_from(packed: Mapping[str, Any]) -> Stated:
    return Stated(**{name: _FACTS.get(name, int)(value) for name, value in packed.items()})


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
