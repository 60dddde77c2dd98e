"""The one list of checks, and the assessment that comes of running it on a scored result.

A check is a function that takes a `Case` and yields findings, and one line in `CHECKLIST`. An error brings its own
sentence; a warning or a question is worded in `scoring/wordings.py`. The checks that need nothing but the ranking are
in `scoring/checks.py`, so that the `score` command runs them too.
"""

import datetime as dt
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from registry.events.arrivals import NEEDS_REASON, timing
from registry.events.matching import days_of, starts_with
from registry.intake.applying import Case, Way, case_of_version, counted_once
from registry.intake.decisions import LABELS, NewDecision, of_answer, of_edit, of_facts
from registry.intake.matching import key_of, other_day
from registry.intake.records import Namesake, Records
from registry.intake.seats import Seats, seats_to_store, shifts_of, whole_sources
from registry.models import Decision, Event, Organiser, Submission
from registry.scoring import dates, packing
from registry.scoring.awards import Scored
from registry.scoring.dates import spelt
from registry.scoring.doubts import BOARDS, DECEASED, FOR_THE_SECRETARY, MOVED_BEFORE_PARTS, WITHDRAWN
from registry.scoring.findings import Finding, error, gravity, question, warning
from registry.scoring.members import account_key, label
from registry.scoring.mends import ChangeNote, pack_changes
from registry.scoring.names import name_key
from registry.scoring.plan import Method, plan_from
from registry.scoring.questions import ResultQuestion, confirmed, on_record
from registry.scoring.ranking import Kind, Member, Placing, Ranking, Role, Stated, awards

# Fewer entrants than this can finish in the same order by chance.
_TELLING_ORDER = 4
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


def check_name_and_date(case: Case) -> Iterator[Finding]:
    ranking = case.scored.ranking
    if not ranking.event:
        yield error("event-missing", "The file does not give the event's name.")
    if ranking.end_date is None:
        if not ranking.possible_dates:
            yield error("date-missing", "The file does not give the event's end date.")
    elif ranking.end_date > case.today:
        yield _in_future(ranking.end_date)
    elif ranking.end_date < dates.EARLIEST:
        yield error("date-invalid", f"The end date, {spelt(ranking.end_date)}, is too long ago to be right.")


def _in_future(day: dt.date) -> Finding:
    return error("date-future", f"The end date, {spelt(day)}, is in the future. Send results once they are final.")


def check_sanction(case: Case) -> Iterator[Finding]:
    sanctions = case.records.sanctions
    if case.day and (gap := sanctions.gap(case.day)) and not (case.way is Way.LOAD and sanctions.can_stretch(case.day)):
        # What was posted under a sanction that has since been taken back must still be open to correction.
        yield (warning if case.way is Way.DESK else error)("no-sanction", gap)


def check_timing(case: Case) -> Iterator[Finding]:
    """Reports a result that is late or was not notified, unless the secretary has accepted that."""
    if case.day and not (case.event and case.event.excused):
        yield from timing(case.day, case.zone, case.event, case.sent_at)


def check_withdrawal(case: Case) -> Iterator[Finding]:
    """Asks about a result whose event has a withdrawal in force.

    A withdrawal holds for every later version. Posting one, once the secretary has said yes, lifts it.
    """
    numbers = {version.pk: version.version for version in case.versions}
    for decision in case.records.decisions(case.event):
        if decision.verb == Decision.Verb.WITHDRAW and decision.topic != Decision.OF_A_LOAD:
            yield question(WITHDRAWN, version=numbers[decision.made_on_id])


def check_deaths(case: Case) -> Iterator[Finding]:
    """A warning for each player who had died, unless an open question already says so."""
    if case.day and (dead := {key for key, died_on in case.records.deaths.items() if died_on < case.day}):
        unanswered = [one for one in case.scored.questions if one.code == DECEASED and not one.chosen]
        dead -= {account_key(who) for one in unanswered for who in one.people}
        for placing in case.scored.placings:
            for who in placing.entrant.members:
                if account_key(who) in dead:
                    yield warning("player-deceased", where=placing.entrant.where, who=label(who))


def check_cut_off(case: Case) -> Iterator[Finding]:
    """Warns of an event that ended before a cut-off date, since opening balances may already count it."""
    if case.day and case.day < case.records.latest_cut_off:
        left_out = sum(award.member.role is Role.COUNTED for award in awards(case.scored.placings))
        count = len(case.records.already_counted(case.paid, case.day)) + left_out
        if count or case.day < (case.records.organiser.cut_off or case.day):
            yield warning("before-cut-off", players=count)


def check_event(case: Case) -> Iterator[Finding]:
    """Whether the event takes a result, and whether the file agrees with what we know of it."""
    event, in_file = case.event, case.in_file
    if event is None:
        return
    if not event.live:
        yield error("event-closed", f"This event was {event.get_status_display().lower()}, so it takes no result.")
    refused = ("rejected",) if case.records.load_undone(event) else ("rejected", "reversed")
    if event.result != "posted" and any(version.status in refused for version in case.versions):
        yield warning("refused-before")
    renamed = in_file.event and name_key(in_file.event) != name_key(event.name)
    if event.notified_at:
        yield from _against_notification(case, event)
    elif renamed or in_file.end_date not in (None, event.end_date):
        yield warning(
            "event-differs",
            wording="other-day" if other_day(event, in_file) else "",
            id=in_file.event_id,
            other=event.described,
        )


def _against_notification(case: Case, event: Event) -> Iterator[Finding]:
    in_file = case.in_file
    if not starts_with(event, in_file):
        yield warning("time-differs", time=f"{event.start_time:%H:%M}")
    plan = case.source.made_of and plan_from(case.source.made_of["plan"])
    festival = plan and plan.method is Method.BEST  # which ranks individuals, whatever was played
    if in_file.kind and in_file.kind != event.kind and not festival:
        if Kind.TEAMS in (in_file.kind, event.kind):  # a teams event's files often rank its pairs too
            yield question("other-event", wording="kind", kind=in_file.kind, notified=event.kind)
        yield warning("kind-differs", kind=in_file.kind, notified=event.kind)
    if in_file.boards and in_file.boards != event.boards:
        yield warning("boards-differ", wording="notified", boards=in_file.boards, notified=event.boards)
    if (day := in_file.end_date) and day != event.end_date:
        days, ends = days_of(event), event.end_date.isoformat()
        if day > case.today:
            yield _in_future(day)
        if min(abs((day - played).days) for played in days) > 1:  # more than time zones explain
            yield question("other-event", wording="date", day=day.isoformat(), ends=ends)
        yield warning("date-differs", wording="during" if day in days else "", day=day.isoformat(), ends=ends)
    if in_file.event_id and event.event_id and in_file.event_id.casefold() != event.event_id.casefold():
        yield warning("id-differs", id=in_file.event_id, notified=event.event_id)
    if event.starts_at and case.sent_at < event.starts_at:
        yield warning("before-start")
    if event.new_starts_at:
        yield warning("move-waiting")
    if event.has_typed_table and event.status == Event.Status.NOTIFIED:
        yield warning("table-unapproved")


def check_late_change(case: Case) -> Iterator[Finding]:
    """Warns if a version sent after the deadline pays mostly other entrants than the one that it is held against.

    A placeholder sent on time must not keep the clock stopped for a wholly different result.
    """
    if before := _held_against(case):
        old, new = _paid_entrants(case.records.paid_in(before)), _paid_entrants(case.scored.placings)
        still = len(old & new)
        if 2 * still < max(len(old), len(new)):
            yield warning("late-change", version=before.version, still=still, paid=len(old), new=len(new - old))


def _held_against(case: Case) -> Submission | None:
    """The version that one sent after the deadline is compared with: the posted one, or else the last on time."""
    event, sent_at = case.event, case.sent_at
    if event is None or sent_at < event.deadline:
        return None
    earlier = [version for version in reversed(case.versions) if version.sent_at < sent_at]
    posted = [version for version in earlier if version.status == Submission.Status.POSTED]
    return next(iter(posted or [version for version in earlier if version.sent_at < event.deadline]), None)


def _paid_entrants(placings: Sequence[Placing]) -> set[frozenset[str]]:
    return {frozenset(map(account_key, placing.entrant.members)) for placing in placings if placing.points}


def check_same_ranking(case: Case) -> Iterator[Finding]:
    """The very same ranking for another event is a question if that is of nearly the same day, and else a warning."""
    twins = case.records.sent_for_others(case.source.places_digest, case.event)
    day = None if case.way is Way.DESK else case.day  # what is posted has been asked about
    same_id = any(found.code == "id-reused" for found in case.read_findings)  # it may only correct the date
    near = [other for ended, other in twins if day and (same_id or abs((ended - day).days) <= 1)]
    if near and len(case.scored.placings) >= _TELLING_ORDER:
        yield question("same-ranking", other=near[0])
    elif twins:
        yield warning("same-ranking", other=twins[0][1])


def check_names(case: Case) -> Iterator[Finding]:
    return case.records.names_that_differ(case.paid)


def check_linked(case: Case) -> Iterator[Finding]:
    """Asks if two ids that both earn belong to one player."""
    players = case.records.players_of(case.paid)
    first: dict[int, Member] = {}
    for who, placing, _ in case.paid:
        player = players[account_key(who)]
        if player and account_key(other := first.setdefault(player, who)) != account_key(who):
            yield question("one-player-twice", where=placing.entrant.where, who=label(other), other=label(who))


def check_moved_before_parts(case: Case) -> Iterator[Finding]:
    """Asks about a place that was mended in a single file, since that file may now be only the qualifier."""
    made = [(edit, change) for edit, change in (*case.outcomes, *case.ruling_outcomes) if edit and edit.other]
    if not (made and case.source.made_of):
        return
    files = {version.pk for version in case.versions if not version.made_of}
    earlier = [one for one in case.records.decisions(case.event) if one.made_on_id in files]
    moved = {(one.verb, account_key(who)) for one in earlier for who in one.lineup}
    for edit, change in made:
        if change and any((edit.verb, account_key(who)) in moved for who in edit.people):
            yield question(MOVED_BEFORE_PARTS, where=change.where)
            return


def check_namesakes(case: Case) -> Iterator[Finding]:
    return (namesake.finding for namesake in case.namesakes)


_NOT_AT_THE_DESK = {Way.DESK: "The secretary is changing it, and knows."}
_ONLY_UPLOADS = _NOT_AT_THE_DESK | {Way.LOAD: "Past results are loaded as on time."}

# Each check, with the ways of posting that skip it and why. Every other way runs it.
CHECKLIST: dict[Callable[[Case], Iterable[Finding]], Mapping[Way, str]] = {
    check_name_and_date: {},
    check_sanction: {},
    check_timing: _ONLY_UPLOADS,
    check_withdrawal: {},
    check_deaths: {},
    check_cut_off: {},
    check_event: _NOT_AT_THE_DESK,
    check_late_change: _ONLY_UPLOADS,
    check_same_ranking: {},
    check_names: {},
    check_linked: _NOT_AT_THE_DESK,
    check_moved_before_parts: {},
    check_namesakes: {},
}


@dataclass(frozen=True)
class Assessment:
    """All that the uploader and the secretary are told about a result. Pass it on: nothing here runs a check again."""

    case: Case
    checked: list[Finding]  # as the checklist gave them
    scored: Scored  # the case's, with the checklist's findings and questions too
    changes: list[ChangeNote]  # the case's, and the answers

    @classmethod
    def of(cls, case: Case, checked: list[Finding]) -> "Assessment":
        asked, found = confirmed(checked, case.paid, case.answers)
        findings = [*found, *(finding for one in asked for finding in one.findings), *case.scored.findings]
        codes = {finding.code for finding in findings}
        said_better = {code for better, code in _SAID_BETTER if better in codes}
        findings = [finding for finding in findings if finding.code not in said_better]
        findings.sort(key=lambda finding: (gravity(finding), finding.code in _ROUTINE))
        scored = replace(case.scored, findings=findings, questions=[*asked, *case.scored.questions])
        return cls(case, checked, scored, [*case.changes, *on_record(scored.questions)])

    def counted_once(self) -> "Assessment":
        """This assessment without the awards that their winners' opening balances already cover."""
        return self.of(counted_once(self.case), self.checked)

    @property
    def organiser(self) -> Organiser:
        return self.case.records.organiser

    @property
    def event(self) -> Event | None:
        return self.case.event

    @property
    def in_file(self) -> Ranking:
        return self.case.in_file

    @property
    def namesakes(self) -> list[Namesake]:
        return self.case.namesakes

    @property
    def time_zone(self) -> str:
        return self.case.zone

    @property
    def findings(self) -> list[Finding]:
        return self.scored.findings

    @property
    def errors(self) -> list[Finding]:
        return self.scored.errors

    @property
    def questions(self) -> list[ResultQuestion]:
        return self.scored.questions

    @property
    def open_questions(self) -> list[ResultQuestion]:
        return [asked for asked in self.questions if asked.chosen is None]

    @property
    def ruled(self) -> set[str]:
        """The keys of the questions that are not the organiser's to answer."""
        return {*self.case.rulings.answers, *(one.key for one in self.questions if one.code in FOR_THE_SECRETARY)}

    @property
    def codes(self) -> set[str]:
        return {found.code for found in self.findings} | {asked.code for asked in self.questions}

    @property
    def correction(self) -> bool:
        return self.event is not None and self.event.result == Event.Result.POSTED

    @property
    def held(self) -> bool:
        """Whether the secretary must give a reason to approve it."""
        return self.correction or bool(self.codes & NEEDS_REASON)

    @cached_property
    def awards_digest(self) -> str:
        return packing.awards_digest(self.case.paid, self.scored.ranking.end_date)

    @property
    def as_seen(self) -> str:
        """Stands for what the secretary is shown: these awards, in place of that posted version."""
        posted = [one.pk for one in self.case.versions if one.status == Submission.Status.POSTED]
        return f"{self.awards_digest}:{posted}"

    @property
    def last_day_on_time(self) -> dt.date | None:
        day = self.scored.ranking.end_date
        return dates.last_day_on_time(day) if day and day < dates.LATEST else None

    def columns(self) -> dict[str, Any]:
        """What a version stores of this. Its `source_id` is empty if the file's seats are not stored yet."""
        case, scored, codes = self.case, self.scored, self.codes
        source, read = case.source, case.source.ranking
        facts = {name: value for name in LABELS if (value := getattr(case.in_file, name)) != getattr(read, name)}
        return {
            "source_id": source.pk,
            "made_of": source.made_of,
            "file_key": key_of(case.chosen.stated.over(replace(read, entrants=()))),
            "file_facts": source.file_facts(),
            "places_digest": source.places_digest,
            "stated": Stated(**facts).packed(),
            "field_sizes": {placing.entrant.field: placing.field_size for placing in scored.placings},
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
            "late": "late" in codes,
            "unnotified": "unnotified" in codes,
            "correction": self.correction,
            "held": self.held,
        }

    def seats(self) -> Seats:
        return seats_to_store(self.case.source, self.in_file)

    def decisions(self) -> list[NewDecision]:
        """The organiser's decisions, to be stored with a new file."""
        case = self.case
        if case.source.pk:
            return []
        encoding = case.chosen.encoding
        return [
            *([NewDecision(Decision.Verb.ENCODING.value, value=encoding)] if encoding else []),
            *of_facts(case.chosen.stated, case.source.ranking),
            *(of_edit(outcome.placed) for outcome in case.outcomes if outcome.placed),
            *(of_answer(one, one.chosen.value) for one in self.questions if one.chosen and one.key not in self.ruled),
        ]


def assess(case: Case) -> Assessment:
    """Runs the checklist. Nothing else does."""
    due = [check for check, skipped_by in CHECKLIST.items() if case.way not in skipped_by]
    found = dict.fromkeys(finding for check in due for finding in check(case))
    return Assessment.of(case, list(found))


def reassess(version: Submission) -> Assessment:
    """A stored version as things stand now: its event, the sanction or the rules may have changed."""
    source = whole_sources([version])[version.pk]
    return assess(case_of_version(Records(version.event.organiser), source, version))


def reassess_each(versions: Collection[Submission]) -> Iterator[tuple[Submission, Assessment]]:
    """Reassesses versions of different events, in as many queries as one takes, as long as they fit in memory.

    Each is checked only when its turn comes, so the caller can have the records `remember` those before it.
    """
    records = Records.of_each(version.event.organiser for version in versions)
    for batch in _fitting_in_memory(versions):
        shared, sources = records[batch[0].event.organiser_id].shared, whole_sources(batch)
        shared.look_up_events(one.event_id for one in batch)
        cases = [case_of_version(records[one.event.organiser_id], sources[one.pk], one) for one in batch]
        shared.look_up_people((case.records.organiser.pk, award.member) for case in cases for award in case.paid)
        shared.look_up_rankings(one.places_digest for one in batch)
        shared.look_up_paid(filter(None, map(_held_against, cases)))
        yield from zip(batch, map(assess, cases), strict=True)


def _fitting_in_memory(versions: Iterable[Submission]) -> list[list[Submission]]:
    batches: list[list[Submission]] = []
    for version in versions:
        if not batches or version.entrants + sum(one.entrants for one in batches[-1]) > _ENTRANTS_AT_ONCE:
            batches.append([])
        batches[-1].append(version)
    return batches
