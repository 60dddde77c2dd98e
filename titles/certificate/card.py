"""The picture that a shared link shows: a name and a title, in the certificate's style. It is in English."""

from collections.abc import Sequence
from functools import cache
from io import BytesIO
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont, features

from titles.certificate import fonts, ornaments
from titles.certificate.canvas import Canvas
from titles.certificate.card_words import Card
from titles.certificate.ornaments import DARK_GOLD, LOOKS, NAVY, PALE_BLUE, PAPER, QUIET, RED, Colour, Look
from titles.rules.replay import Title

_WIDTH, _HEIGHT, _TEXT_WIDTH = 1200, 630, 960  # pixels
_SCALE, _FINER = 4, 4  # pixels to a millimetre of the ornaments, and how much larger they are drawn at first
_MARGIN = 5  # millimetres of the certificate's blank edge that are cut off
_SEAL_Y, _RULE_Y = 474, 272
_UNTITLED = Look(PALE_BLUE, NAVY, NAVY, 0)
_LOWER = 50  # a card without a title has no seal, so its words move down
_WORTH_A_LINE = 0.6  # a text that must shrink to less than this is put on two lines, if it may be


class _Line(NamedTuple):
    """Words, or others to write if no font has them. They are centred, with their middle at `y`."""

    words: str
    y: int
    size: int
    colour: Colour
    style: str = "Regular"
    otherwise: str = ""
    may_break: bool = False


def draw(card: Card, font_folders: Sequence[Path]) -> bytes:
    """The card as a PNG. What no font can write is left out, or replaced."""
    image, down = _background(card.title).copy(), 0 if card.title else _LOWER
    number = f"Player number {card.number}"
    lines = [
        _Line(card.site, 122 + down // 2, 27, DARK_GOLD, otherwise="On-Line Bridge Points"),
        _Line(card.name, 205 + down, 84, NAVY, otherwise=number, may_break=True),
    ]
    if card.title:
        lines += [
            _Line(card.title.full_name, 318, 43, NAVY, "Bold"),
            _Line(card.details, 370, 26, QUIET, "Italic"),
            _Line(card.title.name, _SEAL_Y + 5, 20, LOOKS[card.title].trim, "Bold"),
        ]
    else:
        lines.append(_Line(card.details, 335 + down, 34, QUIET, "Italic"))
    if card.demo:
        lines.append(_Line("Made-up demo: not a real player", 82, 20, RED, "Bold"))
    for line in lines:
        try:
            _write(image, line, font_folders, card.country)
        except fonts.MissingFont:
            _write(image, line._replace(words=line.otherwise), font_folders, "")
    image.save(png := BytesIO(), "PNG", compress_level=2)
    return png.getvalue()


@cache
def _background(title: Title) -> Image.Image:
    def across(pixels: float) -> float:
        return pixels / _SCALE + _MARGIN

    sheet = Canvas(across(_WIDTH) + _MARGIN, across(_HEIGHT) + _MARGIN, _SCALE * _FINER, PAPER)
    ornaments.frame(sheet, LOOKS.get(title, _UNTITLED))
    ornaments.rule(sheet, sheet.w / 2, across(_RULE_Y if title else _RULE_Y + _LOWER), 150)
    if title:
        ornaments.seal(sheet, sheet.w / 2, across(_SEAL_Y), LOOKS[title])
    cut = _MARGIN * sheet.scale
    return sheet.image.reduce(_FINER, (cut, cut, cut + _WIDTH * _FINER, cut + _HEIGHT * _FINER))


def _write(image: Image.Image, line: _Line, folders: Sequence[Path], country: str) -> None:
    """Writes a line, made smaller or broken in two if it is too long. Raises MissingFont before it draws anything."""
    words = fonts.tidy(line.words)
    choice = [fonts.bundled(line.style, folders), *fonts.fallbacks(words, line.style, folders, country)]
    backwards = fonts.right_to_left(words)
    # Without Raqm, Pillow neither joins letters nor places their marks.
    if not features.check_feature("raqm") and (backwards or len(fonts.letters(words)) < len(words)):
        raise fonts.MissingFont(words)

    def runs(text: str, size: int) -> list[tuple[str, ImageFont.FreeTypeFont]]:
        """The text's parts from left to right, each with the first font that has its letters."""
        found = groupby(fonts.letters(text), lambda letter: next(font for font in choice if font.has(letter)))
        parts = [("".join(run), ImageFont.truetype(font.path, size, font.index)) for font, run in found]
        return parts[::-1] if backwards else parts

    def length(text: str, size: int) -> float:
        return sum(font.getlength(run) for run, font in runs(text, size))

    rows, size = [words], line.size
    if line.may_break and length(words, size) * _WORTH_A_LINE > _TEXT_WIDTH:
        rows, size = _halves(words), int(size * _WORTH_A_LINE * 0.9)
    size = max(1, min(size, int(size * _TEXT_WIDTH / max(1, *(length(row, size) for row in rows)))))
    pen = ImageDraw.Draw(image)
    for number, row in enumerate(rows):
        x, baseline = (_WIDTH - length(row, size)) / 2, line.y + size * (0.33 + 1.2 * (number - (len(rows) - 1) / 2))
        for run, font in runs(row, size):
            pen.text((x, baseline), run, line.colour, font, anchor="ls")
            x += font.getlength(run)


def _halves(words: str) -> list[str]:
    """Broken at the space nearest to the middle, or at the middle if there is none."""
    letters = fonts.letters(words)
    spaces = [at for at, letter in enumerate(letters) if letter == " "]
    at = min(spaces, key=lambda at: abs(2 * at - len(letters)), default=len(letters) // 2)
    return ["".join(half).strip() for half in (letters[:at], letters[at:])]
