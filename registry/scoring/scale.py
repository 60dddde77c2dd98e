"""The scale of points: what each place is worth, and how tied entrants share theirs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

from registry.scoring.points import POINT
from registry.scoring.ranking import Kind

PERCENT_OF_FIRST = (100, 70, 50, 40, 30, 20, 10)


class Rounding(StrEnum):
    """How an award is rounded."""

    NEAREST = "nearest"
    UP = "up"
    HUNDREDTHS = "hundredths"

    def apply(self, hundredths: Fraction | int) -> int:
        if self is Rounding.UP:
            return -(-hundredths // POINT) * POINT
        step = POINT if self is Rounding.NEAREST else 1
        return (2 * hundredths + step) // (2 * step) * step  # a half goes up


class BandStart(NamedTuple):
    """Where a band begins. It ends where the next does."""

    fewest_boards: int
    first_place: int  # whole points


@dataclass(frozen=True, slots=True)
class Rules:
    """What the secretary can change of the scale."""

    twelve_joins_above: bool = True
    eighteen_joins_above: bool = True
    rounding: Rounding = Rounding.NEAREST
    percentages: tuple[int, ...] = PERCENT_OF_FIRST
    # Empty for the regulation's bands, which are the only ones that the rulings on 12 and 18 boards concern.
    pairs_bands: tuple[BandStart, ...] = ()
    teams_bands: tuple[BandStart, ...] = ()


class Band(NamedTuple):
    """The lengths of event that share one first place."""

    fewest_boards: int
    most_boards: int | None
    first_place: int  # whole points


def bands(kind: Kind, rules: Rules) -> tuple[Band, ...]:
    middle = 12 if rules.twelve_joins_above else 13
    top = 18 if rules.eighteen_joins_above else 19
    if kind is Kind.TEAMS:
        return bands_from(rules.teams_bands or (BandStart(middle, 15), BandStart(top, 18)))
    return bands_from(rules.pairs_bands or (BandStart(8, 5), BandStart(middle, 12), BandStart(top, 15)))


def bands_from(steps: Sequence[BandStart]) -> tuple[Band, ...]:
    ends = [*(fewest - 1 for fewest, _ in steps[1:]), None]
    return tuple(Band(fewest, most, first) for (fewest, first), most in zip(steps, ends, strict=True))


class SpecialTable(NamedTuple):
    """Points that replace the standard scale. Only a named table has a smallest field."""

    places: tuple[int, ...]  # hundredths, from first place down
    name: str = ""
    smallest_field: int = 0


@dataclass(frozen=True, slots=True)
class Scale:
    """What each place of one event is worth, before ties and rounding."""

    places: tuple[int, ...]  # exact hundredths from first place down; empty if the event is too short
    rounding: Rounding = Rounding.NEAREST
    # Only for a named table. A field that is too small for it is paid the `standard` places.
    name: str = ""
    smallest_field: int = 0
    standard: tuple[int, ...] = ()

    @property
    def reach(self) -> int:
        """The most places that a field of any size pays."""
        return max(len(self.places), len(self.standard))

    def too_small(self, entrants: int) -> bool:
        return entrants < self.smallest_field

    def name_for(self, entrants: int) -> str:
        """The name of the table that pays a field of this size, if it has one."""
        return "" if self.too_small(entrants) else self.name

    def paid(self, entrants: int) -> tuple[int, ...]:
        """The points of the places that a field of this size pays: only its top half."""
        return (self.standard if self.too_small(entrants) else self.places)[: entrants // 2]

    def rounded(self) -> list[int]:
        return [self.rounding.apply(points) for points in self.places]


@lru_cache(maxsize=1024)
def scale_for(kind: Kind, boards: int, rules: Rules, special: SpecialTable | None = None) -> Scale:
    """The standard scale or, for an event that is long enough, an approved `special` table."""
    reached = [band for band in bands(kind, rules) if boards >= band.fewest_boards]
    if not reached:
        return Scale((), rules.rounding)
    standard = tuple(reached[-1].first_place * percent for percent in rules.percentages)
    if special and special.name:
        return Scale(special.places, rules.rounding, special.name, special.smallest_field, standard)
    return Scale(special.places if special else standard, rules.rounding)


T = TypeVar("T")


def tied_groups(items: Iterable[T], key: Callable[[T], Any]) -> Iterator[tuple[int, list[T]]]:
    """Each place, with those who share it, lowest key first. Places after a tie are skipped."""
    place = 1
    for _, equals in groupby(sorted(items, key=key), key):
        group = list(equals)
        yield place, group
        place += len(group)


def pooled(paid: Sequence[int], place: int, tied: int) -> Fraction:
    """The exact share of each of `tied` entrants from `place` on. Unpaid places count as zero."""
    return Fraction(sum(paid[place - 1 : place - 1 + tied]), tied)
