"""Comparing names without regard to case, accents or word order."""

import re
import unicodedata
from difflib import SequenceMatcher

# Letters that Unicode does not take apart into a plain letter and an accent.
_PLAIN = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "æ": "ae", "œ": "oe", "ħ": "h", "ŧ": "t"}
    | {"'": "", "’": ""}
)
_WORD = re.compile(r"[^\W_]+")


def words(name: str) -> list[str]:
    if name.isascii():
        return _WORD.findall(name.lower().replace("'", ""))
    letters = unicodedata.normalize("NFKD", name.casefold()).casefold().translate(_PLAIN)
    return _WORD.findall("".join(c for c in letters if not unicodedata.category(c).startswith("M")))


def name_key(name: str) -> str:
    """Equal for "Łukasz Müller" and "MULLER, Lukasz"."""
    return " ".join(sorted(words(name)))[:400]


def very_different(one: str, other: str) -> bool:
    """True unless the names share a word or are spelt nearly alike."""
    if one == other or not one:
        return False
    first, second = words(one), words(other)
    if not first or not second or {word for word in first if len(word) > 1} & set(second):
        return False
    return SequenceMatcher(None, name_key(one), name_key(other)).ratio() < 0.7
