"""What is written as a place, and signs that a list of places is really several rankings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from registry.formats import cells
from registry.scoring.lexicon import OUT, SEATS
from registry.scoring.ranking import Entrant
from registry.scoring.scores import score_value

_AROUND_NUMBER = re.compile(r"(\D{2,20}?)[ :.-]*([=#]?\d.*)|(.*\d(?:st|nd|rd|th)?[.=]?)[ (]*(\D{2,20})", re.I)
_AS_ABOVE = frozenset({"=", "==", '"', "〃", "tie", "tied"})


class Standing(NamedTuple):
    place: int | None = None
    seat: str = ""
    out: bool = False  # disqualified or withdrawn
    tied: bool = False  # with the entrant above, whose place is not written again


def standing(cell: str) -> Standing:
    """From "3", "3=", "3 NS", "Semi-finalist", "WD" or "=". Can raise `BadCell`."""
    if cell.isascii() and cell.isdigit():
        return Standing(cells.place(cell))
    text = cells.keyword(cell)[:100]
    if text in _AS_ABOVE:
        return Standing(tied=True)
    if OUT.within(text):
        return Standing(out=True)
    if (match := _AROUND_NUMBER.fullmatch(text)) and (seat := SEATS(match[1] or match[4])):
        return Standing(cells.place(match[2] or match[3]), seat)
    return Standing(cells.place(cell))


def seat_in_title(title: str) -> str:
    """The one direction that a title names. Two letters count only as capitals or as "n/s": "we" is a word."""
    text = re.sub(r"\b[A-Za-zÖö]{2}\b", lambda word: word[0] * word[0].isupper(), title[:200])
    seats = SEATS.within(re.sub(r"\b(\w) ?[-–/] ?(\w)\b", r"\1\2", text))
    return min(seats) if len(seats) == 1 else {"ns": "NS", "ew": "EW"}.get(title.strip().lower(), "")


def with_blank_ties(entrants: Sequence[Entrant], marked: Iterable[str] = ()) -> list[Entrant]:
    """Gives the place above to each entrant that has none but an equal score, or whose `where` is `marked`."""
    filled, tied = list(entrants), set(marked)
    for number, entrant in enumerate(filled):
        if number and entrant.place is None and not entrant.disqualified:
            above, score = filled[number - 1], score_value(entrant.score)
            if entrant.where in tied or (score is not None and score == score_value(above.score)):
                filled[number] = entrant._replace(place=above.place)
    return filled


def is_one_ranking(places: Iterable[int]) -> bool:
    """Whether the places run from 1 without gaps, skipping those after each tie."""
    ordered = sorted(places)
    return all(place == n + 1 or (n and place == ordered[n - 1]) for n, place in enumerate(ordered))


def are_several_rankings(places: Sequence[int], labels: Sequence[object]) -> bool:
    """Whether the places make no ranking together, but a whole one for each label, such as a section."""
    groups: dict[object, list[int]] = defaultdict(list)
    for place, label in zip(places, labels, strict=True):
        groups[label].append(place)
    apart = len(groups) > 1 and all(len(group) > 2 and is_one_ranking(group) for group in groups.values())
    return apart and not is_one_ranking(places)


def restart(places: Sequence[int]) -> int | None:
    """The index at which one ranking has ended and another begins, if the list is made of several."""
    starts = [n for n in range(1, len(places)) if places[n] < places[n - 1]]
    if not starts or is_one_ranking(places):
        return None
    runs = [places[start:end] for start, end in zip([0, *starts], [*starts, len(places)], strict=True)]
    return starts[0] if all(len(run) > 1 and is_one_ranking(run) for run in runs) else None


def ranked_apart(entrants: Sequence[Entrant]) -> bool:
    """A seat alone means nothing: it is a field only if each has its own winner."""
    winners = {entrant.field for entrant in entrants if entrant.place == 1}
    return {"NS", "EW"} <= winners and not is_one_ranking(e.place for e in entrants if e.place)
