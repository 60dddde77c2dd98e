"""A file, read as the uploader chose, and matched to its event."""

import datetime as dt
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from registry.formats.reading import read
from registry.formats.rows.header import heading_key
from registry.formats.table.columns import choice_keys
from registry.intake.assessment import Assessment, assess
from registry.intake.carrying import carried_over, last_mended
from registry.intake.choices import Choices
from registry.intake.event_checks import completed
from registry.intake.masks import Masks
from registry.intake.matching import (
    Match,
    days_of,
    find_known,
    key_of,
    match_event,
    match_unnotified,
    other_day,
)
from registry.models import Event, Organiser
from registry.scoring.edits import Change, Edit
from registry.scoring.findings import Finding, error, errors, warning
from registry.scoring.mends import mend, wish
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
    edits: list[tuple[Edit, Change]] = field(default_factory=list)
    names_erased: bool = False  # then only its hash may be kept
    match: Match | None = None  # None if the uploader named the event
    choices: Choices = field(default_factory=Choices)  # with those that were carried over
    needless: Sequence[Edit] = ()
    unplaced: Sequence[Edit] = ()
    arrived_at: dt.datetime | None = None  # as staff stated it; otherwise it arrives when it is submitted

    @property
    def findings(self) -> list[Finding]:
        return self.assessment.findings if self.assessment else list(self.reading.findings)

    @property
    def errors(self) -> list[Finding]:
        return errors(self.findings)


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
    if not choices.afresh and (last := last_mended(event)):
        choices = carried_over(choices, last, reading)
    reading = read_with(choices.encoding, days, frozenset(choices.stated.given()))
    if reading.ranking is None:
        return Upload(organiser, file_name, data, reading, event, match=match, choices=choices, arrived_at=arrived_at)
    ranking, edits, needless, unplaced = mend(choices.stated.over(reading.ranking), choices.edits)
    findings = [*_doubts(match), *map(_not_made, unplaced), *reading.findings]
    ranking, about_id = _with_own_id(organiser, ranking, event, choices.unnotified)
    masks = Masks(organiser)
    scrub = masks.scrub_for(ranking, reading.ranking)
    changes = [*choices.described(completed(reading.ranking, event)), *(change for _, change in edits)]
    if scrub:
        file_name, changes = scrub.file_name(file_name), scrub.changes(changes)
    findings = [*about_id, *findings]
    assessment = assess(
        organiser, ranking, findings, event, arrived_at, changes, masks, as_written=True, answers=choices.answers
    )
    mended = (edits, bool(scrub), match, choices, needless, unplaced)
    return Upload(organiser, file_name, data, reading, event, assessment, *mended, arrived_at)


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
    if owner and owner != event and (why := other_day(owner, ranking)):
        return replace(ranking, event_id=""), [warning("id-reused", f"{why} This result is kept without it.")]
    return ranking, []


def _not_made(edit: Edit) -> Finding:
    _, _, who, what = wish(edit)
    return warning("mend-unplaced", f"A change cannot be made, since we do not find {who} here. It was: {what}.")


def examine_again(upload: Upload) -> Upload:
    """As things stand now, without reading the file again: its event may have come, or a player been erased."""
    if (before := upload.assessment) is None:
        return upload
    organiser, masks, (in_file, changes) = upload.organiser, Masks(upload.organiser), before.unanswered
    if scrub := masks.scrub_for(in_file, upload.reading.ranking):
        upload = replace(upload, file_name=scrub.file_name(upload.file_name), names_erased=True)
        changes = scrub.changes(changes)
    event = Event.objects.get(pk=upload.event.pk) if upload.event else None
    event = event or organiser.events.live().filter(key=key_of(before.in_file)).first()
    findings = before.read_findings
    if event and upload.match and _has_changed(event, upload.event):
        match = _match(organiser, upload.reading.ranking or before.in_file, upload.choices)
        findings = [*findings, *(() if match.event else _doubts(match))]
    answers = upload.choices.answers
    assessment = assess(organiser, in_file, findings, event, upload.arrived_at, changes, masks, answers=answers)
    return replace(upload, event=event, assessment=assessment)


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
