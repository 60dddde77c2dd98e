"""Reads a roster from any table format, and checks its rows before any of them is taken."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from registry.formats import cells
from registry.formats.rows.fixed_columns import FixedColumns
from registry.formats.table.members import check_dotted_id, read_member
from registry.intake.plain_tables import read_plain_table
from registry.scoring import checks, limits
from registry.scoring.countries import country_code
from registry.scoring.findings import Finding, Report, error
from registry.scoring.members import member, typed_key
from registry.scoring.ranking import Role

MOST_ROWS = 100_000
COLUMNS = FixedColumns(
    {
        "id": "id newid playerid username newusername userid memberid",
        "name": "name player playername fullname realname",
        "country": "country nation",
        "old_id": "oldid formerid previousid oldusername",
    },
    needed=["id"],
)


class RosterLine(NamedTuple):
    """One player in a roster."""

    where: str
    id: str
    name: str = ""
    country: str = ""
    old_id: str = ""


def read_roster(data: bytes) -> tuple[list[RosterLine], list[Finding]]:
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
            rows.append(RosterLine(where, *(who[:3] if who else ("", "", "")), old.id if old else ""))
    return rows, report.findings


def check_rows(rows: Sequence[RosterLine]) -> Iterator[Finding]:
    if not 0 < len(rows) <= MOST_ROWS:
        yield error("roster-size", f"A roster has from 1 to {MOST_ROWS:,} players. Send a longer one in parts.")
    seen: dict[str, str] = {}
    for row in rows:
        who = member(row.id, row.name, row.country)
        if not who.id or who.role is not Role.PLAYER or (row.old_id and not member(row.old_id, "").id):
            yield error("id-invalid", "This row needs a real player's id.", row.where)
            continue
        if max(len(row.id), len(row.name), len(row.old_id)) > limits.TEXT_LENGTH:
            yield error("text-too-long", f"A name or id is over {limits.TEXT_LENGTH} characters long.", row.where)
        for player_id in filter(None, (row.id, row.old_id)):
            if (first := seen.setdefault(typed_key(player_id), row.where)) != row.where:
                yield error("id-twice", f"The id {player_id} is also at {first}. Send a later change apart.", row.where)
        if "?" in who.id or "?" in who.name:
            yield checks.letters_lost(who, row.where)
        if who.country and not country_code(who.country):
            yield checks.unknown_country(who, row.where)
