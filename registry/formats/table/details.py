"""What a results table says about the event itself: its name, date, kind and boards."""

from collections.abc import Sequence
from typing import Any

from registry.formats import cells, counts, dates
from registry.formats.cells import Parser, read_boards, read_kind
from registry.scoring.doubts import BOARDS
from registry.scoring.findings import Report, question
from registry.scoring.members import caseless
from registry.scoring.ranking import Hints
from registry.scoring.text import quoted

_TOPICS = {  # a fact's column -> the start of its codes, and its name in a message
    "event": ("event", "name"),
    "end_date": ("date", "end date"),
    "start_time": ("time", "start time"),
    "kind": ("kind", "kind"),
}


def same_words(text: str) -> str:
    return " ".join(caseless(text).split())


class FactReader:
    def __init__(self, index: dict[str, int], hints: Hints, day_first: bool | None) -> None:
        def read_date(cell: str) -> object:
            written = dates.written_date(cell)
            return written and dates.settle(written, day_first, hints.days)

        parsers: dict[str, Parser[str, Any]] = {
            "event": Parser(lambda cell: cells.words(cell) or None),
            "event_id": Parser(lambda cell: cells.identifier(cell) or None),
            "end_date": Parser(read_date),
            "start_time": Parser(dates.time_of_day),
            "kind": Parser(read_kind),
            "boards": Parser(read_boards),
        }
        self._facts = [(name, index[name], parser) for name, parser in parsers.items() if name in index]
        self._hints, self._stated = hints, hints.stated
        self._date_index = index.get("end_date", 0)

    def read(self, rows: Sequence[int], columns: Sequence[Sequence[str]], report: Report) -> dict[str, Any]:
        """The fields of a `Ranking`, for those that the table gives."""
        facts = {}
        for name, index, parser in self._facts:
            column = columns[index]
            faults = Report() if name in self._stated else report
            if column.count(column[0]) == len(column):
                [value] = parser.column(column[:1], rows[:1], faults, None)
            elif name == "boards":
                value = _most_boards(parser.column(column, rows, faults, None), self._hints, report)
            else:
                value = _agreed(name, parser, rows, column, faults)
            if value is not None:
                facts[name] = value
        possible = facts.pop("end_date", ())
        if len(possible) == 1:
            facts["end_date"] = possible[0]
        elif possible:
            facts["possible_dates"] = possible
            if "end_date" not in self._stated:
                row, cell = next(c for c in zip(rows, columns[self._date_index], strict=True) if c[1].strip())
                report.add(dates.ambiguous(cell, possible, f"row {row}"))
        return facts


def _most_boards(given: Sequence[int | None], hints: Hints, report: Report) -> int | None:
    """Those who sat out played fewer. But nobody can play more boards than everyone else."""
    played = sorted(filter(None, given), reverse=True)
    if len(played) > 1 and played[0] != played[1]:
        doubt = question(BOARDS, wording="one-row", numbers=played[:2])
        counts.ask_boards(doubt, hints, report)
    elif played and played[0] != played[-1] and "boards" not in hints.stated:
        report.warning("boards-differ", wording="rows", boards=played[0])
    return played[0] if played else 0 if 0 in given else None


def _agreed(name: str, parser: Parser[str, Any], rows: Sequence[int], column: Sequence[str], report: Report) -> Any:
    """The one value that the rows give, on every row or on some."""
    first_rows: dict[str, int] = {}
    for cell, row in zip(column, rows, strict=True):
        first_rows.setdefault(cell, row)
    values = parser.column(list(first_rows), list(first_rows.values()), report, None)
    given = [(v, cell, row) for v, (cell, row) in zip(values, first_rows.items(), strict=True) if v is not None]
    if not given:
        return None
    value, cell, row = given[0]
    for other, other_cell, other_row in given[1:]:
        same = same_words(other) == same_words(value) if name == "event" else other == value
        if not same and name in _TOPICS:
            topic, label = _TOPICS[name]
            message = f"The event's {label} is {quoted(other_cell)} here, but {quoted(cell)} in row {row}."
            report.error(f"{topic}-conflict", message, f"row {other_row}")
    return value
