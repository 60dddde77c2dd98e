"""A PDF whose texts are fitted into boxes, and are drawn with every letter or not at all. Lengths are millimetres."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from io import BytesIO
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

import uharfbuzz as hb
from fontTools.pens.recordingPen import RecordingPen  # type: ignore[import-untyped]
from fontTools.pens.transformPen import TransformPen  # type: ignore[import-untyped]
from fontTools.unicodedata import script  # type: ignore[import-untyped]
from fpdf import FPDF
from fpdf.drawing import PathPen

from titles.certificate import fonts
from titles.certificate.fonts import Font
from titles.certificate.ornaments import INK, Colour, filled_path

_LEADING = 1.3
_WORTH_A_LINE = 1.2  # one line reads better than two, so two must make the letters this much larger
_KERNED_FROM = 10  # points. Shaping is slow, and small print in the bundled font looks the same without
_LEFT_OF_X = {"L": 0, "C": 0.5, "R": 1}  # the share of a text's width
_EM = 1000  # the units of an outline


class Text(NamedTuple):
    """Words, and where and how to write them."""

    words: str
    x: float  # of the left end, the middle or the right end, as `align` says
    y: float  # of the middle
    size: float  # in points; less is used if the words would not fit
    colour: Colour = INK
    style: str = "Regular"
    width: float = 226
    height: float = 0  # room for more than one line
    spacing: float = 0  # between letters, in points
    align: Literal["L", "C", "R"] = "C"
    country: str = ""  # a code, which chooses the forms of Chinese characters


class Document(FPDF):
    """An A4 PDF of fitted texts. Call `add_fallbacks` once, then `put` each text, then `finish`."""

    def __init__(self, font_folders: Sequence[Path], orientation: str = "portrait") -> None:
        super().__init__(orientation, format="A4")
        self.font_folders = tuple(font_folders)
        self.fallbacks = cache(fonts.fallbacks)  # chosen once, even if a font is installed meanwhile
        self.families: dict[Font, str] = {}
        self.scratch = TemporaryDirectory()  # fpdf2 reads its font files until the document is finished
        self.alias_nb_pages("")  # or "{nb}" in a name becomes the number of pages
        self.set_auto_page_break(False)
        self.c_margin = 0
        for style in ("Regular", "Bold", "Italic"):
            self.add_font(style, fname=fonts.bundled(style, font_folders).path)

    def add_fallbacks(self, texts: Iterable[Text]) -> None:
        """Adds the further fonts that these texts need. Raises MissingFont with the missing letters of them all."""
        needed, missing = defaultdict[Font, str](str), ""
        for text in texts:
            words = fonts.tidy(text.words)
            try:
                for font in self.fallbacks(words, text.style, self.font_folders, text.country):
                    needed[font] += words
            except fonts.MissingFont as error:
                missing += error.characters
        if missing:
            self.scratch.cleanup()
            raise fonts.MissingFont(missing)
        for number, (font, words) in enumerate(needed.items()):
            path = Path(self.scratch.name, f"fallback{number}.ttf")
            font.save_subset(words, path)
            self.add_font(path.stem, fname=path)
            self.families[font] = path.stem

    def finish(self) -> bytes:
        with self.scratch:
            return bytes(self.output())

    def put_picture(self, png: bytes, x: float, y: float, width: float, height: float) -> None:
        """Fits a picture, if there is one, into the box whose middle is at `x` and `y`."""
        if png:
            self.image(BytesIO(png), x - width / 2, y - height / 2, width, height, keep_aspect_ratio=True)

    def put(self, text: Text) -> None:
        """Writes a text, made smaller or broken into lines if it is too long for its box."""
        words = fonts.tidy(text.words)
        fallbacks = self.fallbacks(words, text.style, self.font_folders, text.country)
        self.set_font(text.style, size=text.size)
        self.set_fallback_fonts([self.families[font] for font in fallbacks])
        # Ligatures are off because some readers copy "fi" as one sign.
        self.set_text_shaping(bool(fallbacks) or text.size >= _KERNED_FROM, features={"liga": False})
        self.set_text_color(text.colour)
        if text.spacing != self.char_spacing:
            self.set_char_spacing(text.spacing)
        lines = self.fit(words, text.width, text.height)
        leading = _LEADING * self.font_size
        for number, line in enumerate(lines):
            self.set_xy(text.x - text.width * _LEFT_OF_X[text.align], text.y + (number - len(lines) / 2) * leading)
            if not line.isascii() and "Zinh" in map(script, line):
                self.put_as_outline(line, text, leading, [fonts.bundled(text.style, self.font_folders), *fallbacks])
            elif fallbacks:
                # After a line that starts in a fallback font, fpdf2 would write the next texts in the wrong font.
                with self.local_context():
                    self.cell(text.width, leading, line, align=text.align)
            else:
                self.cell(text.width, leading, line, align=text.align)

    def fit(self, words: str, width: float, height: float) -> list[str]:
        """Lowers the font's size until the words fit the box, and returns their lines."""
        length = self.get_string_width(words)
        if length <= width:
            return [words]
        on_one_line, on_two = width / length, min(1, height / (2 * _LEADING * self.font_size))
        if on_two <= on_one_line * _WORTH_A_LINE:
            self.set_font_size(self.font_size_pt * on_one_line)
            return [words]
        self.set_font_size(self.font_size_pt * on_two)
        while len(lines := self.wrap(words, width)) > round(height / (_LEADING * self.font_size), 6):
            self.set_font_size(self.font_size_pt * 0.9)
        # Lines of about equal length look better, unless that takes another line or splits a word.
        even = self.wrap(words, min(width, 1.1 * self.get_string_width(words) / len(lines)))
        return even if len(even) == len(lines) and " ".join(even) == words else lines

    def wrap(self, words: str, width: float) -> list[str]:
        lines = self.multi_cell(width, text=words, align="L", dry_run=True, output="LINES")
        assert isinstance(lines, list)
        return lines

    def put_as_outline(self, line: str, text: Text, leading: float, choice: Sequence[Font]) -> None:
        """Draws a line as shapes, over invisible text that can be searched and copied.

        It is for a line with a mark that Unicode gives no script of its own: a loose accent, an Arabic vowel or a
        joiner. fpdf2 shapes such a mark apart from its letter, so it would land in a capital or break a word's joins.
        """
        outline, length = _outline(line, choice)
        scale = self.font_size / _EM
        left = text.x - scale * length * _LEFT_OF_X[text.align]
        baseline = self.y + leading / 2 + 0.3 * self.font_size  # where `cell` puts it
        with filled_path(self, text.colour) as path:
            outline.replay(TransformPen(PathPen(path), (scale, 0, 0, -scale, left, baseline)))
        with self.local_context(text_mode="INVISIBLE"):
            self.cell(text.width, leading, line, align=text.align)


def _outline(line: str, choice: Sequence[Font]) -> tuple[RecordingPen, int]:
    """The shapes of a line, with each letter from the first font that has it, and the line's length."""

    def font_for(letter: str) -> Font:
        return next(font for font in choice if font.has(letter))

    runs = [(font, "".join(run)) for font, run in groupby(fonts.letters(line), font_for)]
    pen, x, backwards = RecordingPen(), 0, bool(fonts.right_to_left(line))
    for font, run in reversed(runs) if backwards else runs:
        shaper, buffer = hb.Font(font.open()), hb.Buffer()
        shaper.scale = (_EM, _EM)
        buffer.add_str(run)
        buffer.direction = "rtl" if backwards else "ltr"
        buffer.guess_segment_properties()
        hb.shape(shaper, buffer)
        for glyph, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            moved = TransformPen(pen, (1, 0, 0, 1, x + place.x_offset, place.y_offset))
            shaper.draw_glyph_with_pen(glyph.codepoint, moved)
            x += place.x_advance
    return pen, x
