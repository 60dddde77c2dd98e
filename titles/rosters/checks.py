"""What is wrong with a roster, before any of it is taken."""

from collections.abc import Iterator, Sequence

from registry.scoring import checks, limits
from registry.scoring.countries import country_code
from registry.scoring.findings import Finding, error
from registry.scoring.members import member, typed_key
from registry.scoring.ranking import Role
from titles.rosters.reader import Row

MOST_ROWS = 100_000


def check_rows(rows: Sequence[Row]) -> Iterator[Finding]:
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
