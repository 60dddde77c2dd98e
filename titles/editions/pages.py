"""Text in columns over many pages, on the certificate's typesetter. Pure. Lengths are in millimetres."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Literal

from anyascii import anyascii

from titles.certificate import fonts, letters
from titles.certificate.faces import Face
from titles.certificate.typesetting import Document, Text, Typesetter

Align = Literal["left", "middle", "right"]
RESPELT = "*"
_MM_PER_POINT = 25.4 / 72


@dataclass(frozen=True)
class Cell(Text):
    """Its `x` is that of the edge that it is aligned to."""

    page: int = 1
    align: Align = "left"
    country: str = ""  # whose forms of Chinese characters it takes


def printable(name: str, folders: Sequence[Path]) -> str:
    """One name without a font must not stop the whole list: it goes into Latin letters, and is marked."""
    try:
        fonts.choose(letters.tidy(name), "Regular", folders)
    except fonts.MissingFont:
        return f"{anyascii(name)} {RESPELT}"
    return name


class PageSetter(Typesetter):
    def __init__(self, cells: Sequence[Cell], folders: Sequence[Path], new_page: Callable[[Document], None]) -> None:
        """`new_page` adds a page, with all that is drawn on it but its text."""
        super().__init__((), folders, "")

        @cache
        def faces(words: str, style: str, country: str) -> dict[str, Face]:
            return fonts.choose(letters.tidy(words), style, folders, country)

        for cell in sorted(cells, key=lambda cell: cell.page):
            self._chosen[cell] = faces(cell.words, cell.style, "" if cell.words.isascii() else cell.country)
        self._new_page = new_page
        self._widths: dict[object, float] = {}  # countries and dates come up again and again

    def _add_fonts(self, pdf: Document, folder: Path) -> None:
        super()._add_fonts(pdf, folder)
        self._chosen = {self._placed(pdf, cell, chosen): chosen for cell, chosen in self._chosen.items() if chosen}

    def _placed(self, pdf: Document, cell: Text, chosen: dict[str, Face]) -> Text:
        """Aligned by its left edge if it can be written as it is, and otherwise by its middle, for the typesetter."""
        assert isinstance(cell, Cell)
        # Shaping takes most of the time, and Latin, Greek and Cyrillic letters without loose accents need none.
        plain = len(set(chosen.values())) == 1 and all(len(cluster) == 1 and cluster < "\u0530" for cluster in chosen)
        key = (cell.words, cell.size, cell.spacing, *chosen.values())
        if (width := self._widths.get(key)) is None:
            pdf.set_text_shaping(not plain)
            pdf.set_char_spacing(cell.spacing)
            width = 0.0
            for face, run in groupby(letters.clusters(letters.tidy(cell.words)), chosen.__getitem__):
                pdf.set_font(self._families[face], size=cell.size)
                width += pdf.get_string_width("".join(run))
            self._widths[key] = width
        left = cell.x - min(width, cell.width) * {"left": 0, "middle": 0.5, "right": 1}[cell.align]
        if plain and width <= cell.width:
            return replace(cell, x=left, align="left")
        return replace(cell, x=left + min(width, cell.width) / 2, align="middle")

    def _write(self, pdf: Document, text: Text) -> None:
        assert isinstance(text, Cell)
        while pdf.page < text.page:
            self._new_page(pdf)
        if text.align == "middle":
            super()._write(pdf, text)
            return
        pdf.set_text_shaping(False)
        pdf.set_font(self._families[next(iter(self._chosen[text].values()))], size=text.size)
        pdf.set_char_spacing(text.spacing)
        pdf.set_text_color(*text.colour)
        pdf.text(text.x, text.y + 0.3 * text.size * _MM_PER_POINT, letters.tidy(text.words))
