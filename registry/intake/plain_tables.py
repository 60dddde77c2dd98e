"""Small tables with fixed columns, such as opening balances, in any format that the table reader knows."""

import re
from collections.abc import Collection, Mapping

from registry.formats.any_table import table_from_bytes
from registry.formats.cells import BadCell, keyword
from registry.formats.findings import Finding, Unreadable, error, warning
from registry.formats.header import heading_key
from registry.formats.text import quoted
from registry.refusal import Refusal
from registry.scoring import points

_GROUPED = re.compile(r"(\d{1,3}(?:([,. '])\d{3})+)(?:(?!\2)[.,](\d{1,2}))?", re.ASCII)


def read_plain_table(
    data: bytes, spellings: Mapping[str, str], needed: Collection[str]
) -> tuple[list[tuple[str, dict[str, str]]], list[Finding]]:
    """Each row's place in the file and its cells by column, and any warnings.

    `spellings` gives each column's headings, as `heading_key` writes them, with spaces between.
    """
    columns = {heading: column for column, headings in spellings.items() for heading in headings.split()}

    def vocabulary(heading: str) -> str:
        return columns.get(heading_key(heading), "")

    try:
        sheet = table_from_bytes(data, vocabulary, needed)
    except Unreadable as fault:
        raise Refusal("The file cannot be read.", [fault.finding]) from fault
    read, where = [vocabulary(heading) for heading in sheet.header.headings], f"row {sheet.header.number}"
    faults = [error("column-missing", f"There is no column “{name}”.", where) for name in needed if name not in read]
    faults += [error("column-twice", f"Two columns are “{name}”.", where) for name in spellings if read.count(name) > 1]
    if faults:
        raise Refusal("The file cannot be read.", faults)
    unknown = [heading for heading, column in zip(sheet.header.headings, read, strict=True) if not column]
    found = [*sheet.findings, *(warning("column-unknown", f"The column {quoted(h)} is left out.") for h in unknown)]
    empty = dict.fromkeys(spellings, "")
    return [(f"row {number}", empty | dict(zip(read, cells, strict=False))) for number, cells in sheet.rows], found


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
