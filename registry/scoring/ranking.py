"""What every reader returns, whatever the format."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from registry.scoring.findings import Finding


class Kind(StrEnum):
    PAIRS = "pairs"
    INDIVIDUAL = "individual"
    TEAMS = "teams"


class Role(StrEnum):
    PLAYER = "player"
    ROBOT = "robot"
    FILL_IN = "fill-in"
    ABSENT = "absent"  # listed, but the file shows that they played no board, as a coach does not
    COUNTED = "counted"  # the award is already in their opening balance
    UNNAMED = "unnamed"  # a guest or an empty seat: earns nothing, but the entrant counts
    NO_SHOW = "no-show"  # of an entrant that played no board, and so is no entrant


class Unsure(StrEnum):
    """What a reader could not make out. `questions.py` has the answers to each."""

    NOTE = "note-unknown"  # a status or a note that we do not know, on an entrant or a member
    PERSON = "person-unclear"  # a member who may be a player, or a robot, a fill-in or nobody in particular
    CAPTAIN = "captain"  # a member who may not have played
    ENTRANT = "entrant-unclear"  # an entrant that may have withdrawn, or never have played
    PLACE = "place-unclear"  # on each entrant, where a second column could be the place


class Doubt(NamedTuple):
    """Marks an entrant or a member that can be read in two ways. The ranking itself holds the likelier."""

    code: Unsure
    text: str = ""  # what the file says: the note, the word, or the other column's heading
    place: int | None = None  # in that other column


class Member(NamedTuple):
    id: str  # the organiser's id for the player; empty where the file has no real one
    name: str
    country: str = ""  # as written in the file
    role: Role = Role.PLAYER
    doubts: tuple[Doubt, ...] = ()


class Entrant(NamedTuple):
    """An individual, a pair or a team."""

    place: int | None  # as the file gives it; None only if disqualified
    members: tuple[Member, ...]
    where: str = ""  # its place in the file, such as "row 5"
    field: str = ""  # "NS" or "EW" where the two are ranked apart
    team: str = ""
    score: str = ""
    disqualified: bool = False
    field_size: int = 0  # as someone stated it, where the file lists only part of the field
    doubts: tuple[Doubt, ...] = ()


@dataclass(frozen=True, slots=True)
class Ranking:
    """One event. What the file does not say stays empty: a reader never guesses."""

    entrants: tuple[Entrant, ...]
    event: str = ""
    event_id: str = ""
    end_date: dt.date | None = None
    start_time: dt.time | None = None
    kind: Kind | None = None
    boards: int | None = None
    # Both readings of a date such as 03/04/2026 that nothing settles; `end_date` is then None.
    possible_dates: tuple[dt.date, ...] = ()
    # The moment of the start, in UTC, where a file has it. `start_time` is the organiser's local time.
    started_at: dt.datetime | None = None
    # The reader has held the places against the scores itself, as the format requires.
    places_checked: bool = False

    @property
    def field_size(self) -> int | None:
        """As stated. The entrants carry it, so that whoever places them gets the same awards."""
        return (self.entrants and self.entrants[0].field_size) or None


@dataclass(frozen=True, slots=True)
class Hints:
    """What the uploader, an option or the notified event knows that helps to read a file."""

    encoding: str = ""
    # Heading as written -> column of the agreed table ("" to leave it out). For a repeated heading, see `choice_keys`.
    columns: Mapping[str, str] = field(default_factory=dict)
    # The notified event's days. They settle a date such as 03/04/2026.
    days: tuple[dt.date, ...] = ()
    # Ranking fields that the caller overrides, so that a bad value in the file does not matter.
    stated: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Reading:
    ranking: Ranking | None  # None when nothing could be read; the findings then say why
    findings: tuple[Finding, ...] = ()
    format: str = ""
    encoding: str = ""
    # Tables only, so that the uploader can map the columns: each heading, the column
    # it was read as ("" if none), and its first few values.
    headings: tuple[tuple[str, str, tuple[str, ...]], ...] = ()
