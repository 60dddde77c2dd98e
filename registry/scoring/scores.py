"""Entrants' scores: they give the places where a file has none, and are held against the places where it has."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

from registry.scoring.awards import Placing
from registry.scoring.findings import Finding, warning
from registry.scoring.text import quoted

# Magic Contest puts "*" after the score of a pair that had a bye.
_UNIT = re.compile(r"[\s'’%*]|(?:imp|vp|mp|pt)s?$", re.I)
_NUMBER = re.compile(
    r"([+-]?)(\d{1,12}|[1-9]\d{0,2}(?:([.,])\d{3}){1,3}|)(?:(?!\3)[.,](\d{1,20}))?(e[+-]?\d\d?)?", re.A | re.I
)
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")  # thousands, or three decimals


@lru_cache(maxsize=1 << 14)
def _bare(score: str) -> str:
    return _UNIT.sub("", unicodedata.normalize("NFKC", score[:50])).replace("−", "-").replace("–", "-")


@lru_cache(maxsize=1 << 14)
def score_value(score: str) -> Decimal | None:
    """None unless it is a number. A lone 1,234 has decimals here: see `score_values`."""
    text = _bare(score)
    if _EITHER.fullmatch(text):
        return Decimal(text.replace(",", "."))
    match = _NUMBER.fullmatch(text)
    if not match or not (match[2] or match[4]):
        return None
    return Decimal(f"{match[1]}{re.sub('[.,]', '', match[2])}.{match[4] or 0}{match[5] or ''}")


def score_values(scores: Sequence[str]) -> list[Decimal | None]:
    """One event's scores. Where 1,234 could be either and that changes their order, it is no number."""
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


def check_scores(placings: Sequence[Placing]) -> Iterator[Finding]:
    """The file's places count, since handicaps and carry-over are not in its scores. But a slip looks the same."""
    fields: dict[str, list[Placing]] = defaultdict(list)
    for placing in placings:
        if placing.place and placing.entrant.place and placing.entrant.score:
            fields[placing.entrant.field].append(placing)
    for field in fields.values():
        values = score_values([placing.entrant.score for placing in field])
        scored = [(value, placing) for value, placing in zip(values, field, strict=True) if value is not None]
        if clash := _first_clash(scored):
            one, other = clash
            message = (
                f"The places do not follow the scores: place {one.entrant.place} has {quoted(one.entrant.score)}, "
                f"and place {other.entrant.place} ({other.entrant.where}) has {quoted(other.entrant.score)}. "
                "We pay by the places. Check that they are right."
            )
            yield warning("places-against-scores", message, one.entrant.where)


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
