"""Making sure that the columns which we do not read hide nothing that changes the awards."""

import re
from collections import Counter
from collections.abc import Sequence

from registry.formats.cells import whole_number, yes_or_no
from registry.formats.facts import names_a_part
from registry.formats.rows.header import heading_key
from registry.formats.statuses import is_alarming, is_plain, may_be_out, unusual
from registry.formats.table.columns import UNUSED, Column, EventCells, Layout, column_for, is_unheaded, meaning_of
from registry.scoring import limits
from registry.scoring.findings import Report, Unreadable
from registry.scoring.lexicon import OUT, ROLES
from registry.scoring.text import clean, excerpt, quoted

_MAY_CHANGE_AWARDS = re.compile(
    r"player|partner|member|^names?\d|^ids?\d|^sub(?:stitute)?s?(?:name|id)?\d*$|reserve|captain|^fifth|^sixth"
    r"|disq|^dq|exclu|ineligible|withdr|robot|fillin|absent"
)
_MARK_THEM = "Write “(npc)” after the name of anyone who did not play, or “npc” in a column headed “role”."
_LETTER = re.compile(r"[^\W\d_]")
_A_CELL = 20  # looking at a cell takes as long as at so many more characters


class UnreadColumns:
    """Watches one table's unread columns, event by event. It mentions each only once."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._headings = layout, layout.header.headings
        self._unmentioned = {*layout.unread, *layout.left_out}
        # A column that was left out is watched too: the choice may have been made for another week's file.
        read = (index for column, index in layout.index.items() if column in ("score", "status"))
        self._watched = [*layout.unread, *layout.left_out, *read]
        self._room = 0  # for more text to search in this event

    def check(self, event: EventCells, report: Report) -> list[Column]:
        """Gives the columns that may hold a status, with only the cells that may be one."""
        self._room = limits.UNREAD_TEXT
        statuses: list[Column] = []
        for index in self._watched:
            column = event.columns[index]
            if index in self._unmentioned and any(map(str.strip, column)):
                self._unmentioned.remove(index)
                self._mention(index, report)
            # Such a column names people who earn nothing, or else ticks one of the players.
            official = ROLES(self._headings[index]) == "non_playing"
            texts = {cell for cell in set(column) if official or _LETTER.search(cell)}
            self._spend(sum(map(len, texts)) + _A_CELL * len(texts))
            ticks, marks = set(filter(yes_or_no, texts)) if official else set(), set(filter(_meaning, texts))
            for position, cell in enumerate(column) if ticks or marks else ():
                if cell in ticks or cell in marks:
                    self._spend(len(cell) + len(event.columns) + 2 * _A_CELL)
                    if advice := _MARK_THEM if cell in ticks else self._advice(index, event, position):
                        message = f"The column {quoted(self._headings[index])} says {quoted(cell)}. {advice}"
                        report.error("column-unclear", message, event.wheres[position], text=excerpt(cell))
            found = {} if official else self._statuses(index, column, texts, marks)
            if found := {cell: text for cell, text in found.items() if not OUT(cell)}:  # those are refused
                statuses.append([found.get(cell, "") for cell in column])
        return statuses

    def _statuses(self, index: int, column: Column, texts: set[str], marks: set[str]) -> dict[str, str]:
        """The cells to ask about, each with its wording. An unknown column is told by its shape: few rows stand out."""
        heading = self._headings[index]
        if index not in self._layout.unread:
            return {cell: clean(cell) for cell in marks if index in self._layout.left_out}
        if meaning_of(heading) in ("notes", "status"):
            return {cell: clean(cell) for cell in unusual(column, amounts=True)}
        among_numbers = texts and sum(cell[:1].isdigit() for cell in column) * 2 >= len(column)
        found = {cell: clean(cell) for cell in texts if may_be_out(cell) or (among_numbers and is_alarming(cell))}
        if column_for(heading) not in ("", "boards") or index in self._layout.other_places:
            return found
        label = "" if is_unheaded(heading) else f"{heading}: "
        standing_out = {cell: label + (clean(cell) or "(empty)") for cell in _standing_out(column)}
        return standing_out | found | {cell: clean(cell) for cell in marks}

    def _spend(self, characters: int) -> None:
        self._room -= characters
        if self._room < 0:
            raise Unreadable("too-many-cells", "The columns that we do not use hold far too much text. Remove them.")

    def _mention(self, index: int, report: Report) -> None:
        heading = self._headings[index]
        matters = _may_change_awards(heading, self._layout)
        if index in self._layout.left_out:
            if matters:
                report.warning("column-left-out", text=excerpt(heading))
        elif column_for(heading) == "id" and index in self._layout.set_aside:
            return
        elif matters:
            report.error(
                "column-unclear",
                f"We cannot read the column {quoted(heading)}, and it may change who earns points. "
                "Give it an agreed heading, such as “name5” or “disqualified”, or leave it out.",
            )
        elif column_for(heading) not in (UNUSED, "score", "nickname"):
            report.warning("column-ignored", text=excerpt(heading))

    def _advice(self, index: int, event: EventCells, position: int) -> str:
        """How to say what a cell such as "DQ" or "npc" says. Empty if its row says so already, or if we can ask."""
        layout, values = self._layout, [column[position] for column in event.columns]
        cell, meaning = values[index], _meaning(values[index])
        # Within a longer text, words such as "coach" and "retired" can mean anything, and are asked about.
        if not (meaning == "disqualified" or OUT(cell) or ROLES(cell)):
            return ""
        if meaning == "non_playing":
            return "" if any("non_playing" in ROLES.within(values[i]) for i in layout.people) else _MARK_THEM
        flagged = event.column("disqualified")[position].strip()
        if flagged or OUT.within(layout.place(values)) or (index == layout.index.get("status") and OUT(cell)):
            return ""
        return "Write “yes” or “no” for this entrant in a column headed “disqualified”."


def _may_change_awards(heading: str, layout: Layout) -> bool:
    """Whether a column that we do not read is headed like one of players, or of those who earn nothing."""
    key, column = heading_key(heading), column_for(heading)
    if column == UNUSED or re.search(r"club|mail|phone|grade|rank|rating|points|score|count$", key):
        return False
    if key in ("id", "name") and f"{key}1" in layout.index and f"{key}2" in layout.index:
        return False  # the entrant's own, since each player has theirs
    return bool(_MAY_CHANGE_AWARDS.search(key)) or column.startswith(("id", "name", "last"))


def _standing_out(column: Sequence[str]) -> list[str]:
    """The cells of an unknown column that differ from most of the others, in a way that may be a status."""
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
    """Whether a word in the cell means "disqualified", "withdrawn" or "non_playing". Empty if none does."""
    return min(OUT.within(cell) | (ROLES.within(cell) & {"non_playing"}), default="")
