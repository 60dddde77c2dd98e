"""What a PBN file's ScoreTables show: byes, and who played for a team."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from registry.formats.cells import read_boards, whole_number
from registry.formats.pbn.entrants import Entry, detailed_member
from registry.formats.pbn.syntax import Tag, columns, records
from registry.formats.statuses import as_absent
from registry.scoring import limits
from registry.scoring.findings import Report, Unreadable
from registry.scoring.members import account_key, doubted
from registry.scoring.ranking import Entrant, Member, Role, Unsure


def most_boards(entries: Sequence[Entry], tables: Sequence[Tag]) -> int | None:
    """Can raise `BadCell`."""
    byes: Counter[tuple[str, str]] = Counter()
    played: Counter[tuple[str, str]] = Counter()
    if any(entry.boards for entry in entries) and any("bye" in table.data.lower() for table in tables):
        for row in _rows(tables):
            seats = {name: cell for name, cell in row.items() if name.startswith(("pairid_", "playerid_"))}
            bye = not all(seats.values()) and "bye" in map(str.lower, row.values())
            for name, number in seats.items():
                (byes if bye else played).update({(number, ""), (number, name.partition("_")[2].upper())})
    numbers = Counter(entry.number for entry in entries)
    counts = [0]
    for entry in entries:
        if stated := read_boards(entry.boards):
            # With two fields, NS 3 and EW 3 can both be 3.
            key = (entry.number, entry.entrant.field if numbers[entry.number] > 1 else "")
            # Some programs have taken the byes off already.
            counts.append(max(stated - byes[key], min(stated, played[key])) if entry.number else stated)
    return max(counts) or None


def with_lineups(entries: Sequence[Entry], tables: Sequence[Tag], report: Report) -> list[Entrant]:
    """A listed member earns nothing if the file has a full line-up for each match, and they are in none."""
    lineups: dict[str, list[list[Member]]] = defaultdict(list)
    seats = 0
    for row in _rows([table for table in tables if "lineupdetails_home" in columns(table)]):
        for side in ("home", "away"):
            if team := row.get(f"teamid_{side}"):
                pieces = [seat.split(",", 3) for seat in row.get(f"lineupdetails_{side}", "").split("|")]
                seats += len(pieces)
                if seats > limits.MENTIONS:
                    raise _too_many_results()
                people = [detailed_member(piece[3]) for piece in pieces if len(piece) == 4]
                lineups[team].append([who for who in people if who.id or who.name])
    return [_marked(entry, lineups.pop(entry.number, []), report) for entry in entries]


def _marked(entry: Entry, lineups: list[list[Member]], report: Report) -> Entrant:
    entrant = entry.entrant
    seen = {account_key(who): who for lineup in lineups for who in lineup}
    listed = set(map(account_key, entrant.members))
    strangers = [who for key, who in seen.items() if key not in listed and who.role is Role.PLAYER]
    known = {who.name for who in entrant.members}
    doubt = "in a line-up, but not on the team's list"
    unlisted = tuple(doubted(who, Unsure.PERSON, doubt, Role.FILL_IN) for who in strangers if who.name not in known)
    entrant = entrant._replace(members=entrant.members + unlisted)
    rounds = whole_number(entry.rounds)
    if not rounds or len(lineups) < rounds or any(len(lineup) < 4 for lineup in lineups):
        return entrant
    names = {who.name for who in strangers}  # a line-up may lack the id that the list has
    members = []
    for who in entrant.members:
        if who.role is Role.PLAYER and account_key(who) not in seen and who.name not in names:
            who = as_absent(who, entrant.where, report)
        members.append(who)
    return entrant._replace(members=tuple(members))


def _rows(tables: Sequence[Tag]) -> Iterator[dict[str, str]]:
    count = 0
    for table in tables:
        for _, row in records(table):
            count += len(row) + 10  # a row costs as much time as ten cells
            if count > 2 * limits.CELLS:
                raise _too_many_results()
            yield row


def _too_many_results() -> Unreadable:
    return Unreadable("pbn-too-big", "The file has far more results of single boards than any event.")
