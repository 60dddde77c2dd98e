"""Comparing names, in two ways. Both give keys that are stored, so a change of either needs a migration.

`name_key` sets aside case, accents and word order: it says who is a namesake. `same_name` and the index words also set
aside the script and the gaps between words: they serve search, likely duplicates and erasure.
"""

import re
import unicodedata
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

from anyascii import anyascii

from registry.scoring.other_scripts import MARKS, other_words

WORD = re.compile(r"[^\W_]+")
KEY_MARK = "="  # begins a `spelling_key`, so that it can share an index with words
# Letters that Unicode does not take apart into a plain letter and an accent.
_PLAIN = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "æ": "ae", "œ": "oe", "ħ": "h", "ŧ": "t"}
    | {"'": "", "’": ""}
)
_WITHIN_PART = re.compile(r"[^\w\s,;./]+")
# How German and Nordic letters are written without their marks: ü is "ue" or "u", and å is "aa" or "a".
_SPELT_OUT = re.compile(r"(?<=a)a+e*|(?<=[aou])e+")


def words(name: str) -> list[str]:
    """A name's words, in lower case and without accents."""
    if name.isascii():
        return WORD.findall(name.lower().replace("'", ""))
    letters = unicodedata.normalize("NFKD", name.casefold()).casefold().translate(_PLAIN)
    return WORD.findall("".join(c for c in letters if not unicodedata.category(c).startswith("M")))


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


def _plain(name: str) -> str:
    """The name in lower-case Latin letters, but for Chinese, Japanese and Korean, where many names sound alike."""
    if name.isascii():
        return name.lower()
    letters = unicodedata.normalize("NFKC", name)
    return "".join(c if unicodedata.east_asian_width(c) == "W" else anyascii(c) for c in letters).lower()


def _fold(word: str) -> str:
    return _SPELT_OUT.sub("", word) if "ae" in word or "oe" in word or "ue" in word or "aa" in word else word


def folded_words(name: str) -> list[str]:
    return _fold(" ".join(WORD.findall(_plain(name)))).split()


def run_together(name: str) -> list[str]:
    """Each word with the next, since "De Wilde" is also "Dewilde"."""
    return _fold(" ".join(map("".join, pairwise(WORD.findall(_plain(name)))))).split()


@lru_cache(maxsize=4096)
def _parts(name: str) -> tuple[str, ...]:
    """A name's folded words, where a hyphen or an apostrophe does not end one."""
    return tuple(_fold(" ".join(WORD.findall(_WITHIN_PART.sub("", _plain(name))))).split())


def spelling_key(name: str) -> str:
    """Equal for the same name, and now and then for another with the same letters: `same_name` decides."""
    letters = "".join(sorted("".join(_parts(name))))
    return letters and (KEY_MARK + letters)[:40]


def _spells(text: str, parts: tuple[str, ...]) -> bool:
    """Whether the parts, in some order, make the text."""
    rests = {(text[len(part) :], parts[:n] + parts[n + 1 :]) for n, part in enumerate(parts) if text.startswith(part)}
    return any(_spells(*rest) for rest in rests) if parts else not text


def same_name(one: str, other: str) -> bool:
    """Whether they are one name, whatever the accents, the script, the order of the words and their gaps."""
    first, second = _parts(one)[:8], _parts(other)[:8]
    return bool(first) and (_spells("".join(first), second) or _spells("".join(second), first))


def index_words(name: str, player_ref: str = "") -> set[str]:
    """The words under which a search finds an account."""
    found = {*folded_words(name), *run_together(name), spelling_key(name), *folded_words(player_ref)}
    if not (name.isascii() and player_ref.isascii()):
        found |= {word if word[:1] in MARKS else _fold(word) for word in other_words(name) | other_words(player_ref)}
    return {word[:40] for word in found if word}
