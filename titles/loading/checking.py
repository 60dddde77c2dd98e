"""The first pass of a bulk load: every event of every file is scored, checked and compared with what is on record."""

import datetime as dt
import hashlib
import pickle
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any, NamedTuple

from django.db.models import Count, Q

from registry.core import progress
from registry.core.refusal import Refusal
from registry.formats.archives import GivenFile
from registry.formats.reading import read_events
from registry.intake import matching
from registry.intake.applying import Case, Way, case_of_file
from registry.intake.checklist import assess
from registry.intake.decisions import Choices, carried_over
from registry.intake.matching import key_of
from registry.intake.records import Records
from registry.intake.waiting import bring_up_to_date
from registry.models import Decision, Event, Load, Organiser, Submission
from registry.models.results import rankings_of
from registry.organisers.sanctions import NEW
from registry.scoring.awards import place_entrants
from registry.scoring.dates import spelt
from registry.scoring.doubts import WITHDRAWN
from registry.scoring.findings import Finding, Level, error, errors, question, warning
from registry.scoring.packing import outcome_digest
from registry.scoring.questions import ANSWERED_NO
from registry.scoring.ranking import Hints, Ranking, Reading, Stated, stated_from
from titles.ledger.posting import Checked, PaidLine, event_columns
from titles.loading.tally import Fate, Tally
from titles.standings.life_titles import TitleChoice

# Small enough that a batch soon gives the write lock back.
EVENTS_AT_ONCE, ENTRANTS_AT_ONCE = 500, 10_000
# A result with one of these is left waiting at the desk.
_HELD_FOR = {"before-cut-off", "player-deceased"}
_TABLE_FIRST = error("table-unapproved", "Decide on this event's special table first.")
_FILE_FAULTY = error("file-faulty", "Another part of this file has an error, so this event may be incomplete.")
_TWICE = error("event-twice", "This event comes twice in these files, with different results.")
_LACKING = {
    "kind": error("kind-missing", "The file does not say whether this is pairs, individual or teams."),
    "boards": error("boards-missing", "The file does not say how many boards were played."),
}
_DAY = dt.timedelta(days=1)
# A ranking with the id that it is stored under, its event if we have that, and what there is to say of the match.
_Identified = tuple[Ranking, Event | None, tuple[Finding, ...]]


@dataclass(frozen=True)
class FileAnswers:
    """What the secretary has said of one file. A fact counts only for those of its events that lack it."""

    event: str = ""
    end_date: str = ""
    kind: str = ""
    boards: int | None = None
    day_first: bool | None = None
    encoding: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    doubts: Mapping[str, str] = field(default_factory=dict)  # by their questions' keys
    replace: bool = False

    def lacking_in(self, ranking: Ranking, *facts: str) -> Stated:
        given = {name: getattr(self, name) for name in facts if getattr(ranking, name) in (None, "")}
        return stated_from({name: value for name, value in given.items() if value})


@dataclass
class LoadRequest:
    """The options of `import_results`, and what the desk adds to them."""

    code: str  # the organiser's
    paths: Sequence[Path]
    stated: Stated
    hints: Hints
    replace: bool = False
    dry_run: bool = False  # the caller rolls it back, so it keeps no file, and only warns of a probable mistake
    report: Callable[[str, list[Finding]], None] = lambda about, findings: None
    progress: Callable[[str], None] = lambda message: None
    titles: TitleChoice = TitleChoice.NOT_MADE
    no_year_starts: bool = False
    new_organiser: bool = False
    # Only from the desk.
    load: Load | None = None
    names: Sequence[str] = ()  # of the `paths`, as they were uploaded. Clutter among those is passed over too
    scratch: Path | None = None  # where zips are unpacked, in place of the system's folder
    answers: Mapping[int, FileAnswers] = field(default_factory=dict)  # by position among the unpacked files
    leave_refused: bool = False  # an error does not stop the other events
    go_on: Callable[[], None] = lambda: None  # it raises a `Refusal` to stop the load between two batches

    def answers_for(self, file: int) -> FileAnswers:
        return self.answers.get(file) or FileAnswers()

    def hints_for(self, file: int) -> Hints:
        said = self.answers.get(file)
        return Hints(said.encoding, said.columns, day_first=said.day_first) if said else self.hints

    def may_replace(self, file: int) -> bool:
        return self.replace or self.answers_for(file).replace


class Batch(NamedTuple):
    """Checked results of one file, which the second pass posts together."""

    file: int  # its position among the checker's `files`
    sha256: str
    events: list[Checked]
    outcomes: list[str]  # the `outcome_digest` of each


class _Source(NamedTuple):
    """Where an event is in the load."""

    file: int
    event: str  # its name and date, to begin a message with
    reading: Reading


class Checker:
    """Runs the first pass. It writes what it has checked to `spool`, so that files of any size fit in memory."""

    def __init__(
        self, request: LoadRequest, files: Sequence[GivenFile], spool: IO[bytes], distrusted: Collection[Any] = ()
    ) -> None:
        self.request, self.files, self.spool, self.tally = request, files, spool, Tally()
        # The files and events that are refused from the start, and those that passed before their fault showed.
        self.distrusted, self.found_out = distrusted, set[Any]()
        self.organiser = Organiser.objects.filter(code=request.code).first()
        self.records = Records(self.organiser or Organiser(pk=NEW, time_zone="UTC"))
        self.relied_on = relied_on(self.records)
        self.notified = self.records.organiser.events.exclude(notified_at=None).exists()
        self.naming_erased: set[int] = set()
        self.events_in: Counter[int] = Counter()
        self.seen: dict[str | int, str] = {}  # the outcome of each event, by its number or else its key
        self.span: tuple[dt.date, dt.date] | None = None
        self.days: set[dt.date] = set()  # of every result, even one that is on record
        self.first_use: dict[str, dt.date] = {}  # by the key of an event id: the day that it stands for here
        self.count = self.to_post = self.corrections = self.skipped = self.still_held = self.faulty = self.spooled = 0

    def check(self) -> None:
        for number, file in enumerate(progress.through(self.files, "Checking the files")):
            if file.clutter:
                self.tally.add(Fate.PASSED_OVER, number, "", file.clutter)
            elif file.fault:
                self._check_batch(number, "", [Reading(None, (file.fault,))])
            else:
                self._check_file(number, file.path)
        for what, count in Counter(file.clutter for file in self.files if file.clutter).items():
            self.request.report("", [warning("passed-over", files=count, what=what)])
        if self.faulty and not self.request.leave_refused:
            raise Refusal(f"Nothing was loaded: there are errors in {self.faulty:,} of {self.count:,} events.")

    def _check_file(self, number: int, path: Path) -> None:
        unread = read = False
        try:
            with path.open("rb") as file:
                sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            for readings in _batched(read_events(path, self.request.hints_for(number))):
                self.request.go_on()
                self._check_batch(number, sha256, readings)
                self.request.progress(f"Checked {self.count:,} events.")
                unread |= any(one.ranking is None for one in readings)
                read |= any(one.ranking for one in readings)
        except OSError as fault:
            raise Refusal(f"{path} cannot be read: {fault.strerror}. Nothing was loaded.") from fault
        if unread and read:
            self.found_out.add(("file", number))

    def batches(self) -> Iterator[Batch]:
        self.spool.seek(0)
        while True:
            try:
                yield pickle.load(self.spool)
            except EOFError:
                return

    def lines(self) -> Iterator[PaidLine]:
        return (line for batch in self.batches() for result in batch.events for line in result.lines)

    def _check_batch(self, file: int, sha256: str, readings: list[Reading]) -> None:
        self.count += len(readings)
        self.events_in[file] += len(readings)
        for reading in readings:
            if reading.ranking is None:
                self._report(_Source(file, "", reading), list(reading.findings))
        cases = list(self._cases(file, readings))
        on_record = digests_on_record([case.event for case in cases if case.event])
        paid = [award for case in cases for award in case.paid]
        self.records.look_up(paid, [case.source.places_digest for case in cases])
        self.days.update(case.day for case in cases if case.day)
        results, outcomes = [], []
        for case, reading in zip(cases, (one for one in readings if one.ranking), strict=True):
            about = _Source(file, _named(case.in_file), reading)
            outcome = outcome_digest(case.scored.placings, case.scored.ranking.end_date)
            if not self._is_repeat(about, case, outcome, on_record) and (result := self._check_event(about, case)):
                results.append(result)
                outcomes.append(outcome)
        if results:
            pickle.dump(Batch(file, sha256, results, outcomes), self.spool)
            self.spooled += 1

    def _cases(self, file: int, readings: list[Reading]) -> Iterator[Case]:
        facts, said = replace(self.request.stated, field_size=None), self.request.answers_for(file)
        read = [(facts.over(each.ranking), each.findings) for each in readings if each.ranking]
        read = [(said.lacking_in(ranking, "event", "end_date").over(ranking), found) for ranking, found in read]
        organiser = self.records.organiser
        known = matching.known_events(organiser, {key_of(each) for ranking, _ in read for each in _forms(ranking)})
        self.records.shared.look_up_events(event.pk for event in known.values())
        for ranking, findings in read:
            ranking, event, doubts = self._identified(ranking, known)
            stated = replace(said.lacking_in(ranking, "kind", "boards"), field_size=self.request.stated.field_size)
            # What an undone load was told may be why it was undone, so none of that counts again.
            afresh = self.records.load_undone(event)
            chosen = Choices(stated, said.encoding, said.columns, afresh=afresh, answers=said.doubts)
            chosen = carried_over(chosen, self.records, event, Reading(ranking))
            found = [*findings, *doubts, *_after_rejection(event, self.records.versions(event))]
            if event and afresh and not event.notified_at:
                found += [lacks for name, lacks in _LACKING.items() if getattr(stated.over(ranking), name) is None]
            found += [_FILE_FAULTY] if ("file", file) in self.distrusted else []
            case = case_of_file(Way.LOAD, self.records, ranking, event, chosen, found)
            if case.scrub:
                self.naming_erased.add(file)
            yield case

    def _identified(self, ranking: Ranking, known: dict[str, Event]) -> _Identified:
        """Finds a ranking's event. An id that is used again on another day is another event's, known by id and date."""
        if not (ranking.event_id and ranking.end_date):
            return self._with_event(ranking, known)
        _, dated, without_id = _forms(ranking)
        if event := known.get(key_of(dated)):
            return dated, event, ()
        key, day = key_of(ranking), ranking.end_date
        if owner := known.get(key):
            why = "" if owner.end_date == day else matching.other_day(owner, ranking)
        else:
            first = self.first_use.get(key, day)
            why = "" if first == day else f"The id {ranking.event_id} is also that of an event of {spelt(first)}."
        if not why:
            self.first_use[key] = day
            return self._with_event(ranking, known)
        _, event, doubts = self._with_event(without_id, known)
        if event and (event.notified_at or not event.event_id):
            return without_id, event, doubts
        awaited = owner and owner.open and owner.notified_at and key not in self.first_use
        if owner and awaited and abs(day - owner.end_date) <= _DAY:  # a time zone may be all that differs
            advice = "That one still awaits its result. Load it first, or send this file through the site."
            doubts += (error("event-unclear", f"{why} {advice}"),)
        wording, other = ("dated", owner.described) if owner else ("in-load", spelt(self.first_use[key]))
        reused = warning("id-reused", wording=wording, id=ranking.event_id, other=other, dated=dated.event_id)
        return dated, None, doubts or (reused,)

    def _with_event(self, ranking: Ranking, known: dict[str, Event]) -> _Identified:
        """Matches a ranking to an event. Nobody can be asked, so one not named as a notified event is its own event."""
        event = known.get(key_of(ranking))
        if _is_surely(event, ranking) if event else not self.notified:  # nearly all are, and need no query
            return ranking, event, ()
        match = matching.match_event(self.records.organiser, ranking, ends=self.request.stated.end_date is not None)
        if any(one == event or not ranking.event or matching.is_named(one, ranking) for one in match.candidates):
            advice = "Give its start_time, load it alone with --end-date, or send it through the site."
            return ranking, None, (error("event-unclear", f"{match.why} {advice}"),)
        return ranking, match.event, ()

    def _is_repeat(self, about: _Source, case: Case, outcome: str, on_record: dict[int, dict[str, bool]]) -> bool:
        """Counts or reports an event that came earlier in this load, or that has this outcome on record."""
        identity = case.event.pk if case.event else key_of(case.scored.ranking)
        if not identity or case.scored.errors:
            return False
        if identity in self.distrusted:
            self._report(about, [_TWICE])
        elif identity not in self.seen:
            self.seen[identity] = outcome
            if not (case.event and outcome in on_record[case.event.pk]):
                return False
            held = on_record[case.event.pk][outcome]
            self.still_held += held
            self.skipped += not held
            fate, why = (Fate.HELD, "Held by an earlier load.") if held else (Fate.SKIPPED, "Already posted.")
            self.tally.add(fate, about.file, about.event, why)
        elif self.seen[identity] == outcome:
            self.skipped += 1
            self.tally.add(Fate.SKIPPED, about.file, about.event, "The same result comes earlier in these files.")
        else:
            self._report(about, [_TWICE])
            self.found_out.add(identity)
        return True

    def _check_event(self, about: _Source, case: Case) -> Checked | None:
        """Runs the checklist, and reports what it finds. None if the result is not to be loaded."""
        event, ranking = case.event, case.scored.ranking
        assessment = assess(case)
        if assessment.errors and all(found.code == ANSWERED_NO for found in assessment.errors):
            self._report(about, [replace(found, level=Level.WARNING) for found in assessment.errors])
            self.skipped += 1
            self.tally.add(Fate.SKIPPED, about.file, about.event, "An answer says that it is not to be posted.")
            return None
        findings = [_TABLE_FIRST if found.code == _TABLE_FIRST.code else found for found in assessment.findings]
        findings += filter(None, [conflict(event, self.request.may_replace(about.file), self.records)])
        if not self._report(about, findings) or not (day := case.day):
            return None
        self.records.remember(case.paid, case.source.places_digest, day, _named(ranking).removesuffix(": "))
        self.span = (min(self.span[0], day), max(self.span[1], day)) if self.span else (day, day)
        self.to_post += 1
        self.corrections += assessment.correction
        columns = event_columns(ranking, self.records.organiser.time_zone)
        if assessment.open_questions or assessment.codes & _HELD_FOR:
            self._count(Fate.HELD, about, [found for found in findings if found.code in _HELD_FOR])
            self.tally.add_questions(about.file, about.event, assessment.open_questions)
            return Checked.of(assessment, columns)._replace(held=True)
        self._count(Fate.CORRECTED if assessment.correction else Fate.POSTED, about, findings)
        return Checked.of(assessment, columns, held=False)

    def _count(self, fate: Fate, about: _Source, causes: list[Finding]) -> None:
        self.tally.add(fate, about.file, about.event, "It replaces a posted result." * (fate is Fate.CORRECTED))
        self.tally.add_findings(fate, about.file, about.event, causes, about.reading)

    def _report(self, about: _Source, findings: list[Finding]) -> bool:
        """Reports the findings, and returns whether none is an error."""
        self.request.report(f"{self.files[about.file].name}: {about.event}", findings)
        if errors(findings):
            self.faulty += 1
            self._count(Fate.REFUSED, about, errors(findings))
        return not errors(findings)


def digests_on_record(events: Sequence[Event]) -> dict[int, dict[str, bool]]:
    """By event, each outcome that a repeated load leaves alone, and whether an earlier load has left it held."""
    found: dict[int, dict[str, bool]] = defaultdict(dict)
    versions = Submission.objects.filter(event__in=[event.pk for event in events]).light()
    posted, held = list(versions.posted()), list(versions.waiting().filter(loaded=True))
    bring_up_to_date(held)
    rankings = rankings_of(posted) | {version.pk: version.ranking for version in held}
    for version in (*posted, *held):
        outcome = outcome_digest(place_entrants(rankings[version.pk].entrants, version.scale), version.end_date)
        found[version.event_id][outcome] = version.status == Submission.Status.WAITING
    return found


def relied_on(records: Records) -> object:
    """What the first pass takes for granted. If the site changes any of it meanwhile, the second must stop."""
    rules = [(change.first_day, change.rules) for change in records.rule_book.changes]
    erased = records.organiser.erased.count()
    rulings = Decision.objects.filter(event__organiser=records.organiser.pk, by_secretary=True)
    return (
        rulings.aggregate(Count("pk"), lifted=Count("lifted_at", filter=~Q(verb=Decision.Verb.WITHDRAW))),
        rules,
        erased,
        records.bans,
        records.deaths,
        records.former_ids,
        records.latest_cut_off,
        records.organiser.cut_off,
    )


def conflict(event: Event | None, may_replace: bool, records: Records) -> Finding | None:
    """Why a result that differs from what is on record cannot be loaded."""
    if event is None or may_replace or (event.result == Event.Result.WITHDRAWN and records.load_undone(event)):
        return None
    if event.result == Event.Result.POSTED:
        message = "This event is already posted with a different result. Give --replace to correct it."
    elif event.result not in (Event.Result.AWAITED, Event.Result.RETURNED):
        message = f"This event's result is {event.get_result_display().lower()}. Give --replace to post this one."
    else:
        return None
    return error("already-posted", message)


def _after_rejection(event: Event | None, versions: list[Submission]) -> Iterator[Finding]:
    """Asks before posting what the secretary has rejected. An upload would wait for a reason; a load cannot."""
    rejected = [one.version for one in versions if one.status == Submission.Status.REJECTED]
    if event and rejected and event.result != Event.Result.POSTED:
        yield question(WITHDRAWN, wording="rejected", version=rejected[-1])


def _forms(ranking: Ranking) -> tuple[Ranking, ...]:
    """Each form under which its event may be known: as written, with the date in its id, and without its id."""
    if not (ranking.event_id and ranking.end_date):
        return (ranking,)
    return ranking, matching.with_dated_id(ranking), replace(ranking, event_id="")


def _is_surely(event: Event, ranking: Ranking) -> bool:
    """Whether the file has the event's own key and date. Without an id, the event must also last only one day."""
    same = event.key == key_of(ranking) and ranking.end_date in (None, event.end_date)
    return same and bool(ranking.event_id or event.first_day == event.end_date)


def _named(ranking: Ranking) -> str:
    name = f"“{ranking.event}”" if ranking.event else ranking.event_id
    return f"{name}{f' of {spelt(ranking.end_date)}' if ranking.end_date else ''}: " if name else ""


def _batched(readings: Iterator[Reading]) -> Iterator[list[Reading]]:
    batch: list[Reading] = []
    entrants = 0
    for reading in readings:
        batch.append(reading)
        entrants += len(reading.ranking.entrants) if reading.ranking else 0
        if len(batch) >= EVENTS_AT_ONCE or entrants >= ENTRANTS_AT_ONCE:
            yield batch
            batch, entrants = [], 0
    if batch:
        yield batch
