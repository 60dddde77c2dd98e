"""Everything that the uploader and the secretary are told about a result."""

import datetime as dt
from collections import ChainMap, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from registry.events.arrivals import HELD_FOR
from registry.intake.applying import case_of
from registry.intake.checklist import Case, Way, run_checklist
from registry.intake.choices import LABELS
from registry.intake.decisions import NewDecision, of_answer, of_edit, of_facts
from registry.intake.matching import key_of
from registry.intake.records import Namesake, Records
from registry.intake.sources import whole_sources
from registry.intake.storing import Seats, seats_of, shifts_of
from registry.models import Decision, Event, Organiser, Submission
from registry.scoring import dates, packing
from registry.scoring.awards import Award
from registry.scoring.doubts import BOARDS, FOR_THE_SECRETARY
from registry.scoring.edits import Change
from registry.scoring.findings import Finding, gravity
from registry.scoring.questions import Question, confirmed, on_record
from registry.scoring.ranking import Ranking
from registry.scoring.result import Scored, Stated

# These come last, so that they hide nothing about the ranking itself.
_ROUTINE = frozenset({"late", "unnotified", "encoding-guessed", "no-id"})
# While the first of each is found, the second is left out.
_SAID_BETTER = (
    ("event-unclear", "unnotified"),
    (BOARDS, "boards-differ"),
    ("other-event", "kind-differs"),
    ("other-event", "date-differs"),
)
_ENTRANTS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Assessment:
    case: Case
    scored: Scored  # completed from the event, with every finding
    changes: list[Change]
    ruled: set[str]  # the keys of the questions that are not the organiser's to answer

    @property
    def organiser(self) -> Organiser:
        return self.case.records.organiser

    @property
    def event(self) -> Event | None:
        """None if it was not notified and is new to us."""
        return self.case.event

    @property
    def in_file(self) -> Ranking:
        return self.case.in_file

    @property
    def namesakes(self) -> list[Namesake]:
        return self.case.namesakes

    @cached_property
    def awards_digest(self) -> str:
        return packing.awards_digest(self.case.paid, self.scored.ranking.end_date)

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
        posted = [one.pk for one in self.case.records.versions(self.event) if one.status == Submission.Status.POSTED]
        return f"{self.awards_digest}:{posted}"

    @property
    def time_zone(self) -> str:
        return self.case.zone

    @property
    def last_day_on_time(self) -> dt.date | None:
        day = self.scored.ranking.end_date
        return dates.last_day_on_time(day) if day and day < dates.LATEST else None

    def columns(self) -> dict[str, Any]:
        """What a version stores of this. Its `source_id` is empty if the file's seats are not stored yet."""
        case, scored = self.case, self.scored
        source, read = case.source, case.source.ranking
        facts = {name: value for name in LABELS if (value := getattr(case.in_file, name)) != getattr(read, name)}
        sizes = {placing.entrant.field: placing.field_size for placing in scored.placings}
        return {
            "source_id": source.pk,
            "file_key": key_of(case.chosen.stated.over(replace(read, entrants=()))),
            "file_facts": source.file_facts(),
            "places_digest": source.places_digest,
            "stated": Stated(**facts).packed(),
            "field_sizes": sizes,
            "shifts": shifts_of(source, case.in_file),
            "end_date": scored.ranking.end_date,
            "kind": str(scored.ranking.kind),
            "boards": scored.ranking.boards,
            "entrants": len(scored.placings) + sum((source.unlisted or {}).values()),
            "points": sum(award.points for award in case.paid),
            "warnings": len(scored.findings),
            "packed_scale": packing.pack_scale(scored.scale),
            "packed_findings": packing.pack_findings(scored.findings),
            "packed_read_findings": packing.pack_findings(case.read_findings),
            "packed_changes": packing.pack_changes(self.changes),
            "late": "late" in self.codes,
            "unnotified": "unnotified" in self.codes,
            "correction": self.correction,
            "held": self.held,
        }

    def seats(self) -> Seats:
        return seats_of(self.case.source, self.in_file)

    def decisions(self) -> list[NewDecision]:
        """The organiser's, to be kept with a new file."""
        case = self.case
        if case.source.pk:
            return []
        encoding = [NewDecision(Decision.Verb.ENCODING.value, value=case.chosen.encoding)] * bool(case.chosen.encoding)
        return [
            *encoding,
            *of_facts(case.chosen.stated, case.source.ranking),
            *(of_edit(outcome.placed) for outcome in case.outcomes if outcome.placed),
            *(of_answer(one, one.chosen.value) for one in self.questions if one.chosen and one.key not in self.ruled),
        ]


def checked(case: Case) -> Assessment:
    asked, found = confirmed(run_checklist(case), case.paid, case.answers)
    questions = [*asked, *case.scored.questions]
    findings = [*found, *(one for question in asked for one in question.findings), *case.scored.findings]
    codes = {finding.code for finding in findings}
    said_better = {code for better, code in _SAID_BETTER if better in codes}
    findings = [finding for finding in findings if finding.code not in said_better]
    findings.sort(key=lambda finding: (gravity(finding), finding.code in _ROUTINE))
    ruled = {*case.rulings.answers, *(one.key for one in questions if one.code in FOR_THE_SECRETARY)}
    scored = replace(case.scored, findings=findings, questions=questions)
    return Assessment(case, scored, [*case.changes, *on_record(questions)], ruled)


def stored_cases(
    versions: Sequence[Submission], records: Mapping[int, Records], count_once: bool = False
) -> list[Case]:
    """As things stand now: an event, the sanction or the rules may have changed. `records` are as `of_each` gives."""
    shared = next(iter(records.values()))
    shared.look_up_events(version.event_id for version in versions)
    sources = ChainMap(whole_sources([one for one in versions if one.pk not in shared.sources]), shared.sources)
    cases = [
        case_of(
            Way.UPLOAD, records[one.event.organiser_id], sources[one.pk], one.event, version=one, count_once=count_once
        )
        for one in versions
    ]
    paid: dict[Records, list[Award]] = defaultdict(list)
    for case in cases:
        paid[case.records] += case.paid
    Records.look_up_each(paid, (one.places_digest for one in versions))
    shared.look_up_paid(filter(None, (case.replaced_late for case in cases)))
    return cases


def reassess(submission: Submission, records: Records | None = None, count_once: bool = False) -> Assessment:
    organiser = submission.event.organiser
    return checked(stored_cases([submission], {organiser.pk: records or Records(organiser)}, count_once)[0])


def reassess_each(versions: Collection[Submission]) -> Iterator[tuple[Submission, Assessment]]:
    """Of different events, in as many queries as one takes, as long as they fit in memory together."""
    batches: list[list[Submission]] = []
    for version in versions:
        if not batches or version.entrants + sum(one.entrants for one in batches[-1]) > _ENTRANTS_AT_ONCE:
            batches.append([])
        batches[-1].append(version)
    records = Records.of_each(version.event.organiser for version in versions)
    for some in batches:
        yield from zip(some, map(checked, stored_cases(some, records)), strict=True)
