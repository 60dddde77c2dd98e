"""Sorting the rows of a results table into events."""

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any

from registry.formats import cells, dates
from registry.formats.cells import BadCell, Parser
from registry.formats.places import standing
from registry.formats.rows.header import Row
from registry.formats.rows.spool import Spool
from registry.formats.table.details import same_words
from registry.formats.table.layout import Layout
from registry.formats.table.rows import RowFilter
from registry.scoring import limits
from registry.scoring.findings import Report, too_many_cells, too_many_entrants

Key = tuple[Any, ...]  # event id, name, end date and start time; None where the row gives none

_CELLS_HELD = 20_000  # small batches keep the garbage collector's work small too
_NAMES_HELD = 100_000
_NO_KEY: Key = (None, None, None, None)


def _lenient(parse: Callable[[str], Any]) -> Parser[str, Any]:
    """A bad cell tells no events apart. It is reported when its event is read."""

    def attempt(cell: str) -> Any:
        try:
            value = parse(cell)
            return None if value == "" else value
        except BadCell:
            return None

    return Parser(attempt)


class EventSorter:
    def __init__(self, layout: Layout, spool: Spool, report: Report) -> None:
        self._layout, self._spool, self._filter = layout, spool, RowFilter(layout, report)
        self._parsers = (
            (layout.index.get("event_id"), _lenient(lambda cell: same_words(cells.identifier(cell)))),
            (layout.index.get("event"), _lenient(lambda cell: same_words(cells.words(cell)))),
            (layout.index.get("end_date"), _lenient(self._date)),
            (layout.index.get("start_time"), _lenient(dates.time_of_day)),
        )
        self._place = _lenient(lambda cell: standing(cell).place)
        self._latest = 0  # the number of the last row that was kept
        self._groups: dict[Key, int] = {}
        self._with_winner: set[int] = set()
        self._telling_dates: dict[bool, dates.Written] = {}

    @property
    def day_first(self) -> bool | None:
        return dates.day_comes_first(self._telling_dates.values())

    @property
    def titles(self) -> list[tuple[int, str]]:
        return self._filter.titles

    def sort(self, rows: Iterable[Row], most_events: int | None = None) -> None:
        """Stops early once there are more than `most_events`."""
        width, place = len(self._layout.header.headings), self._layout.place
        indexes = [index for index, _ in self._parsers if index is not None]
        naming: Callable[[list[str]], object] = itemgetter(*indexes) if indexes else len
        places, spool, room = self._place, self._spool, _CELLS_HELD // width + 1
        key, group, held = _NO_KEY, 0, 0
        named: object = None
        complete: dict[object, tuple[Key, int]] = {}  # rows that name their event in full, as written
        before: list[str] = []
        batch: list[Row] = []
        for row in rows:
            values = row[1]
            ranked = len(values) == width and places[place(values)]
            if not ranked:
                if not self._filter.keeps(row):
                    continue
                ranked = places[place(values)]
            if ranked == 1 or naming(values) != named:
                known = complete.get(naming(values))
                if not known and self._filter.is_total(row):
                    continue
                named = naming(values)
                key, group = known or self._event(values, before, key, group)
                if not known and len(complete) < _NAMES_HELD and self._is_complete(values):
                    complete[named] = key, group
                if most_events and len(self._groups) > most_events:
                    return
                batch = spool.held[group]
                if ranked == 1:
                    self._with_winner.add(group)
            batch.append(row)
            before, self._latest = values, row[0]
            held += 1
            if held == room:
                spool.spill()
                held, batch = 0, spool.held[group]
                if spool.size(group) > self._filter.most_rows:
                    raise too_many_entrants(f"row {row[0]}")
                if spool.size(group) * width > limits.CELLS:
                    raise too_many_cells()

    def events(self, days: Sequence[dt.date]) -> list[list[int]]:
        """The spool's groups that make up each event: 03/04/2026 may turn out to be 2026-04-03."""
        events: dict[Key, list[int]] = defaultdict(list)
        day_first = self.day_first
        for (event_id, name, date, time), group in self._groups.items():
            if self._spool.size(group):
                events[event_id, name, date and dates.settle(date, day_first, days), time].append(group)
        # An id on several days is several events only if each day has a winner. Otherwise a date is missing or wrong.
        whole = {key[0] for key, groups in events.items() if not key[2] or self._with_winner.isdisjoint(groups)}
        joined: dict[Key, list[int]] = defaultdict(list)
        for key, groups in events.items():
            joined[key[:1] if key[0] and key[0] in whole else key] += groups
        return list(joined.values())

    def _is_complete(self, values: list[str]) -> bool:
        return all(index is None or parser[values[index]] is not None for index, parser in self._parsers)

    def _date(self, cell: str) -> dates.Written | None:
        written = dates.written_date(cell)
        if written and None in written:
            self._telling_dates[written.day_first is None] = written
            return dates.Written(*written.possible * 2)
        return written

    def _event(self, values: list[str], before: list[str], current: Key, group: int) -> tuple[Key, int]:
        key = tuple([None if index is None else parser[values[index]] for index, parser in self._parsers])
        if before and key == _NO_KEY:
            return current, group
        # Facts may be written on only one of an event's rows.
        agrees = all(new is None or new == old for new, old in zip(key, current, strict=True))
        if before and (agrees or current == _NO_KEY) and not self._starts_again(values, before):
            if current != _NO_KEY:
                return current, group
            if _identity(key) not in self._groups:
                self._groups[_identity(key)] = self._groups.pop(_NO_KEY)
                return key, group
        return key, self._groups.setdefault(_identity(key), len(self._groups))

    def _starts_again(self, values: list[str], before: list[str]) -> bool:
        index = self._layout.index
        if self.titles and self.titles[-1][1] != self.titles[0][1] and self.titles[-1][0] > self._latest:
            return False
        if any(values[index[c]] != before[index[c]] for c in ("field", "direction") if c in index):
            return False
        return bool(self._place[self._layout.place(values)] == 1 != self._place[self._layout.place(before)])


def _identity(key: Key) -> Key:
    return (key[0], None, key[2], None) if key[0] else key
