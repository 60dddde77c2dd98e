"""The players in each row of a results table."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from registry.formats import cells
from registry.formats.cells import BadCell
from registry.formats.finishing import DOTTED_ID
from registry.formats.lineup import lineup, parting_signs, split_names, with_surname_shared
from registry.formats.statuses import as_note, in_role, is_plain
from registry.formats.table.columns import Column, EventCells
from registry.scoring import limits
from registry.scoring.findings import Report, too_many_players
from registry.scoring.lexicon import OUT
from registry.scoring.members import EMPTY_SEAT, caseless, is_phantom, member
from registry.scoring.ranking import Kind, Member
from registry.scoring.text import excerpt, quoted

_PARTS = ("id", "name", "first", "last", "country", "role")
_UNREAD = Member("", "")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d)?|\d\d:\d\d:\d\d")


class _PlayerColumns(NamedTuple):
    """The columns of the first player in each row, or of the second, and so on."""

    ids: Column
    names: Column
    countries: Column
    roles: Column


@lru_cache(maxsize=65_536)  # the events of a long table repeat their players, and a platform has that many
def read_member(written: tuple[str, str, str]) -> Member | None:
    """The member in a cell each for the id, the name and the country. None if they are empty. Raises `BadCell`."""
    who = member(
        cells.identifier(written[0]), cells.as_written(written[1]), written[2] and cells.as_written(written[2])
    )
    for text in (who.id, who.name):
        if ("-" in text or ":" in text) and _DATE.fullmatch(text):
            raise BadCell(
                "id-ruined",
                f"A spreadsheet has turned an id or a name into the date or time {quoted(text)}. "
                "Format the column as text, and enter it again.",
            )
    return who if who.id or who.name else None


def check_dotted_id(player_id: str, where: str, report: Report) -> None:
    """Warns of an id such as 1.234. Many languages group thousands so, but some organisers write their ids so too."""
    if DOTTED_ID.fullmatch(player_id):
        report.warning("id-dotted", where=where, text=excerpt(player_id))


def read_members(event: EventCells, kind: Kind | None, report: Report) -> list[tuple[Member, ...]]:
    """Each row's players, from columns of their own, from a cell that lists them all, or from both."""
    _check_size(event)
    found = (_player_columns(event, number, report) for number in event.layout.members)
    players = [player for player in found if any(player.ids) or any(player.names)]
    apart, together = _apart_and_together(event, players, kind)
    by_player = [_read_player(event, player, report) for player in apart]
    members = [tuple(filter(None, row)) for row in zip(*by_player, strict=True)] or [()] * len(event.wheres)
    if not together:
        return _with_empty_seats(members, len(apart), kind)
    for player in players[len(apart) :]:  # whose role stands beside a cell of several players
        for role, where in zip(player.roles, event.wheres, strict=True):
            if not (is_plain(role) or as_note(role)):
                _report_unclear("these players", role, where, report)
    lineups: list[tuple[Member, ...]] = event.parsed(lineup, list(zip(*together, strict=True)), report, ())
    return [
        _combined(own, with_surname_shared(listed, cell, where, report), where, report)
        for own, listed, cell, where in zip(members, lineups, together[1], event.wheres, strict=True)
    ]


def _check_size(event: EventCells) -> None:
    """Refuses far too many players before any is read. The exact count comes later, for every format."""
    filled = 0
    if len(event.wheres) * len(event.layout.members) > limits.PLAYERS:
        for number in event.layout.members:
            filled += sum(map(any, zip(*(event.column(f"{part}{number}") for part in _PARTS[:4]), strict=True)))
    if max([filled, *(parting_signs(event.columns[index]) for index in event.layout.people)]) > limits.PLAYERS:
        raise too_many_players()


def _player_columns(event: EventCells, number: int, report: Report) -> _PlayerColumns:
    blank = event.blank
    ids, names, firsts, lasts, countries, roles = (event.column(f"{part}{number}") for part in _PARTS)
    if firsts is not blank or lasts is not blank:
        names = list(map(_full_name, names, firsts, lasts))
    if ids is blank and any(names) and all(not name or name.strip().isdigit() for name in names):
        ids, names = names, blank  # "Player 1" can head ids too
    if roles is not blank:
        roles = event.parsed(cells.as_written, roles, report, "")
        names = [_with_role(*row, report) for row in zip(names, roles, event.wheres, strict=True)]
    return _PlayerColumns(ids, names, event.column("countries") if countries is blank else countries, roles)


def _apart_and_together(
    event: EventCells, players: list[_PlayerColumns], kind: Kind | None
) -> tuple[list[_PlayerColumns], tuple[Column, Column, Column] | None]:
    """The columns that hold one player each, and the ids, names and countries of those that hold several."""
    blank, ids, names = event.blank, event.column("ids"), event.column("names")
    named = [player.names for player in players if any(player.names)]
    if names is blank and len(named) == 1 < len(players) and _holds_lineups(blank, named[0]):  # "Name, ID 1, ID 2"
        names, players, named = named[0], [player._replace(names=blank) for player in players], []
    if names is blank and ids is blank:
        several = len(players) == 1 and kind is not Kind.INDIVIDUAL and _holds_lineups(*players[0][:2])
        return ([], players[0][:3]) if several else (players, None)
    if players and ids is blank and not named:  # the ids have columns of their own, and only the names share a cell
        ids = ["&".join(row).rstrip("& ") for row in zip(*(player.ids for player in players), strict=True)]
        players = []
    return players, (ids, names, event.column("countries"))


def _read_player(event: EventCells, player: _PlayerColumns, report: Report) -> list[Member | None]:
    read: list[Member | None] = event.parsed(read_member, list(zip(*player[:3], strict=True)), report, _UNREAD)
    return [in_role(who, role) if who and role else who for who, role in zip(read, player.roles, strict=True)]


def _with_role(name: str, role: str, where: str, report: Report) -> str:
    """The name with a role such as "npc" as its note."""
    note = as_note(role)
    if note and not OUT(note) and len(split_names(name)) > 1:
        _report_unclear(quoted(name), note, where, report)
    return f"{name} ({note})" if note else name


def _report_unclear(players: str, role: str, where: str, report: Report) -> None:
    message = f"We cannot tell which of {players} is {quoted(role)}. Write it in brackets after their name."
    report.error("role-unclear", message, where, text=excerpt(role))


def _with_empty_seats(rows: list[tuple[Member, ...]], seats: int, kind: Kind | None) -> list[tuple[Member, ...]]:
    """Adds an empty seat to each row that has one player too few, where most rows are a whole pair or team."""
    size = 4 if kind is Kind.TEAMS or (kind is None and seats > 3) else 2
    if kind is Kind.INDIVIDUAL or sum(len(row) >= size for row in rows) * 2 < len(rows):
        return rows
    return [(*row, EMPTY_SEAT) if len(row) == size - 1 and len(split_names(row[0].name)) < 2 else row for row in rows]


def _full_name(name: str, first: str, last: str) -> str:
    first, last = first.strip(), last.strip()
    if first and last:
        return name if name.strip() else f"{first} {last}"
    # Beside "Surname" alone, "Name" is the first name, and the other way round.
    return name if (first or last) in name.split() else f"{first} {name.strip()} {last}".strip()


def _holds_lineups(ids: Sequence[str], names: Sequence[str]) -> bool:
    """Whether most of the cells list several players."""
    texts = [name or id_ for id_, name in zip(ids, names, strict=True) if name or id_]
    several = [len(split_names(text)) > 1 for text in texts if not is_phantom(text)]
    return sum(several) * 2 > len(several)


def _combined(
    apart: tuple[Member, ...], together: tuple[Member, ...], where: str, report: Report
) -> tuple[Member, ...]:
    """Joins players in columns of their own to those in one cell, which often repeats them or adds to a captain."""
    if not apart:
        return together
    have = {caseless(text) for who in apart for text in (who.id, who.name) if text}
    more = tuple(who for who in together if caseless(who.id) not in have and caseless(who.name) not in have)
    if more and len(apart) > 1:
        report.error(
            "members-unclear",
            f"{quoted(more[0].name or more[0].id)} is in the cell that lists all the players, but not in the "
            "players' own columns. Add them there, or leave out one kind of column.",
            where,
            text=excerpt(more[0].name or more[0].id),
        )
        return apart
    return apart + more
