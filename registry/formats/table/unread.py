"""Making sure that the columns which we do not read hide nothing that changes the awards."""

import re
from collections import Counter
from collections.abc import Sequence

from registry.formats.cells import Parser, whole_number, yes_or_no
from registry.formats.counts import names_a_part
from registry.formats.statuses import is_alarming, is_plain, may_be_out, unusual
from registry.formats.table.columns import UNUSED, column_for, holds_notes
from registry.formats.table.layout import Layout, is_unheaded, may_change_awards
from registry.scoring import limits
from registry.scoring.findings import Report, Unreadable
from registry.scoring.lexicon import OUT, ROLES
from registry.scoring.text import clean, excerpt, quoted

_MARK_THEM = "Write “(npc)” after the name of anyone who did not play, or “npc” in a column headed “role”."
_LETTER = re.compile(r"[^\W\d_]")
_A_CELL = 20  # looking at a cell takes as long as at so many more characters


class UnreadColumns:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._headings = layout, layout.header.headings
        self._unmentioned = {*layout.unread, *layout.left_out}
        # A column that was left out is watched too: the choice may have been made for another week's file.
        read = (index for column, index in layout.index.items() if column in ("score", "status"))
        self._watched = [*layout.unread, *layout.left_out, *read]
        self._meanings = Parser(_meaning)
        self._notes = {index for index in layout.unread if holds_notes(self._headings[index])}
        known = {index for index in layout.unread if column_for(self._headings[index]) not in ("", "boards")}
        self._unknown = set(layout.unread) - known - set(layout.other_places)
        # Such a column names people who earn nothing, or else ticks one of the players.
        self._officials = {index for index in self._watched if ROLES(self._headings[index]) == "non_playing"}

    def check(self, rows: Sequence[int], columns: Sequence[Sequence[str]], report: Report) -> list[Sequence[str]]:
        """Gives the columns that may hold a status, with only the cells that may be one."""
        self._room = limits.UNREAD_TEXT
        statuses: list[Sequence[str]] = []
        for index in self._watched:
            if index in self._unmentioned and any(map(str.strip, columns[index])):
                self._unmentioned.remove(index)
                self._mention(index, report)
            official, texts = index in self._officials, set(columns[index])
            if not official:
                texts = set(filter(_LETTER.search, texts))
            self._spend(sum(map(len, texts)) + _A_CELL * len(texts))
            ticks = set(filter(yes_or_no, texts)) if official else set()
            notes = ticks.union(filter(self._meanings.__getitem__, texts))
            for position, cell in enumerate(columns[index]) if notes else ():
                if cell not in notes:
                    continue
                self._spend(len(cell) + len(columns) + 2 * _A_CELL)
                if cell in ticks:
                    message = f"The column {quoted(self._headings[index])} says {quoted(cell)}. {_MARK_THEM}"
                    report.error("column-unclear", message, f"row {rows[position]}", text=excerpt(cell))
                else:
                    self._ask(index, [column[position] for column in columns], f"row {rows[position]}", report)
            found = self._statuses(index, columns[index], texts)
            if found := {cell: text for cell, text in found.items() if not OUT(cell)}:  # those are refused
                statuses.append([found.get(cell, "") for cell in columns[index]])
        return statuses

    def _statuses(self, index: int, column: Sequence[str], texts: set[str]) -> dict[str, str]:
        """The cells to ask about, each with its wording. An unknown column is told by its shape: few rows stand out."""
        if index in self._notes:
            return {cell: clean(cell) for cell in unusual(column, amounts=True)}
        if index in self._layout.index.values() or index in self._officials:
            return {}
        if index in self._layout.left_out:
            return {cell: clean(cell) for cell in texts if self._meanings[cell]}
        found = {cell: clean(cell) for cell in texts if may_be_out(cell)}
        if texts and sum(cell[:1].isdigit() for cell in column) * 2 >= len(column):  # words among numbers
            found |= {cell: clean(cell) for cell in texts if is_alarming(cell)}
        if index in self._unknown:
            found |= {cell: clean(cell) for cell in texts if self._meanings[cell]}
            heading = "" if is_unheaded(self._headings[index]) else f"{self._headings[index]}: "
            found = {cell: heading + (clean(cell) or "(empty)") for cell in _standing_out(column)} | found
        return found

    def _spend(self, characters: int) -> None:
        self._room -= characters
        if self._room < 0:
            raise Unreadable("too-many-cells", "The columns that we do not use hold far too much text. Remove them.")

    def _mention(self, index: int, report: Report) -> None:
        heading = self._headings[index]
        if index in self._layout.left_out:
            if may_change_awards(heading, self._layout):
                report.warning("column-left-out", text=excerpt(heading))
        elif column_for(heading) == "id" and index in self._layout.set_aside:
            return
        elif may_change_awards(heading, self._layout):
            report.error(
                "column-unclear",
                f"We cannot read the column {quoted(heading)}, and it may change who earns points. "
                "Give it an agreed heading, such as “name5” or “disqualified”, or leave it out.",
            )
        elif column_for(heading) not in (UNUSED, "score", "nickname"):
            report.warning("column-ignored", text=excerpt(heading))

    def _ask(self, index: int, values: list[str], where: str, report: Report) -> None:
        cell, columns = values[index], self._layout.index
        meaning = self._meanings[cell]
        if meaning == "non_playing":
            if any("non_playing" in ROLES.within(values[position]) for position in self._layout.people):
                return
            advice = _MARK_THEM
        else:
            flagged = "disqualified" in columns and values[columns["disqualified"]].strip()
            if flagged or OUT.within(self._layout.place(values)) or (index == columns.get("status") and OUT(cell)):
                return
            advice = "Write “yes” or “no” for this entrant in a column headed “disqualified”."
        # Within a longer text, words such as "coach" and "retired" can mean anything, and are asked about.
        if meaning == "disqualified" or OUT(cell) or ROLES(cell):
            message = f"The column {quoted(self._headings[index])} says {quoted(cell)}. {advice}"
            report.error("column-unclear", message, where, text=excerpt(cell))


def _standing_out(column: Sequence[str]) -> list[str]:
    counted = Counter(column)
    usual, most = counted.most_common(1)[0]
    if len(counted) == 1:
        return [usual] if names_a_part(usual) else []
    if len(counted) < 4 and None not in (answers := list(map(yes_or_no, column))):
        return [cell for cell in counted if answers.count(yes_or_no(cell)) * 2 <= len(column)]
    if most * 2 < len(column) or (len(counted) > 4 and usual.strip()):
        return [cell for cell in counted if is_plain(usual) and is_alarming(cell)]
    half = (whole_number(usual) or -1) / 2  # of the boards or the sessions, perhaps
    few = [cell for cell in counted if (number := whole_number(cell)) is not None and number <= half]
    return few + [cell for cell in counted if cell != usual and not is_plain(cell)]


def _meaning(cell: str) -> str:
    return min(OUT.within(cell) | (ROLES.within(cell) & {"non_playing"}), default="")
