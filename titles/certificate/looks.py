"""The site's colours, and how each title wears them."""

from dataclasses import dataclass

Colour = tuple[int, int, int]

NAVY = (0x14, 0x30, 0x4D)
BLUE = (0x1B, 0x55, 0x91)
PALE_BLUE = (0xDF, 0xE9, 0xF5)
GOLD = (0xD9, 0xB4, 0x5F)
DARK_GOLD = (0x8A, 0x67, 0x1C)  # the site's gold is too pale for text on paper
INK = (0x1D, 0x27, 0x33)
QUIET = (0x56, 0x62, 0x70)
RED = (0xA3, 0x23, 0x1B)
PAPER = (0xFF, 0xFD, 0xF7)


@dataclass(frozen=True)
class Look:
    band: Colour  # of the frame and the seal
    trim: Colour  # of what is drawn on the band
    ribbon: Colour
    stars: int


_LOOKS = {"WOTP": Look(PALE_BLUE, BLUE, BLUE, 1), "WOBM": Look(NAVY, GOLD, GOLD, 2), "WOBIM": Look(GOLD, NAVY, NAVY, 3)}


def look_of(title_letters: str) -> Look:
    return _LOOKS.get(title_letters, _LOOKS["WOTP"])
