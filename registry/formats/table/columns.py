"""The columns of the results table, and the headings that people give them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from registry.formats.rows.header import heading_key
from registry.scoring.lexicon import Words, folded, spellings
from registry.scoring.names import words

_BLANK_MEMBERS = 6
MEMBER_COLUMN = re.compile(r"(id|name|first|last|country|role)([1-9]\d?)")
UNUSED = "unused"  # a usual column that has no bearing on the awards

COLUMN_CHOICES: tuple[tuple[str, str], ...] = (
    ("place", "Place"),
    *(
        (f"{part}{number}", f"Player {number}: {label}")
        for number in range(1, 9)
        for part, label in (
            ("id", "id"),
            ("name", "name"),
            ("first", "first name"),
            ("last", "surname"),
            ("country", "country"),
            ("role", "role, such as npc"),
        )
    ),
    ("names", "All the players' names in one cell"),
    ("ids", "All the players' ids in one cell"),
    ("countries", "Country of the whole pair or team"),
    ("entrant", "Pair or team number (one row per player)"),
    ("team", "Team name"),
    ("field", "Field: NS or EW, ranked apart"),
    ("direction", "Seat: NS or EW, perhaps ranked together"),
    ("score", "Score"),
    ("disqualified", "Disqualified"),
    ("status", "Status or notes, such as “DQ” or “WD”"),
    ("event", "Event name"),
    ("event_id", "Event id"),
    ("end_date", "End date"),
    ("start_time", "Start time"),
    ("kind", "Kind: pairs, individual or teams"),
    ("boards", "Number of boards"),
)

_HEADINGS, _PARTS, _WHO, _ISSUERS = map(Words, ("headings", "parts", "who", "issuers"))
_OTHER_PLACES = Words("other_places")
_ORDER = {key: order for order, key in enumerate(_HEADINGS.meanings)}
_OF = ("", *spellings("joining", "of"))
_ORDINALS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5", "six": "6", "a": "1", "b": "2"}
_SPELLED = re.compile(rf"({'|'.join(_WHO.meanings)}|name|id)({'|'.join(_ORDINALS)})(name|id|country)?")
_NUMERALS = str.maketrans("一二三四五六甲乙", "12345612")


def blank_table() -> str:
    """The agreed header row, as a CSV file to fill in."""
    members = (f"id{n},name{n},country{n}" for n in range(1, _BLANK_MEMBERS + 1))
    others = "event,event_id,end_date,start_time,kind,boards,place,field,team,score,disqualified"
    return ",".join((others, *members)) + "\r\n"


def choice_keys(headings: Iterable[str]) -> list[str]:
    """What the uploader's choice for each column is stored under: its heading, numbered if it comes again."""
    seen: Counter[str] = Counter()
    keys = []
    for heading in headings:
        seen[same := heading_key(heading) or heading] += 1
        keys.append(heading if seen[same] == 1 else f"{heading[:150]} (repeat {seen[same]})")
    return keys


def column_for(heading: str) -> str:
    """The column that a heading stands for, or "" if it is unknown. A player's may lack its number: "name"."""
    column = _column(_key(heading)) or _column(_key(heading.partition("(")[0]))
    return {"pair": "entrant", "notes": UNUSED, "entries": UNUSED}.get(column, column)


def meaning_of(heading: str) -> str:
    """As `column_for`, but it tells "pair", "notes" and "entries" from the columns that they are read as."""
    return _column(_key(heading))


def is_number(heading: str) -> bool:
    """Whether it is a word for a number or an id."""
    return _part(_key(heading)) == "id"


def is_licence(heading: str) -> bool:
    """Whether it heads a federation's number, and not the organiser's own id."""
    return bool(_ISSUERS.within(heading))


def may_be_the_place(heading: str) -> bool:
    """Whether it may head the final place, as "Ranking" and "Rank after appeals" may, but not "Previous rank"."""
    named = column_for(heading) == "place" or any(
        _column(word) == "place" or word == "final" for word in words(heading)
    )
    return named and not _OTHER_PLACES.within(heading)


def is_bare_number(heading: str) -> bool:
    """Whether it says "number", but not whose."""
    return _key(heading).startswith(("num", "nr")) and _key(heading) in _PARTS.meanings


def vagueness(heading: str) -> int:
    """Lower for a heading that names its column more surely."""
    key = _key(heading)
    return _ORDER.get(key, 0 if MEMBER_COLUMN.fullmatch(key) else len(_ORDER))


def _key(heading: str) -> str:
    return folded(heading_key(heading.replace("°", "o")))


@lru_cache(maxsize=4096)
def _column(key: str) -> str:
    return _HEADINGS.meanings.get(key) or _member_column(key)


def _member_column(key: str) -> str:
    """One player's column, from a word for who, a number and a part, in any order: "Nom du joueur 2"."""
    if (spelled := _SPELLED.fullmatch(key)) and key not in _WHO.meanings:
        key = spelled[1] + _ORDINALS[spelled[2]] + (spelled[3] or "")
    match = re.fullmatch(r"(\D*)(\d\d?)?(\D*)", re.sub(r"^p(?=\d)", "player", key.translate(_NUMERALS)))
    for who, rest in _without_who(match[1] + match[3]) if match else ():
        if match and (part := _part(rest) if rest else who and "name"):
            return part + (match[2] or ("2" if who == "partner" else "")).lstrip("0")
    return ""


def _without_who(key: str) -> Iterator[tuple[str, str]]:
    """Each way to take a word such as "player" off the heading, with what is left."""
    yield "", key
    for word, who in _WHO.meanings.items():
        if key.startswith(word):
            yield who, key.removeprefix(word)
            yield who, key.removeprefix(word + "s")
        if key.endswith(word):
            yield from ((who, key.removesuffix(of + word)) for of in _OF)


def _part(key: str) -> str:
    if key in _PARTS.meanings:
        return _PARTS.meanings[key]
    for issuer in _ISSUERS.meanings:
        rests = {key.removeprefix(issuer), *(key.removesuffix(of + issuer) for of in _OF)} - {key}
        if any(not rest or _PARTS.meanings.get(rest) == "id" for rest in rests):
            return "id"
    return ""
