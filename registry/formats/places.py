"""Places as files write them, directions, and signs that a list of places is really several rankings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from registry.formats import cells
from registry.scoring.lexicon import OUT, SEATS
from registry.scoring.ranking import Entrant
from registry.scoring.scores import score_value

_AROUND_NUMBER = re.compile(r"(\D{2,20}?)[ :.-]*([=#]?\d.*)|(.*\d(?:st|nd|rd|th)?[.=]?)[ (]*(\D{2,20})", re.I)
_AS_ABOVE = frozenset({"=", "==", '"', "〃", "tie", "tied"})


class WrittenPlace(NamedTuple):
    """All that a cell for a place can say."""

    place: int | None = None
    seat: str = ""
    out: bool = False  # disqualified or withdrawn
    tied: bool = False  # with the entrant above, whose place is not written again


@lru_cache(maxsize=4096)  # the events of a long table repeat their places
def written_place(cell: str) -> WrittenPlace:
    """Reads "3", "3=", "3 NS", "Semi-finalist", "WD" or "=". Raises `BadCell`."""
    if cell.isascii() and cell.isdigit():
        return WrittenPlace(cells.place(cell))
    text = cells.keyword(cell)[:100]
    if text in _AS_ABOVE:
        return WrittenPlace(tied=True)
    if OUT.within(text):
        return WrittenPlace(out=True)
    if (match := _AROUND_NUMBER.fullmatch(text)) and (seat := SEATS(match[1] or match[4])):
        return WrittenPlace(cells.place(match[2] or match[3]), seat)
    return WrittenPlace(cells.place(cell))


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


def ranked_by_groups(entrants: Sequence[Entrant], labels: Sequence[object]) -> Entrant | None:
    """A second winner, if a field is no one ranking, but has a whole one for each label, such as a section."""
    for numbers in _fields_with_several_rankings(entrants):
        groups: dict[object, list[int]] = defaultdict(list)
        for number in numbers:
            groups[labels[number]].append(entrants[number].place or 0)
        if all(len(group) > 2 and is_one_ranking(group) for group in groups.values()):
            return [entrants[number] for number in numbers if entrants[number].place == 1][1]
    return None


def starts_again(entrants: Sequence[Entrant]) -> Entrant | None:
    """The entrant with which a second ranking begins, if a field is listed as one whole ranking after another."""
    for numbers in _fields_with_several_rankings(entrants):
        places = [entrants[number].place or 0 for number in numbers]
        starts = [n for n in range(1, len(places)) if places[n] < places[n - 1]]
        runs = [places[start:end] for start, end in pairwise([0, *starts, len(places)])]
        if all(len(run) > 1 and is_one_ranking(run) for run in runs):
            return entrants[numbers[starts[0]]]
    return None


def _fields_with_several_rankings(entrants: Sequence[Entrant]) -> Iterator[list[int]]:
    """The positions of the entrants with a place, for each field that has two winners and is no single ranking."""
    winners = Counter(entrant.field for entrant in entrants if entrant.place == 1)
    for field in sorted(field for field, count in winners.items() if count > 1):
        numbers = [number for number, entrant in enumerate(entrants) if entrant.place and entrant.field == field]
        if not is_one_ranking(entrants[number].place or 0 for number in numbers):
            yield numbers


def with_directions_settled(entrants: Sequence[Entrant]) -> list[Entrant]:
    """Takes entrants with their direction as their field. It stays only if each direction has its own ranking."""
    winners = {entrant.field for entrant in entrants if entrant.place == 1}
    apart = {"NS", "EW"} <= winners and not is_one_ranking(e.place for e in entrants if e.place)
    return [entrant if apart else entrant._replace(field="") for entrant in entrants]
