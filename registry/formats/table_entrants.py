"""The entrants of one event in a results table. It works a column at a time, which is far quicker."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import repeat
from typing import Any

from registry.formats import cells
from registry.formats.cells import BadCell, Parser
from registry.formats.findings import Report
from registry.formats.layout import Layout
from registry.formats.lineup import lineup, split_names
from registry.formats.members import caseless, member
from registry.formats.places import is_one_ranking, restart
from registry.formats.ranking import Entrant, Kind, Member
from registry.formats.text import clean, quoted

Columns = Sequence[Sequence[str]]

_OUT = -1  # stands for "DQ" written as the place
_FIELDS = {"": "", "ns": "NS", "northsouth": "NS", "ew": "EW", "eastwest": "EW", "ow": "EW", "eo": "EW"}
_UNREAD = Member("", "")
_new_entrant: Any = partial(tuple.__new__, Entrant)  # skips the named tuple's slow constructor


def _place(cell: str) -> int | None:
    return _OUT if cells.DISQUALIFIED.search(cell) else cells.place(cell)


def _disqualified(cell: str) -> bool:
    answer = cells.yes_or_no(cell)
    if answer is None and not cells.DISQUALIFIED.fullmatch(cells.keyword(cell).rstrip(".")):
        message = f"The disqualified column says {quoted(cell)}. Write “yes”, or leave it empty."
        raise BadCell("disqualified-invalid", message)
    return answer is not False


def _seat(cell: str) -> str | None:
    return _FIELDS.get(re.sub(r"[\W_]", "", cells.keyword(cell)))


def _field(cell: str) -> str:
    if (field := _seat(cell)) is None:
        raise BadCell("field-invalid", f"The field {quoted(cell)} must be NS, EW or empty.")
    return field


def _member(written: tuple[str, str, str]) -> Member | None:
    who = member(cells.identifier(written[0]), cells.words(written[1]), written[2] and clean(written[2]))
    return who if who.id or who.name else None


class EntrantReader:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._index = layout, layout.index
        self._places, self._flags, self._fields = Parser(_place), Parser(_disqualified), Parser(_field)
        self._members, self._lineups, self._texts = Parser(_member), Parser(lineup), Parser(clean)
        self._slots = [
            [layout.index.get(f"{part}{n}") for part in ("id", "name", "first", "last", "country")]
            for n in layout.members
        ]

    def read(self, rows: Sequence[int], columns: Columns, kind: Kind | None, report: Report) -> list[Entrant]:
        def parsed(name: str, parser: Parser[str, Any], empty: Any) -> list[Any]:
            if name not in self._index:
                return [empty] * len(rows)
            return parser.column(columns[self._index[name]], rows, report, empty)

        places, out = parsed("place", self._places, None), parsed("disqualified", self._flags, False)
        if _OUT in places:
            out = [flag or place == _OUT for flag, place in zip(out, places, strict=True)]
            places = [None if place == _OUT else place for place in places]
        fields = parsed("field", self._fields, "")
        seats = (
            parsed("direction", Parser(lambda cell: _seat(cell) or ""), "")
            if "direction" in self._index
            else []
        )
        teams, scores = parsed("team", self._texts, ""), parsed("score", self._texts, "")
        members = self._read_members(rows, columns, kind, report)
        wheres = [f"row {row}" for row in rows]
        entrants = list(
            map(_new_entrant, zip(places, members, wheres, fields, teams, scores, out, strict=True))
        )
        if seats and not any(fields):
            entrants = [entrant._replace(field=seat) for entrant, seat in zip(entrants, seats, strict=True)]
        if "entrant" in self._index or "team" in self._index:
            labels = parsed("entrant", self._texts, "") if "entrant" in self._index else teams
            entrants = _joined(entrants, teams if kind is Kind.TEAMS and any(teams) else labels, kind)
        if seats and not any(fields) and not _ranked_apart(entrants):
            entrants = [entrant._replace(field="") for entrant in entrants]
        if places.count(1) > 1:
            _check_restart(entrants, report)
        return entrants

    def _read_members(
        self, rows: Sequence[int], columns: Columns, kind: Kind | None, report: Report
    ) -> list[tuple[Member, ...]]:
        index, blank = self._index, ("",) * len(rows)
        shared = columns[index["countries"]] if "countries" in index else blank
        slots = []
        for slot in self._slots:
            ids, names, firsts, lasts, countries = [blank if i is None else columns[i] for i in slot]
            if firsts is not blank or lasts is not blank:
                names = list(map(_full_name, names, firsts, lasts))
            if ids is blank and any(names) and all(not name or name.strip().isdigit() for name in names):
                ids, names = names, blank  # "Player 1" can head ids too
            if any(ids) or any(names):
                slots.append((ids, names, shared if countries is blank else countries))
        together = None
        if "names" in index or "ids" in index:
            ids, names = (columns[index[c]] if c in index else blank for c in ("ids", "names"))
            if slots and ids is blank and not any(any(slot[1]) for slot in slots):
                # The ids have columns of their own, and only the names share a cell.
                ids = ["&".join(row).rstrip("& ") for row in zip(*(slot[0] for slot in slots), strict=True)]
                slots = []
            together = (ids, names, shared)
        elif len(slots) == 1 and kind is not Kind.INDIVIDUAL and _holds_lineups(*slots[0][:2]):
            together = slots.pop()
        read = [self._members.column(list(zip(*slot, strict=True)), rows, report, _UNREAD) for slot in slots]
        members: list[Any] = list(zip(*read, strict=True) if read else repeat((), len(rows)))
        if not all(map(all, read)):
            members = [tuple(filter(None, row)) for row in members]
        if together:
            lineups = self._lineups.column(list(zip(*together, strict=True)), rows, report, ())
            members = list(map(_combined, members, lineups))
        return members


def _full_name(name: str, first: str, last: str) -> str:
    first, last = first.strip(), last.strip()
    if first and last:
        return name if name.strip() else f"{first} {last}"
    # Beside "Surname" alone, "Name" is the first name, and the other way round.
    return name if (first or last) in name.split() else f"{first} {name.strip()} {last}".strip()


def _holds_lineups(ids: Sequence[str], names: Sequence[str]) -> bool:
    return all(len(split_names(name or id_)) > 1 for id_, name in zip(ids, names, strict=True) if name or id_)


def _combined(apart: tuple[Member, ...], together: tuple[Member, ...]) -> tuple[Member, ...]:
    """A cell of names often repeats the players who have columns of their own."""
    if not apart:
        return together
    have = {caseless(text) for who in apart for text in (who.id, who.name) if text}
    return apart + tuple(w for w in together if caseless(w.id) not in have and caseless(w.name) not in have)


def _joined(rows: list[Entrant], labels: Sequence[str], kind: Kind | None) -> list[Entrant]:
    """Puts together entrants that have a row for each player or, in teams, for each pair."""
    widest = max(len(row.members) for row in rows)
    if kind is Kind.INDIVIDUAL or widest > (1 if kind is Kind.PAIRS else 2):
        return rows
    groups: dict[object, list[Entrant]] = defaultdict(list)
    latest: dict[str, object] = {}
    label = ""
    for row, written in zip(rows, labels, strict=True):
        # An entrant's label and place may be on its first row only.
        label = caseless(written).removesuffix(".0") or (label if row.place is None else "")
        if label and row.place is None and label in latest and not (row.disqualified and row.field):
            key = latest[label]
        else:
            key = latest[label] = (label or row.where, row.field, row.place)
        groups[key].append(row)
    if kind is None and widest > 1 and any(len(group) == 1 for group in groups.values()):
        return rows
    return [
        group[0]._replace(
            members=tuple(who for row in group for who in row.members),
            disqualified=any(row.disqualified for row in group),
        )
        for group in groups.values()
    ]


def _ranked_apart(entrants: list[Entrant]) -> bool:
    """A seat alone means nothing: it is a field only if each has its own winner."""
    winners = {entrant.field for entrant in entrants if entrant.place == 1}
    return {"NS", "EW"} <= winners and not is_one_ranking(e.place for e in entrants if e.place)


def _check_restart(entrants: list[Entrant], report: Report) -> None:
    for field in sorted({entrant.field for entrant in entrants}):
        placed = [entrant for entrant in entrants if entrant.field == field and entrant.place]
        if (index := restart([entrant.place or 0 for entrant in placed])) is not None:
            report.error(
                "places-restart",
                "The places start again from 1 here. If North-South and East-West are ranked apart, add a "
                "“field” column. If this is another event, give it its own name, event_id or start_time. "
                "Sections need one overall ranking.",
                placed[index].where,
            )
