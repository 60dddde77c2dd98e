"""Finding players by any words of their name, an id or their number."""

from unicodedata import east_asian_width

from django.db.models import Exists, OuterRef, Q, QuerySet

from registry.models import Account, NameWord, Organiser, Player, Seat, Spelling
from registry.models.seats import SeatQuerySet
from registry.scoring.members import typed_key
from registry.scoring.names import folded_words, run_together, words
from registry.scoring.other_scripts import other_readings

HELP = "a player's name, id or number"
MOST_FOUND = 200
_MOST_WORDS = 6


def _readings(text: str) -> list[list[str]]:
    """The ways to split a search into words: as typed, with two neighbours run together, or as in another script.

    The longest word comes first.
    """
    text = (text.lstrip("0") or "0") if text.isdigit() else text[:200]  # ids are kept without leading zeros
    apart = folded_words(text)[:_MOST_WORDS]
    joined = [[*apart[:n], pair, *apart[n + 2 :]] for n, pair in enumerate(run_together(text)[: _MOST_WORDS - 1])]
    readings = (apart, *joined, *other_readings(text))
    return [sorted({w[:40] for w in found}, key=lambda w: (-len(w), w)) for found in readings if found]


def _number(text: str) -> int | None:
    digits = text.removeprefix("#")
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) <= 15 else None


def _beginning(word: str, public: bool) -> QuerySet[NameWord]:
    # A range, not LIKE, so that both databases use the index.
    found = NameWord.objects.filter(word__gte=word, word__lt=word + "\U0010ffff")
    return found.filter(public=True) if public else found


def long_enough(text: str) -> bool:
    """Whether a search has two letters, a number, or one Chinese, Japanese or Korean character."""
    wide = any(east_asian_width(letter) == "W" for letter in text)
    return len("".join(words(text))) >= (1 if wide else 2) or _number(text) is not None


def matching(text: str, player: str = "pk", *, public: bool = False) -> Q:
    """A filter for the players of whose name or ids each word of the text begins some word.

    `player` is the field that holds the player's number.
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
    """The numbers of those `among` them whom `matching` finds, whole words first. It stops at `MOST_FOUND`."""
    number = _number(text)
    numbers = dict.fromkeys(among.filter(pk=number).values_list("pk", flat=True) if number else ())
    for longest, *others in _readings(text):
        found = _beginning(longest, public).filter(Exists(among.filter(pk=OuterRef("player"))))
        for word in others:
            found = found.filter(Exists(_beginning(word, public).filter(player=OuterRef("player"))))
        # One name can match twice: by a word, and by that word run together with the next.
        numbers |= dict.fromkeys(found.order_by("word", "player_id").values_list("player", flat=True)[: 2 * MOST_FOUND])
    return list(numbers)[:MOST_FOUND]


def read_account(text: str) -> tuple[str, str]:
    """The organiser's code and the account's key in "BBO:jsmith" or "BBO:~Jo Smith". No key if it is neither."""
    code, _, ref = (part.strip() for part in text.partition(":"))
    return code.upper(), ref and (typed_key("", ref[1:]) if ref.startswith("~") else typed_key(ref))


def named_exactly(text: str) -> list[int]:
    """The numbers of the players who have this account, such as "BBO:jsmith", or this WBF number on any record."""
    code, key = read_account(text)
    named = Account.objects.filter(organiser__in=Organiser.objects.filter(code=code), key=key)
    numbered = Account.objects.filter(home__in=Player.objects.exclude(wbf_number="").filter(wbf_number=text.strip()))
    return [*named.values_list("player", flat=True), *numbered.values_list("player", flat=True)]


def accounts_named(text: str) -> QuerySet[Account]:
    """Every account of the players whom a search at the desk names. It reads only indexes, and has no limit."""
    return Account.objects.filter(matching(text, "player") | Q(player__in=named_exactly(text)))


def seats_named(text: str) -> SeatQuerySet:
    """The seats of the players whom a search at the desk names, paid or not, from files and from decisions."""
    return Seat.objects.filter(spelling__in=Spelling.objects.filter(account__in=accounts_named(text)))
