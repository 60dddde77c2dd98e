"""Points are kept as whole hundredths, so that no arithmetic is ever inexact."""

import re
from fractions import Fraction

POINT = 100
_NUMBER = re.compile(r"([+-]?)(\d{1,7})(?:\.(\d{1,2}))?", re.ASCII)


def two_decimals(hundredths: int) -> str:
    whole, part = divmod(abs(hundredths), POINT)
    return f"{'-' if hundredths < 0 else ''}{whole}.{part:02}"


def plain(hundredths: int) -> str:
    """Whole points without decimals, others with two."""
    return two_decimals(hundredths).removesuffix(".00")


def exact(hundredths: Fraction | int) -> str:
    """The points with as few decimals as it takes, up to four; "…" marks a number that goes on."""
    digits, rest = divmod(Fraction(hundredths) * 100, 1)
    text = f"{digits // 10_000}.{digits % 10_000:04}"
    return f"{text}…" if rest else text.rstrip("0").rstrip(".")


def parse(text: str) -> int | None:
    """Hundredths, or None unless `text` is a number with at most two decimals."""
    match = _NUMBER.fullmatch(text.strip())
    if not match:
        return None
    sign, whole, part = match.groups()
    return (-1 if sign == "-" else 1) * (int(whole) * POINT + int((part or "").ljust(2, "0")))
