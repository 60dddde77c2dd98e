"""Places and the sharing of tied ones, for any scheme."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any, TypeVar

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
