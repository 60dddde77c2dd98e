"""The results table, from whatever kind of file it came, on one sheet or on several."""

import datetime as dt
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from registry.formats import cells, dates, facts
from registry.formats.cells import parsed, whole_number
from registry.formats.places import seat_in_title, with_directions_settled
from registry.formats.rows.header import Header, Sheet, heading_key
from registry.formats.rows.sheets import WantedTable, only_sheet, open_sheets
from registry.formats.source import SourceFile
from registry.formats.table.columns import (
    LEFT_OUT,
    UNUSED,
    Column,
    EventCells,
    is_bare_number,
    lay_out,
    meaning_of,
    missing_columns,
    vocabulary,
)
from registry.formats.table.entrants import read_entrants
from registry.formats.table.events import EventSorter, same_words
from registry.formats.table.unread import UnreadColumns
from registry.scoring.doubts import BOARDS
from registry.scoring.findings import Finding, Level, Report, Unreadable, error, errors
from registry.scoring.ranking import Entrant, Hints, Kind, Ranking, Reading
from registry.scoring.text import excerpt, quoted

_MAY_HIDE_ENTRANTS = ("sheet-unclear", "cell-error")
_FUNBRIDGE = {"rank", "nickname", "result", "masterpoints", "licence"}
_SHORT_NUMBER = re.compile(r"\D?\d{1,6}([.,/-]\d{1,4})?( ?\D{1,2}| ?imps?)?", re.IGNORECASE)
_NO_RANKING = (
    "We found no ranking in this file: what it has under {} are not entrants with places or scores. "
    "Send the file, or save the page, that shows the final ranking."
)
_TOPICS = {  # a fact's column -> the start of its codes, and its name in a message
    "event": ("event", "name"),
    "end_date": ("date", "end date"),
    "start_time": ("time", "start time"),
    "kind": ("kind", "kind"),
}


def read(source: SourceFile) -> Iterator[Reading]:
    hints = source.hints

    def fits(header: Header) -> bool:
        return not missing_columns(lay_out(header, hints.columns, Report()), hints.part)

    wanted = WantedTable(vocabulary(hints.columns), fits, frozenset({UNUSED, LEFT_OUT, "score"}))
    with open_sheets(source, wanted) as sheets:
        seats = list(map(_direction_of, sheets))
        if sorted(seats) == ["EW", "NS"]:
            yield _two_fields(sheets, seats, hints)
        elif source.many and len(sheets) > 1:
            yield from _read_each(sheets, hints)
        elif sheets:
            yield from read_sheet(only_sheet(sheets), hints, source.many)


def _direction_of(sheet: Sheet) -> str:
    titles = [sheet.name, sheet.title, *(" ".join(row) for _, row in sheet.header.above)]
    return next(filter(None, map(seat_in_title, titles)), "")


def _two_fields(sheets: Sequence[Sheet], seats: list[str], hints: Hints) -> Reading:
    """One event, from a sheet for each direction."""
    # A count in a title is of both fields, so neither is held against it.
    hints = replace(hints, stated=hints.stated | {"field_size"})
    parts = [_located(next(read_sheet(sheet, hints, many=False)), sheet) for sheet in sheets]
    findings = facts.unless_stated(parts[0].findings + parts[1].findings, hints.stated)
    one, other = (part.ranking for part in parts)
    if not one or not other:
        return replace(parts[0], ranking=None, findings=findings)
    if replace(one, entrants=()) != replace(other, entrants=()):
        only_sheet(sheets)  # which refuses two events
    entrants = [e._replace(field=seat) for part, seat in zip((one, other), seats, strict=True) for e in part.entrants]
    if any(entrant.place for entrant in entrants):
        entrants = with_directions_settled(entrants)
    return replace(parts[0], ranking=replace(one, entrants=tuple(entrants)), findings=findings)


def _read_each(sheets: Sequence[Sheet], hints: Hints) -> Iterator[Reading]:
    """The events of every sheet. One that comes on two sheets is an error."""
    homes: dict[object, Sheet] = {}
    for sheet in sheets:
        for reading in read_sheet(sheet, hints, many=True):
            if ranking := reading.ranking:
                named = same_words(ranking.event_id) or (same_words(ranking.event), ranking.start_time)
                home = homes.setdefault((named, ranking.end_date), sheet)
                if home is not sheet:
                    message = (
                        f"{quoted(home.name)}, {quoted(sheet.name)} seem to hold the same event. Put its rows on one "
                        "sheet or, if they are two events, give each its own name, event_id or start_time."
                    )
                    reading = replace(reading, findings=(error("several-sheets", message), *reading.findings))
            yield _located(reading, sheet)


def _located(reading: Reading, sheet: Sheet) -> Reading:
    """The reading with the sheet's name before each row's number."""
    name = f"sheet {quoted(sheet.name)}"
    findings = tuple(replace(f, where=f"{name}, {f.where}" if f.where else name) for f in reading.findings)
    if ranking := reading.ranking:
        entrants = tuple(entrant._replace(where=f"{name}, {entrant.where}") for entrant in ranking.entrants)
        ranking = replace(ranking, entrants=entrants)
    return replace(reading, ranking=ranking, findings=findings)


def read_sheet(sheet: Sheet, hints: Hints, many: bool) -> Iterator[Reading]:
    """One reading or, with `many`, one for each event."""
    report = Report(replace(f, level=Level.QUESTION) if f.code in _MAY_HIDE_ENTRANTS else f for f in sheet.findings)
    layout = lay_out(sheet.header, hints.columns, report)
    headings, unread = layout.described(), UnreadColumns(layout)

    def reading(ranking: Ranking | None, findings: list[Finding]) -> Reading:
        return Reading(ranking, tuple(findings), headings=headings)

    if missing := missing_columns(layout, hints.part):
        if not _may_be_a_ranking(sheet.header, layout.index):
            yield reading(None, [error("no-ranking", _NO_RANKING.format(_named(sheet.header)))])
            return
        where = f"row {sheet.header.number}"
        yield reading(None, report.findings + [error("column-missing", text, where) for text in missing])
        return
    try:
        with closing(EventSorter(layout, report)) as sorter:
            sorter.sort(sheet.rows, None if many else 2 * facts.EVENTS_NAMED + 2)
            day_first = hints.day_first if sorter.day_first is None else sorter.day_first
            events = sorter.events(day_first, hints.days)
            if not events:
                raise Unreadable("no-entrants", "The table has headings, but no entrants below them.")
            if len(events) > 1 and not many:
                firsts = [EventCells(layout, sorter.rows(groups)[:1]) for groups in events]
                raise facts.several_events([(_facts(e, hints, day_first, Report()), e.wheres[0]) for e in firsts])
            if many and errors(report.findings):
                # These are faults of the whole file, not of whichever event comes first.
                yield reading(None, report.findings)
                report = Report()
            for groups in events:
                event = EventCells(layout, sorter.rows(groups))
                ranking = _facts(event, hints, day_first, report)
                entrants = read_entrants(event, unread.check(event, report), sorter.titles, ranking.kind, report)
                _check_numbers(event, entrants, ranking.boards, report)
                if not entrants[0].members and entrants[0].place is None and not entrants[0].score:
                    del entrants[0]  # a row for the event's facts alone
                for index in layout.unread:
                    if meaning_of(sheet.header.headings[index]) == "entries":
                        facts.check_entrants(whole_number(event.columns[index][0]), entrants, report)
                ranking = replace(ranking, entrants=tuple(entrants), unit=layout.unit)
                if len(events) == 1:
                    _check_titles(sheet, ranking, hints, report)
                yield reading(ranking, report.findings)
                report = Report()
    except Unreadable as fault:
        # Other findings about the row at fault only follow from it.
        others = [found for found in report.findings if not found.where or found.where != fault.finding.where]
        yield reading(None, [fault.finding, *others])


def _may_be_a_ranking(header: Header, columns: Collection[str]) -> bool:
    """Whether a table that lacks a column has places or scores, so that naming its columns could help."""
    if "place" in columns:
        return True
    if "score" in columns:
        return heading_key(header.headings[0]) not in ("board", "bd")  # not a list of deals
    samples = (header.samples(position) for position in range(len(header.headings)))
    return any(2 * sum(map(_is_place_or_score, some)) >= len(some) > 0 for some in samples)


def _is_place_or_score(cell: str) -> bool:
    return bool(_SHORT_NUMBER.fullmatch(cell.strip()) or cells.unless_bad(cells.place, cell))


def _named(header: Header) -> str:
    return ", ".join(quoted(heading) for heading in header.headings[:3]) + (" and so on" if header.headings[3:] else "")


def _check_titles(sheet: Sheet, ranking: Ranking, hints: Hints, report: Report) -> None:
    """Checks the rows above the headings against the table: they may say "Top 10 of 30 pairs" or "Session 1 of 2"."""
    title = "\n".join([sheet.title, *(", ".join(filter(None, row))[:1000] for _, row in sheet.header.above)])
    counted = facts.counted_in(title)
    alone = all(len(entrant.members) < 2 for entrant in ranking.entrants)
    count = counted.get(Kind.INDIVIDUAL) if alone else counted.get(Kind.TEAMS) or counted.get(Kind.PAIRS)
    facts.check_entrants(count, ranking.entrants, report)
    if not count and "field_size" not in hints.stated:
        facts.check_leaders_only(title, report)
    facts.check_boards(counted.get("boards"), ranking.boards, report)
    facts.check_title(f"{title}\n{sheet.name}", report)


def _check_numbers(event: EventCells, entrants: list[Entrant], boards: int | None, report: Report) -> None:
    """Where each row is one player, asks if their "number" is only their seat's, or their boards only their share."""
    layout, rows = event.layout, len(event.wheres)
    if len(layout.members) != 1:
        return
    heading = layout.header.headings[layout.index["id1"]] if "id1" in layout.index and rows > 2 else ""
    if is_bare_number(heading) and set(map(whole_number, event.column("id1"))) == set(range(1, rows + 1)):
        report.question("ids-unclear", text=excerpt(heading), rows=rows)
    # Beside the event's other facts, the boards are the event's too.
    own = not {"event", "end_date"} & set(layout.index)
    if boards and own and rows > 4 * len(entrants) and rows == sum(len(entrant.members) for entrant in entrants):
        shared = sum(filter(None, map(whole_number, event.column("boards")))) // (4 * len(entrants))
        if shared > boards:
            report.question(BOARDS, wording="shared", numbers=[boards, shared])


def _facts(event: EventCells, hints: Hints, day_first: bool | None, report: Report) -> Ranking:
    """What the table says of the event itself, without its entrants. `day_first` is what all its dates have shown."""

    def read_date(cell: str) -> tuple[dt.date, ...] | None:
        written = dates.written_date(cell)
        return written and dates.settle(written, day_first, hints.days)

    parsers: dict[str, Callable[[str], Any]] = {
        "event": cells.as_written,
        "event_id": cells.identifier,
        "end_date": read_date,
        "start_time": dates.time_of_day,
        "kind": cells.read_kind,
        "boards": cells.read_boards,
    }
    funbridge = set(map(heading_key, event.layout.header.headings)) >= _FUNBRIDGE
    found: dict[str, Any] = {"kind": Kind.INDIVIDUAL} if funbridge else {}
    for name, parse in parsers.items():
        column = event.column(name)
        if column is event.blank:
            continue
        faults = Report() if name in hints.stated else report
        if name == "boards" and len(set(column)) > 1:
            found[name] = _most_boards(event.parsed(parse, column, faults, None), report)
        elif (value := _agreed(name, parse, column, event.wheres, faults)) not in (None, ""):
            found[name] = value
    possible = found.pop("end_date", ())
    if len(possible) > 1:
        cell, where = next(pair for pair in zip(event.column("end_date"), event.wheres, strict=True) if pair[0].strip())
        report.add(dates.ambiguous(cell, possible, where))
        return Ranking((), possible_dates=possible, **found)
    return Ranking((), end_date=possible[0] if possible else None, **found)


def _most_boards(given: Sequence[int | None], report: Report) -> int | None:
    """The event's boards, where its rows differ. Some may have sat out, but nobody plays more than all the others."""
    played = sorted(filter(None, given), reverse=True)
    if len(played) > 1 and played[0] != played[1]:
        report.question(BOARDS, wording="one-row", numbers=played[:2])
    elif played and played[0] != played[-1]:
        report.warning("boards-differ", wording="rows", boards=played[0])
    return played[0] if played else 0 if 0 in given else None


def _agreed(name: str, parse: Callable[[str], Any], column: Column, wheres: Sequence[str], report: Report) -> Any:
    """The one value that the rows give, on every row or on some. None or empty if they give none."""
    if len(set(column)) == 1:  # as in nearly all tables
        return parsed(parse, column[0], report, wheres[0], None)
    first_rows: dict[str, str] = {}
    for cell, where in zip(column, wheres, strict=True):
        first_rows.setdefault(cell, where)
    read = ((parsed(parse, cell, report, where, None), cell, where) for cell, where in first_rows.items())
    given: list[tuple[Any, str, str]] = [one for one in read if one[0] not in (None, "")]
    if not given:
        return None
    value, cell, where = given[0]
    for other, other_cell, other_where in given[1:]:
        same = same_words(other) == same_words(value) if name == "event" else other == value
        if not same and name in _TOPICS:
            topic, label = _TOPICS[name]
            message = f"The event's {label} is {quoted(other_cell)} here, but {quoted(cell)} in {where}."
            report.error(f"{topic}-conflict", message, other_where)
    return value
