"""Small tables with fixed columns, such as opening balances, in any format that the table reader knows."""

import re

from registry.core.refusal import Refusal
from registry.formats.cells import BadCell, keyword
from registry.formats.rows.fixed_columns import FixedColumns, table_from_bytes
from registry.scoring import points
from registry.scoring.findings import Report, Unreadable
from registry.scoring.text import quoted

_GROUPED = re.compile(r"(\d{1,3}(?:([,. '])\d{3})+)(?:(?!\2)[.,](\d{1,2}))?", re.ASCII)


def read_plain_table(data: bytes, columns: FixedColumns, report: Report) -> list[tuple[str, dict[str, str]]]:
    """Each row's place in the file, and its cells by column."""
    try:
        rows = columns.rows(table_from_bytes(data, columns), report)
        return [(f"row {number}", dict(zip(columns.names, cells, strict=True))) for number, cells in rows]
    except Unreadable as fault:
        raise Refusal("The file cannot be read.", [fault.finding]) from fault


def amount(cell: str) -> int:
    """Hundredths, from 1234.5, 1234,5 or 1,234.50. A lone 1,234 or 1.234 could be either, so it is refused."""
    text = keyword(cell)
    if match := _GROUPED.fullmatch(text):
        if not match[3] and match[2] in ",." and match[1].count(match[2]) == 1:
            raise BadCell(
                "points-ambiguous", f"{quoted(cell)} could be thousands or decimals. Write it as 1234 or 1.23."
            )
        text = f"{match[1].replace(match[2], '')}.{match[3] or 0}"
    hundredths = points.parse(text.replace(",", "."))
    if hundredths is None or hundredths < 0:
        raise BadCell(
            "points-invalid", f"{quoted(cell)} is not a number of points, from 0 up, with two decimals at most."
        )
    return hundredths
