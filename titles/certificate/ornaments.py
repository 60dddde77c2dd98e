"""The colours of the PDFs and the cards, and their frame, seal and QR code. Lengths are in millimetres."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import segno
from fontTools.misc.bezierTools import segmentPointAtT  # type: ignore[import-untyped]
from fpdf import FPDF
from fpdf.drawing import PaintedPath

from titles.certificate.canvas import Canvas
from titles.rules.replay import Title

Colour = tuple[int, int, int]
Sheet = FPDF | Canvas

NAVY = (0x14, 0x30, 0x4D)
BLUE = (0x1B, 0x55, 0x91)
PALE_BLUE = (0xDF, 0xE9, 0xF5)
GOLD = (0xD9, 0xB4, 0x5F)
DARK_GOLD = (0x8A, 0x67, 0x1C)  # the site's gold is too pale for text on paper
INK = (0x1D, 0x27, 0x33)
QUIET = (0x56, 0x62, 0x70)
RED = (0xA3, 0x23, 0x1B)
PAPER = (0xFF, 0xFD, 0xF7)


class Look(NamedTuple):
    """The colours and stars of one title."""

    band: Colour  # of the frame and the seal
    trim: Colour  # of what is drawn on the band
    ribbon: Colour
    stars: int


LOOKS = {
    Title.WOTP: Look(PALE_BLUE, BLUE, BLUE, 1),
    Title.WOBM: Look(NAVY, GOLD, GOLD, 2),
    Title.WOBIM: Look(GOLD, NAVY, NAVY, 3),
}
_EDGE, _BAND = 9, 6  # printers leave the outer few millimetres blank

# The right half of the site's spade, from its tip to its foot: curves of three points each.
_SPADE = (
    ((2.6, -6.05), (8.5, -2.95), (8.5, 1.75)),
    ((8.5, 5.6), (3.8, 7.5), (1.1, 4.75)),
    ((1.3, 7.05), (2.1, 8.75), (3.5, 10.25)),
)


def frame(pdf: Sheet, look: Look) -> None:
    """The border of a landscape page: a braided band, with a spade in each corner."""
    inner = _EDGE + _BAND
    for inset, colour in ((_EDGE, look.band), (inner, PAPER)):
        pdf.set_fill_color(*colour)
        pdf.rect(inset, inset, pdf.w - 2 * inset, pdf.h - 2 * inset, style="F")
    for offset, weight, colour in ((_EDGE, 0.35, NAVY), (inner, 0.35, NAVY), (inner + 3.4, 0.3, GOLD)):
        set_pen(pdf, colour, weight)
        pdf.rect(offset, offset, pdf.w - 2 * offset, pdf.h - 2 * offset)
    near = _EDGE + _BAND / 2
    corners = [(near, near), (pdf.w - near, near), (pdf.w - near, pdf.h - near), (near, pdf.h - near)]
    set_pen(pdf, look.trim, 0.14)
    for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
        _braid(pdf, start, end, strands=look.stars + 1)
    for x, y in corners:
        pdf.set_fill_color(*look.band)
        set_pen(pdf, NAVY, 0.35)
        pdf.rect(x - 5, y - 5, 10, 10, style="DF")
        set_pen(pdf, look.trim, 0.2)
        pdf.rect(x - 4.1, y - 4.1, 8.2, 8.2)
        _spade(pdf, x, y, 5.4, look.trim)


def _braid(pdf: Sheet, start: tuple[float, float], end: tuple[float, float], strands: int) -> None:
    length = math.dist(start, end)
    dx, dy = (end[0] - start[0]) / length, (end[1] - start[1]) / length
    steps = 20 * round(length / 12)  # whole waves, so that both ends of a side match
    for strand in range(strands):
        points = []
        for step in range(steps + 1):
            along, across = length * step / steps, 1.9 * math.cos(math.tau * (step / 20 + strand / strands))
            points.append((start[0] + along * dx - across * dy, start[1] + along * dy + across * dx))
        pdf.polyline(points)


def _spade(pdf: Sheet, x: float, y: float, height: float, colour: Colour) -> None:
    right = [(0.0, -10.25)]
    for curve in _SPADE:
        start = right[-1]
        right += [segmentPointAtT((start, *curve), step / 24) for step in range(1, 25)]
    outline, unit = [*right, *((-a, b) for a, b in reversed(right))], height / 20.5
    pdf.set_fill_color(*colour)
    pdf.polygon([(x + a * unit, y + b * unit) for a, b in outline], style="F")


def rule(pdf: Sheet, x: float, y: float, width: float) -> None:
    """A gold line with a diamond in its middle."""
    set_pen(pdf, GOLD, 0.3)
    for side in (-1, 1):
        pdf.line(x + side * 4, y, x + side * width / 2, y)
    pdf.set_fill_color(*GOLD)
    pdf.polygon([(x - 2, y), (x, y - 1.2), (x + 2, y), (x, y + 1.2)], style="F")


def seal(pdf: Sheet, x: float, y: float, look: Look) -> None:
    """A title's seal on a ribbon, with room in the middle for the title's letters."""
    pdf.set_fill_color(*look.ribbon)
    for side in (-1, 1):
        tail = ((1, 8), (8.5, 24.5), (10.8, 19.6), (16.2, 20.8), (9, 4.5))
        pdf.polygon([(x + side * a, y + b) for a, b in tail], style="F")
    pdf.set_fill_color(*look.band)
    set_pen(pdf, NAVY, 0.2)
    pdf.polygon([_polar(x, y, 16.5 + 0.45 * math.cos(math.tau * n / 8), n / 288) for n in range(288)], style="DF")
    for radius, weight in ((14.6, 0.4), (13.7, 0.15)):
        set_pen(pdf, look.trim, weight)
        pdf.circle(x, y, radius)
    _spade(pdf, x, y - 6.6, 7.4, look.trim)
    pdf.set_fill_color(*look.trim)
    for star in range(look.stars):
        middle = x + 4.4 * (star - (look.stars - 1) / 2)
        pdf.polygon([_polar(middle, y + 7.8, 0.72 if n % 2 else 1.8, n / 10) for n in range(10)], style="F")


def qr_code(pdf: FPDF, address: str, x: float, y: float, side: float) -> None:
    """A QR code as one path, since separate squares show seams on a screen. Keep a margin around it clear."""
    rows = segno.make_qr(address, error="m").matrix
    unit = side / len(rows)
    with filled_path(pdf, NAVY) as path:
        for down, row in enumerate(rows):
            for run in re.finditer(b"\x01+", bytes(row)):
                path.rectangle(x + run.start() * unit, y + down * unit, len(run[0]) * unit, unit)


def _polar(x: float, y: float, radius: float, turns: float) -> tuple[float, float]:
    return x + radius * math.sin(math.tau * turns), y - radius * math.cos(math.tau * turns)


def set_pen(pdf: Sheet, colour: Colour, weight: float) -> None:
    pdf.set_draw_color(*colour)
    pdf.set_line_width(weight)


@contextmanager
def filled_path(pdf: FPDF, colour: Colour) -> Iterator[PaintedPath]:
    with pdf.new_path() as path:
        path.style.fill_color = "#{:02x}{:02x}{:02x}".format(*colour)
        path.style.stroke_color = None
        yield path
