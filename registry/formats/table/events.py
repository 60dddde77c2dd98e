"""Sorting the rows of a results table into events, and leaving out repeated headings, titles, totals and notes."""

import datetime as dt
import marshal
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

from registry.formats import cells, dates, facts
from registry.formats.cells import unless_bad
from registry.formats.places import seat_in_title, written_place
from registry.formats.rows.header import NumberedRow, heading_key
from registry.formats.statuses import is_alarming
from registry.formats.table.columns import Layout, column_for
from registry.scoring import limits
from registry.scoring.findings import Report, too_many_cells, too_many_empty_rows, too_many_entrants
from registry.scoring.members import caseless
from registry.scoring.scores import score_value
from registry.scoring.text import excerpt, quoted

Key = tuple[Any, ...]  # event id, name, end date and start time; None where the row gives none

_NAMING = ("event_id", "event", "end_date", "start_time")
_NO_KEY: Key = (None, None, None, None)
_ROWS_AN_ENTRANT = 6
_CELLS_HELD = 20_000  # in memory. Small batches keep the garbage collector's work small too
_NOTE_COSTS = 20  # times as long to pass over as an empty row


def same_words(text: str) -> str:
    """Equal for two spellings of an event's name or id that differ only in letter case and spaces."""
    return " ".join(caseless(text).split())


@lru_cache(maxsize=4096)
def _place_in(cell: str) -> int | None:
    written = unless_bad(written_place, cell)
    return written.place if written else None


@lru_cache(maxsize=4096)
def _key(event_id: str, name: str, date: str, time: str) -> Key:
    """What tells a row's event from others. A bad cell counts as empty here, and is reported when its event is read."""
    return (
        same_words(unless_bad(cells.identifier, event_id) or "") or None,
        same_words(unless_bad(cells.as_written, name) or "") or None,
        unless_bad(dates.written_date, date),
        unless_bad(dates.time_of_day, time),
    )


class _Spool:
    """Gathers rows into numbered groups in a temporary file, since a table can be of any size and in any order."""

    def __init__(self, width: int) -> None:
        self._sizes: dict[int, int] = defaultdict(int)
        self._room, self._count = _CELLS_HELD // width + 1, 0
        self._held: dict[int, list[NumberedRow]] = defaultdict(list)
        # Each batch in the file links to its group's previous one, so memory holds just one start and length a group.
        self._latest: dict[int, tuple[int, int]] = {}
        self.file = tempfile.SpooledTemporaryFile(1 << 20)  # noqa: SIM115 - `EventSorter.close` does

    def add(self, group: int, row: NumberedRow) -> int:
        """Adds a row to a group, and returns how many rows the group now has."""
        self._held[group].append(row)
        self._sizes[group] += 1
        self._count += 1
        if self._count % self._room == 0:
            for number, rows in self._held.items():
                batch = marshal.dumps((self._latest.get(number), rows), 2)  # later versions look for repeats, slowly
                self._latest[number] = self.file.tell(), self.file.write(batch)
            self._held.clear()
        return self._sizes[group]

    def take(self, group: int) -> list[NumberedRow]:
        """A group's rows, in no particular order. Only once all rows are in."""
        rows, link = self._held.pop(group, []), self._latest.pop(group, None)
        while link:
            self.file.seek(link[0])
            link, batch = marshal.loads(self.file.read(link[1]))
            rows += batch
        return rows


class EventSorter:
    """Takes all the rows with `sort`. Then `events` tells which belong together, and `rows` gives them back."""

    def __init__(self, layout: Layout, report: Report) -> None:
        self._layout, self._filter = layout, _RowFilter(layout, report)
        self._spool = _Spool(len(layout.header.headings))
        self._groups: dict[Key, int] = {}  # the spool's, by what their rows say of the event
        self._with_winner: set[int] = set()
        self._dates: set[dates.WrittenDate] = set()
        self.titles = self._filter.titles

    def close(self) -> None:
        self._spool.file.close()

    @property
    def day_first(self) -> bool | None:
        return dates.day_comes_first(self._dates)

    def sort(self, rows: Iterable[NumberedRow], most_events: int | None = None) -> None:
        """Stops early once there are more than `most_events`."""
        layout, width = self._layout, len(self._layout.header.headings)
        indexes = [layout.index.get(name) for name in _NAMING]
        by_player = ("entrant" in layout.index or "team" in layout.index) and len(layout.members) < 3
        most_rows = limits.ENTRANTS * (_ROWS_AN_ENTRANT if by_player else 1)
        key, group = _NO_KEY, 0
        named: list[str] = []
        before: NumberedRow | None = None
        for row in rows:
            values = row[1]
            place = _place_in(layout.place(values))
            if not (place and len(values) == width) and not self._filter.keeps(row):
                continue
            naming = ["" if index is None else values[index] for index in indexes]
            if place == 1 or naming != named:
                if self._filter.is_total(row):
                    continue
                named = naming
                key, group = self._event(self._noting_date(_key(*naming)), row, before, key, group)
            if place == 1:
                self._with_winner.add(group)
            size, before = self._spool.add(group, row), row
            if most_events and len(self._groups) > most_events:
                return
            if size > most_rows:
                raise too_many_entrants(f"row {row[0]}")
            if size * width > limits.CELLS:
                raise too_many_cells()

    def events(self, day_first: bool | None, days: Sequence[dt.date]) -> list[list[int]]:
        """The groups that make up each event: 03/04/2026 may turn out to be 2026-04-03."""
        events: dict[Key, list[int]] = defaultdict(list)
        for (event_id, name, date, time), group in self._groups.items():
            events[event_id, name, date and dates.settle(date, day_first, days), time].append(group)
        # An id on several days is several events only if each day has a winner. Otherwise a date is missing or wrong.
        whole = {key[0] for key, groups in events.items() if not key[2] or self._with_winner.isdisjoint(groups)}
        joined: dict[Key, list[int]] = defaultdict(list)
        for key, groups in events.items():
            joined[key[:1] if key[0] and key[0] in whole else key] += groups
        return list(joined.values())

    def rows(self, groups: list[int]) -> list[NumberedRow]:
        """One event's rows, in the order of the file. Each event's can be taken only once."""
        return sorted(chain.from_iterable(map(self._spool.take, groups)))

    def _noting_date(self, key: Key) -> Key:
        """Notes a date such as 21/03/2026, which shows the file's order, and makes it equal to 2026-03-21."""
        event_id, name, date, time = key
        if date and None in date:
            self._dates.add(date)
            date = dates.WrittenDate(*date.possible * 2)
        return event_id, name, date, time

    def _event(
        self, key: Key, row: NumberedRow, before: NumberedRow | None, current: Key, group: int
    ) -> tuple[Key, int]:
        """The key and the group of a row's event. Facts may be written on only one of an event's rows."""
        if before and key == _NO_KEY:
            return current, group
        identity = (key[0], None, key[2], None) if key[0] else key
        agrees = all(new is None or new == old for new, old in zip(key, current, strict=True))
        if before and (agrees or current == _NO_KEY) and not self._starts_again(row[1], before):
            if current != _NO_KEY:
                return current, group
            if identity not in self._groups:
                self._groups[identity] = self._groups.pop(_NO_KEY)
        return key, self._groups.setdefault(identity, len(self._groups))

    def _starts_again(self, values: list[str], before: NumberedRow) -> bool:
        """Whether a new ranking starts here, and is not only the other direction's."""
        layout, (number, above) = self._layout, before
        if self.titles and self.titles[-1][1] != self.titles[0][1] and self.titles[-1][0] > number:
            return False
        if any(values[layout.index[c]] != above[layout.index[c]] for c in ("field", "direction") if c in layout.index):
            return False
        return _place_in(layout.place(values)) == 1 and _place_in(layout.place(above)) != 1


class _RowFilter:
    """Tells the rows of a ranking from repeated headings, titles, totals and notes, and reports what it leaves out."""

    def __init__(self, layout: Layout, report: Report) -> None:
        self._layout, self._report, self._headings = layout, report, layout.header.headings
        self.titles: list[tuple[int, str]] = []  # the rows that head a block of one direction, and that direction
        self._names = [i for column, i in layout.index.items() if column.startswith(("name", "last"))]
        self._passed = 0
        for number, written in layout.header.above:
            values = written + [""] * (len(self._headings) - len(written))
            if not self._is_title(number, values) and self._is_entrant(values):
                message = "This looks like an entrant, but it is above the headings. Move the headings up."
                report.error("row-above-header", message, f"row {number}")

    def keeps(self, row: NumberedRow) -> bool:
        """Whether the row belongs to a ranking. If so, it is left as wide as the header."""
        number, values = row
        beyond = next(filter(str.strip, values[len(self._headings) :]), "")
        del values[len(self._headings) :]
        if not self._has_place(values):
            if self._repeats_header(values) or self._is_title(number, values):
                self._pass_over()
                return False
            if self.is_total(row):
                return False
            if not self._has_people(values) and not self._has_date(values):
                self._leave_out(number, next(filter(str.strip, values), beyond))
                return False
        if beyond:
            self._report.error(
                "row-too-long",
                f"This row has more cells than there are headings: {quoted(beyond)} is under none. "
                "Give its column a heading or, if a name has a comma in it, put the name in quotation marks.",
                f"row {number}",
                text=excerpt(beyond),
            )
        return True

    def is_total(self, row: NumberedRow) -> bool:
        """Whether it is a row of sums, which is then reported as left out."""
        number, values = row
        label = next(filter(str.strip, values), "")
        if not cells.TOTAL.fullmatch(label.strip()):
            return False
        index = values.index(label)
        called_sum = index in self._layout.people and self._has_place(values)  # a player can be
        named = any(values[i].strip() for i in self._names or self._layout.people if i != index)
        if called_sum or named or (self._has_date(values) and self._has_people(values)):
            return False
        self._leave_out(number, label)
        return True

    def _leave_out(self, number: int, text: str) -> None:
        if is_alarming(text) or facts.names_a_part(text) or facts.says_there_is_more(text):
            self._report.question("row-unclear", where=f"row {number}", text=excerpt(text))
        else:
            self._report.warning("row-skipped", where=f"row {number}", text=excerpt(text))
        self._pass_over()

    def _pass_over(self) -> None:
        self._passed += _NOTE_COSTS
        if self._passed > limits.EMPTY_ROWS:
            raise too_many_empty_rows()

    def _repeats_header(self, values: list[str]) -> bool:
        ranking = [self._layout.index[c] for c in ("place", "score") if c in self._layout.index][:1]
        return all(heading_key(values[i]) == heading_key(self._headings[i]) for i in (*ranking, *self._layout.people))

    def _is_title(self, number: int, values: list[str]) -> bool:
        """Whether the row says only "North / South", "Section A, E-W" or the like. If so, it is noted in `titles`."""
        texts = [text for text in values if text.strip()]
        alone = len(texts) == 1 or not self._has_people(values)
        if seat := alone and not self._has_place(values) and seat_in_title(" ".join(texts)):
            self.titles.append((number, seat))
        return bool(seat)

    def _is_entrant(self, values: list[str]) -> bool:
        """Whether a row above the headings is an entrant's, and not a title such as "Boards, 18"."""
        first = next(filter(None, (values[index].strip() for index in self._layout.people)), "")
        written = unless_bad(written_place, self._layout.place(values))
        if not first or first.endswith(":") or column_for(first) or written is None:
            return False
        score = self._layout.index.get("score")
        return any(written) or (score is not None and score_value(values[score]) is not None)

    def _has_people(self, values: list[str]) -> bool:
        """A part's table may give only the names of its teams."""
        return any(values[index].strip() for index in self._layout.people or [self._layout.index["team"]])

    def _has_place(self, values: list[str]) -> bool:
        return _place_in(self._layout.place(values)) is not None

    def _has_date(self, values: list[str]) -> bool:
        index = self._layout.index.get("end_date")
        return index is not None and unless_bad(dates.written_date, values[index]) is not None
