"""Text as letters: what must stay together, and which way it runs."""

import re
import unicodedata

# Joiners and variation selectors choose the form of a letter, and need no glyph of their own.
_FORMING = re.compile("[\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# NFC would swap the compatibility ideographs of some Japanese and Korean names for other forms.
_COMPOSABLE = re.compile("[^\uf900-\ufaff\U0002f800-\U0002fa1f]+")


def tidy(text: str) -> str:
    """One line, with accents composed and without invisible controls."""
    kept = "".join(c for c in text if c.isspace() or _FORMING.match(c) or unicodedata.category(c) not in ("Cc", "Cf"))
    return _COMPOSABLE.sub(lambda found: unicodedata.normalize("NFC", found[0]), " ".join(kept.split()))


def clusters(text: str) -> list[str]:
    """Each letter with its accents, which must share a font and a line."""
    found: list[str] = []
    for character in text:
        if found and (unicodedata.category(character).startswith("M") or _FORMING.match(character)):
            found[-1] += character
        else:
            found.append(character)
    return found


def visible(text: str) -> str:
    return _FORMING.sub("", text)


def right_to_left(text: str) -> str:
    return "".join(c for c in text if unicodedata.bidirectional(c) in ("R", "AL"))


def runs_both_ways(text: str) -> bool:
    """Digits run left to right in every script."""
    return bool(right_to_left(text)) and any(unicodedata.bidirectional(c) in ("L", "EN", "AN") for c in text)
