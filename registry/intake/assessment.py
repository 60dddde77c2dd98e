"""Everything that the uploader and the secretary are told about a result."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from registry.core import clock
from registry.intake import event_checks, record_checks
from registry.intake.masks import Masks
from registry.intake.matching import key_of
from registry.intake.record_checks import Namesake
from registry.intake.sanctions import Cover
from registry.models import Event, Organiser, Submission
from registry.models.rules import RuleBook
from registry.scoring import dates, packing
from registry.scoring.awards import paid_awards
from registry.scoring.edits import Change, Verb
from registry.scoring.findings import Finding, Level, error, errors
from registry.scoring.members import account_key
from registry.scoring.ranking import Member, Ranking
from registry.scoring.result import Scored, score

# The secretary must give a reason to approve a result that has one of these.
HELD_FOR = frozenset(
    {"late", "unnotified", "same-ranking", "late-change", "refused-before", "before-cut-off", "player-banned"}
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


def distinct_keys(changes: Iterable[Change]) -> set[str]:
    """The name-only accounts that the uploader has said are not their namesakes."""
    return {account_key(Member("", change.before)) for change in changes if change.code == Verb.DISTINCT}


def assess(
    organiser: Organiser,
    in_file: Ranking,
    read_findings: Iterable[Finding],
    event: Event | None,
    sent_at: dt.datetime | None = None,
    changes: Sequence[Change] = (),
    masks: Masks | None = None,
) -> Assessment:
    sent_at, read_findings = sent_at or clock.now(), list(read_findings)
    in_file, scrub = (masks or Masks(organiser)).masked(in_file)
    if scrub:
        read_findings, changes = scrub.findings(read_findings), scrub.changes(changes)
    ranking, zone = event_checks.completed(in_file, event), (event or organiser).time_zone
    today = clock.today(zone)
    special = tuple(event.special_table or ()) if event else ()
    scored = score(ranking, RuleBook().on(ranking.end_date or today), special, read_findings)
    places_digest, awards_digest = packing.digests(scored.placings, ranking.end_date)
    namesakes = record_checks.find_namesakes(organiser, scored.placings, distinct_keys(changes))

    findings = list(event_checks.check_identity(ranking, today))
    if ranking.end_date and not any(finding.code.startswith("date-") for finding in errors(findings)):
        if gap := Cover(organiser).gap(ranking.end_date):
            findings.append(error("no-sanction", gap))
        findings += event_checks.check_timing(ranking.end_date, zone, event, sent_at)
        findings += record_checks.check_bans(organiser, scored.placings, ranking.end_date)
        findings += record_checks.check_cut_off(organiser, scored.placings, ranking.end_date)
    if event:
        findings += record_checks.check_staff_changes(event)
        findings += event_checks.check_notification(in_file, event, sent_at)
        findings += record_checks.check_late_change(event, scored.placings, sent_at)
    findings += record_checks.check_same_ranking(organiser, event, places_digest)
    findings += record_checks.check_names(organiser, scored.placings)
    findings += map(record_checks.ask_about, namesakes)
    findings = [*dict.fromkeys(findings), *scored.findings]
    if any(finding.code == "event-unclear" for finding in findings):
        findings = [finding for finding in findings if finding.code != "unnotified"]
    findings.sort(key=lambda finding: (finding.level is not Level.ERROR, finding.code in _ROUTINE))
    scored = replace(scored, findings=findings)
    return Assessment(
        organiser,
        event,
        in_file,
        read_findings,
        list(changes),
        scored,
        namesakes,
        places_digest,
        awards_digest,
    )


def reassess(submission: Submission) -> Assessment:
    """A waiting result as things stand now: its event, the sanction or the rules may have changed."""
    event = submission.event
    found = packing.unpack_findings(submission.packed_read_findings)
    return assess(event.organiser, submission.ranking, found, event, submission.sent_at, submission.changes)
