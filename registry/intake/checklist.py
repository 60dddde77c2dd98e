"""The one list of checks. Every way of posting runs all of it, but for the exemptions that are written here."""

import datetime as dt
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from registry.core import clock
from registry.intake import event_checks
from registry.intake.choices import Choices
from registry.intake.records import Namesake, Records, ask_about
from registry.intake.sources import Source
from registry.models import Decision, Event, Submission
from registry.scoring import dates
from registry.scoring.awards import Award, paid_awards
from registry.scoring.doubts import WITHDRAWN
from registry.scoring.edits import Change, Verb
from registry.scoring.findings import Finding, error, question, warning
from registry.scoring.members import account_key
from registry.scoring.mends import Outcome
from registry.scoring.ranking import Ranking
from registry.scoring.result import Scored


class Way(Enum):
    UPLOAD = auto()  # by the portal or the API, and its approval
    DESK = auto()  # an amendment of a posted result
    LOAD = auto()  # `import_results`
    TAKE_OVER = auto()  # of opening balances


@dataclass
class Case:
    """What is to be checked."""

    way: Way
    records: Records
    source: Source
    in_file: Ranking  # the source's, with every decision and ban applied
    scored: Scored  # that, completed from the event
    event: Event | None = None
    sent_at: dt.datetime = field(default_factory=clock.now)
    read_findings: list[Finding] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    chosen: Choices = field(default_factory=Choices)  # by the organiser
    rulings: Choices = field(default_factory=Choices)  # by the secretary
    outcomes: Sequence[Outcome] = ()  # of the organiser's edits
    answers: Mapping[str, str] = field(default_factory=dict)

    @property
    def zone(self) -> str:
        return (self.event or self.records.organiser).time_zone

    @cached_property
    def today(self) -> dt.date:
        return clock.today(self.zone)

    @cached_property
    def day(self) -> dt.date | None:
        """The end date, unless it is missing or cannot be right."""
        day = self.scored.ranking.end_date
        return day if day and dates.EARLIEST <= day <= self.today else None

    @cached_property
    def paid(self) -> list[Award]:
        return paid_awards(self.scored.placings)

    @property
    def replaced_late(self) -> Submission | None:
        versions = self.records.versions(self.event)
        return event_checks.replaced_late(self.event, versions, self.sent_at) if self.event else None

    @cached_property
    def namesakes(self) -> list[Namesake]:
        return self.records.namesakes(self.paid, self.distinct)

    @cached_property
    def distinct(self) -> set[str]:
        """The name-only accounts that the uploader has said are not their namesakes."""
        said = [outcome.placed for outcome in self.outcomes if outcome.placed]
        return {account_key(edit.people[edit.member]) for edit in said if edit.verb == Verb.DISTINCT}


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
        yield from event_checks.check_late_change(before, case.records.paid_in(before), case.scored.placings)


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
    "identity": Check(lambda c: event_checks.check_identity(c.scored.ranking, c.today), _NO_EVENT),
    "sanction": Check(_check_sanction, _NO_EVENT),
    "timing": Check(
        lambda c: event_checks.check_timing(c.day, c.zone, c.event, c.sent_at) if c.day else (), _NO_DEADLINE
    ),
    "withdrawal": Check(_check_withdrawal, _NO_EVENT),
    "deaths": Check(lambda c: c.records.check_deaths(c.scored.placings, c.day) if c.day else (), _NO_EVENT),
    "cut-off": Check(lambda c: c.records.check_cut_off(c.scored.placings, c.day) if c.day else (), _NO_EVENT),
    "notification": Check(
        lambda c: (
            event_checks.check_notification(c.in_file, c.event, c.records.versions(c.event), c.sent_at)
            if c.event
            else ()
        ),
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
