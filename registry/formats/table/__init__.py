"""The results table, from whatever kind of file it came."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from registry.formats import counts
from registry.formats.cells import whole_number
from registry.formats.rows.delimited import Sheet
from registry.formats.rows.header import Row, heading_key
from registry.formats.rows.spool import Spool
from registry.formats.several import NAMED, several_events
from registry.formats.table.columns import counts_the_field, is_bare_number
from registry.formats.table.details import FactReader
from registry.formats.table.entrants import Columns, EntrantReader
from registry.formats.table.events import EventSorter
from registry.formats.table.layout import Layout, lay_out, missing_columns
from registry.formats.table.unread import UnreadColumns
from registry.scoring import limits
from registry.scoring.doubts import BOARDS
from registry.scoring.findings import Finding, Level, Report, Unreadable, error, errors, question, too_many_entrants
from registry.scoring.ranking import Entrant, Hints, Kind, Ranking, Reading
from registry.scoring.text import excerpt

_MAY_HIDE_ENTRANTS = ("sheet-unclear", "cell-error")
_FUNBRIDGE = {"rank", "nickname", "result", "masterpoints", "licence"}


def read_table(sheet: Sheet, hints: Hints, format_name: str, many: bool) -> Iterator[Reading]:
    """One reading or, with `many`, one for each event."""
    report = Report(replace(f, level=Level.QUESTION) if f.code in _MAY_HIDE_ENTRANTS else f for f in sheet.findings)
    layout = lay_out(sheet.header, hints.columns, report)
    headings = layout.described()

    def reading(ranking: Ranking | None, findings: list[Finding]) -> Reading:
        return Reading(ranking, tuple(findings), format_name, sheet.encoding, headings)

    if missing := missing_columns(layout):
        where = f"row {sheet.header.number}"
        yield reading(None, report.findings + [error("column-missing", text, where) for text in missing])
        return
    try:
        with closing(Spool()) as spool:
            sorter = EventSorter(layout, spool, report)
            sorter.sort(sheet.rows, None if many else 2 * NAMED + 2)
            events = sorter.events(hints.days)
            if not events:
                raise Unreadable("no-entrants", "The table has headings, but no entrants below them.")
            reader = _EventReader(layout, hints, sorter)
            if len(events) > 1 and not many:
                raise several_events([reader.facts_only(_take(spool, groups)) for groups in events])
            if many and errors(report.findings):
                # These are faults of the whole file, not of whichever event comes first.
                yield reading(None, report.findings)
                report = Report()
            for groups in events:
                ranking = reader.read(_take(spool, groups), report)
                if ranking and len(events) == 1:
                    _check_titles(sheet, ranking, hints, report)
                yield reading(ranking, report.findings)
                report = Report()
    except Unreadable as fault:
        # Other findings about the row at fault only follow from it.
        others = [found for found in report.findings if not found.where or found.where != fault.finding.where]
        yield reading(None, [fault.finding, *others])


def _check_titles(sheet: Sheet, ranking: Ranking, hints: Hints, report: Report) -> None:
    """The rows above the headings may say "Top 10 of 30 pairs" or "Session 1 of 2"."""
    title = "\n".join([sheet.title, *(", ".join(filter(None, row))[:1000] for _, row in sheet.header.above)])
    counted = counts.counted_in(title)
    alone = all(len(entrant.members) < 2 for entrant in ranking.entrants)
    count = counted.get(Kind.INDIVIDUAL) if alone else counted.get(Kind.TEAMS) or counted.get(Kind.PAIRS)
    counts.check_entrants(count, ranking.entrants, hints, report)
    if not count:
        counts.check_leaders_only(title, hints, report)
    counts.check_boards_in_title(title, ranking.boards, hints, report)
    counts.check_title(f"{title}\n{sheet.name}", report)


def _take(spool: Spool, groups: list[int]) -> list[Row]:
    if len(groups) == 1:
        return spool.take(groups[0])
    return sorted(row for group in groups for row in spool.take(group))


class _EventReader:
    def __init__(self, layout: Layout, hints: Hints, sorter: EventSorter) -> None:
        self._layout, self._hints = layout, hints
        self._sizes = [position for position in layout.unread if counts_the_field(layout.header.headings[position])]
        self._facts = FactReader(layout.index, hints, sorter.day_first)
        self._entrants, self._unread = EntrantReader(layout, sorter.titles), UnreadColumns(layout)
        self._known = {"kind": Kind.INDIVIDUAL} if set(map(heading_key, layout.header.headings)) >= _FUNBRIDGE else {}

    def read(self, rows: list[Row], report: Report) -> Ranking | None:
        numbers, values = zip(*rows, strict=True)
        columns = list(zip(*values, strict=True))
        facts: dict[str, Any] = self._known | self._facts.read(numbers, columns, report)
        notes = self._unread.check(numbers, columns, report)
        entrants = self._entrants.read(numbers, columns, notes, facts.get("kind"), report)
        self._check_numbers(columns, entrants, facts.get("boards"), report)
        if not entrants[0].members and entrants[0].place is None and not entrants[0].score:
            del entrants[0]  # a row for the event's facts alone
        for position in self._sizes:
            counts.check_entrants(whole_number(columns[position][0]), entrants, self._hints, report)
        if len(entrants) > limits.ENTRANTS:
            report.add(too_many_entrants(entrants[limits.ENTRANTS].where).finding)
            return None
        return Ranking(tuple(entrants), **facts)

    def _check_numbers(self, columns: Columns, entrants: list[Entrant], boards: int | None, report: Report) -> None:
        """Where each row is one player, their "number" may be only their seat's, and their boards only their share."""
        layout, rows = self._layout, len(columns[0])
        if len(layout.members) != 1:
            return
        position = layout.index.get("id1", -1)
        heading = layout.header.headings[position] if position >= 0 and rows > 2 else ""
        if is_bare_number(heading) and set(map(whole_number, columns[position])) == set(range(1, rows + 1)):
            report.question("ids-unclear", text=excerpt(heading), rows=rows)
        # Beside the event's other facts, the boards are the event's too.
        own = "boards" in layout.index and not {"event", "end_date"} & set(layout.index)
        if boards and own and rows > 4 * len(entrants) and rows == sum(len(entrant.members) for entrant in entrants):
            played = sum(filter(None, map(whole_number, columns[layout.index["boards"]])))
            if (shared := played // (4 * len(entrants))) > boards:
                doubt = question(BOARDS, wording="shared", numbers=[boards, shared])
                counts.ask_boards(doubt, self._hints, report)

    def facts_only(self, rows: list[Row]) -> tuple[Ranking, str]:
        number, values = rows[0]
        facts = self._facts.read([number], [[value] for value in values], Report())
        return Ranking((), **facts), f"row {number}"
