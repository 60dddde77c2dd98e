"""Finding players by any words of their name, an id or their number."""

from unicodedata import east_asian_width

from django.db.models import Exists, OuterRef, Q, QuerySet

from registry.models import NameWord, Player
from registry.scoring.names import folded_words, run_together, words

MOST_FOUND = 200
_MOST_WORDS = 6


def _readings(text: str) -> list[list[str]]:
    """The words that must all be found; or those with two neighbours run together. The longest rules most out."""
    text = (text.lstrip("0") or "0") if text.isdigit() else text[:200]  # ids are kept without leading zeros
    apart = folded_words(text)[:_MOST_WORDS]
    joined = [[*apart[:n], pair, *apart[n + 2 :]] for n, pair in enumerate(run_together(text)[: _MOST_WORDS - 1])]
    return [sorted({w[:40] for w in found}, key=lambda w: (-len(w), w)) for found in (apart, *joined) if found]


def _number(text: str) -> int | None:
    digits = text.removeprefix("#")
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) <= 15 else None


def _beginning(word: str, public: bool) -> QuerySet[NameWord]:
    # A range, not LIKE, so that both databases use the index.
    found = NameWord.objects.filter(word__gte=word, word__lt=word + "\U0010ffff")
    return found.filter(public=True) if public else found


def long_enough(text: str) -> bool:
    """Two letters, a number, or one Chinese, Japanese or Korean character."""
    wide = any(east_asian_width(letter) == "W" for letter in text)
    return len("".join(words(text))) >= (1 if wide else 2) or _number(text) is not None


def matching(text: str, player: str = "pk", *, public: bool = False) -> Q:
    """Each word must begin some word of the name or an id. `player` is the field that holds the player's number.

    The `public` finds nobody by a name that only once stood beside their id.
    """
    text = text.strip()
    each = [
        _beginning(longest, public)
        .filter(*(Q(player__in=_beginning(word, public).values("player")) for word in others))
        .values("player")
        for longest, *others in _readings(text)
    ]
    # One subquery for all readings: given an OR, SQLite would walk the whole list.
    found = Q(**{f"{player}__in": each[0].union(*each[1:]) if each else []})
    return found | Q(**{player: number}) if (number := _number(text)) else found


def search(text: str, among: QuerySet[Player], *, public: bool = False) -> list[int]:
    """Those of them that `matching` finds, but it stops at `MOST_FOUND`, whole words first, however many match."""
    number = _number(text)
    numbers = dict.fromkeys(among.filter(pk=number).values_list("pk", flat=True) if number else ())
    for longest, *others in _readings(text):
        found = _beginning(longest, public).filter(Exists(among.filter(pk=OuterRef("player"))))
        for word in others:
            found = found.filter(Exists(_beginning(word, public).filter(player=OuterRef("player"))))
        # One name can match twice: by a word, and by that word run together with the next.
        numbers |= dict.fromkeys(found.order_by("word", "player_id").values_list("player", flat=True)[: 2 * MOST_FOUND])
    return list(numbers)[:MOST_FOUND]
