"""Finding players by any words of their name, an id or their number."""

from django.db.models import Q

from registry.models import NameWord
from registry.scoring.names import words

FEWEST_LETTERS = 2
_MOST_WORDS = 6


def matching(text: str, player: str = "pk") -> Q:
    """Each word must begin some word of the name or an id. `player` is the field that holds the player's number."""
    text = text.strip()[:200]
    # Ids are kept without leading zeros.
    wanted = [(word.lstrip("0") or "0") if text.isdigit() else word for word in words(text)]
    found = Q(**{f"{player}__in": []})
    if wanted:
        found = Q()
        for word in sorted(set(wanted), key=len, reverse=True)[:_MOST_WORDS]:
            # A range, not LIKE, so that both databases use the index.
            begins = NameWord.objects.filter(word__gte=word[:40], word__lt=word[:40] + "\U0010ffff")
            found &= Q(**{f"{player}__in": begins.values("player")})
    number = text.removeprefix("#")
    if number.isascii() and number.isdigit() and len(number) <= 15:
        found |= Q(**{player: int(number)})
    return found
