"""What the uploader says about a file."""

import datetime as dt
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from registry.formats.table.columns import COLUMN_CHOICES
from registry.formats.text import ENCODINGS
from registry.scoring.edits import Change, Edit
from registry.scoring.ranking import Kind, Ranking
from registry.scoring.result import Stated

LABELS = {
    "event": "name of the event",
    "end_date": "end date",
    "kind": "kind",
    "boards": "boards",
    "field_size": "size of the field",
}


@dataclass(frozen=True)
class Choices:
    stated: Stated = field(default_factory=Stated)
    encoding: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    edits: tuple[Edit, ...] = ()
    unnotified: bool = False  # it is none of the notified events
    taken_back: tuple[str, ...] = ()  # what is not to be carried over from the last version: facts, and keys of mends
    afresh: bool = False  # nothing is
    answers: Mapping[str, str] = field(default_factory=dict)  # by their questions' keys

    def pack(self) -> dict[str, Any]:
        stated = {name: value if isinstance(value, int) else str(value) for name, value in self.stated.given().items()}
        return {**vars(self), "stated": stated, "columns": dict(self.columns)}

    @classmethod
    def unpack(cls, stored: dict[str, Any]) -> "Choices":
        given = stored.get("stated", {})
        stated = Stated(
            event=given.get("event"),
            end_date=dt.date.fromisoformat(given["end_date"]) if "end_date" in given else None,
            kind=Kind(given["kind"]) if "kind" in given else None,
            boards=given.get("boards"),
            field_size=given.get("field_size"),
        )
        edits = [Edit(*edit) for edit in stored.get("edits", ())]
        tuples = {"edits": tuple(edit._replace(people=tuple(edit.people)) for edit in edits)}
        return cls(**{**stored, **tuples, "stated": stated, "taken_back": tuple(stored.get("taken_back", ()))})

    def described(self, otherwise: Ranking) -> Iterator[Change]:
        """Beside what would have counted `otherwise`. The edits describe themselves as they are applied."""
        for name, value in self.stated.given().items():
            if (before := getattr(otherwise, name)) != value:
                yield Change("stated", LABELS[name], str(before or "Not given"), str(value))
        if self.encoding:
            yield Change("encoding", "encoding", "Worked out", dict(ENCODINGS).get(self.encoding, self.encoding))
        for heading, column in self.columns.items():
            yield Change("column", "column", heading, dict(COLUMN_CHOICES).get(column, "Left out"))
