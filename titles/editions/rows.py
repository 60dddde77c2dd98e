"""A line of a list, whether published or live, and how its title has moved. Pure: nothing here imports Django."""

import datetime as dt
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from registry.scoring.countries import COUNTRIES
from titles.rules.replay import TITLES, Title


class Move(StrEnum):
    NEW = "new"
    PROMOTED = "promoted"
    LOWERED = "lowered"
    GONE = "gone"


class Row(NamedTuple):
    player: int
    name: str
    country: str
    wbf_number: str
    title: int
    title_since: dt.date | None
    balance: int | None
    deceased: bool
    title_before: int | None = None

    @property
    def country_name(self) -> str:
        return COUNTRIES.get(self.country, self.country)

    @property
    def held(self) -> Title:
        return Title(self.title)

    @property
    def held_before(self) -> Title:
        return Title(self.title_before or 0)

    @property
    def move(self) -> Move | None:
        if self.title_before is None or self.title_before == self.title:
            return None
        if not self.title:
            return Move.GONE
        if not self.title_before:
            return Move.NEW
        return Move.PROMOTED if self.title > self.title_before else Move.LOWERED


def by_title(rows: Iterable[Row]) -> dict[Title, list[Row]]:
    """Highest first, with every title."""
    found: dict[Title, list[Row]] = {title: [] for title in reversed(TITLES)}
    for row in rows:
        if row.title:
            found[row.held].append(row)
    return found


def by_move(rows: Iterable[Row]) -> dict[Move, list[Row]]:
    found: dict[Move, list[Row]] = {move: [] for move in Move}
    for row in rows:
        if move := row.move:
            found[move].append(row)
    return found
