"""Everything that the uploader and the secretary are told about a result."""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from registry.core import clock
from registry.intake.checklist import Case, Way, run_checklist
from registry.intake.event_checks import completed, notified_boards
from registry.intake.masks import Masks
from registry.intake.matching import key_of
from registry.intake.records import Namesake, Records
from registry.intake.undoing import FOR_THE_SECRETARY, KEEP, MENDS, Undoing
from registry.models import Event, Organiser, Submission
from registry.scoring import dates, packing
from registry.scoring.awards import paid_awards
from registry.scoring.doubts import BOARDS, has_doubts
from registry.scoring.edits import Change
from registry.scoring.findings import Finding, gravity
from registry.scoring.questions import Question, confirmed, on_record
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
# While the first of each is found, the second is left out.
_SAID_BETTER = (
    ("event-unclear", "unnotified"),
    (BOARDS, "boards-differ"),
    ("other-event", "kind-differs"),
    ("other-event", "date-differs"),
)
_ANSWERABLE = ("entrants", "boards", "kind")


@dataclass(frozen=True)
class Assessment:
    organiser: Organiser
    event: Event | None  # None if it was not notified and is new to us
    in_file: Ranking  # as its questions have been answered
    read_findings: list[Finding]
    changes: list[Change]
    scored: Scored  # completed from the event, with every finding
    namesakes: list[Namesake]
    places_digest: str
    awards_digest: str
    unanswered: tuple[Ranking, list[Change]]  # `in_file` and `changes` before any answer
    ruled: set[str]  # the keys of the questions that are not the organiser's to answer

    @property
    def findings(self) -> list[Finding]:
        return self.scored.findings

    @property
    def errors(self) -> list[Finding]:
        return self.scored.errors

    @property
    def codes(self) -> set[str]:
        return {found.code for found in self.findings} | {asked.code for asked in self.questions}

    @property
    def questions(self) -> list[Question]:
        return self.scored.questions

    @property
    def open_questions(self) -> list[Question]:
        return [asked for asked in self.questions if asked.chosen is None]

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

    def columns_to_wait(self) -> dict[str, Any]:
        """A waiting version keeps its doubts, so that an answer can still be changed."""
        ranking, changes = self.unanswered
        if ranking is self.in_file and changes == self.changes:
            return self.columns()
        unanswered = {"packed_ranking": packing.pack_ranking(ranking), "packed_changes": packing.pack_changes(changes)}
        return self.columns() | unanswered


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
    given: Mapping[str, str] = {},
) -> Case:
    """Keeps erased people out, completes the ranking from its event, applies the answers, and scores it.

    `given` has the uploader's answers that are not on record yet.
    """
    in_file, scrub = records.masks.masked(in_file)
    if scrub:
        read_findings, changes = scrub.findings(read_findings), scrub.changes(changes)
    ranking, read_findings = completed(in_file, event), list(read_findings)
    rules = records.rule_book.on(ranking.end_date or clock.today((event or records.organiser).time_zone))
    answers, found = records.answers(event, given), [one for one in read_findings if one.code != MENDS]
    if has_doubts(ranking):
        answers = records.who_is_a_player | answers
    if way is Way.DESK:  # all this was settled when it was first posted
        ranking, undoing = replace(ranking, places_checked=True), Undoing(ranking, ())
    else:
        mended = [number for one in read_findings if one.code == MENDS for number in one.values]
        versions = records.amended(event)
        if event and mended:
            versions = [*versions, *event.submissions.filter(version__in=mended)]
        undoing = Undoing(ranking, sorted(versions, key=lambda version: version.version))
        found += [*undoing.findings, *notified_boards(in_file, event, rules, found)]
    special = tuple(event.special_table or ()) if event else ()
    scored = score(ranking, rules, special, found, scale, answers, undoing.choices)
    answered, kept = in_file, []
    if chosen := {asked.key: asked.chosen.value for asked in scored.questions if asked.chosen}:
        facts = {name: now for name in _ANSWERABLE if (now := getattr(scored.ranking, name)) != getattr(ranking, name)}
        answered = replace(in_file, **facts)
        kept = [change for key, value in chosen.items() if value == KEEP for change in undoing.kept(key)]
    before = (in_file, list(changes))
    sent_at = sent_at or clock.now()
    return Case(way, records, answered, scored, event, sent_at, read_findings, [*changes, *kept], answers, before)


def checked(case: Case) -> Assessment:
    asked, found = confirmed(run_checklist(case), case.paid, case.answers)
    questions = [*asked, *case.scored.questions]
    findings = [*found, *(one for question in asked for one in question.findings), *case.scored.findings]
    codes = {finding.code for finding in findings}
    said_better = {code for better, code in _SAID_BETTER if better in codes}
    findings = [finding for finding in findings if finding.code not in said_better]
    findings.sort(key=lambda finding: (gravity(finding), finding.code in _ROUTINE))
    changes = [*case.changes, *(change for change in on_record(questions) if change not in case.changes)]
    ruled = case.records.ruled(case.event) | {one.key for one in questions if one.code in FOR_THE_SECRETARY}
    given = (case.records.organiser, case.event, case.in_file, case.read_findings, changes)
    scored, unanswered = replace(case.scored, findings=findings, questions=questions), case.unanswered
    return Assessment(*given, scored, case.namesakes, *case.digests, unanswered or (case.in_file, case.changes), ruled)


def assess(
    organiser: Organiser,
    in_file: Ranking,
    read_findings: Iterable[Finding],
    event: Event | None,
    sent_at: dt.datetime | None = None,
    changes: Sequence[Change] = (),
    masks: Masks | None = None,
    as_written: bool = False,
    answers: Mapping[str, str] = {},
) -> Assessment:
    """A ranking `as_written` in a file may have former ids. A stored one has today's."""
    records = Records(organiser)
    records.masks = masks or records.masks
    in_file = records.with_todays_ids(in_file, completed(in_file, event).end_date) if as_written else in_file
    return checked(case_of(Way.UPLOAD, records, in_file, read_findings, event, sent_at, changes, given=answers))


def reassess(submission: Submission, records: Records | None = None) -> Assessment:
    """A waiting result as things stand now: its event, the sanction or the rules may have changed."""
    event, found = submission.event, packing.unpack_findings(submission.packed_read_findings)
    records = records or Records(event.organiser)
    return checked(
        case_of(Way.UPLOAD, records, submission.ranking, found, event, submission.sent_at, submission.changes)
    )
