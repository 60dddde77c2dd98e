"""Headings and tables, flowing over A4 pages. Pure. Lengths are in millimetres."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from fpdf import FPDF

from titles.certificate.looks import GOLD, INK, NAVY, QUIET, Colour
from titles.editions.pages import Align, Cell

WIDTH, HEIGHT = 210, 297
LEFT, RIGHT, TOP, BOTTOM = 20, 190, 27, 273
_ROW = 6.2
_WASH = (0xF5, 0xF3, 0xEC)


class Column(NamedTuple):
    heading: str
    x: float
    width: float
    align: Align = "left"
    aside: bool = False


class Layout:
    def __init__(self) -> None:
        self.cells: list[Cell] = []
        self.shapes: dict[int, list[Callable[[FPDF], None]]] = defaultdict(list)
        self.bookmarks: dict[str, int] = {}
        self.page, self.y = 1, float(BOTTOM)  # the first page is the cover

    def write(self, words: str, x: float, y: float, size: float, colour: Colour = INK, **more: Any) -> None:
        self.cells.append(Cell(words, x, y, size, colour, **{"page": self.page, "width": RIGHT - LEFT, **more}))

    def fill(self, page: int, y: float, height: float, colour: Colour) -> None:
        self.shapes[page].append(partial(_fill, y=y, height=height, colour=colour))

    def make_room(self, height: float) -> bool:
        """Whether that took a new page."""
        if self.y + height <= BOTTOM:
            return False
        self.page, self.y = self.page + 1, TOP
        return True

    def section(self, heading: str, about: str, columns: Sequence[Column], rows: Sequence[Sequence[str]]) -> None:
        """A row is its cells, and then the country whose forms of letters it takes."""
        self.make_room(22 + 3 * _ROW)
        self.bookmarks[heading] = self.page
        self.write(heading, LEFT, self.y + 4, 15, NAVY, style="Bold")
        self.write(about, LEFT, self.y + 11, 9.5, QUIET, style="Italic")
        self.y += 16
        if rows:
            self._headings(columns)
        for number, (*cells, country) in enumerate(rows):
            if self.make_room(_ROW):
                self.write(f"{heading}, continued", LEFT, self.y + 2, 10, NAVY, style="Italic")
                self.y += 6
                self._headings(columns)
            if number % 2:
                self.fill(self.page, self.y, _ROW, _WASH)
            for column, words in zip(columns, cells, strict=True):
                place: dict[str, Any] = {"width": column.width, "align": column.align, "height": _ROW}
                size, colour, style = (8, QUIET, "Italic") if column.aside else (9.5, INK, "Regular")
                self.write(words, column.x, self.y + _ROW / 2, size, colour, style=style, country=country, **place)
            self.y += _ROW
        if rows:
            self.fill(self.page, self.y, 0.25, GOLD)
        self.y += 9

    def _headings(self, columns: Sequence[Column]) -> None:
        for column in columns:
            self.write(column.heading, column.x, self.y + 3, 8, NAVY, style="Bold", align=column.align)
        self.y += _ROW
        self.fill(self.page, self.y - 0.4, 0.4, NAVY)


def _fill(pdf: FPDF, y: float, height: float, colour: Colour) -> None:
    pdf.set_fill_color(*colour)
    pdf.rect(LEFT, y, RIGHT - LEFT, height, style="F")
