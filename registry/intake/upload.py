"""A file, read as the uploader chose, and matched to its event."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

from registry.events.arrivals import check_arrival
from registry.events.matching import Match, days_of
from registry.formats.reading import read
from registry.formats.rows.header import heading_key
from registry.formats.table.columns import choice_keys
from registry.intake.applying import Way, case_of_file
from registry.intake.checklist import Assessment, assess
from registry.intake.decisions import Choices, carried_over
from registry.intake.matching import (
    find_known,
    key_of,
    match_closed,
    match_event,
    match_unnotified,
    other_day,
    with_dated_id,
)
from registry.intake.records import Records
from registry.models import Event, Organiser
from registry.scoring.findings import Finding, error, errors, warning
from registry.scoring.mends import ChangeNote, Edit, Outcome
from registry.scoring.packing import digest
from registry.scoring.ranking import Hints, Ranking, Reading


@dataclass(frozen=True)
class Upload:
    """A file that has been read and matched. It is checked once, when its `assessment` is first asked for."""

    records: Records
    sent_as: str  # the file's name
    data: bytes
    reading: Reading
    choices: Choices  # with those that were carried over
    event: Event | None
    match: Match | None  # None if the uploader named the event
    unclear: Sequence[Finding]  # why they must name it
    arrived_at: dt.datetime | None  # as staff stated it; otherwise it arrives when it is submitted
    made_of: dict[str, Any] | None = None  # if it is no file, but an event's parts combined
    of_parts: Sequence[ChangeNote] = ()  # what was stated or answered about those

    @cached_property
    def assessment(self) -> Assessment | None:
        """What the checklist says of it. None if no ranking could be read."""
        if (ranking := self.reading.ranking) is None:
            return None
        event, (named, about_id) = self.event, _with_own_id(self, ranking)
        found = [*about_id, *self.unclear, *self.reading.findings]
        day, zone = event.end_date if event else named.end_date, (event or self.organiser).time_zone
        if self.arrived_at and (too_early := check_arrival(self.arrived_at, event, day, zone)):
            found.append(too_early)
        ranking = replace(ranking, event_id=named.event_id)
        given = (self.choices, found, self.arrived_at, self.made_of, self.of_parts)
        return assess(case_of_file(Way.UPLOAD, self.records, ranking, event, *given))

    @property
    def organiser(self) -> Organiser:
        return self.records.organiser

    @property
    def names_erased(self) -> bool:
        """Whether it names someone who has been erased. Then only its hash may be stored."""
        return bool(self.assessment and self.assessment.case.scrub)

    @property
    def file_name(self) -> str:
        """The file's name, without anyone who has been erased."""
        scrub = self.assessment.case.scrub if self.assessment else None
        return scrub.file_name(self.sent_as) if scrub else self.sent_as

    @property
    def findings(self) -> list[Finding]:
        return self.assessment.findings if self.assessment else list(self.reading.findings)

    @property
    def errors(self) -> list[Finding]:
        return errors(self.findings)

    @property
    def outcomes(self) -> list[tuple[Edit, Outcome]]:
        """What came of each of the organiser's edits. Nothing has, if no ranking could be read."""
        return list(zip(self.choices.edits, self.assessment.case.outcomes, strict=True)) if self.assessment else []


def examine(
    organiser: Organiser,
    file_name: str,
    data: bytes,
    event: Event | None = None,
    choices: Choices | None = None,
    reader: Callable[[bytes, Hints], Reading] = read,
    arrived_at: dt.datetime | None = None,
) -> Upload:
    """Reads a file and, without an `event`, matches it to one if it can.

    The event's days, and what was chosen for its last file, can change how it is read. Only then is it read again.
    """
    choices, records, match = choices or Choices(), Records(organiser), None
    columns = choices.columns

    @cache
    def read_with(encoding: str, days: tuple[dt.date, ...], stated: frozenset[str]) -> Reading:
        hints = Hints(encoding, columns, days, stated)
        reading = reader(data, hints)
        if not columns and (remembered := _remembered_columns(organiser, reading)):
            return reader(data, replace(hints, columns=remembered))
        return reading

    days = days_of(event) if event else ()
    reading = read_with(choices.encoding, days, frozenset(choices.stated.given()))
    if event is None and reading.ranking:
        match = _match(organiser, reading.ranking, choices)
        event = match.event
        if event and any(finding.code.startswith("date-") for finding in reading.findings):
            days = days_of(event)
    choices = carried_over(choices, records, event, reading)
    reading = read_with(choices.encoding, days, frozenset(choices.stated.given()))
    return Upload(records, file_name[-200:], data, reading, choices, event, match, _unclear(match), arrived_at)


def examine_again(upload: Upload) -> Upload:
    """The upload as things stand now, with its file not read again: its event may have come, or a player gone."""
    organiser, ranking, before = upload.organiser, upload.reading.ranking, upload.event
    if ranking is None:
        return upload
    if before:
        event: Event | None = Event.objects.get(pk=before.pk)
    else:
        event = organiser.events.live().filter(key=key_of(_with_own_id(upload, ranking)[0])).first()
    unclear = _unclear(upload.match)
    if event and upload.match and (before is None or event.result != before.result):  # another file got to it first
        unclear += _unclear(_match(organiser, ranking, upload.choices))
    return replace(upload, records=Records(organiser), event=event, unclear=unclear)


def _match(organiser: Organiser, ranking: Ranking, choices: Choices) -> Match:
    named = choices.stated.over(ranking)
    if choices.unnotified:
        return match_unnotified(organiser, named)
    match = match_event(organiser, named, ends=choices.stated.end_date is not None)
    if match.event or not (closed := match_closed(organiser, named)):
        return match
    if match.candidates:
        return Match(candidates=match.candidates, why=f"{closed.described} was {closed.status}. {match.why}")
    # A file with all its facts can be of an event that was held after all. Any other only makes sense as this one's.
    return Match(closed=closed) if named.event and named.end_date and named.kind and named.boards else Match(closed)


def _unclear(match: Match | None) -> list[Finding]:
    if match and match.event is None and match.candidates:
        return [error("event-unclear", f"{match.why} Say which event this is, or that it was not notified.")]
    if match and match.closed:
        return [warning("event-was-closed", other=match.closed.described, status=match.closed.status)]
    return []


def _with_own_id(upload: Upload, read: Ranking) -> tuple[Ranking, list[Finding]]:
    """The ranking with the stated facts. An id stands for one event, so a result for another is stored without it."""
    ranking, event = upload.choices.stated.over(read), upload.event
    said_which = event or upload.choices.unnotified
    owner = find_known(upload.organiser, ranking) if ranking.event_id and said_which else None
    if not (owner and owner != event and other_day(owner, ranking)):
        return ranking, []
    if event and event.key == key_of(dated := with_dated_id(ranking)):  # as a load has stored it
        return dated, []
    return replace(ranking, event_id=""), [warning("id-reused", id=ranking.event_id, other=owner.described)]


def headings_digest(reading: Reading) -> str:
    """Equal for tables with the same headings, in any order."""
    return digest(*sorted(heading_key(heading) for heading, _, _ in reading.headings))


def _remembered_columns(organiser: Organiser, reading: Reading) -> dict[str, str]:
    """How the organiser has said before that a table with these headings is read."""
    mapping = reading.headings and organiser.mappings.filter(headings_digest=headings_digest(reading)).first()
    if not mapping:
        return {}
    by_key = {heading_key(heading): column for heading, column in mapping.columns.items()}
    keys = choice_keys(heading for heading, _, _ in reading.headings)
    return {key: by_key[heading_key(key)] for key in keys if heading_key(key) in by_key}
