"""The figures of a change of the scheme, as someone types them."""

import re

from registry.scoring import points
from registry.scoring.scale import BandStart


class FigureError(ValueError):
    """A typed figure that cannot be read. The message is for whoever typed it."""


def _parts(text: str) -> list[str]:
    return re.findall(r"[^\s,;%]+", text)


def whole(text: str, what: str) -> int:
    if not re.fullmatch(r"[0-9]{1,7}", text := text.strip()):
        raise FigureError(f"“{text}” is not a whole number of {what}." if text else f"The {what} are missing.")
    return int(text)


def percent(text: str) -> int:
    return whole(text.strip().removesuffix("%"), "percent")


def percentages(text: str) -> list[int]:
    return [percent(part) for part in _parts(text)]


def thresholds(text: str) -> list[int]:
    """The three titles' thresholds, in hundredths."""
    found = [points.parse(part) for part in _parts(text)]
    if len(found) != 3 or None in found:
        raise FigureError(f"“{text}” is not three numbers of points. Write them like 500,1000,2500.")
    return [figure for figure in found if figure is not None]


def step(boards: str, first_place: str) -> BandStart:
    return BandStart(whole(boards, "boards"), whole(first_place, "points"))


def steps(text: str) -> list[BandStart]:
    """The bands in a text such as "8:5,12:12,18:15", each written as boards:points."""
    found = [part.split(":") for part in _parts(re.sub(r"\s*:\s*", ":", text))]
    if any(len(part) != 2 for part in found):
        raise FigureError(f"“{text}” is not a list of bands. Write each as boards:points, like 8:5,12:12,18:15.")
    return [step(*part) for part in found]
