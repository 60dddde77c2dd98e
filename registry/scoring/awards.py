"""Who gets what: final places and points from a ranking."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from registry.scoring.ranking import Entrant, Member, Role
from registry.scoring.scale import Rounding, Scale
from registry.scoring.ties import pooled, tied_groups

PEOPLE = (Role.PLAYER, Role.ABSENT, Role.COUNTED)
_ENTER = (*PEOPLE, Role.UNNAMED)
_PLAYER = Role.PLAYER


class Placing(NamedTuple):
    entrant: Entrant
    number: int  # the entrant's position in the ranking, from 0
    place: int | None  # after any moving up; None if disqualified
    tied: int  # how many share the place
    field_size: int
    points: int  # hundredths


class Award(NamedTuple):
    member: Member
    placing: Placing
    points: int


def is_entrant(entrant: Entrant) -> bool:
    """Robots and fill-ins on their own are no entrant."""
    members = entrant.members
    return bool(members) and (members[0].role is _PLAYER or any(who.role in _ENTER for who in members))


def is_ranked(entrant: Entrant) -> bool:
    return not entrant.disqualified and is_entrant(entrant)


def ranks(entrants: Sequence[Entrant]) -> list[int | None]:
    """For each entrant with a place, one more than the ranked entrants above it. That is a ranked one's final place."""
    places: dict[str, list[int]] = defaultdict(list)
    for entrant in filter(is_ranked, entrants):
        places[entrant.field].append(entrant.place or 0)
    for field in places.values():
        field.sort()
    return [entrant.place and bisect_left(places[entrant.field], entrant.place) + 1 for entrant in entrants]


@lru_cache(maxsize=4096)
def _points(paid: tuple[int, ...], rounding: Rounding, place: int, tied: int) -> int:
    return rounding.apply(pooled(paid, place, tied))


def place_entrants(entrants: Sequence[Entrant], scale: Scale) -> list[Placing]:
    """Every real entrant, field by field, best first, with the disqualified last."""
    fields: dict[str, list[int]] = defaultdict(list)
    for number, entrant in enumerate(entrants):
        if is_entrant(entrant):
            fields[entrant.field].append(number)
    placings: list[Placing] = []
    for _, numbers in sorted(fields.items(), reverse=True):
        size = max(len(numbers), entrants[numbers[0]].field_size)
        paid = scale.paid(size)
        ranked = [n for n in numbers if not entrants[n].disqualified]
        for place, group in tied_groups(ranked, lambda n: entrants[n].place or 0):
            points = _points(paid, scale.rounding, place, len(group)) if place <= len(paid) else 0
            placings += [Placing(entrants[n], n, place, len(group), size, points) for n in group]
        placings += [Placing(entrants[n], n, None, 1, size, 0) for n in numbers if entrants[n].disqualified]
    return placings


def awards(placings: Iterable[Placing]) -> list[Award]:
    """One for each person, unpaid ones too. Each gets the entrant's whole award."""
    return [
        Award(who, placing, placing.points if who.role is _PLAYER else 0)
        for placing in placings
        for who in placing.entrant.members
        if who.role in PEOPLE
    ]


def paid_awards(placings: Iterable[Placing]) -> list[Award]:
    return [award for award in awards([placing for placing in placings if placing.points]) if award.points]
