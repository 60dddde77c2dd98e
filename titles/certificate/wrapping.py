"""Breaks a long text into lines, and finds how much it must shrink."""

from collections.abc import Callable
from functools import cache

from titles.certificate.letters import clusters

_MOST_LINES = 5
# One line reads better than two, so a further line must make the letters this much larger.
_WORTH_A_LINE = 1.2


def fit(text: str, measure: Callable[[str], float], width: float, rows: float) -> tuple[list[str], float]:
    """The lines and their scale, at most 1. `rows` is how many lines there is room for at full size."""
    measure = cache(measure)
    whole = measure(text)
    if whole <= width:
        return [text], 1
    best, best_scale = [text], width / whole
    for count in range(2, _MOST_LINES + 1):
        if min(1, rows / count) <= best_scale * _WORTH_A_LINE:
            break
        lines = _share(text, measure, count)
        scale = min(1, rows / len(lines), width / max(map(measure, lines)))
        if scale > best_scale * _WORTH_A_LINE:
            best, best_scale = lines, scale
    return best, best_scale


def _share(text: str, measure: Callable[[str], float], count: int) -> list[str]:
    """Up to `count` lines of about equal length. Only a word that is far longer than a line is split."""
    longest = 1.5 * measure(text) / count
    pieces = [
        piece
        for word in text.replace("-", "-\n").replace(" ", " \n").split("\n")
        for piece in (clusters(word) if measure(word) > longest else [word])
    ]
    total = sum(map(measure, pieces))
    lines, passed = [""] * count, 0.0
    for piece in pieces:
        lines[min(int((passed + measure(piece) / 2) / total * count), count - 1)] += piece
        passed += measure(piece)
    return [line.strip() for line in lines if line.strip()]
