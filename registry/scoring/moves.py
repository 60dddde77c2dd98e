"""Mends of places. Each puts an entrant above, level with or below another, so it keeps its meaning in a new file.

They are made last, once the answers have settled what the file's own places are.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from registry.scoring.members import lineup
from registry.scoring.mends import Beside, ChangeNote, Edit, Verb, anchored, wish
from registry.scoring.ranking import Entrant, Placing, Ranking, is_ranked
from registry.scoring.scale import tied_groups

CHOICES = (
    (Verb.MOVE_UP.value, "Up, to just above the entrant in the place given"),
    (Verb.TIE.value, "Into a tie with the entrant in the place given"),
    (Verb.MOVE_DOWN.value, "Down, to just below the entrant in the place given"),
)
_SIDES = {Verb.MOVE_UP.value: -1, Verb.TIE.value: 0, Verb.MOVE_DOWN.value: 1}
_ALREADY = {
    -1: "It is above place {place} already. To move it down, choose “Down”.",
    0: "It shares place {place} already. To split the tie, choose “Up” or “Down”.",
    1: "It is below place {place} already. To move it up, choose “Up”.",
}


def move_beside(placings: Sequence[Placing], number: int, verb: str, place: int) -> Edit:
    """The edit that moves an entrant beside whoever now has that place in its field. A ValueError says why not."""
    own = next((at for at in placings if at.number == number), None)
    if own is None or own.place is None:
        raise ValueError("This entrant is not ranked, so it has no place to change.")
    field = [at for at in placings if at.place and at.entrant.field == own.entrant.field]
    other = next((at for at in field if at.place == place and at is not own), None)
    if other is None and place == own.place:
        raise ValueError(f"Place {place} is its own. Give the place of another entrant.")
    if other is None:
        nearest = max((at.place for at in field if at.place and at.place < place), default=1)
        raise ValueError(f"Nobody in its field has place {place}. The nearest is place {nearest}.")
    if _side(own.place, place) == _SIDES[verb]:
        raise ValueError(_ALREADY[_SIDES[verb]].format(place=place))
    return anchored(Edit(verb, number, other=Beside.of(other.number, other.entrant)), own.entrant)


def moved(ranking: Ranking, moves: Iterable[Edit]) -> Ranking:
    """The ranking with the moves made, in their order. Their positions must be this ranking's."""
    entrants = ranking.entrants
    for move in moves:
        entrants = _with_move(entrants, move)
    return ranking if entrants is ranking.entrants else replace(ranking, entrants=entrants)


def move_notes(ranking: Ranking, moves: Iterable[Edit]) -> list[ChangeNote | None]:
    """What each move changes, in words. None where the entrant was there already."""
    notes, before = list[ChangeNote | None](), ranking.entrants
    for move in moves:
        after, own = _with_move(before, move), before[move.entrant]
        old, new = (_place_in_words(entrants, move.entrant) for entrants in (before, after))
        note = ChangeNote(move.verb, own.where, f"{lineup(own)}, {old}", f"{wish(move).after}: {new}")
        notes.append(None if after is before else note)
        before = after
    return notes


def _side(place: int, other: int) -> int:
    return (place > other) - (place < other)


def _with_move(entrants: tuple[Entrant, ...], move: Edit) -> tuple[Entrant, ...]:
    """Moves the entrant no further than it must, and numbers its field again."""
    assert move.other
    own, beside, side = entrants[move.entrant], entrants[move.other.entrant].place, _SIDES[move.verb]
    if not (own.place and beside) or _side(own.place, beside) == side:
        return entrants
    order = {n: 2 * one.place for n, one in enumerate(entrants) if one.place and one.field == own.field}
    order[move.entrant] = 2 * beside + side
    places = {n: place for place, tied in tied_groups(order, order.__getitem__) for n in tied}
    return tuple(
        one if places.get(n, one.place) == one.place else one._replace(place=places[n])
        for n, one in enumerate(entrants)
    )


def _place_in_words(entrants: Sequence[Entrant], number: int) -> str:
    """The entrant's place after any moving up, as the table of placings has it."""
    own = entrants[number]
    if not is_ranked(own):
        return "not ranked"
    sides = [_side(one.place or 0, own.place or 0) for one in entrants if one.field == own.field and is_ranked(one)]
    return f"{own.field} place {sides.count(-1) + 1}{'=' * (sides.count(0) > 1)}".strip()
