"""A file, read as the uploader chose, and matched to its event."""

import datetime as dt
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from registry.events.arrivals import check_arrival
from registry.events.matching import Match, days_of
from registry.formats.reading import read
from registry.formats.rows.header import heading_key
from registry.formats.table.columns import choice_keys
from registry.intake.applying import Way, case_of_file
from registry.intake.checklist import Assessment, checked
from registry.intake.decisions import Choices, carried_over
from registry.intake.matching import find_known, key_of, match_event, match_unnotified, other_day, with_dated_id
from registry.intake.records import Records
from registry.models import Event, Organiser
from registry.scoring.findings import Finding, error, errors, warning
from registry.scoring.mends import Edit, Outcome
from registry.scoring.packing import digest
from registry.scoring.ranking import Hints, Ranking, Reading


@dataclass(frozen=True)
class Upload:
    organiser: Organiser
    file_name: str
    data: bytes
    reading: Reading
    event: Event | None
    assessment: Assessment | None = None  # None if no ranking could be read
    names_erased: bool = False  # then only its hash may be kept
    match: Match | None = None  # None if the uploader named the event
    choices: Choices = field(default_factory=Choices)  # with those that were carried over
    arrived_at: dt.datetime | None = None  # as staff stated it; otherwise it arrives when it is submitted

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


def headings_digest(reading: Reading) -> str:
    return digest(*sorted(heading_key(heading) for heading, _, _ in reading.headings))


def examine(
    organiser: Organiser,
    file_name: str,
    data: bytes,
    event: Event | None = None,
    choices: Choices | None = None,
    reader: Callable[[bytes, Hints], Reading] = read,
    arrived_at: dt.datetime | None = None,
) -> Upload:
    """Without an `event`, the file is matched to one if it can be."""
    choices, file_name, match = choices or Choices(), file_name[-200:], None

    columns = choices.columns

    @cache
    def read_with(encoding: str, days: tuple[dt.date, ...], stated: frozenset[str]) -> Reading:
        hints = Hints(encoding, columns, days, stated)
        reading = reader(data, hints)
        if not columns and (remembered := _remembered(organiser, reading)):
            return reader(data, replace(hints, columns=remembered))
        return reading

    days = days_of(event) if event else ()
    reading = read_with(choices.encoding, days, frozenset(choices.stated.given()))
    if event is None and reading.ranking:
        match = _match(organiser, reading.ranking, choices)
        event = match.event
        if event and any(finding.code.startswith("date-") for finding in reading.findings):
            days = days_of(event)
    records = Records(organiser)
    choices = carried_over(choices, records, event, reading)
    reading = read_with(choices.encoding, days, frozenset(choices.stated.given()))
    upload = Upload(organiser, file_name, data, reading, event, match=match, choices=choices, arrived_at=arrived_at)
    return _assessed(upload, records, list(_doubts(match)))


def _assessed(upload: Upload, records: Records, unclear: list[Finding]) -> Upload:
    if (ranking := upload.reading.ranking) is None:
        return upload
    event, choices = upload.event, upload.choices
    own_id, about_id = _with_own_id(upload.organiser, choices.stated.over(ranking), event, choices.unnotified)
    found = [*about_id, *unclear, *upload.reading.findings]
    if upload.arrived_at:
        day = event.end_date if event else own_id.end_date
        found += filter(None, [check_arrival(upload.arrived_at, event, day, (event or upload.organiser).time_zone)])
    case, scrub = case_of_file(
        Way.UPLOAD, records, replace(ranking, event_id=own_id.event_id), event, choices, found, upload.arrived_at
    )
    name = scrub.file_name(upload.file_name) if scrub else upload.file_name
    return replace(upload, file_name=name, assessment=checked(case), names_erased=upload.names_erased or bool(scrub))


def _match(organiser: Organiser, ranking: Ranking, choices: Choices) -> Match:
    named = choices.stated.over(ranking)
    if choices.unnotified:
        return match_unnotified(organiser, named)
    return match_event(organiser, named, ends=choices.stated.end_date is not None)


def _with_own_id(
    organiser: Organiser, ranking: Ranking, event: Event | None, unnotified: bool
) -> tuple[Ranking, list[Finding]]:
    """An id stands for one event, so a result that is for another is kept without it."""
    owner = find_known(organiser, ranking) if ranking.event_id and (event or unnotified) else None
    if owner and owner != event and other_day(owner, ranking):
        if event and event.key == key_of(dated := with_dated_id(ranking)):  # as a load has kept it
            return dated, []
        return replace(ranking, event_id=""), [warning("id-reused", id=ranking.event_id, other=owner.described)]
    return ranking, []


def examine_again(upload: Upload) -> Upload:
    """As things stand now, without reading the file again: its event may have come, or a player been erased."""
    if (before := upload.assessment) is None:
        return upload
    organiser, match = upload.organiser, upload.match
    event = Event.objects.get(pk=upload.event.pk) if upload.event else None
    event = event or organiser.events.live().filter(key=key_of(before.in_file)).first()
    unclear = list(_doubts(match))
    if event and match and _has_changed(event, upload.event):
        unclear += _doubts(_match(organiser, upload.reading.ranking or before.in_file, upload.choices))
    return _assessed(replace(upload, event=event), Records(organiser), unclear)


def _has_changed(event: Event, before: Event | None) -> bool:
    """Another file has got to it first."""
    return before is None or event.result != before.result


def _remembered(organiser: Organiser, reading: Reading) -> dict[str, str]:
    mapping = reading.headings and organiser.mappings.filter(headings_digest=headings_digest(reading)).first()
    if not mapping:
        return {}
    by_key = {heading_key(heading): column for heading, column in mapping.columns.items()}
    keys = choice_keys(heading for heading, _, _ in reading.headings)
    return {key: by_key[heading_key(key)] for key in keys if heading_key(key) in by_key}


def _doubts(match: Match | None) -> Iterator[Finding]:
    if match and match.event is None and match.candidates:
        yield error("event-unclear", f"{match.why} Say which event this is, or that it was not notified.")
