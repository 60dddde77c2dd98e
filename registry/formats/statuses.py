"""An entrant's status, a player's role, and notes in columns of their own. What is not plainly harmless is a doubt."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from registry.formats.cells import NOTHING
from registry.scoring import limits
from registry.scoring.findings import Report
from registry.scoring.lexicon import OUT, PEOPLE, ROLES, Words
from registry.scoring.members import doubted, with_stated_role
from registry.scoring.names import words
from registry.scoring.ranking import Doubt, Entrant, Member, Role, Unsure
from registry.scoring.text import excerpt, quoted

NOT_PLAYERS = {"robot": Role.ROBOT, "robot_or_name": Role.ROBOT, "director": Role.FILL_IN, "fill_in": Role.FILL_IN}
STAND_INS = Words("stand_ins")
_STATUSES, _STAGES = Words("statuses"), Words("stages")
_AMOUNT = re.compile(r"[-+=£$€¥%\s.,:/]*\d[-+=£$€¥%\s.,:/\d]*|=")


@lru_cache(maxsize=1024)
def may_be_out(text: str) -> bool:
    """Whether all that a text says is that someone did not play, is not ranked, or only filled in."""
    return _STATUSES(text) in ("no_show", "unranked") or PEOPLE(text) in NOT_PLAYERS or STAND_INS(text) == "dummy"


@lru_cache(maxsize=1024)
def is_alarming(text: str) -> bool:
    """Whether any word of a text speaks against an award."""
    text = text[: limits.NOTED_LENGTH]
    return bool(
        OUT.within(text)
        or _STATUSES.within(text) & {"against", "no_show", "unranked"}
        or PEOPLE.within(text) & NOT_PLAYERS.keys()
        or STAND_INS.within(text) & {"closed", "dummy"}
        or "non_playing" in ROLES.within(text)
        or "unfinished" in _STAGES.within(text)
    )


@lru_cache(maxsize=1024)
def is_plain(text: str) -> bool:
    """Whether a text is harmless: empty, an amount, a prize, or only words such as "finished"."""
    text = text.strip()
    if not text or (text in NOTHING and text != "?") or _AMOUNT.fullmatch(text[: limits.NOTED_LENGTH]):
        return True
    if len(text) > limits.NOTED_LENGTH or is_alarming(text):
        return False
    if ROLES(text) or "prize" in _STATUSES.within(re.sub(r"(?<=\d)(?=mp|pts)", " ", text.lower())):
        return True
    return bool(said := words(text)) and all(_STATUSES(word) == "plain" or word.isdigit() for word in said)


def unusual(statuses: Sequence[str], amounts: bool = False) -> set[str]:
    """The statuses to act on or to ask about. What nearly all entrants have only means that they played.

    A number is a code that we do not know, unless the column may hold `amounts`.
    """
    counted = Counter(statuses)
    usual = {text for text, count in counted.items() if count > 2 and count * 3 >= len(statuses) * 2}
    unknown = (text for text in counted if not is_plain(text) or (text.isdigit() and not amounts))
    return {text for text in unknown if text not in usual or is_alarming(text)}


def with_statuses(entrants: Sequence[Entrant], statuses: Sequence[str], report: Report) -> list[Entrant]:
    """Acts on each entrant's status, if it is unusual."""
    odd = unusual(statuses)
    return [with_status(e, text, report) if text in odd else e for e, text in zip(entrants, statuses, strict=True)]


def with_status(entrant: Entrant, status: str, report: Report) -> Entrant:
    """Acts on a status that we know, and marks a doubt for any other."""
    if entrant.disqualified:
        return entrant
    if OUT(status):
        report.warning("note-out", where=entrant.where, text=excerpt(status))
        return entrant._replace(disqualified=True)
    members = entrant.members
    if role := NOT_PLAYERS.get(PEOPLE(status)):
        if len(members) == 1:
            return entrant._replace(members=(with_stated_role(members[0], role),))
        if any(who.role is role for who in members):
            return entrant
        if len(members) == 2:  # it may be about either of them, or both
            return entrant._replace(members=tuple(doubted(who, Unsure.PERSON, status, role) for who in members))
    if may_be_out(status) and _STATUSES(status) != "unranked":  # then even the last place matters, for the field's size
        doubt = Doubt(Unsure.ENTRANT, f"it is marked {quoted(status)}")
    else:
        doubt = Doubt(Unsure.NOTE, status[: limits.TEXT_LENGTH])
    return entrant._replace(doubts=(*entrant.doubts, doubt))


def as_note(role: str) -> str:
    """A role such as "npc" as a note for the name, which is where it is acted on. Empty for any other role."""
    return role.strip("()[]") if ROLES(role) in ("non_playing", "captain") or OUT(role) else ""


def in_role(who: Member, role: str) -> Member:
    """The member in a stated role, unless `as_note` takes that role. One that we do not know is a doubt."""
    if not role or as_note(role):
        return who
    if stated := Role.PLAYER if ROLES(role) == "player" else NOT_PLAYERS.get(PEOPLE(role)):
        return with_stated_role(who, stated)
    return who if is_plain(role) else doubted(who, Unsure.NOTE, role[: limits.TEXT_LENGTH])


def as_no_show(entrant: Entrant) -> Entrant:
    """The entrant as one that played no board, and so is not counted."""
    return entrant._replace(members=tuple(with_stated_role(who, Role.NO_SHOW) for who in entrant.members), doubts=())


def as_absent(who: Member, where: str, report: Report) -> Member:
    """The member as one who is listed but played no board, with a warning."""
    name = (who.name or who.id)[: limits.TEXT_LENGTH]
    report.warning("played-no-board", where=where, name=name)
    return with_stated_role(who, Role.ABSENT)
