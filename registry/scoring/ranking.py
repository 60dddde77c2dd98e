"""The plain values of a result: the ranking that every reader returns, and the placings and awards made of it."""

import datetime as dt
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from typing import Any, NamedTuple

from registry.scoring.findings import Finding


class Kind(StrEnum):
    PAIRS = "pairs"
    INDIVIDUAL = "individual"
    TEAMS = "teams"


class Unit(StrEnum):
    """What scores are. Sessions take the mean of percentages, and the sum of any other."""

    PERCENT = "percent"
    OTHER = "other"


class Role(StrEnum):
    """What a member is to the awards. Only a player earns."""

    PLAYER = "player"
    ROBOT = "robot"
    FILL_IN = "fill-in"
    ABSENT = "absent"  # listed, but the file shows that they played no board, as a coach does not
    COUNTED = "counted"  # the award is already in their opening balance
    UNNAMED = "unnamed"  # a guest or an empty seat: earns nothing, but the entrant counts
    NO_SHOW = "no-show"  # of an entrant that played no board, and so is no entrant


PEOPLE = (Role.PLAYER, Role.ABSENT, Role.COUNTED)  # those who get an award, if only one of nothing
_ENTER = (*PEOPLE, Role.UNNAMED)


class Unsure(StrEnum):
    """What a reader could not make out. `doubts.py` has the answers to each."""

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
    """One person, robot or empty seat in an entrant."""

    id: str  # the organiser's id for the player; empty where the file has no real one
    name: str
    country: str = ""  # as written in the file
    role: Role = Role.PLAYER
    doubts: tuple[Doubt, ...] = ()


class Step(NamedTuple):
    """How an entrant did in one part of an event."""

    part: int  # the part's number in the order of play, from 1
    place: int | None  # there, after any moving up; None if disqualified
    score: str = ""  # as that part gives it
    counted: bool = True  # not if it is outside the best N, or a later part's running total holds it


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
    way: tuple[Step, ...] = ()  # through the parts that it was in, where an event has several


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
    # What the file calls its scores. It matters only where parts are combined.
    unit: Unit | None = field(default=None, compare=False)

    @property
    def field_size(self) -> int | None:
        """The size that was stated for the field. The entrants carry it, so any placing of them pays the same."""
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
    # The file is one part of an event, so it may give only the names of teams whose players another part lists.
    part: bool = False
    # Whether 03/04/2026 is in April. It counts only where the file's other dates do not show it.
    day_first: bool | None = None


@dataclass(frozen=True, slots=True)
class Reading:
    """What a reader made of a file."""

    ranking: Ranking | None  # None when nothing could be read; the findings then say why
    findings: tuple[Finding, ...] = ()
    format: str = ""
    encoding: str = ""
    # Tables only, so that the uploader can map the columns: each heading, the column
    # it was read as ("" if none), and its first few values.
    headings: tuple[tuple[str, str, tuple[str, ...]], ...] = ()


class Placing(NamedTuple):
    """Where an entrant finished, and what that is worth."""

    entrant: Entrant
    number: int  # the entrant's position in the ranking, from 0
    place: int | None  # after any moving up; None if disqualified
    tied: int  # how many share the place
    field_size: int
    points: int  # hundredths


class Award(NamedTuple):
    """What one member of an entrant gets."""

    member: Member
    placing: Placing
    points: int


def is_entrant(entrant: Entrant) -> bool:
    """Whether it counts in its field. Robots and fill-ins on their own do not."""
    members = entrant.members
    return bool(members) and (members[0].role is Role.PLAYER or any(who.role in _ENTER for who in members))


def is_ranked(entrant: Entrant) -> bool:
    return not entrant.disqualified and is_entrant(entrant)


def ranks(entrants: Sequence[Entrant]) -> list[int | None]:
    """Each entrant's rank: one more than the ranked entrants above it. That is a ranked one's final place."""
    places: dict[str, list[int]] = defaultdict(list)
    for entrant in filter(is_ranked, entrants):
        places[entrant.field].append(entrant.place or 0)
    for in_field in places.values():
        in_field.sort()
    return [entrant.place and bisect_left(places[entrant.field], entrant.place) + 1 for entrant in entrants]


def awards(placings: Iterable[Placing]) -> list[Award]:
    """An award for each person, unpaid ones too. Each player gets the entrant's whole award."""
    return [
        Award(who, placing, placing.points if who.role is Role.PLAYER else 0)
        for placing in placings
        for who in placing.entrant.members
        if who.role in PEOPLE
    ]


def paid_awards(placings: Iterable[Placing]) -> list[Award]:
    return [award for award in awards([placing for placing in placings if placing.points]) if award.points]


@dataclass(frozen=True, slots=True)
class Stated:
    """Facts that someone supplied. They override the file's."""

    event: str | None = None
    end_date: dt.date | None = None
    kind: Kind | None = None
    boards: int | None = None
    field_size: int | None = None  # of each field, where the file lists only part of it

    def given(self) -> dict[str, Any]:
        values = {fact.name: getattr(self, fact.name) for fact in fields(self)}
        return {name: value for name, value in values.items() if value is not None}

    def packed(self) -> dict[str, int | str]:
        return {name: value if isinstance(value, int) else str(value) for name, value in self.given().items()}

    def over(self, ranking: Ranking) -> Ranking:
        given = self.given()
        if size := given.pop("field_size", None):
            given["entrants"] = tuple(entrant._replace(field_size=size) for entrant in ranking.entrants)
        return replace(ranking, **given) if given else ranking


_FACTS: dict[str, Callable[[Any], Any]] = {"event": str, "end_date": dt.date.fromisoformat, "kind": Kind}


def stated_from(packed: Mapping[str, Any]) -> Stated:
    """The reverse of `Stated.packed`."""
    return Stated(**{name: _FACTS.get(name, int)(value) for name, value in packed.items()})
