"""The four signs of farming. Each gives the events that show it, or none."""

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from registry.scoring.points import POINT


@dataclass(frozen=True)
class Figures:
    boards_a_day: int = 300
    streak_wins: int = 10
    streak_events: int = 12
    quick_points: int = 500
    quick_days: int = 60
    circle_events: int = 10
    circle_days: int = 7


class Played(NamedTuple):
    """One account in one event."""

    day: dt.date
    event: int
    boards: int
    place: int | None
    points: int
    company: object  # equal for events with exactly the same set of players


History = Sequence[Played]  # in the order in which they were played


def too_many_boards(history: History, figures: Figures) -> set[int]:
    days = _grouped(history, lambda played: played.day)
    return {one.event for day in days if sum(one.boards for one in day) > figures.boards_a_day for one in day}


def streak(history: History, figures: Figures) -> set[int]:
    wins = [(number, one.event) for number, one in enumerate(history) if one.place == 1]
    runs = (wins[start : start + figures.streak_wins] for start in range(len(wins) - figures.streak_wins + 1))
    return {event for run in runs if run[-1][0] - run[0][0] < figures.streak_events for _, event in run}


def quick_title(history: History, figures: Figures) -> set[int]:
    early = [one for one in history if one.points and (one.day - history[0].day).days < figures.quick_days]
    return {one.event for one in early} if sum(one.points for one in early) >= figures.quick_points * POINT else set()


def closed_circle(history: History, figures: Figures) -> set[int]:
    size, circles = figures.circle_events, _grouped(history, lambda played: played.company)
    runs = (circle[start : start + size] for circle in circles for start in range(len(circle) - size + 1))
    return {one.event for run in runs if (run[-1].day - run[0].day).days < figures.circle_days for one in run}


def _grouped(history: History, key: Callable[[Played], object]) -> list[list[Played]]:
    groups = defaultdict(list)
    for played in history:
        groups[key(played)].append(played)
    return list(groups.values())


SIGNS = {
    "too-many-boards": too_many_boards,
    "streak": streak,
    "quick-title": quick_title,
    "closed-circle": closed_circle,
}
