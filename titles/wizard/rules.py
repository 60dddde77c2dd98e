"""Wizard's rules: scores, a month's three tables, levels, and when a month starts. Pure, and in whole numbers.

A month is known by its first day.
"""

import datetime as dt
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from heapq import nlargest
from math import ceil, floor
from typing import NamedTuple
from zoneinfo import ZoneInfo

from registry.scoring import dates
from registry.scoring.scale import pooled, tied_groups

FEWEST_PLAYERS, MOST_PLAYERS = 3, 6
SCALE = (15, 13, 11, 9, 8, 7, 6, 5, 4, 3)
FIRST_MONTH = dt.date(2021, 2, 1)  # of this scale
LEVELS = (
    ("Earth Wizard", 500),
    ("Water Wizard", 1_000),
    ("Air Wizard", 1_500),
    ("Fire Wizard", 2_000),
    ("Astral Wizard", 3_000),
    ("Arch Wizard", 5_000),
)


class MonthTable(StrEnum):
    """The three tables of a month, each of which pays the scale."""

    POINTS = "points"
    RATIO = "ratio"
    WINS = "wins"


FULL_MONTH = len(MonthTable) * sum(SCALE)


class TieRounding(StrEnum):
    """How a tied player's share of MP is made a whole number."""

    UP = "up"
    NEAREST = "nearest"
    DOWN = "down"

    def apply(self, share: Fraction) -> int:
        if self is TieRounding.UP:
            return ceil(share)
        return floor(share + Fraction(1, 2)) if self is TieRounding.NEAREST else floor(share)


@dataclass(frozen=True)
class Settings:
    """What Wizard's staff can change of its rules, from one month on."""

    qualifying_games: int = 40
    ranked_games: int = 40
    tie_rounding: TieRounding = TieRounding.UP
    time_zone: str = "UTC"
    awards: bool = True


def default_settings(month: dt.date) -> Settings:
    return Settings(awards=month >= FIRST_MONTH)


def game_points(places: Sequence[int]) -> list[int]:
    """1 for each player below, less 1 for each above."""
    return [sum((other > place) - (other < place) for other in places) for place in places]


class Score(NamedTuple):
    """One player's games, summed."""

    player: int
    games: int
    points: int
    wins: int


class PaidPlace(NamedTuple):
    """A paid place in one of the tables."""

    table: str
    place: int
    tied: int
    score: Score
    mp: int


def _measure(table: MonthTable, most_games: int) -> Callable[[Score], int]:
    """What a table ranks by. Ratios over at most n games differ by 1/n² or more, so times n² they compare exactly."""
    scale = most_games**2
    if table is MonthTable.POINTS:
        return lambda score: score.points
    if table is MonthTable.RATIO:
        return lambda score: score.points * scale // score.games
    return lambda score: score.wins * scale // score.games


def month_tables(scores: Iterable[Score], settings: Settings) -> list[PaidPlace]:
    qualifiers = [score for score in scores if score.games >= max(1, settings.qualifying_games)]
    if not qualifiers:
        return []
    places, most_games = [], max(score.games for score in qualifiers)
    for table in MonthTable:
        measures = list(map(_measure(table, most_games), qualifiers))
        last_paid = nlargest(len(SCALE), measures)[-1]
        paid = [(-measure, score) for measure, score in zip(measures, qualifiers, strict=True) if measure >= last_paid]
        for place, group in tied_groups(sorted(paid), lambda pair: pair[0]):
            mp = settings.tie_rounding.apply(pooled(SCALE, place, len(group))) if settings.awards else 0
            places += [PaidPlace(table.value, place, len(group), score, mp) for _, score in group]
    return places


class MonthTotal(NamedTuple):
    """Why a month pays what it does, against `FULL_MONTH`."""

    total: int
    from_ties: int  # by rounding shared places
    unfilled: int  # places that no qualifier took


def month_total(places: Sequence[PaidPlace]) -> MonthTotal:
    filled = sum(sum(SCALE[: sum(one.table == table for one in places)]) for table in MonthTable)
    total = sum(one.mp for one in places)
    return MonthTotal(total, total - filled, FULL_MONTH - filled)


def level(mp: int) -> str:
    return next((name for name, threshold in reversed(LEVELS) if mp >= threshold), "")


def next_level(mp: int) -> tuple[str, int] | None:
    """The next level's name, and the MP still needed for it. None at the top."""
    return next(((name, threshold - mp) for name, threshold in LEVELS if mp < threshold), None)


def following(month: dt.date) -> dt.date:
    return (month + dt.timedelta(days=31)).replace(day=1)


def preceding(month: dt.date) -> dt.date:
    return (month - dt.timedelta(days=1)).replace(day=1)


def parse_month(text: str) -> dt.date | None:
    match = re.fullmatch(r"([0-9]{4})-(0?[1-9]|1[0-2])", text.strip())
    if match and dates.EARLIEST.year <= int(match[1]) < dates.LATEST.year:
        return dt.date(int(match[1]), int(match[2]), 1)
    return None


def listed(months: Iterable[dt.date]) -> str:
    return ", ".join(f"{month:%B %Y}" for month in months)


def in_utc(moment: dt.datetime) -> str:
    """A moment in words, such as "1 May 2026 at 19:30 UTC". `moment` is in UTC."""
    return f"{dates.spelt(moment.date())} at {moment:%H:%M:%S}".removesuffix(":00") + " UTC"


class Calendar:
    """Knows each month's settings, and so where it starts: a month ends at the next one's first midnight."""

    def __init__(self, changes: Sequence[tuple[dt.date, Settings]] = ()) -> None:
        self.changes = sorted(changes, key=lambda change: change[0])

    def settings(self, month: dt.date) -> Settings:
        return next((given for first, given in reversed(self.changes) if first <= month), default_settings(month))

    def midnight(self, day: dt.date) -> dt.datetime:
        zone = ZoneInfo(self.settings(day.replace(day=1)).time_zone)
        return dt.datetime.combine(day, dt.time(), zone).astimezone(dt.UTC)

    def moment(self, day: dt.date, time: dt.time | None) -> dt.datetime:
        """The day's start in the months' time zone or, given a `time`, that time in UTC, where none comes twice."""
        return self.midnight(day) if time is None else dt.datetime.combine(day, time, dt.UTC)

    def day_and_time(self, moment: dt.datetime) -> tuple[dt.date, dt.time | None]:
        """The reverse of `moment`."""
        for day in (moment.date(), moment.date() + dt.timedelta(days=1)):
            if self.midnight(day) == moment:
                return day, None
        return moment.date(), moment.time()

    def spelt(self, moment: dt.datetime) -> str:
        day, time = self.day_and_time(moment)
        return dates.spelt(day) if time is None else in_utc(moment)

    def month_of(self, moment: dt.datetime) -> dt.date:
        """The month in which a moment falls. `moment` is in UTC."""
        month = dt.date(moment.year, moment.month, 1)
        if 2 < moment.day < 27:  # the same month in every time zone
            return month
        if moment < self.midnight(month):
            return preceding(month)
        return following(month) if moment >= self.midnight(following(month)) else month
