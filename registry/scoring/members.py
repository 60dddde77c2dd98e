"""Who a row of a file stands for: real ids, robots and fill-ins."""

import re
import unicodedata

from registry.scoring.lexicon import PEOPLE, folded, spellings
from registry.scoring.ranking import Doubt, Entrant, Member, Role, Unsure

# Scoring programs write these for visitors; the same person gets another next week.
_NOT_AN_ID = re.compile(r"0*(?:8{6,}|9{6,})?|\+\d+|[-–—._*/ ]+|\?", re.ASCII)
_NO_ID_WORDS = frozenset(map(folded, spellings("ids")))
_QUOTES = "\"'`´‘’‚“”„«»‹›"
EMPTY_SEAT = Member("", "Empty seat", "", Role.UNNAMED)
_ROBOTS = ("robot", "robot_or_name")


class StatedMember(Member):
    """A member whose role the file or the sender gave outright, so that no word in their name changes it."""

    __slots__ = ()


ELSEWHERE = Member("", "Listed with another entrant", "", Role.UNNAMED)  # the seat of one who played for two


def with_stated_role(who: Member, role: Role) -> Member:
    """The member with a role that was given outright. A guest without an id is still nobody whom we could pay."""
    return who if role is Role.PLAYER and who.role is Role.UNNAMED else StatedMember(*who[:3], role)


def doubted(who: Member, code: Unsure, text: str, role: Role | None = None) -> Member:
    """The member with a doubt marked on them. `role` is the likelier one."""
    return who._replace(role=role or who.role, doubts=tuple(dict.fromkeys((*who.doubts, Doubt(code, text)))))


def _stands_for(key: str) -> str:
    """What a folded name or id means among the table's words for people, numbered or not."""
    word = key.rstrip("0123456789")
    if not (meaning := PEOPLE.meanings.get(word)):
        return ""
    # A few letters and a number, such as TD123, are more likely an id.
    return "" if word != key and len(word.encode()) < 4 and meaning not in (*_ROBOTS, "bye") else meaning


def real_id(written: str) -> str:
    """The id without outer spaces, quotation marks or, if all digits, leading zeros. Empty if it is none."""
    if written.isdigit() and "1" <= written[0] <= "7":  # most are, and a long table has very many
        return written
    text = written.strip()
    if text and (text[0] in _QUOTES or (text[-1] in _QUOTES and text[:-1].isdigit())):
        text = text.strip(_QUOTES).strip()
    if _NOT_AN_ID.fullmatch(text):
        return ""
    if text.isascii() and text.isdigit():
        return text.lstrip("0")
    return "" if (key := folded(text)) in _NO_ID_WORDS or _stands_for(key) == "unnamed" else text


def member(written_id: str, name: str, country: str = "") -> Member:
    """Whom a file's id and name stand for: a player, a robot, a fill-in or a guest, with a doubt if unsure."""
    player_id, name = real_id(written_id), name.strip()
    if name and not player_id.strip("?"):  # on their own, question marks may be a name whose letters were lost
        player_id = ""
    by_id = "" if player_id.isdigit() else _stands_for(folded(written_id))
    by_name = _stands_for(folded(name)) if name else by_id
    if not (player_id or by_name) and name[-2:-1] == " ":  # "Guest A"
        by_name = _stands_for(folded(name[:-1]))
    if not (by_id or by_name or "~~" in name or "~~" in player_id):
        return Member(player_id, name, country.strip())
    role, sure = _role_by_words(player_id, name, by_id, by_name)
    if role is not Role.PLAYER and not (player_id or name):
        name = written_id.strip()
    who = Member(player_id, name, country.strip(), role)
    return who if sure else doubted(who, Unsure.PERSON, name if by_name and name else player_id)


def _role_by_words(player_id: str, name: str, by_id: str, by_name: str) -> tuple[Role, bool]:
    """The likelier role, and whether it is sure: people have such names and ids too."""
    own_id = bool(player_id) and not by_id
    if name.startswith("~~") or player_id.startswith("~~") or by_name == "robot":
        return Role.ROBOT, True
    if by_name == "robot_or_name":
        key = folded(name or player_id)
        if not own_id and (key.isalpha() or key.startswith("gib")):
            return Role.ROBOT, True
        return Role.ROBOT if name.startswith("GIB") else Role.PLAYER, False
    if by_name == "director" or (by_name == "bye" and (not player_id or by_id == "bye")):
        return Role.FILL_IN, not (by_id == "director" and player_id[-1:].isdigit())  # “director1” is also a user name
    if by_name in ("fill_in", "phantom"):
        surname = own_id and by_name == "fill_in" and name.isalpha() and len(name) > 2
        return Role.PLAYER if surname else Role.FILL_IN, not player_id
    if by_name == "unnamed" and not player_id:
        return Role.UNNAMED, True
    if by_id in (*_ROBOTS, "director", "fill_in", "phantom"):
        return Role.ROBOT if by_id == "robot" else Role.PLAYER, False
    return Role.PLAYER, True


def user(name: str) -> Member:
    """Someone known by a user name, which is a real id even if it reads “guest” or “bye”."""
    who, meaning = member(name, name), _stands_for(folded(name))
    if who.role is Role.ROBOT or meaning in ("director", "phantom") or name.isdigit():
        return who
    return Member(name, name, doubts=who.doubts)


def is_phantom(text: str) -> bool:
    """Whether a name or a number stands for nobody at all."""
    return _stands_for(folded(text)) in ("phantom", "bye")


def caseless(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())


def account_key(who: Member) -> str:
    """Equal for two members of one organiser exactly when they are one account."""
    return key_of(who.id, who.name)


def key_of(player_id: str, name: str) -> str:
    if player_id:
        return "=" + (player_id.lower() if player_id.isascii() else caseless(player_id))
    return "~" + " ".join(caseless(name).split())


def is_only_the_id(name: str, player_id: str) -> bool:
    """Whether the name only repeats the id. Platforms put the user name where they have no other."""
    return bool(player_id) and caseless(real_id(name)) == caseless(player_id)


def with_id(who: Member, player_id: str) -> Member:
    return who._replace(id=player_id, name=player_id if is_only_the_id(who.name, who.id) else who.name)


def typed_key(player_id: str, name: str = "") -> str:
    """The account key of an id that someone typed. One that no table could give, such as “guest”, counts too."""
    return account_key(Member(real_id(player_id) or player_id.strip(), name.strip()))


def label(who: Member) -> str:
    """A member as pages and messages name them."""
    return f"{who.name} ({who.id})" if who.id and who.name and who.id != who.name else who.name or who.id


def lineup(entrant: Entrant) -> str:
    return ", ".join(map(label, entrant.members))
