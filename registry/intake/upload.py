"""A file, read as the uploader chose, and matched to its event."""

import datetime as dt
from dataclasses import dataclass, field, replace
from typing import Any

from registry.formats.findings import Finding, errors
from registry.formats.ranking import Hints, Kind, Reading
from registry.formats.reading import read
from registry.intake.assessment import Assessment, assess
from registry.intake.matching import days_of, find_event
from registry.models import Event, Organiser
from registry.scoring.result import Stated


@dataclass(frozen=True)
class Choices:
    """What the uploader said about the file."""

    stated: Stated = field(default_factory=Stated)
    encoding: str = ""

    def pack(self) -> dict[str, Any]:
        stated = {
            name: value if name == "boards" else str(value) for name, value in self.stated.given().items()
        }
        return {"stated": stated, "encoding": self.encoding}

    @classmethod
    def unpack(cls, stored: dict[str, Any]) -> "Choices":
        given = stored.get("stated", {})
        stated = Stated(
            event=given.get("event"),
            end_date=dt.date.fromisoformat(given["end_date"]) if "end_date" in given else None,
            kind=Kind(given["kind"]) if "kind" in given else None,
            boards=given.get("boards"),
        )
        return cls(stated, stored.get("encoding", ""))


@dataclass(frozen=True)
class Upload:
    organiser: Organiser
    file_name: str
    data: bytes
    reading: Reading
    event: Event | None
    assessment: Assessment | None  # None if no ranking could be read

    @property
    def findings(self) -> list[Finding]:
        return self.assessment.findings if self.assessment else list(self.reading.findings)

    @property
    def errors(self) -> list[Finding]:
        return errors(self.findings)


def examine(
    organiser: Organiser,
    file_name: str,
    data: bytes,
    event: Event | None = None,
    choices: Choices | None = None,
) -> Upload:
    """Without an `event`, the file is matched to one if it can be."""
    choices = choices or Choices()
    hints = Hints(encoding=choices.encoding, stated=frozenset(choices.stated.given()))
    reading = read(data, replace(hints, days=days_of(event)) if event else hints)
    if event is None and reading.ranking:
        event = find_event(organiser, choices.stated.over(reading.ranking))
        if event and reading.ranking.possible_dates:
            reading = read(data, replace(hints, days=days_of(event)))
    assessment = None
    if reading.ranking:
        assessment = assess(organiser, choices.stated.over(reading.ranking), reading.findings, event)
    return Upload(organiser, file_name[-200:], data, reading, event, assessment)
