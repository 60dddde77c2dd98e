"""The entrants of one event in a results table. It works a column at a time, which is far quicker."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from registry.formats import cells
from registry.formats.cells import BadCell, Parser
from registry.formats.places import are_several_rankings, is_one_ranking, ranked_apart, restart
from registry.formats.table.layout import Layout
from registry.formats.table.members import MemberReader
from registry.formats.table.ties import with_ties_restored
from registry.scoring.findings import Report
from registry.scoring.members import caseless
from registry.scoring.ranking import Entrant, Kind
from registry.scoring.text import clean, quoted

Columns = Sequence[Sequence[str]]

_OUT = -1  # stands for "DQ" written as the place
_FIELDS = {"": "", "ns": "NS", "northsouth": "NS", "ew": "EW", "eastwest": "EW", "ow": "EW", "eo": "EW"}


def _place(cell: str) -> int | None:
    return _OUT if cells.DISQUALIFIED.search(cell) else cells.place(cell)


def _disqualified(cell: str) -> bool:
    # A tick becomes "?" when it is saved in an encoding that lacks it.
    answer = None if clean(cell) == "?" else cells.yes_or_no(cell)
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


class EntrantReader:
    def __init__(self, layout: Layout) -> None:
        self._index, self._unread = layout.index, layout.unread
        self._places, self._flags, self._fields = Parser(_place), Parser(_disqualified), Parser(_field)
        self._members, self._texts = MemberReader(layout), Parser(clean)
        self._seats: Parser[str, str] = Parser(lambda cell: _seat(cell) or "")

    def read(self, rows: Sequence[int], columns: Columns, kind: Kind | None, report: Report) -> list[Entrant]:
        def parsed(name: str, parser: Parser[str, Any], empty: Any) -> list[Any]:
            if name not in self._index:
                return [empty] * len(rows)
            return parser.column(columns[self._index[name]], rows, report, empty)

        written = with_ties_restored(columns[self._index["place"]], rows, report)
        places = self._places.column(written, rows, report, None)
        out = parsed("disqualified", self._flags, False)
        if _OUT in places:
            out = [flag or place == _OUT for flag, place in zip(out, places, strict=True)]
            places = [None if place == _OUT else place for place in places]
        fields = parsed("field", self._fields, "")
        seats = parsed("direction", self._seats, "") if "direction" in self._index else []
        teams, scores = parsed("team", self._texts, ""), parsed("score", self._texts, "")
        members = self._members.read(rows, columns, kind, report)
        wheres = [f"row {row}" for row in rows]
        entrants = list(map(Entrant, places, members, wheres, fields, teams, scores, out))
        if seats and not any(fields):
            entrants = [entrant._replace(field=seat) for entrant, seat in zip(entrants, seats, strict=True)]
        if "entrant" in self._index or "team" in self._index:
            labels = parsed("entrant", self._texts, "") if "entrant" in self._index else teams
            entrants = _joined(entrants, teams if kind is Kind.TEAMS and any(teams) else labels, kind)
        if seats and not any(fields) and not ranked_apart(entrants):
            entrants = [entrant._replace(field="") for entrant in entrants]
        if places.count(1) > 1:
            _check_one_ranking(entrants, wheres, [columns[index] for index in self._unread], report)
        return entrants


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


def _check_one_ranking(entrants: list[Entrant], wheres: list[str], unread: Columns, report: Report) -> None:
    """Two rankings in one list would otherwise pass for ties. An unread column may tell them apart."""
    for field in sorted({entrant.field for entrant in entrants}):
        placed = [entrant for entrant in entrants if entrant.field == field and entrant.place]
        places = [entrant.place or 0 for entrant in placed]
        if is_one_ranking(places):
            continue
        index = restart(places)
        positions = {where: position for position, where in enumerate(wheres)}
        rows = [positions[entrant.where] for entrant in placed]
        if any(are_several_rankings(places, [column[row] for row in rows]) for column in unread):
            index = index or places.index(1, places.index(1) + 1)
        if index is not None:
            report.error(
                "places-restart",
                "The places start again from 1 here. If North-South and East-West are ranked apart, add a "
                "“field” column. If this is another event, give it its own name, event_id or start_time. "
                "Sections need one overall ranking.",
                placed[index].where,
            )
