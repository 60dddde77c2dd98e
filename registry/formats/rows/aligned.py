"""Columns lined up by spaces, as numbered rows: pasted, in a text file or in a page's PRE."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from registry.formats.rows.gaps import SECOND_HALF, Columns, columns_under, is_close, tidy
from registry.formats.rows.header import SEARCHED_ROWS, Row, Vocabulary
from registry.scoring import limits
from registry.scoring.findings import Unreadable

Line = tuple[int, str]

_WIDEST, _MOST_LINES = 1000, 2 * limits.ENTRANTS
_CHUNK = re.compile(r"\S+(?: \S+)*")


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
    columns = columns_under(head, [text], vocabulary) if len(_CHUNK.findall(text[:_WIDEST])) > 1 else None
    if columns and columns.headings == headings:
        return number, [tidy(text[start:end]) for start, end in columns.spans]
    return number, [tidy(text)]


def known_headings(text: str, vocabulary: Vocabulary) -> int | None:
    """How many of the headings we know. None if the text does not start like such a table."""
    found = _heading_line(_lines(text), vocabulary)
    return found[1] if found else None


def too_long() -> Unreadable:
    return Unreadable("line-too-long", "The text is too large to be lined up by spaces. Save it as CSV.")


def _lines(text: str) -> list[Line]:
    if len(text) > limits.ALIGNED_TEXT or max(text.count("\n"), text.count("\r")) > limits.SHEET_ROWS:
        raise too_long()
    numbered = enumerate(re.split(r"\r\r\n|\r\n?|\n", text), 1)
    lines = list(islice((line for line in numbered if re.search(r"[^\W_]", line[1])), _MOST_LINES + 1))
    if len(lines) > _MOST_LINES:
        raise too_long()
    return [(number, _plain(line)) for number, line in lines]


def _plain(line: str) -> str:
    line = unicodedata.normalize("NFC", line.replace("\0", " ").replace("\ufeff", "")).replace("\u3000", "  ")
    return re.sub(r"[^\S ]", " ", line.expandtabs()).rstrip()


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
    table = {
        n: line for n, line in lines if _is_row(line, 2) or (line[-1].isdigit() and len(line) >= len(heading[1]) // 2)
    }
    head, lined = _as_shown(heading[1], table)
    # A line with few cells, such as a withdrawn pair's, is a row if it fits and a note if it does not.
    for number in [n for n, line in table.items() if not _is_row(line, min(3, len(head.split())))]:
        if columns_under(head, [lined[number]], vocabulary) is None:
            del table[number], lined[number]
    columns = columns_under(head, list(lined.values()), vocabulary)
    if columns is None:
        # A long name has pushed some rows out of line. Wide gaps still part their cells.
        lined = {number: line for number, line in lined.items() if not 1 < len(_CHUNK.findall(line)) == len(chunks)}
        columns = columns_under(head, list(lined.values()), vocabulary) if lined else Columns(chunks, [])
        if (
            columns is None
            or columns.headings != chunks
            or any(is_close(line, start) for line in lined.values() for start, _ in columns.spans)
        ):
            raise _not_lined_up(head, lined, vocabulary)
    yield heading[0], columns.headings
    for number, line in lines:
        if number in lined:
            yield number, [tidy(lined[number][start:end]) for start, end in columns.spans]
        else:
            yield number, _CHUNK.findall(line) if number in table else [tidy(line)]


def _is_row(line: str, fewest_cells: int) -> bool:
    return line.lstrip()[0] in "0123456789=" or len(_CHUNK.findall(line)) >= fewest_cells


def _as_shown(head: str, table: dict[int, str]) -> tuple[str, dict[int, str]]:
    """Some programs count a Chinese letter as two spaces, and some as one. The neater reading is the right one."""

    def widened(line: str) -> str:
        return "".join(c + SECOND_HALF * (unicodedata.east_asian_width(c) in "WF") for c in line)

    def edges(reading: tuple[str, dict[int, str]]) -> int:
        spans = [match.span() for line in (reading[0], *reading[1].values()) for match in _CHUNK.finditer(line)]
        return len({start for start, _ in spans}) + len({end for _, end in spans})

    if max(head + "".join(table.values())) < "\u1100":
        return head, dict(table)
    return min(
        (widened(head), {number: widened(line) for number, line in table.items()}), (head, dict(table)), key=edges
    )


def _not_lined_up(head: str, lines: dict[int, str], vocabulary: Vocabulary) -> Unreadable:
    odd = (number for number, line in islice(lines.items(), 1000) if columns_under(head, [line], vocabulary) is None)
    return Unreadable(
        "not-lined-up",
        "The columns do not line up under their headings, so we cannot tell which cell is which. "
        "Put at least two spaces between the cells of each row, or send the table as CSV or a spreadsheet.",
        f"row {next(odd, next(iter(lines)))}",
    )
