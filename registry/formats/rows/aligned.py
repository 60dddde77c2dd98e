"""Columns lined up by spaces, as numbered rows: pasted, in a text file or in a page's PRE.

A column begins and ends at the gaps that run down all the lines.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from registry.formats.rows.header import SEARCHED_ROWS, NumberedRow, Sheet, Vocabulary, find_header, rows_below
from registry.scoring import limits
from registry.scoring.findings import Unreadable

_NumberedLine = tuple[int, str]
_Span = tuple[int, int]

_WIDEST, _MOST_LINES = 1000, 2 * limits.ENTRANTS
_CHUNK = re.compile(r"\S+(?: \S+)*")
_FILLED = re.compile(r"\S(?:.*\S)?")
_LETTER = re.compile(r"[^\W\d]")
_SECOND_HALF = "\0"  # of a letter that is shown twice as wide


class _AlignedColumns(NamedTuple):
    headings: list[str]
    spans: list[_Span]  # of each column's cells


def aligned_sheet(text: str, vocabulary: Vocabulary) -> Sheet | None:
    """The table in a text that is lined up by spaces, or None."""
    rows = aligned_rows(text, vocabulary)
    header = find_header(rows, vocabulary)
    return header and Sheet(header, rows_below(header, rows))


def aligned_rows(text: str, vocabulary: Vocabulary) -> list[NumberedRow]:
    """The text's rows, or none unless some line is made of headings. Titles and notes come as rows of one cell."""
    lines = _lines(text)
    if not (found := _heading_line(lines, vocabulary)):
        return []
    start = found[0]
    rows: list[NumberedRow] = []
    # Each block under the headings may be lined up in its own way.
    heading_words = lines[start][1].split()
    starts = [n for n in range(start, len(lines)) if lines[n][1].split() == heading_words]
    for first, end in pairwise([*starts, len(lines)]):
        rows += _block(lines[first], lines[first + 1 : end], vocabulary)
    return [_above(line, lines[start][1], rows[0][1], vocabulary) for line in lines[:start]] + rows


def known_headings(text: str, vocabulary: Vocabulary) -> int | None:
    """How many of the headings we know. None if the text does not start like such a table."""
    found = _heading_line(_lines(text), vocabulary)
    return found[1] if found else None


def _above(line: _NumberedLine, head: str, headings: list[str], vocabulary: Vocabulary) -> NumberedRow:
    """A line above the headings: a title, unless it lines up under them, as a misplaced entrant does."""
    number, text = line
    columns = _columns_under(head, [text], vocabulary) if len(_CHUNK.findall(text[:_WIDEST])) > 1 else None
    if columns and columns.headings == headings:
        return number, [_tidy(text[start:end]) for start, end in columns.spans]
    return number, [_tidy(text)]


def _too_long() -> Unreadable:
    return Unreadable("line-too-long", "The text is too large to be lined up by spaces. Save it as CSV.")


def _lines(text: str) -> list[_NumberedLine]:
    """The lines that have a letter or a digit, with their numbers, and with every gap as plain spaces."""
    if len(text) > limits.ALIGNED_TEXT or max(text.count("\n"), text.count("\r")) > limits.SHEET_ROWS:
        raise _too_long()
    numbered = enumerate(re.split(r"\r\r\n|\r\n?|\n", text), 1)
    lines = list(islice((line for line in numbered if re.search(r"[^\W_]", line[1])), _MOST_LINES + 1))
    if len(lines) > _MOST_LINES:
        raise _too_long()
    return [(number, _plain(line)) for number, line in lines]


def _plain(line: str) -> str:
    line = unicodedata.normalize("NFC", line.replace("\0", " ").replace("\ufeff", "")).replace("\u3000", "  ")
    return re.sub(r"[^\S ]", " ", line.expandtabs()).rstrip()


def _heading_line(lines: Sequence[_NumberedLine], vocabulary: Vocabulary) -> tuple[int, int] | None:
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


def _block(heading: _NumberedLine, lines: Sequence[_NumberedLine], vocabulary: Vocabulary) -> Iterator[NumberedRow]:
    """The rows under one line of headings, starting with the headings."""
    if any(len(line) > _WIDEST for _, line in lines):
        raise _too_long()
    chunks = _CHUNK.findall(heading[1])
    table = {
        n: line for n, line in lines if _is_row(line, 2) or (line[-1].isdigit() and len(line) >= len(heading[1]) // 2)
    }
    head, lined = _as_shown(heading[1], table)
    # A line with few cells, such as a withdrawn pair's, is a row if it fits and a note if it does not.
    for number in [n for n, line in table.items() if not _is_row(line, min(3, len(head.split())))]:
        if _columns_under(head, [lined[number]], vocabulary) is None:
            del table[number], lined[number]
    columns = _columns_under(head, list(lined.values()), vocabulary)
    if columns is None:
        # A long name has pushed some rows out of line. Wide gaps still part their cells.
        lined = {number: line for number, line in lined.items() if not 1 < len(_CHUNK.findall(line)) == len(chunks)}
        columns = _columns_under(head, list(lined.values()), vocabulary) if lined else _AlignedColumns(chunks, [])
        if (
            columns is None
            or columns.headings != chunks
            or any(_is_close(line, start) for line in lined.values() for start, _ in columns.spans)
        ):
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
    """The neater of two readings of the lines: some programs count a Chinese letter as two spaces, and some as one."""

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


def _not_lined_up(head: str, lines: dict[int, str], vocabulary: Vocabulary) -> Unreadable:
    odd = (number for number, line in islice(lines.items(), 1000) if _columns_under(head, [line], vocabulary) is None)
    return Unreadable(
        "not-lined-up",
        "The columns do not line up under their headings, so we cannot tell which cell is which. "
        "Put at least two spaces between the cells of each row, or send the table as CSV or a spreadsheet.",
        f"row {next(odd, next(iter(lines)))}",
    )


def _tidy(text: str) -> str:
    return " ".join(text.replace(_SECOND_HALF, "").split())


def _columns_under(head: str, lines: Sequence[str], vocabulary: Vocabulary) -> _AlignedColumns | None:
    """The columns of the lines. None unless a gap runs down them all between each two headings."""
    words = {match.span() for line in lines for match in re.finditer(r"\S+", line)}
    filled = {n for word in words for n in range(*word)}
    headings = _headings(head, filled, vocabulary)
    filled.update(n for start, end in headings for n in range(start, end))
    names: list[str] = []
    spans: list[_Span] = []
    under: list[tuple[_Span, int]] = []  # each heading, and its column
    for start, end in _runs(filled, headings):
        own = [span for span in headings if start <= span[0] < end]
        if len(own) > 1:
            return None
        if not own and spans and _runs_on(lines, spans[-1][1], start, end):
            spans[-1] = spans[-1][0], end
            continue
        under += [(span, len(spans)) for span in own]
        names.append(_tidy(head[slice(*own[0])]) if own else "")
        spans.append((start, end))
    return (
        _AlignedColumns(names, spans) if all(_in_line(lines, span, spans[column]) for span, column in under) else None
    )


def _runs_on(lines: Sequence[str], before: int, start: int, end: int) -> bool:
    """Whether text under no heading is more of the cell before. By chance, every row can have a space at one point."""
    texts = [text for line in lines if (text := line[start:end].strip())]
    return start - before == 1 or (start - before == 2 and len(texts) == 1) or all(t[0] in "-–&+/*%" for t in texts)


def _is_close(line: str, start: int) -> bool:
    """Whether just one space parts the cell that starts here from the text before it."""
    return start > 1 and bool(re.fullmatch(r"\S \S", line[start - 2 : start + 1]))


def _in_line(lines: Sequence[str], heading: _Span, column: _Span) -> bool:
    """Whether a column's cells are its own. One space may be a gap in a name that has run over from the left."""
    start, end = column
    if not (close := [line[start:end].strip() for line in lines if _is_close(line, start)]):
        return True
    cells = [found for line in lines if (found := _FILLED.search(line, start, end))]
    numbers = any(not _LETTER.search(cell[0]) for cell in cells)
    if any(_LETTER.search(text) and (numbers or "  " in text) for text in close):
        return False
    edges = [{cell.span()[side] for cell in cells} for side in (0, 1)]
    return any(edges[side] == {heading[side]} or (len(edges[side]) == 1 and len(cells) > 2) for side in (0, 1))


def _runs(filled: set[int], headings: Sequence[_Span]) -> list[_Span]:
    """The stretches that some line fills. One under no heading joins the next, if only one space parts them."""
    runs: list[_Span] = []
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


def _headings(head: str, filled: set[int], vocabulary: Vocabulary) -> list[_Span]:
    """Where each heading is. Words with one space between them are one, unless each has a column of its own."""
    spans: list[_Span] = []
    for match in re.finditer(r"\S+", head):
        start, end = match.span()
        if spans and spans[-1][1] == start - 1:
            before = spans[-1][0]
            known = [bool(vocabulary(_tidy(text))) for text in (head[before:start], match[0], head[before:end])]
            empty = filled.isdisjoint(range(start, end)) or filled.isdisjoint(range(before, start))
            spanned = start - 1 in filled and "  " in head.strip()
            begins = not known[2] and vocabulary(" ".join(head[start:].split("  ")[0].split()[:2]))
            if spanned or (known[2] and (empty or not all(known))) or (empty and not all(known[:2]) and not begins):
                spans[-1] = before, end
                continue
        spans.append((start, end))
    return spans
