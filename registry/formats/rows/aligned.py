"""Columns lined up by spaces, as numbered rows: pasted, in a text file or in a page's PRE."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from registry.core import limits
from registry.formats.rows.header import SEARCHED_ROWS, Row, Vocabulary
from registry.scoring.findings import Unreadable

Span = tuple[int, int]
Line = tuple[int, str]

_WIDEST, _MOST_LINES = 1000, 2 * limits.ENTRANTS
_CHUNK = re.compile(r"\S+(?: \S+)*")
_FILLED = re.compile(r"\S(?:.*\S)?")
_SECOND_HALF = "\0"  # of a letter that is shown twice as wide


class _Columns(NamedTuple):
    headings: list[str]
    spans: list[Span]  # of each column's cells


def aligned_rows(text: str, vocabulary: Vocabulary) -> list[Row]:
    """Empty unless some line is made of headings. Titles and notes come as rows of one cell."""
    lines = _lines(text)
    if not (found := _heading_line(lines, vocabulary)):
        return []
    start = found[0]
    rows: list[Row] = []
    # Each block under the headings may be lined up in its own way.
    heading_words = lines[start][1].split()
    starts = [n for n in range(start, len(lines)) if lines[n][1].split() == heading_words]
    for first, end in pairwise([*starts, len(lines)]):
        rows += _block(lines[first], lines[first + 1 : end], vocabulary)
    return [_above(line, lines[start][1], rows[0][1], vocabulary) for line in lines[:start]] + rows


def _above(line: Line, head: str, headings: list[str], vocabulary: Vocabulary) -> Row:
    """A title, unless it lines up under the headings, as a misplaced entrant does."""
    number, text = line
    columns = _columns(head, [text], vocabulary) if len(_CHUNK.findall(text[:_WIDEST])) > 1 else None
    if columns and columns.headings == headings:
        return number, [_tidy(text[start:end]) for start, end in columns.spans]
    return number, [_tidy(text)]


def known_headings(text: str, vocabulary: Vocabulary) -> int | None:
    """How many of the headings we know. None if the text does not start like such a table."""
    found = _heading_line(_lines(text), vocabulary)
    return found[1] if found else None


def too_long() -> Unreadable:
    return Unreadable("line-too-long", "The text is too large to be lined up by spaces. Save it as CSV.")


def _lines(text: str) -> list[Line]:
    numbered = enumerate(re.split(r"\r\r\n|\r\n?|\n", text), 1)
    lines = list(islice((line for line in numbered if re.search(r"[^\W_]", line[1])), _MOST_LINES + 1))
    if len(lines) > _MOST_LINES:
        raise too_long()
    return [(number, _plain(line)) for number, line in lines]


def _plain(line: str) -> str:
    line = unicodedata.normalize("NFC", line.replace("\0", " ").replace("\ufeff", "")).replace("\u3000", "  ")
    return re.sub(r"\s", " ", line.expandtabs()).rstrip()


def _tidy(text: str) -> str:
    return " ".join(text.replace(_SECOND_HALF, "").split())


def _heading_line(lines: Sequence[Line], vocabulary: Vocabulary) -> tuple[int, int] | None:
    """The line with the most known headings, and their number. Without any, the first of three with gaps."""
    best, most = None, 1
    for index, (_, line) in enumerate(lines[:SEARCHED_ROWS]):
        if len(line) <= _WIDEST and not re.search("[,;|]", line):
            chunks, tokens = _CHUNK.findall(line), line.split()
            known = max(sum(1 for text in texts if vocabulary(text)) for texts in (chunks, tokens))
            if known > most and known * 2 >= (len(chunks) if len(chunks) > 2 else len(tokens)):
                best, most = index, known
    if best is None:
        gapped = [len(_CHUNK.findall(line[:_WIDEST])) > 2 for _, line in lines[: SEARCHED_ROWS + 3]]
        most, best = 0, next((n for n in range(len(gapped) - 2) if all(gapped[n : n + 3])), None)
        if best is not None and re.search(r"[,;|]|^\s*\d", lines[best][1]):
            return None
    return None if best is None else (best, most)


def _block(heading: Line, lines: Sequence[Line], vocabulary: Vocabulary) -> Iterator[Row]:
    if any(len(line) > _WIDEST for _, line in lines):
        raise too_long()
    chunks = _CHUNK.findall(heading[1])
    table = {n: line for n, line in lines if _is_row(line, 2)}
    head, lined = _as_shown(heading[1], table)
    # A line with few cells, such as a withdrawn pair's, is a row if it fits and a note if it does not.
    for number in [n for n, line in table.items() if not _is_row(line, min(3, len(head.split())))]:
        if _columns(head, [lined[number]], vocabulary) is None:
            del table[number], lined[number]
    columns = _columns(head, list(lined.values()), vocabulary)
    if columns is None:
        # A long name has pushed some rows out of line. Wide gaps still part their cells.
        lined = {number: line for number, line in lined.items() if not 1 < len(_CHUNK.findall(line)) == len(chunks)}
        columns = _columns(head, list(lined.values()), vocabulary) if lined else _Columns(chunks, [])
        if columns is None or columns.headings != chunks:
            raise _not_lined_up(head, lined, vocabulary)
    yield heading[0], columns.headings
    for number, line in lines:
        if number in lined:
            yield number, [_tidy(lined[number][start:end]) for start, end in columns.spans]
        else:
            yield number, _CHUNK.findall(line) if number in table else [_tidy(line)]


def _is_row(line: str, fewest_cells: int) -> bool:
    return line.lstrip()[0] in "0123456789=" or len(_CHUNK.findall(line)) >= fewest_cells


def _as_shown(head: str, table: dict[int, str]) -> tuple[str, dict[int, str]]:
    """Some programs count a Chinese letter as two spaces, and some as one. The neater reading is the right one."""

    def widened(line: str) -> str:
        return "".join(c + _SECOND_HALF * (unicodedata.east_asian_width(c) in "WF") for c in line)

    def edges(reading: tuple[str, dict[int, str]]) -> int:
        spans = [match.span() for line in (reading[0], *reading[1].values()) for match in _CHUNK.finditer(line)]
        return len({start for start, _ in spans}) + len({end for _, end in spans})

    if max(head + "".join(table.values())) < "\u1100":
        return head, dict(table)
    return min(
        (widened(head), {number: widened(line) for number, line in table.items()}), (head, dict(table)), key=edges
    )


def _columns(head: str, lines: Sequence[str], vocabulary: Vocabulary) -> _Columns | None:
    """None unless a gap runs down all the lines between each two headings."""
    filled = {n for line in lines for match in re.finditer(r"\S+", line) for n in range(*match.span())}
    headings = _headings(head, filled, vocabulary)
    filled.update(n for start, end in headings for n in range(start, end))
    names = [_tidy(head[start:end]) for start, end in headings]
    spans: list[Span] = []
    for start, end in _runs(filled):
        own = sum(1 for span in headings if start <= span[0] < end)
        if own > 1:
            return None
        if own:
            spans.append((start, end))
        elif spans:  # within a cell, the words of every row may end at the same point by chance
            spans[-1] = spans[-1][0], end
        else:  # places often have no heading
            names.insert(0, "")
            spans.append((0, end))
    own_spans = zip(headings, spans[len(spans) - len(headings) :], strict=True)
    return _Columns(names, spans) if all(_in_line(lines, *both) for both in own_spans) else None


def _in_line(lines: Sequence[str], heading: Span, column: Span) -> bool:
    """One space may be a gap in a name that has run over. It parts two cells only if the second is in its place."""
    start, end = column
    if start < 2 or not any(line[start - 2 : start + 1].count(" ") == 1 and line[start:] for line in lines):
        return True
    cells = [found.span() for line in lines if (found := _FILLED.search(line, start, end))]
    edges = [{cell[side] for cell in cells} for side in (0, 1)]
    return any(edges[side] == {heading[side]} or (len(edges[side]) == 1 and len(cells) > 2) for side in (0, 1))


def _runs(positions: set[int]) -> Iterator[Span]:
    for _, run in groupby(enumerate(sorted(positions)), lambda pair: pair[1] - pair[0]):
        numbers = [position for _, position in run]
        yield numbers[0], numbers[-1] + 1


def _headings(head: str, filled: set[int], vocabulary: Vocabulary) -> list[Span]:
    """Words with one space between them are one heading, unless each has a column of its own."""
    spans: list[Span] = []
    for match in re.finditer(r"\S+", head):
        start, end = match.span()
        if spans and spans[-1][1] == start - 1:
            before = spans[-1][0]
            known = [bool(vocabulary(_tidy(text))) for text in (head[before:start], match[0], head[before:end])]
            empty = filled.isdisjoint(range(start, end)) or filled.isdisjoint(range(before, start))
            spanned = start - 1 in filled and "  " in head.strip()
            if spanned or (known[2] and (empty or not all(known))) or (empty and not all(known[:2])):
                spans[-1] = before, end
                continue
        spans.append((start, end))
    return spans


def _not_lined_up(head: str, lines: dict[int, str], vocabulary: Vocabulary) -> Unreadable:
    odd = (number for number, line in islice(lines.items(), 1000) if _columns(head, [line], vocabulary) is None)
    return Unreadable(
        "not-lined-up",
        "The columns do not line up under their headings, so we cannot tell which cell is which. "
        "Put at least two spaces between the cells of each row, or send the table as CSV or a spreadsheet.",
        f"row {next(odd, next(iter(lines)))}",
    )
