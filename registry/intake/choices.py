"""What the uploader says about a file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from registry.formats.table.columns import COLUMN_CHOICES
from registry.formats.text import ENCODINGS
from registry.scoring.edits import Change, Edit
from registry.scoring.ranking import Member, Ranking, Role
from registry.scoring.result import Stated, stated_from

COLUMN = "column"  # the one change that is no decision: the organiser's column mapping has it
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
    taken_back: tuple[
        str, ...
    ] = ()  # what is not to be carried over from the last version: facts, and keys of the rest
    afresh: bool = False  # nothing is
    answers: Mapping[str, str] = field(default_factory=dict)  # by their questions' keys

    def pack(self) -> dict[str, Any]:
        return {**vars(self), "stated": self.stated.packed(), "columns": dict(self.columns)}

    @classmethod
    def unpack(cls, stored: dict[str, Any]) -> "Choices":
        edits = [Edit(*edit) for edit in stored.get("edits", ())]
        tuples = {
            "edits": tuple(e._replace(people=tuple(Member(*who[:3], Role(who[3])) for who in e.people)) for e in edits),
            "taken_back": tuple(stored.get("taken_back", ())),
        }
        return cls(**{**stored, **tuples, "stated": stated_from(stored.get("stated", {}))})

    def described(self, otherwise: Ranking) -> Iterator[Change]:
        """Beside what would have counted `otherwise`. The edits describe themselves as they are applied."""
        for name, value in self.stated.given().items():
            if (before := getattr(otherwise, name)) != value:
                yield Change("stated", LABELS[name], str(before or "Not given"), str(value))
        if self.encoding:
            yield Change("encoding", "encoding", "Worked out", dict(ENCODINGS).get(self.encoding, self.encoding))
        for heading, column in self.columns.items():
            yield Change(COLUMN, "column", heading, dict(COLUMN_CHOICES).get(column, "Left out"))
