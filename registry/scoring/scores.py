"""Entrants' scores: they give the places where a file has none, and are held against the places where it has."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

from registry.scoring.findings import Finding, question
from registry.scoring.ranking import Entrant, Placing, Unit
from registry.scoring.scale import tied_groups
from registry.scoring.text import excerpt

# Magic Contest puts "*" after the score of a pair that had a bye.
_UNIT = re.compile(r"[\s'’%*]|(?:imp|vp|mp|pt)s?$", re.I)
_NUMBER = re.compile(
    r"([+-]?)(\d{1,12}|[1-9]\d{0,2}(?:([.,])\d{3}){1,3}|)(?:(?!\3)[.,](\d{1,20}))?(e[+-]?\d\d?)?", re.A | re.I
)
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")  # thousands, or three decimals
_PLAIN = re.compile(r"-?\d{1,12}(?:\.(?:\d\d?|\d{4,20}))?", re.A)
_PERCENT = re.compile(r"pct|p[eo]u?rcent|pro[csz]ent|yuzde|百分比|得分率")
_NOT_PERCENT = re.compile(r"(?:total(?:score)?)?(?:vps?|imps?|mps?|matchpoints)")


def unit_named(heading: str) -> Unit | None:
    """What a folded heading says that the scores are. "Score" and "total" say nothing."""
    if _PERCENT.search(heading):
        return Unit.PERCENT
    return Unit.OTHER if _NOT_PERCENT.fullmatch(heading) else None


@lru_cache(maxsize=1 << 14)
def _bare(score: str) -> str:
    return _UNIT.sub("", unicodedata.normalize("NFKC", score[:50])).replace("−", "-").replace("–", "-")


@lru_cache(maxsize=1 << 14)
def score_value(score: str) -> Decimal | None:
    """The score as a number, or None. A lone 1,234 has decimals here: see `score_values`."""
    text = _bare(score)
    if _EITHER.fullmatch(text):
        return Decimal(text.replace(",", "."))
    match = _NUMBER.fullmatch(text)
    if not match or not (match[2] or match[4]):
        return None
    return Decimal(f"{match[1]}{re.sub('[.,]', '', match[2])}.{match[4] or 0}{match[5] or ''}")


def may_be_thousands(score: str) -> bool:
    return bool(_EITHER.fullmatch(_bare(score)))


def score_values(scores: Sequence[str]) -> list[Decimal | None]:
    """One event's scores. Where 1,234 could be either and that changes their order, it is no number."""
    if all(map(_PLAIN.fullmatch, scores)):  # as nearly all are, and a large field is scored several times
        return list(map(Decimal, scores))
    values = list(map(score_value, scores))
    texts = list(map(_bare, scores))
    either = {n: match[1] for n, text in enumerate(texts) if (match := _EITHER.fullmatch(text))}
    if not either:
        return values
    others = [text for n, text in enumerate(texts) if n not in either and values[n] is not None]
    decimal_marks = {match[0] for text in others if (match := re.search(r"[.,](?=\d*$)", text))}
    for n, mark in either.items():
        if others and mark not in decimal_marks:
            values[n] = Decimal(texts[n].replace(mark, "")) if decimal_marks else None
    return values


def places_against_scores(placings: Sequence[Placing]) -> Finding | None:
    """Where a paid place does not follow the scores. Handicaps and carry-over do that, but so does a slip."""
    fields: dict[str, list[Placing]] = defaultdict(list)
    for placing in placings:
        if placing.place and placing.entrant.place and placing.entrant.score:
            fields[placing.entrant.field].append(placing)
    for field in fields.values():
        values = score_values([placing.entrant.score for placing in field])
        scored = [(value, placing) for value, placing in zip(values, field, strict=True) if value is not None]
        if clash := _first_clash(scored):
            places, rows = [at.entrant.place for at in clash], [at.entrant.where for at in clash]
            scores = [excerpt(at.entrant.score) for at in clash]
            return question("places-against-scores", places=places, rows=rows, scores=scores)
    return None


def as_if_all_paid(placings: Sequence[Placing]) -> list[Placing]:
    """The placings in the file's own places and all with points, since a decision can move anyone into the points."""
    return sorted((at._replace(place=at.entrant.place, points=1) for at in placings), key=lambda at: at.place or 0)


def placed_by_score(entrants: Sequence[Entrant]) -> list[Entrant]:
    """The entrants placed again by score, highest first. Any without a place or a score stay where they are."""
    placed = list(entrants)
    for field in {entrant.field for entrant in entrants}:
        numbers = [n for n, entrant in enumerate(entrants) if entrant.field == field and entrant.place]
        numbers.sort(key=lambda n: entrants[n].place or 0)
        values = dict(zip(numbers, score_values([entrants[n].score for n in numbers]), strict=True))
        positions = [position for position, n in enumerate(numbers, 1) if values[n] is not None]
        scored = {n: -value for n, value in values.items() if value is not None}
        for rank, tied in tied_groups(scored, scored.__getitem__):
            for n in tied:
                placed[n] = entrants[n]._replace(place=positions[rank - 1])
    return placed


def _first_clash(scored: list[tuple[Decimal, Placing]]) -> tuple[Placing, Placing] | None:
    """A paid entrant, and one that its score does not put where the places do. `scored` is best place first."""
    clash, best_below = None, None
    for (value, placing), (next_value, following) in reversed(list(pairwise(scored))):
        if best_below is None or next_value >= best_below[0]:
            best_below = next_value, following
        if placing.points and placing.place == following.place and value != next_value:
            clash = placing, following
        elif placing.points and placing.place != best_below[1].place and value <= best_below[0]:
            clash = placing, best_below[1]
    return clash
