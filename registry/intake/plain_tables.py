"""Small tables with fixed columns, such as opening balances, in any format that the table reader knows."""

import re
from collections.abc import Iterable, Sequence

from registry.core.refusal import Refusal
from registry.formats.cells import BadCell, keyword
from registry.formats.rows.fixed_columns import FixedColumns, table_from_bytes
from registry.scoring import points
from registry.scoring.findings import Report, Unreadable
from registry.scoring.text import quoted

_GROUPED = re.compile(r"([1-9]\d{0,2}(?:([,. '])\d{3})+)(?:(?!\2)[.,](\d+))?", re.ASCII)
_LAST_MARK = re.compile(r"([.,])(\d+)\s*$")
_IDLE_ZEROS = re.compile(r"([.,]\d\d)0+$")


def read_plain_table(
    data: bytes, columns: FixedColumns, report: Report, chosen: Sequence[str] = (), encoding: str = ""
) -> list[tuple[str, dict[str, str]]]:
    """Each row's place in the file, and its cells by column. `chosen` is what the uploader says each one holds."""
    try:
        rows = columns.rows(table_from_bytes(data, columns, encoding), report, chosen)
        return [(f"row {number}", dict(zip(columns.names, cells, strict=True))) for number, cells in rows]
    except Unreadable as fault:
        raise Refusal("The file cannot be read.", [fault.finding]) from fault


def decimal_mark_of(column: Iterable[str]) -> str:
    """The decimal mark that a column's numbers show. Empty if they show none or both, or it may group thousands."""
    ends = {(end[1], len(end[2]) == 3) for cell in column if (end := _LAST_MARK.search(cell))}
    marks = [mark for mark, before_three in ends if not before_three]
    return marks[0] if len(marks) == 1 and (marks[0], True) not in ends else ""


def amount(cell: str, decimal_mark: str = "") -> int:
    """Hundredths, from 1234.5, 1234,5 or 1,234.50. A lone 1,234 or 1.234 could be either, so it needs the mark."""
    text = keyword(cell).replace("’", "'")
    if match := _GROUPED.fullmatch(text):
        lone = not match[3] and match[2] in ",." and match[1].count(match[2]) == 1
        if lone and not decimal_mark:
            raise BadCell(
                "points-ambiguous", f"{quoted(cell)} could be thousands or decimals. Write it as 1234 or 1.23."
            )
        if not lone or match[2] != decimal_mark:
            text = f"{match[1].replace(match[2], '')}.{match[3] or 0}"
    text = _IDLE_ZEROS.sub(r"\1", text)
    hundredths = points.parse(text.replace(",", "."))
    if hundredths is None or hundredths < 0:
        raise BadCell(
            "points-invalid", f"{quoted(cell)} is not a number of points, from 0 up, with two decimals at most."
        )
    return hundredths
