"""The one definition of a balance and a title. Pure: nothing here imports Django."""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum, StrEnum
from typing import NamedTuple

from titles.rules.scheme import REGULATION, SMALLEST, Scheme


class Title(IntEnum):
    """The titles, lowest first."""

    NONE = 0
    WOTP = 1
    WOBM = 2
    WOBIM = 3

    @property
    def letters(self) -> str:
        return self.name if self else ""

    @property
    def full_name(self) -> str:
        return _NAMES[self]

    @property
    def for_life(self) -> bool:
        return self >= Title.WOBM

    @property
    def date_field(self) -> str:
        """The column of a standing that has the date on which it was won."""
        return f"{self.name.lower()}_on"


TITLES = (Title.WOTP, Title.WOBM, Title.WOBIM)
_NAMES = ("", "WBF Online Tournament Player", "WBF Online Bridge Master", "WBF Online Bridge International Master")

Day = tuple[dt.date, int]  # a date and the sum of its entries, in hundredths
Grant = tuple[dt.date, int]  # a date and a life title, or DIED
DIED = -1  # from that date the player holds no WOTP


class Position(NamedTuple):
    """A player's balance and titles, with the columns of a stored standing."""

    balance: int
    title: int
    title_since: dt.date | None
    wotp_on: dt.date | None  # when the balance last rose to its threshold, while it stays there
    wobm_on: dt.date | None
    wobim_on: dt.date | None
    last_day: dt.date  # of the latest entry or grant


class Close(NamedTuple):
    """The end of a year: what the player had on the eve of `year_start`, and what was carried over."""

    year_start: dt.date
    closing: int
    carried: int
    title: int
    title_since: dt.date | None


class History(NamedTuple):
    """What a replay gives: where a player stands, and how each of their years ended."""

    position: Position | None  # None if the player has never had points or a title
    closes: list[Close]


NO_HISTORY = History(None, [])


class Cause(StrEnum):
    """What makes a step of a replay."""

    POINTS = "points"
    YEAR_START = "year start"
    GRANT = "grant"
    DEATH = "death"


class Step(NamedTuple):
    """Where a replay stood after one of its steps."""

    day: dt.date
    cause: Cause
    balance: int
    held: tuple[dt.date | None, ...]  # since when, for each of `TITLES`


class Eve(NamedTuple):
    """Where a replay stood just before a year start."""

    balance: int = 0
    wotp_on: dt.date | None = None
    wobm_on: dt.date | None = None
    wobim_on: dt.date | None = None
    closes: Sequence[Close] = ()


_BEGINNING = Eve()


def eve_of(year_start: dt.date, history: History) -> Eve | None:
    """Where a replay can resume, for a player who has had enough for WOTP since before this year start.

    Of anyone else the history does not tell all, but it is the former who have many entries.
    """
    now = history.position
    close = next((close for close in history.closes if close.year_start == year_start), None)
    if not (close and now and now.wotp_on and now.wotp_on < year_start):
        return None
    wobm, wobim = (day if day and day < year_start else None for day in (now.wobm_on, now.wobim_on))
    return Eve(close.closing, now.wotp_on, wobm, wobim, history.closes[: history.closes.index(close)])


def reduced(balance: int, scheme: Scheme = REGULATION) -> int:
    """A balance less the year's depreciation, rounded to hundredths, halves up."""
    return (balance * scheme.carried_percent + 50) // 100


def depreciated(balance: int, scheme: Scheme = REGULATION) -> int:
    """What is carried into the new year: a small remainder is written off."""
    left = reduced(balance, scheme)
    return left if left >= SMALLEST else 0


def _highest(wotp: dt.date | None, wobm: dt.date | None, wobim: dt.date | None) -> tuple[int, dt.date | None]:
    return (3, wobim) if wobim else (2, wobm) if wobm else (1, wotp) if wotp else (0, None)


def replay(
    days: Iterable[Day],
    year_starts: Sequence[dt.date],
    grants: Iterable[Grant] = (),
    schemes: Mapping[dt.date, Scheme] | None = None,
    eve: Eve = _BEGINNING,
    trail: list[Step] | None = None,
) -> History:
    """Works out a player's balance and titles from their points and grants, in order of date.

    `days` has each date once. A reversal shares its award's date, so the two cancel before any title is seen.
    `schemes` gives the figures of the year that begins at each year start. Before the first, they are the regulation's.
    With an `eve`, the days, year starts and grants are those from its year start on.
    Each step is added to the `trail`, if there is one.
    """
    steps = sorted([(day, 0, amount) for day, amount in days if amount] + [(d, title, 0) for d, title in grants])
    if all(granted == DIED for _, granted, _ in steps):
        return History(None, [])
    last_day = steps[-1][0]
    steps.append((dt.date.max, 0, 0))
    scheme, closes = REGULATION, list(eve.closes)
    balance, wotp, wobm, wobim, _ = eve
    alive = True
    starts = iter(year_starts)
    start = next(starts, None)
    for day, granted, amount in steps:
        while start is not None and start <= day:
            scheme = schemes[start] if schemes else scheme
            if balance or wobm or wobim:
                carried = depreciated(balance, scheme)
                closes.append(Close(start, balance, carried, *_highest(wotp, wobm, wobim)))
                balance = carried
                if alive and balance >= scheme.wotp:
                    wotp = wotp or start
                    wobm = wobm or (start if balance >= scheme.wobm else None)
                    wobim = wobim or (start if balance >= scheme.wobim else None)
                else:
                    wotp = None
                if trail is not None:
                    trail.append(Step(start, Cause.YEAR_START, balance, (wotp, wobm, wobim)))
            start = next(starts, None)
        balance += amount
        alive &= granted != DIED
        if balance >= scheme.wotp:
            wotp = (wotp or day) if alive else None
        else:
            wotp, balance = None, balance if balance > 0 else 0
            if not granted and trail is None:
                continue
        # It takes new points: a threshold that was lowered after a death gives no title.
        if not wobm and ((amount > 0 and balance >= scheme.wobm) or granted == Title.WOBM):
            wobm = day
        if not wobim and ((amount > 0 and balance >= scheme.wobim) or granted == Title.WOBIM):
            wobim = day
        if trail is not None and (amount or granted):
            cause = Cause.POINTS if amount else Cause.DEATH if granted == DIED else Cause.GRANT
            trail.append(Step(day, cause, balance, (wotp, wobm, wobim)))
    return History(Position(balance, *_highest(wotp, wobm, wobim), wotp, wobm, wobim, last_day), closes)
