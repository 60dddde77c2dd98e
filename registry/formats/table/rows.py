"""Telling a results table's entrants from its other rows: empty ones, repeated headers, totals and notes."""

from contextlib import suppress

from registry.formats import cells, counts, dates
from registry.formats.cells import BadCell
from registry.formats.places import seat_in_title, standing
from registry.formats.rows.header import Row, heading_key, is_empty
from registry.formats.statuses import is_alarming
from registry.formats.table.columns import column_for
from registry.formats.table.layout import Layout
from registry.scoring import limits
from registry.scoring.findings import Report, too_many_empty_rows
from registry.scoring.scores import score_value
from registry.scoring.text import excerpt, quoted

_ROWS_AN_ENTRANT = 6


class RowFilter:
    def __init__(self, layout: Layout, report: Report) -> None:
        self._layout, self._report = layout, report
        self._headings = layout.header.headings
        self.titles: list[tuple[int, str]] = []  # the rows that head a block of one direction, and that direction
        self._names = [i for column, i in layout.index.items() if column.startswith(("name", "last"))]
        self._passed = 0
        by_player = "entrant" in layout.index or "team" in layout.index
        self.most_rows = limits.ENTRANTS * (_ROWS_AN_ENTRANT if by_player and len(layout.members) < 3 else 1)
        for number, written in layout.header.above:
            values = written + [""] * (len(self._headings) - len(written))
            if not self._is_title(number, values) and self._is_entrant(values):
                message = "This looks like an entrant, but it is above the headings. Move the headings up."
                report.error("row-above-header", message, f"row {number}")

    def keeps(self, row: Row) -> bool:
        """Whether the row belongs to a ranking. If so, it is left as wide as the header."""
        number, values = row
        width = len(self._headings)
        if is_empty(values):
            return self._pass_over(1)
        beyond = next(filter(str.strip, values[width:]), "")
        values[:] = values[:width] + [""] * (width - len(values))
        if not self._has_place(values):
            if self._repeats_header(values) or self._is_title(number, values):
                return self._pass_over(20)
            if self.is_total(row):
                return False
            if not self._has_people(values) and not self._has_date(values):
                return self._leave_out(number, next(filter(str.strip, values), beyond))
        if beyond:
            self._report.error(
                "row-too-long",
                f"This row has more cells than there are headings: {quoted(beyond)} is under none. "
                "Give its column a heading or, if a name has a comma in it, put the name in quotation marks.",
                f"row {number}",
                text=excerpt(beyond),
            )
        return True

    def is_total(self, row: Row) -> bool:
        number, values = row
        label = next(filter(str.strip, values), "")
        if not cells.TOTAL.fullmatch(label.strip()):
            return False
        index = values.index(label)
        if index in self._layout.people and self._has_place(values):
            return False  # a player can be called Sum
        others = [values[i].strip() for i in self._names or self._layout.people if i != index]
        if any(others) or (self._has_date(values) and self._has_people(values)):
            return False
        return not self._leave_out(number, label)

    def _leave_out(self, number: int, text: str) -> bool:
        if is_alarming(text) or counts.names_a_part(text) or counts.says_there_is_more(text):
            self._report.question("row-unclear", where=f"row {number}", text=excerpt(text))
        else:
            self._report.warning("row-skipped", where=f"row {number}", text=excerpt(text))
        return self._pass_over(20)

    def _pass_over(self, weight: int) -> bool:
        self._passed += weight
        if self._passed > limits.EMPTY_ROWS:
            raise too_many_empty_rows()
        return False

    def _repeats_header(self, values: list[str]) -> bool:
        indexes = [self._layout.index[c] for c in ("place", "score") if c in self._layout.index][:1]
        indexes += self._layout.people
        return all(heading_key(values[i]) == heading_key(self._headings[i]) for i in indexes)

    def _is_title(self, number: int, values: list[str]) -> bool:
        """Notes a row that says only "North / South", "Section A, E-W" or the like."""
        texts = [text for text in values if text.strip()]
        alone = len(texts) == 1 or not self._has_people(values)
        if seat := alone and not self._has_place(values) and seat_in_title(" ".join(texts)):
            self.titles.append((number, seat))
        return bool(seat)

    def _is_entrant(self, values: list[str]) -> bool:
        """Unlike a title such as "Boards, 18"."""
        people = [text for index in self._layout.people if (text := values[index].strip())]
        if not people or any(text.endswith(":") or column_for(text) for text in people[:1]):
            return False
        with suppress(BadCell):
            if any(standing(self._layout.place(values))):
                return True
            score = self._layout.index.get("score")
            return score is not None and score_value(values[score]) is not None
        return False

    def _has_people(self, values: list[str]) -> bool:
        return any(values[index].strip() for index in self._layout.people)

    def _has_place(self, values: list[str]) -> bool:
        with suppress(BadCell):
            return standing(self._layout.place(values)).place is not None
        return False

    def _has_date(self, values: list[str]) -> bool:
        with suppress(BadCell, KeyError):
            return dates.written_date(values[self._layout.index["end_date"]]) is not None
        return False
