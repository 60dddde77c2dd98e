"""Signs that a list of places is really several rankings."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from registry.scoring.ranking import Entrant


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
