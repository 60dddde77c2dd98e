"""Making sure that the columns which we do not read hide nothing that changes the awards."""

from collections.abc import Sequence

from registry.formats.cells import DISQUALIFIED
from registry.formats.table.columns import UNUSED, column_for
from registry.formats.table.layout import Layout, may_change_awards
from registry.scoring.findings import Report
from registry.scoring.text import quoted


class UnreadColumns:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._headings = layout, layout.header.headings
        self._unmentioned = set(layout.unread)
        self._watched = [*layout.unread, *(i for column, i in layout.index.items() if column == "score")]
        self._flags = layout.index.get("disqualified")
        self._place = layout.index["place"]

    def check(self, rows: Sequence[int], columns: Sequence[Sequence[str]], report: Report) -> None:
        for index in self._watched:
            text = " ".join(columns[index])
            if index in self._unmentioned and text.strip():
                self._unmentioned.remove(index)
                self._mention(self._headings[index], report)
            if DISQUALIFIED.search(text):
                self._find_disqualified(index, rows, columns, report)

    def _mention(self, heading: str, report: Report) -> None:
        if may_change_awards(heading, self._layout):
            report.error(
                "column-unclear",
                f"We cannot read the column {quoted(heading)}, and it may change who earns points. "
                "Give it an agreed heading, such as “name5” or “disqualified”, or leave it out.",
            )
        elif column_for(heading) not in (UNUSED, "score"):
            report.warning("column-ignored", f"The column {quoted(heading)} is not used.")

    def _find_disqualified(
        self, index: int, rows: Sequence[int], columns: Sequence[Sequence[str]], report: Report
    ) -> None:
        for position, cell in enumerate(columns[index]):
            flag = "" if self._flags is None else columns[self._flags][position]
            ruled_on = flag.strip() or DISQUALIFIED.search(columns[self._place][position])
            if DISQUALIFIED.search(cell) and not ruled_on:
                report.error(
                    "column-unclear",
                    f"The column {quoted(self._headings[index])} says {quoted(cell)}. "
                    "Write “yes” or “no” for this entrant in a column headed “disqualified”.",
                    f"row {rows[position]}",
                )
