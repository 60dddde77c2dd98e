"""Finding players by any words of their name, an id or their number."""

from unicodedata import east_asian_width

from django.db.models import Exists, OuterRef, Q, QuerySet

from registry.models import NameWord
from registry.scoring.names import words

MOST_FOUND = 200
_MOST_WORDS = 6


def _wanted(text: str) -> list[str]:
    """The longest first, as it rules most out. Ids are kept without leading zeros."""
    found = {((word.lstrip("0") or "0") if text.isdigit() else word)[:40] for word in words(text[:200])}
    return sorted(found, key=lambda word: (-len(word), word))[:_MOST_WORDS]


def _number(text: str) -> int | None:
    digits = text.removeprefix("#")
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) <= 15 else None


def _beginning(word: str) -> QuerySet[NameWord]:
    # A range, not LIKE, so that both databases use the index.
    return NameWord.objects.filter(word__gte=word, word__lt=word + "\U0010ffff")


def long_enough(text: str) -> bool:
    """Two letters, a number, or one Chinese, Japanese or Korean character."""
    wide = any(east_asian_width(letter) == "W" for letter in text)
    return len("".join(words(text))) >= (1 if wide else 2) or _number(text) is not None


def matching(text: str, player: str = "pk") -> Q:
    """Each word must begin some word of the name or an id. `player` is the field that holds the player's number."""
    text = text.strip()
    each = [Q(**{f"{player}__in": _beginning(word).values("player")}) for word in _wanted(text)]
    found = Q(*each) if each else Q(**{f"{player}__in": []})
    return found | Q(**{player: number}) if (number := _number(text)) else found


def search(text: str) -> list[int]:
    """The same players as `matching`, but it stops at `MOST_FOUND`, whole words first, however many match."""
    numbers = [number] if (number := _number(text)) else []
    if wanted := _wanted(text):
        found = _beginning(wanted[0])
        for word in wanted[1:]:
            found = found.filter(Exists(_beginning(word).filter(player=OuterRef("player"))))
        numbers += found.order_by("word", "player_id").values_list("player", flat=True)[:MOST_FOUND]
    return numbers
