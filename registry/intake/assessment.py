"""Everything that the uploader and the secretary are told about a result."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from registry.core import clock
from registry.intake.checklist import Case, Way, run_checklist
from registry.intake.event_checks import completed
from registry.intake.masks import Masks
from registry.intake.matching import key_of
from registry.intake.records import Namesake, Records
from registry.models import Event, Organiser, Submission
from registry.scoring import dates, packing
from registry.scoring.awards import paid_awards
from registry.scoring.edits import Change
from registry.scoring.findings import Finding, Level
from registry.scoring.ranking import Ranking
from registry.scoring.result import Scored, score
from registry.scoring.scale import Scale

# The secretary must give a reason to approve a result that has one of these.
HELD_FOR = frozenset(
    {
        "late",
        "unnotified",
        "same-ranking",
        "late-change",
        "refused-before",
        "before-cut-off",
        "player-banned",
        "player-deceased",
    }
)

# These come last, so that they hide nothing about the ranking itself.
_ROUTINE = frozenset({"late", "unnotified", "encoding-guessed", "no-id"})


@dataclass(frozen=True)
class Assessment:
    organiser: Organiser
    event: Event | None  # None if it was not notified and is new to us
    in_file: Ranking
    read_findings: list[Finding]
    changes: list[Change]
    scored: Scored  # completed from the event, with every finding
    namesakes: list[Namesake]
    places_digest: str
    awards_digest: str

    @property
    def findings(self) -> list[Finding]:
        return self.scored.findings

    @property
    def errors(self) -> list[Finding]:
        return self.scored.errors

    @property
    def codes(self) -> set[str]:
        return {finding.code for finding in self.findings}

    @property
    def correction(self) -> bool:
        return self.event is not None and self.event.result == Event.Result.POSTED

    @property
    def held(self) -> bool:
        return self.correction or bool(self.codes & HELD_FOR)

    @property
    def as_seen(self) -> str:
        """Stands for what the secretary is shown: these awards, in place of that posted version."""
        posted = self.event and self.event.submissions.posted().values_list("pk", flat=True).first()
        return f"{self.awards_digest}:{posted}"

    @property
    def time_zone(self) -> str:
        return (self.event or self.organiser).time_zone

    @property
    def last_day_on_time(self) -> dt.date | None:
        day = self.scored.ranking.end_date
        return dates.last_day_on_time(day) if day and day < dates.LATEST else None

    def columns(self) -> dict[str, Any]:
        """What a submission stores of this."""
        return {
            **scored_columns(self.in_file, self.scored, self.read_findings),
            "packed_changes": packing.pack_changes(self.changes),
            "places_digest": self.places_digest,
            "awards_digest": self.awards_digest,
            "late": "late" in self.codes,
            "unnotified": "unnotified" in self.codes,
            "correction": self.correction,
            "held": self.held,
        }


def scored_columns(in_file: Ranking, scored: Scored, read_findings: Iterable[Finding]) -> dict[str, Any]:
    return {
        "file_key": key_of(in_file),
        "end_date": scored.ranking.end_date,
        "kind": str(scored.ranking.kind),
        "boards": scored.ranking.boards,
        "entrants": len(scored.placings),
        "points": sum(award.points for award in paid_awards(scored.placings)),
        "warnings": len(scored.findings),
        "packed_scale": packing.pack_scale(scored.scale),
        "packed_findings": packing.pack_findings(scored.findings),
        "packed_read_findings": packing.pack_findings(read_findings),
        "packed_ranking": packing.pack_ranking(in_file),
    }


def case_of(
    way: Way,
    records: Records,
    in_file: Ranking,
    read_findings: Iterable[Finding],
    event: Event | None,
    sent_at: dt.datetime | None = None,
    changes: Sequence[Change] = (),
    scale: Scale | None = None,
) -> Case:
    """Keeps erased people out, completes the ranking from its event, and scores it."""
    in_file, scrub = records.masks.masked(in_file)
    if scrub:
        read_findings, changes = scrub.findings(read_findings), scrub.changes(changes)
    ranking, read_findings = completed(in_file, event), list(read_findings)
    rules = records.rule_book.on(ranking.end_date or clock.today((event or records.organiser).time_zone))
    scored = score(ranking, rules, tuple(event.special_table or ()) if event else (), read_findings, scale)
    return Case(way, records, in_file, scored, event, sent_at or clock.now(), read_findings, list(changes))


def checked(case: Case) -> Assessment:
    findings = [*run_checklist(case), *case.scored.findings]
    if any(finding.code == "event-unclear" for finding in findings):
        findings = [finding for finding in findings if finding.code != "unnotified"]
    findings.sort(key=lambda finding: (finding.level is not Level.ERROR, finding.code in _ROUTINE))
    given = (case.records.organiser, case.event, case.in_file, case.read_findings, case.changes)
    return Assessment(*given, replace(case.scored, findings=findings), case.namesakes, *case.digests)


def assess(
    organiser: Organiser,
    in_file: Ranking,
    read_findings: Iterable[Finding],
    event: Event | None,
    sent_at: dt.datetime | None = None,
    changes: Sequence[Change] = (),
    masks: Masks | None = None,
    as_written: bool = False,
) -> Assessment:
    """A ranking `as_written` in a file may have former ids. A stored one has today's."""
    records = Records(organiser)
    records.masks = masks or records.masks
    in_file = records.with_todays_ids(in_file, completed(in_file, event).end_date) if as_written else in_file
    return checked(case_of(Way.UPLOAD, records, in_file, read_findings, event, sent_at, changes))


def reassess(submission: Submission, records: Records | None = None) -> Assessment:
    """A waiting result as things stand now: its event, the sanction or the rules may have changed."""
    event, found = submission.event, packing.unpack_findings(submission.packed_read_findings)
    records = records or Records(event.organiser)
    return checked(
        case_of(Way.UPLOAD, records, submission.ranking, found, event, submission.sent_at, submission.changes)
    )
