"""Names that may be nobody's: a closed account's, a dummy's, or one that is unlike the file's others."""

import re
import unicodedata
from collections import Counter
from operator import eq
from string import ascii_letters, ascii_lowercase, digits

from registry.formats.statuses import STAND_INS
from registry.scoring import limits
from registry.scoring.lexicon import OUT, ROLES, folded, spellings
from registry.scoring.members import StatedMember, doubted, is_only_the_id
from registry.scoring.names import words
from registry.scoring.ranking import Entrant, Member, Role, Unsure

_CLOSED, _DUMMY = {"closed", "closed_or_name", "account"}, {"dummy", "dummy_or_name"}
_SPELLINGS = [*spellings("stand_ins", *_CLOSED, *_DUMMY), "coach", "withdrawn", "disqualified", "player"]
_TELLING = frozenset(form.encode() for word in _SPELLINGS for form in (word, folded(word)))
_ONLY_LETTERS = bytes(byte if byte > 127 or chr(byte) in ascii_lowercase else 32 for byte in range(256))
_IN_NAMES = f"{ascii_letters}{digits} \n.,-_&'’‘`´\"“”·・()[]?\u200c\u200d"
_CAPITAL_WITHIN = re.compile(r"(?<=[a-z])(?=[A-Z])")
_JOINED = ("Bot", "Robo", "Dummy")  # as in "BotNorth"
_FULL_NAME = re.compile(r"\D+[ ,.]\D+")


def with_stand_ins_doubted(entrants: list[Entrant]) -> list[Entrant]:
    names = [who.name or who.id for entrant in entrants for who in entrant.members]
    text = "\n".join(names)
    telling = set(filter(_has_telling_word, set(names))) if _has_telling_word(text) else set()
    signed = {name for name in names if _signs(name) and _is_full(name)} if _signs(text) else set()
    signed = signed if len(signed) * 4 <= len(names) else set()  # or else they are this platform's way
    telling |= signed
    without_ids = [who.name for entrant in entrants for who in entrant.members if not who.id]
    odd = _unlike_the_others(without_ids, names) if without_ids else set()
    if not (telling or odd or any(map(eq, names, names[1:]))):
        return entrants

    def checked(entrant: Entrant) -> Entrant:
        own = [who.name or who.id for who in entrant.members]
        twice = len(own) == 2 and own[0] == own[1] and bool(entrant.members[0].id) == bool(entrant.members[1].id)
        if not twice and telling.isdisjoint(own) and odd.isdisjoint(own):
            return entrant
        # One user name twice is refused, as an id that comes twice.
        return entrant._replace(
            members=tuple(
                _checked(
                    who, (twice and not is_only_the_id(name, who.id)) or (name in odd and not who.id), name in signed
                )
                for who, name in zip(entrant.members, own, strict=True)
            )
        )

    return list(map(checked, entrants))


def _has_telling_word(text: str) -> bool:
    """A quick first look, since most files have none."""
    lower = text.lower()
    if "deleted" in lower or any(map(text.__contains__, _JOINED)):
        return True
    return not _TELLING.isdisjoint(lower.encode(errors="replace").translate(_ONLY_LETTERS).split())


def _signs(text: str) -> str:
    """Those that are no part of any name."""
    rest = text.encode().translate(None, _IN_NAMES.encode()).decode() if text.isascii() else text
    return "".join(sorted(c for c in set(rest) if c not in _IN_NAMES and unicodedata.category(c)[0] not in "LMZ"))


def _unlike_the_others(without_ids: list[str], names: list[str]) -> set[str]:
    """Of the names without an id: any that comes again and again, or is one word or numbered among full names."""
    odd = {name for name, count in Counter(without_ids).items() if count > 2}
    short = [name for name in without_ids if name.lower() != name.upper() and not _is_full(name)]
    if short and sum(map(_is_full, names)) * 3 >= len(names) * 2:
        odd.update(short)
    return odd


def _is_full(name: str) -> bool:
    return bool(_FULL_NAME.fullmatch(name[: limits.TEXT_LENGTH].partition(" (")[0]))


def _checked(who: Member, odd: bool, signed: bool) -> Member:
    if who.role is not Role.PLAYER or any(doubt.code is Unsure.PERSON for doubt in who.doubts):
        return who
    text = (who.name or who.id)[: limits.TEXT_LENGTH]
    said = re.findall(r"[^\s\d]{2,}", " ".join(words(_CAPITAL_WITHIN.sub(" ", text))))
    meanings = [STAND_INS(word) for word in said]
    found, only = set(meanings), all(meanings)
    user_name = not who.name or is_only_the_id(who.name, who.id)
    own_id = bool(who.id) and not user_name
    # A role says that somebody played, but not who it was.
    if (
        "closed" in found
        or "deleted" in text.lower()
        or (found & _CLOSED and (only or "account" in found) and len(said) > 1 and not own_id)
    ):
        return doubted(who, Unsure.PERSON, text, Role.UNNAMED if only and not own_id else None)
    if signed and not user_name:
        who = doubted(who, Unsure.NOTE, _signs(text) or text)
    if isinstance(who, StatedMember):
        return who
    if only and (found & _DUMMY or (user_name and said and " " in text)):
        return doubted(who, Unsure.PERSON, text, None if who.id else Role.FILL_IN)
    if not user_name and len(said) > 2 and (OUT(said[-1]) or ROLES(said[-1]) == "non_playing") and len(said[-1]) > 3:
        return doubted(who, Unsure.NOTE, text.split()[-1])
    # "Jan Bot" is a whole name, but "Bo Ek Host" is one with a word added.
    added = "td" in said or (len(said) > 2 and any(meanings[n] == "dummy_or_name" and said[n] != "ai" for n in (0, -1)))
    marked = not user_name and (added or found & {"dummy", "account"})
    return doubted(who, Unsure.PERSON, text) if odd or marked else who
