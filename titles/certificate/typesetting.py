"""Sets centred text on a page, in whichever faces its letters need."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fpdf import FPDF
from fpdf.fonts import TTFFont
from fpdf.line_break import Fragment

from titles.certificate import embedding, fonts, letters, wrapping
from titles.certificate.faces import Face
from titles.certificate.looks import Colour

_MM_PER_POINT = 25.4 / 72


@dataclass(frozen=True)
class Text:
    words: str
    x: float  # of the middle, in millimetres
    y: float
    size: float  # in points; less is used if the words would not fit
    colour: Colour
    style: str = "Regular"
    width: float = 226
    height: float = 0  # room for more than one line
    spacing: float = 0  # between letters, in points
    own_words: bool = False  # not a name, so the player's country does not choose its characters' forms


class Document(FPDF):
    def _parse_chars(self, text: str, markdown: bool, **options: Any) -> Iterator[Fragment]:
        """Keeps a run whole. fpdf2 would shape an accent apart from its letter, and it would land in a capital."""
        first, *others = super()._parse_chars(text, markdown, **options)
        for other in others:
            first.characters.extend(other.characters)
        yield first


class Typesetter:
    def __init__(self, texts: Sequence[Text], folders: Sequence[Path], country: str) -> None:
        """Raises MissingFont, naming the missing letters of all the texts."""
        self._chosen: dict[Text, dict[str, Face]] = {}
        missing = ""
        for text in texts:
            try:
                choose = fonts.choose_for_own_words if text.own_words else partial(fonts.choose, country=country)
                self._chosen[text] = choose(letters.tidy(text.words), text.style, folders)
            except fonts.MissingFont as error:
                missing += error.characters
        if missing:
            raise fonts.MissingFont("".join(dict.fromkeys(missing)))
        self._families: dict[Face, str] = {}

    def finish(self, pdf: Document) -> bytes:
        """Writes the texts and closes the document, since fpdf2 reads its font files until then."""
        with TemporaryDirectory() as folder:
            try:
                self._add_fonts(pdf, Path(folder))
                for text in self._chosen:
                    self._write(pdf, text)
                return bytes(pdf.output())
            finally:
                for font in pdf.fonts.values():
                    if isinstance(font, TTFFont):
                        font.close()

    def _add_fonts(self, pdf: Document, folder: Path) -> None:
        used: dict[Face, str] = {}
        for chosen in self._chosen.values():
            for cluster, face in chosen.items():
                used[face] = used.get(face, "") + cluster
        for number, (face, characters) in enumerate(used.items()):
            path = folder / f"face{number}.ttf"
            path.write_bytes(embedding.cut_down(face, characters))
            pdf.add_font(path.stem, fname=path)
            self._families[face] = path.stem

    def _write(self, pdf: Document, text: Text) -> None:
        words, chosen = letters.tidy(text.words), self._chosen[text]
        backwards = bool(letters.right_to_left(words))
        # Ligatures are off because some readers copy "fi" as one sign.
        pdf.set_text_shaping(True, features={"liga": False}, direction="rtl" if backwards else "ltr")
        pdf.set_text_color(*text.colour)

        def runs(line: str) -> list[tuple[str, str]]:
            grouped = groupby(letters.clusters(line), chosen.__getitem__)
            found = [(self._families[face], "".join(run)) for face, run in grouped]
            return found[::-1] if backwards else found

        def width(family: str, run: str, size: float) -> float:
            pdf.set_font(family, size=size)
            return pdf.get_string_width(run)

        def measure(line: str) -> float:
            return sum(width(family, run, text.size) for family, run in runs(line))

        pdf.set_char_spacing(text.spacing)
        leading = 1.3 * text.size * _MM_PER_POINT
        lines, scale = wrapping.fit(words, measure, text.width, text.height / leading)
        for row, line in enumerate(lines):
            sized = [(family, run, width(family, run, text.size * scale)) for family, run in runs(line)]
            x = text.x - sum(run_width for _, _, run_width in sized) / 2
            for family, run, run_width in sized:
                pdf.set_font(family, size=text.size * scale)
                pdf.set_xy(x, text.y + (row - len(lines) / 2) * leading * scale)
                pdf.cell(run_width, leading * scale, run)
                x += run_width
