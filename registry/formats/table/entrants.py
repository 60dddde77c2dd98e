"""The entrants of one event in a results table."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import compress, groupby

from registry.formats import cells
from registry.formats.cells import BadCell
from registry.formats.places import (
    WrittenPlace,
    is_one_ranking,
    ranked_by_groups,
    starts_again,
    with_blank_ties,
    with_directions_settled,
    written_place,
)
from registry.formats.statuses import as_absent, as_no_show, with_status, with_statuses
from registry.formats.table.columns import Column, EventCells
from registry.formats.table.members import read_members
from registry.scoring.findings import Report
from registry.scoring.lexicon import OUT, SEATS, folded
from registry.scoring.members import caseless, doubted
from registry.scoring.ranking import Doubt, Entrant, Kind, Member, Role, Unsure
from registry.scoring.text import clean, quoted

_DATE = re.compile(r"20\d\d-\d\d-\d\d", re.ASCII)


def read_entrants(
    event: EventCells, notes: Sequence[Column], titles: Sequence[tuple[int, str]], kind: Kind | None, report: Report
) -> list[Entrant]:
    """The entrants in one event's rows.

    `notes` are further statuses, from unread columns. `titles` are the rows that head a block of one direction.
    """
    layout, wheres = event.layout, event.wheres
    written = event.parsed(written_place, _with_ties_restored(event, report), report, WrittenPlace())
    places, own_seats, withdrawn, tied = zip(*written, strict=True)
    flagged = event.parsed(_disqualified, event.column("disqualified"), report, False)
    out = [flag or gone for flag, gone in zip(flagged, withdrawn, strict=True)]
    fields, seats = _fields_and_seats(event, any(places), own_seats, titles, report)
    teams, scores, labels = map(event.cleaned, ("team", "score", "entrant"))
    entrants = list(map(Entrant, places, read_members(event, kind, report), wheres, fields, teams, scores, out))
    if "status" in layout.index:
        entrants = with_statuses(entrants, event.cleaned("status"), report)
    for column in notes:
        entrants = [with_status(e, note, report) if note else e for e, note in zip(entrants, column, strict=True)]
    idle = _idle(event.column("boards"))
    for number in idle:
        entrants[number] = as_no_show(entrants[number])
    if seats:
        entrants = [entrant._replace(field=seat) for entrant, seat in zip(entrants, seats, strict=True)]
    if "entrant" in layout.index or "team" in layout.index:
        by_team = "entrant" not in layout.index or (kind is Kind.TEAMS and any(teams))
        entrants = _joined(entrants, teams if by_team else labels, kind)
    if kind is Kind.TEAMS and all(len(entrant.members) <= 2 for entrant in entrants):
        entrants = _joined_by_place(entrants, report)
    if idle:
        entrants = [_with_absentees(entrant, report) for entrant in entrants]
    entrants = with_blank_ties(entrants, compress(wheres, tied))
    if seats:
        entrants = with_directions_settled(entrants)
    if places.count(1) > 1:
        _check_one_ranking(entrants, event, report)
    for index in layout.other_places:
        other = dict(zip(wheres, event.columns[index], strict=True))
        entrants = _with_other_places(entrants, layout.header.headings[index], other)
    return entrants


def _with_ties_restored(event: EventCells, report: Report) -> Column:
    """The places, with each tie such as 3/4 that a spreadsheet has turned into a date.

    A date stays, and so is refused, unless as many rows have it as its tie would cover.
    """
    column, ties = event.column("place"), {}
    if "-" not in "".join(column):  # as in nearly all tables
        return column
    for cell, count in Counter(filter(_DATE.fullmatch, column)).items():
        year, month, day = map(int, cell[2:].split("-"))
        # Day first or month first, the smaller number came first. 12/13 can also become December 2013.
        readings = {(min(day, month), max(day, month)), *([(month, year)] if day == 1 else [])}
        fitting = [f"{a}/{b}" for a, b in readings if 0 < a < b and count % (b - a + 1) == 0]
        if len(fitting) == 1:
            ties[cell] = fitting[0]
            report.warning("place-was-date", where=event.wheres[column.index(cell)], date=cell, tie=fitting[0])
    return [ties.get(cell, cell) for cell in column]


def _disqualified(cell: str) -> bool:
    # A tick becomes "?" when it is saved in an encoding that lacks it.
    answer = None if clean(cell) == "?" else cells.yes_or_no(cell)
    if answer is None and not OUT(cell):
        message = f"The disqualified column says {quoted(cell)}. Write “yes”, or leave it empty."
        raise BadCell("disqualified-invalid", message)
    return answer is not False


def _field(cell: str) -> str:
    if folded(cell) and not SEATS(cell):
        raise BadCell("field-invalid", f"The field {quoted(cell)} must be NS, EW or empty.")
    return SEATS(cell)


def _fields_and_seats(
    event: EventCells, placed: bool, in_places: Sequence[str], titles: Sequence[tuple[int, str]], report: Report
) -> tuple[list[str], list[str]]:
    """Each row's field. If the table gives none, also each row's direction, which may turn out to be its field."""
    fields = event.parsed(_field, event.column("field"), report, "")
    seats = event.parsed(SEATS, event.column("direction"), report, "")
    if any(fields):
        return fields, []
    if any(in_places):
        seats = [seat or own for seat, own in zip(seats, _carried_down(in_places), strict=True)]
    elif titles and not any(seats):
        starts, titled = [row for row, _ in titles], ["", *(seat for _, seat in titles)]
        seats = [titled[bisect(starts, number)] for number in event.numbers]
        if not placed and set(seats) == {"NS", "EW"}:
            return seats, []
    elif not placed and {"NS", "EW"} <= set(seats):
        report.question("one-field")
    return fields, seats if any(seats) else []


def _carried_down(seats: Sequence[str]) -> list[str]:
    """Gives a place such as "=" or "WD" the direction of the row above, where each direction is one block."""
    carried = list(seats)
    if len(list(groupby(filter(None, seats)))) <= 2:
        for number in range(1, len(carried)):
            carried[number] = carried[number] or carried[number - 1]
    return carried


def _idle(boards: Sequence[str]) -> list[int]:
    """The rows that count no board, where others count some."""
    counts = {cell: cells.whole_number(cell) for cell in set(boards)}
    if 0 not in counts.values() or not any(counts.values()):
        return []
    return [number for number, cell in enumerate(boards) if counts[cell] == 0]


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
    """Puts together teams that have a row for each pair, and nothing but their place to say which they are."""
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
    """One entrant from its rows. A note on one player's own row is about that player."""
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


def _with_absentees(entrant: Entrant, report: Report) -> Entrant:
    """The entrant with members who did not play marked as absent, unless none played. Call it once rows are joined."""
    if all(who.role is Role.NO_SHOW for who in entrant.members):
        return entrant
    members = [as_absent(who, entrant.where, report) if who.role is Role.NO_SHOW else who for who in entrant.members]
    return entrant._replace(members=tuple(members))


def _check_one_ranking(entrants: list[Entrant], event: EventCells, report: Report) -> None:
    """Refuses two rankings in one list, which would otherwise pass for ties. An unread column may tell them apart."""
    positions = {where: position for position, where in enumerate(event.wheres)}
    second = starts_again(entrants)
    for index in event.layout.unread + event.layout.left_out:
        second = second or ranked_by_groups(entrants, [event.columns[index][positions[e.where]] for e in entrants])
    if second:
        report.error(
            "places-restart",
            "The places start again from 1 here. If North-South and East-West are ranked apart, add a "
            "“field” column. If this is another event, give it its own name, event_id or start_time. "
            "Sections need one overall ranking.",
            second.where,
        )


def _with_other_places(entrants: list[Entrant], heading: str, written: dict[str, str]) -> list[Entrant]:
    """Marks a doubt if another column ranks this field too, unlike a section's places or a national list's."""
    try:
        others = [written_place(written[entrant.where]).place or entrant.place for entrant in entrants]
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
