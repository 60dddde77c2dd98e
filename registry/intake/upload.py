"""A file, read as the uploader chose, and matched to its event."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from registry.formats.reading import read
from registry.formats.rows.header import heading_key
from registry.formats.table.columns import choice_keys
from registry.intake.assessment import Assessment, assess
from registry.intake.choices import Choices
from registry.intake.event_checks import completed
from registry.intake.masks import Masks
from registry.intake.matching import Match, days_of, find_known, identifies, key_of, match_event
from registry.models import Event, Organiser
from registry.scoring.edits import Change, Edit, apply_edits
from registry.scoring.findings import Finding, error, errors, warning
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
) -> Upload:
    """Without an `event`, the file is matched to one if it can be."""
    choices, file_name = choices or Choices(), file_name[-200:]
    hints = Hints(choices.encoding, choices.columns, days_of(event) if event else (), frozenset(choices.stated.given()))
    reading = reader(data, hints)
    if not choices.columns and (remembered := _remembered(organiser, reading)):
        hints = replace(hints, columns=remembered)
        reading = reader(data, hints)

    match = Match(event)
    if event is None and reading.ranking:
        named = choices.stated.over(reading.ranking)
        match = Match(_known_unnotified(organiser, named)) if choices.unnotified else match_event(organiser, named)
        if match.event and any(finding.code.startswith("date-") for finding in reading.findings):
            reading = reader(data, replace(hints, days=days_of(match.event)))
    if reading.ranking is None:
        return Upload(organiser, file_name, data, reading, match.event)

    ranking, edits = apply_edits(choices.stated.over(reading.ranking), choices.edits)
    masks = Masks(organiser)
    scrub = masks.scrub_for(ranking, reading.ranking)
    changes = [*choices.described(completed(reading.ranking, match.event)), *(change for _, change in edits)]
    if scrub:
        file_name, changes = scrub.file_name(file_name), scrub.changes(changes)
    assessment = assess(organiser, ranking, [*_doubts(match), *reading.findings], match.event, None, changes, masks)
    return Upload(organiser, file_name, data, reading, match.event, assessment, edits, names_erased=bool(scrub))


def examine_again(upload: Upload) -> Upload:
    """As things stand now, without reading the file again: its event may have come, or a player been erased."""
    if (before := upload.assessment) is None:
        return upload
    organiser, masks, changes = upload.organiser, Masks(upload.organiser), before.changes
    if scrub := masks.scrub_for(before.in_file, upload.reading.ranking):
        upload = replace(upload, file_name=scrub.file_name(upload.file_name), names_erased=True)
        changes = scrub.changes(changes)
    event = Event.objects.get(pk=upload.event.pk) if upload.event else None
    event = event or organiser.events.live().filter(key=key_of(before.in_file)).first()
    assessment = assess(organiser, before.in_file, before.read_findings, event, None, changes, masks)
    return replace(upload, event=event, assessment=assessment)


def _known_unnotified(organiser: Organiser, ranking: Ranking) -> Event | None:
    known = find_known(organiser, ranking)
    return known if known and identifies(ranking, known) else None


def _remembered(organiser: Organiser, reading: Reading) -> dict[str, str]:
    mapping = reading.headings and organiser.mappings.filter(headings_digest=headings_digest(reading)).first()
    if not mapping:
        return {}
    by_key = {heading_key(heading): column for heading, column in mapping.columns.items()}
    keys = choice_keys(heading for heading, _, _ in reading.headings)
    return {key: by_key[heading_key(key)] for key in keys if heading_key(key) in by_key}


def _doubts(match: Match) -> Iterator[Finding]:
    if match.candidates:
        yield error(
            "event-unclear",
            f"This could be any of {len(match.candidates)} notified events of that day. "
            "Say which, or that it was not notified.",
        )
    elif match.event and not match.sure:
        yield warning(
            "event-guessed",
            f"The file does not name a notified event exactly. We took it to be “{match.event.name}”, "
            "the only one that fits its day.",
        )
