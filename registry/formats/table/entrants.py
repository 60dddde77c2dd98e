"""The entrants of one event in a results table. It works a column at a time, which is far quicker."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress, groupby
from typing import Any

from registry.formats import cells
from registry.formats.cells import BadCell, Parser
from registry.formats.places import (
    Standing,
    are_several_rankings,
    is_one_ranking,
    ranked_apart,
    restart,
    standing,
    with_blank_ties,
)
from registry.formats.statuses import as_no_show, unusual, with_absentees, with_status
from registry.formats.table.layout import Layout
from registry.formats.table.members import MemberReader
from registry.formats.table.ties import with_ties_restored
from registry.scoring.findings import Report
from registry.scoring.lexicon import OUT, SEATS, folded
from registry.scoring.members import caseless, doubted
from registry.scoring.ranking import Doubt, Entrant, Kind, Member, Unsure
from registry.scoring.text import clean, quoted

Columns = Sequence[Sequence[str]]


def _disqualified(cell: str) -> bool:
    # A tick becomes "?" when it is saved in an encoding that lacks it.
    answer = None if clean(cell) == "?" else cells.yes_or_no(cell)
    if answer is None and not OUT(cell):
        message = f"The disqualified column says {quoted(cell)}. Write “yes”, or leave it empty."
        raise BadCell("disqualified-invalid", message)
    return answer is not False


def _seat(cell: str) -> str | None:
    return SEATS(cell) or (None if folded(cell) else "")


def _field(cell: str) -> str:
    if (field := _seat(cell)) is None:
        raise BadCell("field-invalid", f"The field {quoted(cell)} must be NS, EW or empty.")
    return field


class EntrantReader:
    def __init__(self, layout: Layout, titles: Sequence[tuple[int, str]] = ()) -> None:
        """`titles` are the rows that head a block of one direction."""
        self._index, self._unread, self._titles = layout.index, layout.unread + layout.left_out, titles
        self._other_places = {index: layout.header.headings[index] for index in layout.other_places}
        self._places, self._flags, self._fields = Parser(standing), Parser(_disqualified), Parser(_field)
        self._members, self._texts = MemberReader(layout), Parser(clean)
        self._seats: Parser[str, str] = Parser(lambda cell: _seat(cell) or "")

    def read(
        self, rows: Sequence[int], columns: Columns, notes: Columns, kind: Kind | None, report: Report
    ) -> list[Entrant]:
        """`notes` are further statuses, from the columns that are not read."""

        def parsed(name: str, parser: Parser[str, Any], empty: Any) -> list[Any]:
            if name not in self._index:
                return [empty] * len(rows)
            return parser.column(columns[self._index[name]], rows, report, empty)

        written = columns[self._index["place"]] if "place" in self._index else [""] * len(rows)
        standings = self._places.column(with_ties_restored(written, rows, report), rows, report, Standing())
        places, own_seats, left, tied = zip(*standings, strict=True)
        out = [flag or gone for flag, gone in zip(parsed("disqualified", self._flags, False), left, strict=True)]
        fields, seats = parsed("field", self._fields, ""), parsed("direction", self._seats, "")
        if any(own_seats):
            seats = [seat or own for seat, own in zip(seats, _carried_down(own_seats), strict=True)]
        elif self._titles and not any(seats):
            seats = [self._title_over(row) for row in rows]
            if not any(places) and not any(fields) and set(seats) == {"NS", "EW"}:
                fields = seats
        elif not any(places) and not any(fields) and {"NS", "EW"} <= set(seats):
            report.question("one-field")
        seated = any(seats) and not any(fields)
        teams, scores = parsed("team", self._texts, ""), parsed("score", self._texts, "")
        members = self._members.read(rows, columns, kind, report)
        wheres = [f"row {row}" for row in rows]
        entrants = list(map(Entrant, places, members, wheres, fields, teams, scores, out))
        if "status" in self._index:
            statuses = parsed("status", self._texts, "")
            odd = unusual(statuses)
            notes = [[status * (status in odd) for status in statuses], *notes]
        for column in notes:
            entrants = [with_status(e, note, report) if note else e for e, note in zip(entrants, column, strict=True)]
        idle = _idle(columns[self._index["boards"]]) if "boards" in self._index else []
        for number in idle:
            entrants[number] = as_no_show(entrants[number])
        if seated:
            entrants = [entrant._replace(field=seat) for entrant, seat in zip(entrants, seats, strict=True)]
        if "entrant" in self._index or "team" in self._index:
            labels = parsed("entrant", self._texts, "") if "entrant" in self._index else teams
            entrants = _joined(entrants, teams if kind is Kind.TEAMS and any(teams) else labels, kind)
        if kind is Kind.TEAMS and all(len(entrant.members) <= 2 for entrant in entrants):
            entrants = _joined_by_place(entrants, report)
        if idle:
            entrants = [with_absentees(entrant, report) for entrant in entrants]
        if None in places:
            entrants = with_blank_ties(entrants, compress(wheres, tied))
        if seated and not ranked_apart(entrants):
            entrants = [entrant._replace(field="") for entrant in entrants]
        if places.count(1) > 1:
            _check_one_ranking(entrants, wheres, [columns[index] for index in self._unread], report)
        for index, heading in self._other_places.items():
            entrants = _with_other_places(entrants, heading, dict(zip(wheres, columns[index], strict=True)))
        return entrants

    def _title_over(self, row: int) -> str:
        above = bisect(self._titles, (row, ""))
        return self._titles[above - 1][1] if above else ""


def _idle(boards: Sequence[str]) -> list[int]:
    """The rows that count no board, where others count some."""
    counts = {cell: cells.whole_number(cell) for cell in set(boards)}
    if 0 not in counts.values() or not any(counts.values()):
        return []
    return [number for number, cell in enumerate(boards) if counts[cell] == 0]


def _with_other_places(entrants: list[Entrant], heading: str, written: dict[str, str]) -> list[Entrant]:
    """Only if the other column is a ranking of this field too, unlike a section's places or a national list's."""
    try:
        others = [standing(written[entrant.where]).place or entrant.place for entrant in entrants]
    except BadCell:
        return entrants
    for field in {entrant.field for entrant in entrants}:
        places = [place for place, e in zip(others, entrants, strict=True) if place and e.field == field]
        unskipped = set(places) == set(range(1, len(set(places)) + 1)) and len(set(places)) * 2 > len(places)
        if not (is_one_ranking(places) or unskipped):
            return entrants
    if others == [entrant.place for entrant in entrants]:
        return entrants
    doubts = (Doubt(Unsure.PLACE, heading, place) for place in others)
    return [e._replace(doubts=(*e.doubts, doubt)) for e, doubt in zip(entrants, doubts, strict=True)]


def _carried_down(seats: Sequence[str]) -> list[str]:
    """A place such as "=" or "WD" has no direction. It has that of the row above, where each direction is one block."""
    carried = list(seats)
    if len(list(groupby(filter(None, seats)))) <= 2:
        for number in range(1, len(carried)):
            carried[number] = carried[number] or carried[number - 1]
    return carried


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
    return list(map(_as_one, groups.values()))


def _joined_by_place(rows: list[Entrant], report: Report) -> list[Entrant]:
    """Teams that have a row for each pair, and nothing but their place to say which belong together."""
    groups: dict[int | None, list[Entrant]] = defaultdict(list)
    place = None
    for row in rows:
        place = row.place or (None if row.disqualified else place)
        groups[place].append(row)
    teams = []
    for group in groups.values():
        if len(group) > 3 and all(len(row.members) == 2 for row in group):
            report.question("teams-unclear", where=group[0].where, wording="pairs", pairs=len(group))
            teams += [_as_one(group[n : n + 2])._replace(place=group[0].place) for n in range(0, len(group), 2)]
        else:
            teams += [_as_one(group)] if all(len(row.members) == 2 for row in group) else group
    return teams


def _as_one(rows: list[Entrant]) -> Entrant:
    """A note on one player's own row is about that player."""
    if len(rows) == 1:
        return rows[0]
    members: list[Member] = []
    doubts: list[Doubt] = []
    for row in rows:
        if len(row.members) == 1 and row.doubts:
            members.append(doubted(row.members[0], Unsure.NOTE, "; ".join(doubt.text for doubt in row.doubts)))
        else:
            members += row.members
            doubts += row.doubts
    out = any(row.disqualified for row in rows)
    return rows[0]._replace(members=tuple(members), disqualified=out, doubts=tuple(dict.fromkeys(doubts)))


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
