"""The players in each row of a results table."""

import re
from collections.abc import Sequence
from itertools import repeat
from typing import Any

from registry.formats import cells
from registry.formats.cells import BadCell, Parser
from registry.formats.lineup import lineup, parting_signs, report_shared, split_names, with_surname_shared
from registry.formats.oddities import DOTTED
from registry.formats.statuses import as_note, in_role, is_plain
from registry.formats.table.layout import Layout
from registry.scoring import limits
from registry.scoring.findings import Report, too_many_players
from registry.scoring.lexicon import OUT
from registry.scoring.members import EMPTY_SEAT, caseless, is_phantom, member
from registry.scoring.ranking import Kind, Member
from registry.scoring.text import excerpt, quoted

Column = Sequence[str]
Slot = tuple[Column, Column, Column]  # one player's ids, names and countries

_PLAYERS_KEPT = 60_000  # a long table repeats them, and each takes about 500 bytes
_UNREAD = Member("", "")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d)?|\d\d:\d\d:\d\d")


def read_member(written: tuple[str, str, str]) -> Member | None:
    who = member(cells.identifier(written[0]), cells.words(written[1]), written[2] and cells.words(written[2]))
    for text in (who.id, who.name):
        if ("-" in text or ":" in text) and _DATE.fullmatch(text):
            raise BadCell(
                "id-ruined",
                f"A spreadsheet has turned an id or a name into the date or time {quoted(text)}. "
                "Format the column as text, and enter it again.",
            )
    return who if who.id or who.name else None


def check_dotted_id(player_id: str, where: str, report: Report) -> None:
    """Many languages group thousands by points, but some organisers write their ids so too."""
    if DOTTED.fullmatch(player_id):
        report.warning("id-dotted", where=where, text=excerpt(player_id))


class MemberReader:
    def __init__(self, layout: Layout) -> None:
        self._index, self._people = layout.index, layout.people
        self._members, self._lineups = Parser(read_member, _PLAYERS_KEPT), Parser(_lineup)
        self._roles = Parser(cells.words)
        self._slots = [
            [layout.index.get(f"{part}{n}") for part in ("id", "name", "first", "last", "country", "role")]
            for n in layout.members
        ]

    def _check_size(self, columns: Sequence[Column]) -> None:
        """Before any player is read. The exact count comes later, for every format."""
        if len(columns[0]) * len(self._slots) > limits.PLAYERS:
            parts = ([columns[i] for i in slot[:4] if i is not None] for slot in self._slots)
            if sum(sum(map(any, zip(*part, strict=True))) for part in parts) > limits.PLAYERS:
                raise too_many_players()
        if any(parting_signs(columns[index]) > limits.PLAYERS for index in self._people):
            raise too_many_players()

    def read(
        self, rows: Sequence[int], columns: Sequence[Column], kind: Kind | None, report: Report
    ) -> list[tuple[Member, ...]]:
        index, blank = self._index, ("",) * len(rows)
        shared = columns[index["countries"]] if "countries" in index else blank
        slots: list[Slot] = []
        stated: list[Column] = []  # the roles, for each of the slots
        self._check_size(columns)
        for slot in self._slots:
            ids, names, firsts, lasts, countries, roles = [blank if i is None else columns[i] for i in slot]
            if firsts is not blank or lasts is not blank:
                names = list(map(_full_name, names, firsts, lasts))
            if ids is blank and any(names) and all(not name or name.strip().isdigit() for name in names):
                ids, names = names, blank  # "Player 1" can head ids too
            if roles is not blank:
                roles = self._roles.column(roles, rows, report, "")
                names = _noted(names, list(map(as_note, roles)), rows, report)
            if any(ids) or any(names):
                slots.append((ids, names, shared if countries is blank else countries))
                stated.append(roles)
        together = None
        ids, names = (columns[index[c]] if c in index else blank for c in ("ids", "names"))
        named = [slot[1] for slot in slots if any(slot[1])]
        if names is blank and len(named) == 1 < len(slots) and _holds_lineups(blank, named[0]):
            names, slots = named[0], [(own, blank, countries) for own, _, countries in slots]  # "Name, ID 1, ID 2"
        if names is not blank or ids is not blank:
            if slots and ids is blank and not any(any(slot[1]) for slot in slots):
                # The ids have columns of their own, and only the names share a cell.
                ids = ["&".join(row).rstrip("& ") for row in zip(*(slot[0] for slot in slots), strict=True)]
                slots = []
            together = (ids, names, shared)
        elif len(slots) == 1 and kind is not Kind.INDIVIDUAL and _holds_lineups(*slots[0][:2]):
            together = slots.pop()
        read = [self._members.column(list(zip(*slot, strict=True)), rows, report, _UNREAD) for slot in slots]
        read = [
            own if roles is blank else [who and in_role(who, role) for who, role in zip(own, roles, strict=True)]
            for own, roles in zip(read, stated, strict=False)
        ]
        for roles in stated[len(read) :]:  # beside a cell of several players
            for role, row in zip(roles, rows, strict=True):
                if not (is_plain(role) or as_note(role)):
                    _report_unclear("these players", role, row, report)
        members: list[Any] = list(zip(*read, strict=True) if read else repeat((), len(rows)))
        if not all(map(all, read)):
            members = [tuple(filter(None, row)) for row in members]
            members = members if together else _with_empty_seats(members, len(read), kind)
        if together:
            lineups = self._lineups.column(list(zip(*together, strict=True)), rows, report, ((), []))
            for (_, made), row in zip(lineups, rows, strict=True):
                report_shared(made, f"row {row}", report)
            members = [
                _combined(own, more, row, report) for own, (more, _), row in zip(members, lineups, rows, strict=True)
            ]
        return members


def _report_unclear(players: str, role: str, row: int, report: Report) -> None:
    message = f"We cannot tell which of {players} is {quoted(role)}. Write it in brackets after their name."
    report.error("role-unclear", message, f"row {row}", text=excerpt(role))


def _noted(names: Column, notes: Sequence[str], rows: Sequence[int], report: Report) -> list[str]:
    for name, note, row in zip(names, notes, rows, strict=True):
        if note and not OUT(note) and len(split_names(name)) > 1:
            _report_unclear(quoted(name), note, row, report)
    return [f"{name} ({note})" if note else name for name, note in zip(names, notes, strict=True)]


def _lineup(written: tuple[str, str, str]) -> tuple[tuple[Member, ...], list[str]]:
    return with_surname_shared(lineup(written), written[1])


def _with_empty_seats(rows: list[tuple[Member, ...]], seats: int, kind: Kind | None) -> list[tuple[Member, ...]]:
    """Where most rows are a whole pair or team, a row that has one player too few has an empty seat."""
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
    texts = [name or id_ for id_, name in zip(ids, names, strict=True) if name or id_]
    several = [len(split_names(text)) > 1 for text in texts if not is_phantom(text)]
    return sum(several) * 2 > len(several)


def _combined(apart: tuple[Member, ...], together: tuple[Member, ...], row: int, report: Report) -> tuple[Member, ...]:
    """A cell of names often repeats the players who have columns of their own, or adds to a captain."""
    if not apart:
        return together
    have = {caseless(text) for who in apart for text in (who.id, who.name) if text}
    more = tuple(who for who in together if caseless(who.id) not in have and caseless(who.name) not in have)
    if more and len(apart) > 1:
        report.error(
            "members-unclear",
            f"{quoted(more[0].name or more[0].id)} is in the cell that lists all the players, but not in the "
            "players' own columns. Add them there, or leave out one kind of column.",
            f"row {row}",
            text=excerpt(more[0].name or more[0].id),
        )
        return apart
    return apart + more
