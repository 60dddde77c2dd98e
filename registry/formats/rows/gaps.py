"""Where the columns of lined-up text begin and end: at the gaps that run down all its lines."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from registry.formats.rows.header import Vocabulary

Span = tuple[int, int]

_FILLED = re.compile(r"\S(?:.*\S)?")
_LETTER = re.compile(r"[^\W\d]")
SECOND_HALF = "\0"  # of a letter that is shown twice as wide


class Columns(NamedTuple):
    headings: list[str]
    spans: list[Span]  # of each column's cells


def tidy(text: str) -> str:
    return " ".join(text.replace(SECOND_HALF, "").split())


def columns_under(head: str, lines: Sequence[str], vocabulary: Vocabulary) -> Columns | None:
    """None unless a gap runs down all the lines between each two headings."""
    words = {match.span() for line in lines for match in re.finditer(r"\S+", line)}
    filled = {n for word in words for n in range(*word)}
    headings = _headings(head, filled, vocabulary)
    filled.update(n for start, end in headings for n in range(start, end))
    names: list[str] = []
    spans: list[Span] = []
    under: list[tuple[Span, int]] = []  # each heading, and its column
    for start, end in _runs(filled, headings):
        own = [span for span in headings if start <= span[0] < end]
        if len(own) > 1:
            return None
        if not own and spans and _runs_on(lines, spans[-1][1], start, end):
            spans[-1] = spans[-1][0], end
            continue
        under += [(span, len(spans)) for span in own]
        names.append(tidy(head[slice(*own[0])]) if own else "")
        spans.append((start, end))
    return Columns(names, spans) if all(_in_line(lines, span, spans[column]) for span, column in under) else None


def _runs_on(lines: Sequence[str], before: int, start: int, end: int) -> bool:
    """Whether text under no heading is more of the cell before. By chance, every row can have a space at one point."""
    texts = [text for line in lines if (text := line[start:end].strip())]
    return start - before == 1 or (start - before == 2 and len(texts) == 1) or all(t[0] in "-–&+/*%" for t in texts)


def is_close(line: str, start: int) -> bool:
    """Whether just one space parts the cell that starts here from the text before it."""
    return start > 1 and bool(re.fullmatch(r"\S \S", line[start - 2 : start + 1]))


def _in_line(lines: Sequence[str], heading: Span, column: Span) -> bool:
    """One space may be a gap in a name that has run over. It parts two cells only if the second is in its place."""
    start, end = column
    if not (close := [line[start:end].strip() for line in lines if is_close(line, start)]):
        return True
    cells = [found for line in lines if (found := _FILLED.search(line, start, end))]
    numbers = any(not _LETTER.search(cell[0]) for cell in cells)
    if any(_LETTER.search(text) and (numbers or "  " in text) for text in close):
        return False
    edges = [{cell.span()[side] for cell in cells} for side in (0, 1)]
    return any(edges[side] == {heading[side]} or (len(edges[side]) == 1 and len(cells) > 2) for side in (0, 1))


def _runs(filled: set[int], headings: Sequence[Span]) -> list[Span]:
    """The stretches that some line fills. One under no heading joins the next, if only one space parts them."""
    runs: list[Span] = []
    loose = False
    for _, run in groupby(enumerate(sorted(filled)), lambda pair: pair[1] - pair[0]):
        positions = [position for _, position in run]
        start, end = positions[0], positions[-1] + 1
        touches = bool(runs) and runs[-1][1] == start - 1
        if touches and loose:
            start = runs.pop()[0]
        loose = (loose or not touches) and not any(start <= first < end for first, _ in headings)
        runs.append((start, end))
    return runs


def _headings(head: str, filled: set[int], vocabulary: Vocabulary) -> list[Span]:
    """Words with one space between them are one heading, unless each has a column of its own."""
    spans: list[Span] = []
    for match in re.finditer(r"\S+", head):
        start, end = match.span()
        if spans and spans[-1][1] == start - 1:
            before = spans[-1][0]
            known = [bool(vocabulary(tidy(text))) for text in (head[before:start], match[0], head[before:end])]
            empty = filled.isdisjoint(range(start, end)) or filled.isdisjoint(range(before, start))
            spanned = start - 1 in filled and "  " in head.strip()
            begins = not known[2] and vocabulary(" ".join(head[start:].split("  ")[0].split()[:2]))
            if spanned or (known[2] and (empty or not all(known))) or (empty and not all(known[:2]) and not begins):
                spans[-1] = before, end
                continue
        spans.append((start, end))
    return spans
