"""Names that may be nobody's: a closed account's, a dummy's, or one that is unlike the file's others."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from registry.formats.statuses import STAND_INS
from registry.scoring import limits
from registry.scoring.lexicon import OUT, ROLES, folded
from registry.scoring.members import StatedMember, doubted, is_only_the_id
from registry.scoring.ranking import Entrant, Member, Role, Unsure

_CLOSED, _DUMMY = {"closed", "closed_or_name", "account"}, {"dummy", "dummy_or_name"}
# Words such as "Withdrawn" or "Coach", which say that someone earns nothing. Short ones are names too.
_NOT_PLAYING = [word for word, role in ROLES.meanings.items() if role == "non_playing"]
_RULING_OUT = {word for word in (*OUT.meanings, *_NOT_PLAYING) if len(word) > 3}
_TELLING = {"player", *_RULING_OUT, *(word for word, meaning in STAND_INS.meanings.items() if meaning != "nobody")}
_WORD = re.compile(r"[^\W\d_]{2,}")
_CAPITAL_WITHIN = re.compile(r"(?<=[a-z])(?=[A-Z])")  # as in "BotNorth"
_NOT_IN_NAMES = re.compile(r"""[^A-Za-z0-9 \n.,\-_&'’‘`´"“”·・()\[\]?\u200c\u200d]""")
_FULL_NAME = re.compile(r"\D+[ ,.]\D+")


def with_stand_ins_doubted(entrants: list[Entrant]) -> list[Entrant]:
    """Marks a doubt on each member whose name has a telling word or sign, or stands out from the others."""
    names = [who.name or who.id for entrant in entrants for who in entrant.members]
    telling, signed = _with_telling_words(names), _with_rare_signs(names)
    unlike = _unlike_the_others([who.name for entrant in entrants for who in entrant.members if not who.id], names)
    suspects = telling | signed | unlike
    if not suspects and len(set(names)) == len(names):  # as in most events
        return entrants

    def checked(entrant: Entrant) -> Entrant:
        own = [who.name or who.id for who in entrant.members]
        twice = len(own) == 2 and own[0] == own[1] and bool(entrant.members[0].id) == bool(entrant.members[1].id)
        if not twice and suspects.isdisjoint(own):
            return entrant
        members = []
        for who, name in zip(entrant.members, own, strict=True):
            # One user name twice is refused later, as an id that comes twice.
            odd = (twice and not is_only_the_id(name, who.id)) or (name in unlike and not who.id)
            members.append(_doubted(who, odd, name in signed))
        return entrant._replace(members=tuple(members))

    return list(map(checked, entrants))


def _words(text: str) -> list[str]:
    return list(map(folded, _WORD.findall(_CAPITAL_WITHIN.sub(" ", text))))


def _with_telling_words(names: list[str]) -> set[str]:
    """The names that have a word for a closed account, a dummy, or someone who did not play."""
    telling = set(filter(_is_telling, set(" ".join(names).split())))
    return {name for name in names if not telling.isdisjoint(name.split())} if telling else set()


@lru_cache(maxsize=65_536)  # the events of a long table repeat their players
def _is_telling(text: str) -> bool:
    return "deleted" in text.lower() or not _TELLING.isdisjoint(_words(text))


def _with_rare_signs(names: list[str]) -> set[str]:
    """The full names that have a sign such as "+", unless so many do that it is this platform's way."""
    signed = {name for name in names if _signs(name) and _is_full(name)} if _signs("\n".join(names)) else set()
    return signed if len(signed) * 4 <= len(names) else set()


def _signs(text: str) -> str:
    """The signs in a text that are no part of any name."""
    return "".join(sorted(c for c in set(_NOT_IN_NAMES.findall(text)) if unicodedata.category(c)[0] not in "LMZ"))


def _unlike_the_others(without_ids: list[str], names: list[str]) -> set[str]:
    """The names without an id that come again and again, or are one word or numbered among full names."""
    odd = {name for name, count in Counter(without_ids).items() if count > 2}
    short = [name for name in without_ids if name.lower() != name.upper() and not _is_full(name)]
    if short and sum(map(_is_full, names)) * 3 >= len(names) * 2:
        odd.update(short)
    return odd


def _is_full(name: str) -> bool:
    return bool(_FULL_NAME.fullmatch(name[: limits.TEXT_LENGTH].partition(" (")[0]))


def _doubted(who: Member, odd: bool, signed: bool) -> Member:
    """The member with the doubt, if any, that their name calls for, and in the likelier role."""
    if who.role is not Role.PLAYER or any(doubt.code is Unsure.PERSON for doubt in who.doubts):
        return who
    if not (text := (who.name or who.id)[: limits.TEXT_LENGTH]):  # which is an error
        return who
    said = _words(text)
    meanings = list(map(STAND_INS, said))
    found, nothing_else = set(meanings), all(meanings)
    user_name = not who.name or is_only_the_id(who.name, who.id)
    own_id = bool(who.id) and not user_name
    # A stated role says that somebody played, but not who it was, so it does not settle a closed account.
    closed = found & _CLOSED and (nothing_else or "account" in found) and len(said) > 1 and not own_id
    if closed or "closed" in found or "deleted" in text.lower():
        return doubted(who, Unsure.PERSON, text, Role.UNNAMED if nothing_else and not own_id else None)
    if signed and not user_name:
        who = doubted(who, Unsure.NOTE, _signs(text) or text)
    if isinstance(who, StatedMember):
        return who
    if nothing_else and (found & _DUMMY or (user_name and said and " " in text)):
        return doubted(who, Unsure.PERSON, text, None if who.id else Role.FILL_IN)
    if not user_name and len(said) > 2 and said[-1] in _RULING_OUT:
        return doubted(who, Unsure.NOTE, text.split()[-1])
    # "Jan Bot" is a whole name, but "Bo Ek Host" is one with a word added.
    added = "td" in said or (len(said) > 2 and any(meanings[n] == "dummy_or_name" and said[n] != "ai" for n in (0, -1)))
    marked = not user_name and (added or found & {"dummy", "account"})
    return doubted(who, Unsure.PERSON, text) if odd or marked else who
