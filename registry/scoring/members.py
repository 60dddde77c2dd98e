"""Who a row of a file stands for: real ids, robots and fill-ins."""

import re
import unicodedata

from registry.scoring.ranking import Member, Role

# Scoring programs write these for visitors; the same person gets another next week.
_NOT_AN_ID = re.compile(r"0*|-|0*88888888|\+\d+", re.ASCII)
PHANTOM = re.compile(r"(?:phantom|missing|bye|sit[ -]?out|no)(?: (?:pair|player|team))?(?: ?\d+)?", re.I)
_ROBOTS = frozenset({"robot", "gib"})
_FILL_INS = frozenset({"director", "director playing"})
SPECIAL_WORDS = _ROBOTS | _FILL_INS | {"88888888"}  # in lower case: no ordinary id or name


def real_id(written: str) -> str:
    """The id without outer spaces or, if all digits, leading zeros. Empty if it is none."""
    text = written.strip()
    if _NOT_AN_ID.fullmatch(text):
        return ""
    return text.lstrip("0") if text.isascii() and text.isdigit() else text


def member(written_id: str, name: str, country: str = "") -> Member:
    player_id, name = real_id(written_id), name.strip()
    lower_id, lower_name = player_id.lower(), name.lower()
    role = Role.PLAYER
    if lower_id in _ROBOTS or lower_name in _ROBOTS or name.startswith("~~") or player_id.startswith("~~"):
        role = Role.ROBOT
    elif lower_name in _FILL_INS or (not name and lower_id in _FILL_INS):
        role = Role.FILL_IN
    return Member(player_id, name, country.strip(), role)


def caseless(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())


def account_key(who: Member) -> str:
    """Equal for two members of one organiser exactly when they are one account."""
    if text := who.id:
        return "=" + (text.lower() if text.isascii() else caseless(text))
    return "~" + " ".join(caseless(who.name).split())
