"""The one list of checks. Every way of posting runs all of it, but for the exemptions that are written here."""

import datetime as dt
from collections import ChainMap, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from registry.core import clock
from registry.events.arrivals import HELD_FOR, timing
from registry.events.matching import days_of, starts_with
from registry.intake.applying import Case, Way, case_of
from registry.intake.decisions import LABELS, NewDecision, of_answer, of_edit, of_facts
from registry.intake.matching import key_of, other_day
from registry.intake.records import Namesake, Records, ask_about
from registry.intake.seats import Seats, seats_of, shifts_of, whole_sources
from registry.models import Decision, Event, Organiser, Submission
from registry.scoring import dates, packing
from registry.scoring.awards import Scored
from registry.scoring.dates import spelt
from registry.scoring.doubts import BOARDS, FOR_THE_SECRETARY, WITHDRAWN
from registry.scoring.findings import Finding, error, gravity, question, warning
from registry.scoring.members import account_key
from registry.scoring.mends import ChangeNote, pack_changes
from registry.scoring.names import name_key
from registry.scoring.questions import Question, confirmed, on_record
from registry.scoring.ranking import Award, Kind, Placing, Ranking, Stated


def check_identity(ranking: Ranking, today: dt.date) -> Iterator[Finding]:
    if not ranking.event:
        yield error("event-missing", "The file does not give the event's name.")
    if ranking.end_date is None:
        if not ranking.possible_dates:
            yield error("date-missing", "The file does not give the event's end date.")
    elif ranking.end_date > today:
        yield _in_future(ranking.end_date)
    elif ranking.end_date < dates.EARLIEST:
        yield error("date-invalid", f"The end date, {spelt(ranking.end_date)}, is too long ago to be right.")


def _in_future(day: dt.date) -> Finding:
    return error("date-future", f"The end date, {spelt(day)}, is in the future. Send results once they are final.")


def check_notification(
    in_file: Ranking, event: Event, versions: Sequence[Submission], sent_at: dt.datetime
) -> Iterator[Finding]:
    if not event.live:
        yield error("event-closed", f"This event was {event.get_status_display().lower()}, so it takes no result.")
    if event.result != "posted" and any(version.status in ("rejected", "reversed") for version in versions):
        yield warning("refused-before")
    if event.notified_at is None:
        renamed = in_file.event and name_key(in_file.event) != name_key(event.name)
        if renamed or in_file.end_date not in (None, event.end_date):
            yield warning(
                "event-differs",
                wording="other-day" if other_day(event, in_file) else "",
                id=in_file.event_id,
                other=event.described,
            )
        return
    if not starts_with(event, in_file):
        yield warning("time-differs", time=f"{event.start_time:%H:%M}")
    if in_file.kind and in_file.kind != event.kind:
        if Kind.TEAMS in (in_file.kind, event.kind):  # a teams event's files often rank its pairs too
            yield question("other-event", wording="kind", kind=in_file.kind, notified=event.kind)
        yield warning("kind-differs", kind=in_file.kind, notified=event.kind)
    if in_file.boards and in_file.boards != event.boards:
        yield warning("boards-differ", wording="notified", boards=in_file.boards, notified=event.boards)
    if (day := in_file.end_date) and day != event.end_date:
        if day > clock.today(event.time_zone):
            yield _in_future(day)
        if min(abs((day - played).days) for played in days_of(event)) > 1:  # more than time zones explain
            yield question("other-event", wording="date", day=day.isoformat(), ends=event.end_date.isoformat())
        yield warning(
            "date-differs",
            wording="during" if day in days_of(event) else "",
            day=day.isoformat(),
            ends=event.end_date.isoformat(),
        )
    if in_file.event_id and event.event_id and in_file.event_id.casefold() != event.event_id.casefold():
        yield warning("id-differs", id=in_file.event_id, notified=event.event_id)
    if event.starts_at and sent_at < event.starts_at:
        yield warning("before-start")
    if event.new_starts_at:
        yield warning("move-waiting")
    if event.special_table and event.status == Event.Status.NOTIFIED:
        yield warning("table-unapproved")


def check_timing(end_date: dt.date, zone: str, event: Event | None, sent_at: dt.datetime) -> Iterator[Finding]:
    if not (event and event.excused):
        yield from timing(end_date, zone, event, sent_at)


def check_late_change(before: Submission, paid: Sequence[Placing], placings: Sequence[Placing]) -> Iterator[Finding]:
    """A stand-in file sent on time must not keep the clock stopped for a wholly different result."""
    old, new = _paid_entrants(paid), _paid_entrants(placings)
    if 2 * len(old & new) < max(len(old), len(new)):
        yield warning("late-change", version=before.version, still=len(old & new), paid=len(old), new=len(new - old))


def _paid_entrants(placings: Sequence[Placing]) -> set[frozenset[str]]:
    return {frozenset(map(account_key, placing.entrant.members)) for placing in placings if placing.points}


def _check_sanction(case: Case) -> Iterator[Finding]:
    sanctions = case.records.sanctions
    if case.day and (gap := sanctions.gap(case.day)) and not (case.way is Way.LOAD and sanctions.can_stretch(case.day)):
        # What was posted under a sanction that has since been taken back must still be open to correction.
        yield (warning if case.way is Way.DESK else error)("no-sanction", gap)


def _check_same_ranking(case: Case) -> Iterator[Finding]:
    day = None if case.way is Way.DESK else case.day  # what is posted has been asked about
    reused = any(found.code == "id-reused" for found in case.read_findings)  # it may only correct the date
    entrants = len(case.scored.placings)
    return case.records.check_same_ranking(case.event, case.source.places_digest, day, entrants, reused)


def _check_late_change(case: Case) -> Iterator[Finding]:
    if before := case.replaced_late:
        yield from check_late_change(before, case.records.paid_in(before), case.scored.placings)


def _check_withdrawal(case: Case) -> Iterator[Finding]:
    """A withdrawal holds for every later version. Posting one, once the secretary has said yes, lifts it."""
    numbers = {version.pk: version.version for version in case.records.versions(case.event)}
    for decision in case.records.decisions(case.event):
        if decision.verb == Decision.Verb.WITHDRAW:
            yield question(WITHDRAWN, version=numbers[decision.made_on_id])


class Check(NamedTuple):
    run: Callable[[Case], Iterable[Finding]]
    exempt: Mapping[Way, str] = {}  # with the reason


_NO_EVENT = {Way.TAKE_OVER: "A balance has no event."}
_NOT_BY_STAFF = _NO_EVENT | {Way.DESK: "The secretary is changing it, and knows."}
_NO_DEADLINE = _NOT_BY_STAFF | {Way.LOAD: "Past results are loaded as on time."}

CHECKLIST = {
    "identity": Check(lambda c: check_identity(c.scored.ranking, c.today), _NO_EVENT),
    "sanction": Check(_check_sanction, _NO_EVENT),
    "timing": Check(lambda c: check_timing(c.day, c.zone, c.event, c.sent_at) if c.day else (), _NO_DEADLINE),
    "withdrawal": Check(_check_withdrawal, _NO_EVENT),
    "deaths": Check(lambda c: c.records.check_deaths(c.scored.placings, c.day) if c.day else (), _NO_EVENT),
    "cut-off": Check(lambda c: c.records.check_cut_off(c.scored.placings, c.day) if c.day else (), _NO_EVENT),
    "notification": Check(
        lambda c: check_notification(c.in_file, c.event, c.records.versions(c.event), c.sent_at) if c.event else (),
        _NOT_BY_STAFF,
    ),
    "late change": Check(_check_late_change, _NO_DEADLINE),
    "same ranking": Check(_check_same_ranking, _NO_EVENT),
    "names": Check(lambda c: c.records.check_names(c.paid)),
    "linked": Check(lambda c: c.records.check_linked(c.paid), _NOT_BY_STAFF),
    "namesakes": Check(lambda c: map(ask_about, c.namesakes)),
}


def run_checklist(case: Case) -> list[Finding]:
    due = [check for check in CHECKLIST.values() if case.way not in check.exempt]
    return list(dict.fromkeys(finding for check in due for finding in check.run(case)))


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
    changes: list[ChangeNote]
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
            "packed_changes": pack_changes(self.changes),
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
