"""Reads a roster from any table format."""

from typing import NamedTuple

from registry.formats import cells
from registry.formats.rows.fixed_columns import FixedColumns
from registry.formats.table.members import check_dotted_id, read_member
from registry.intake.plain_tables import read_plain_table
from registry.scoring.findings import Finding, Report

COLUMNS = FixedColumns(
    {
        "id": "id newid playerid username newusername userid memberid",
        "name": "name player playername fullname realname",
        "country": "country nation",
        "old_id": "oldid formerid previousid oldusername",
    },
    needed=["id"],
)


class Row(NamedTuple):
    where: str
    id: str
    name: str = ""
    country: str = ""
    old_id: str = ""


def read_roster(data: bytes) -> tuple[list[Row], list[Finding]]:
    report, rows = Report(), []
    for where, row in read_plain_table(data, COLUMNS, report):
        try:
            who = read_member((row["id"], row["name"], row["country"]))
            old = read_member((row["old_id"], "", ""))
        except cells.BadCell as fault:
            report.error(fault.code, str(fault), where)
        else:
            for known in filter(None, (who, old)):
                check_dotted_id(known.id, where, report)
            rows.append(Row(where, *(who[:3] if who else ("", "", "")), old.id if old else ""))
    return rows, report.findings
