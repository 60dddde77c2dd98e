"""A reading, completed by what was stated about it, checked and scored."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any

from registry.scoring import checks
from registry.scoring.awards import Placing, place_entrants
from registry.scoring.findings import Finding, Level, errors
from registry.scoring.ranking import Kind, Ranking
from registry.scoring.scale import Rules, Scale, scale_for
from registry.scoring.scores import check_scores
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
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if value is not None}

    def over(self, ranking: Ranking) -> Ranking:
        given = self.given()
        if size := given.pop("field_size", None):
            given["entrants"] = tuple(entrant._replace(field_size=size) for entrant in ranking.entrants)
        return replace(ranking, **given) if given else ranking


@dataclass(frozen=True, slots=True)
class Scored:
    ranking: Ranking
    scale: Scale
    placings: list[Placing]
    findings: list[Finding]

    @property
    def errors(self) -> list[Finding]:
        return errors(self.findings)


def score(
    ranking: Ranking,
    rules: Rules,
    special: tuple[int, ...] = (),
    found: Iterable[Finding] = (),
    scale: Scale | None = None,
) -> Scored:
    """`found` is what the reader reported. A given `scale` stands instead of the one that the rules give."""
    if scale is None and ranking.kind and ranking.boards:
        scale = scale_for(ranking.kind, ranking.boards, rules, special)
    scale = scale or Scale((), rules.rounding)
    placings = place_entrants(ranking.entrants, scale)
    findings = list(found)
    checked = [
        *checks.check_facts(ranking, rules),
        *checks.check_entrants(ranking),
        *checks.check_places(ranking.entrants),
        *checks.check_people(placings),
        *checks.check_field_sizes(placings),
        *check_scores(placings),
    ]
    # What the reader could not make out is not reported again as missing.
    faulty = errors(findings)
    rows = {where for finding in faulty for where in (finding.where, *finding.also) if where}
    topics = {finding.code.split("-")[0] for finding in faulty}
    for finding in checked:
        repeated = finding.where in rows if finding.where else finding.code.split("-")[0] in topics
        if not (repeated and finding.code in _FOLLOW_FROM_UNREAD):
            findings.append(finding)
    findings.sort(key=lambda finding: finding.level is not Level.ERROR)
    return Scored(ranking, scale, placings, said_once(findings))


_FOLLOW_FROM_UNREAD = frozenset(
    {"kind-missing", "boards-missing", "place-missing", "members-count", "member-empty", "field-missing"}
)
