"""Notes that people write into names: "(npc)", "[DQ]", "(SWE)", "(12345)" or "*"."""

import re
from collections.abc import Sequence
from functools import lru_cache

from registry.core import limits
from registry.scoring.countries import country_code
from registry.scoring.findings import Report
from registry.scoring.lexicon import OUT, PEOPLE, ROLES, folded
from registry.scoring.members import account_key, member, real_id
from registry.scoring.ranking import Entrant, Member, Role
from registry.scoring.text import quoted

BRACKETED = re.compile(r"[(\[（【]([^()\[\]（）【】]*)[)\]）】]")
_STARRED = re.compile(r"\*([^\W\d]{2,})\*")
# Without brackets, only what can be no part of a name: "Bo Ek, coach", "Coach: Bo Ek" and "Bo Ek npc".
_BARE = re.compile(r"(?:[,:]| [-–] ) *([^,:]+)$|^([^,:]+): *|(?:^| )(npc|dq|dsq)(?= |$)", re.I)
_SIGNS = re.compile(r"\(|\[|（|【|\*|,|:| [-–] |npc|ds?q")
_ID = re.compile(r"(?:#|(?:id|no|nr)[.: ]*)?([A-Za-z]{0,4}\d{3,})", re.I | re.A)
_NOT_PLAYERS = {"robot": Role.ROBOT, "director": Role.FILL_IN, "fill_in": Role.FILL_IN}


def is_note(text: str, beside: str) -> bool:
    """Whether a word without brackets is surely a note. Beside half a name, it may be the other half: "Ali, Koç"."""
    if folded(text) in ("npc", "dq", "dsq"):
        return True
    return (OUT(text) or ROLES(text)) not in ("", "player") and len(folded(text)) > 2 and " " in beside.strip()


def with_notes_read(entrants: Sequence[Entrant], report: Report) -> Sequence[Entrant]:
    if not _may_have_notes(_texts(entrants)):
        return entrants
    return [_entrant(entrant, report) if _may_have_notes(_texts([entrant])) else entrant for entrant in entrants]


def _texts(entrants: Sequence[Entrant]) -> str:
    return "\n".join([text for e in entrants for who in e.members for text in who[:2]] + [e.team for e in entrants])


def _may_have_notes(text: str) -> bool:
    return bool(_SIGNS.search(text.lower()))


def report_out(note: str, where: str, report: Report) -> None:
    message = f"This entrant is marked {quoted(note)}, so it earns nothing and those below move up."
    report.warning("note-out", message, where)


def _entrant(entrant: Entrant, report: Report) -> Entrant:
    split = [_split(who) for who in entrant.members]
    team, team_notes = _apart(entrant.team)
    outs = [note for note in (*team_notes, *(note for _, notes in split for note in notes)) if OUT.within(note)]
    if outs:
        report_out(outs[0], entrant.where, report)
        entrant = entrant._replace(disqualified=True, team=team if any(map(OUT.within, team_notes)) else entrant.team)
    # Someone who is listed as a player and again as the captain or the coach did play.
    officials = [any(ROLES(note) in ("captain", "non_playing") for note in notes) for _, notes in split]
    playing = {account_key(who) for (who, _), official in zip(split, officials, strict=True) if not official}
    members = [
        _noted(who, notes, written.name, len(split), entrant.where, report)
        for written, (who, notes), official in zip(entrant.members, split, officials, strict=True)
        if not (official and account_key(who) in playing)
    ]
    return entrant._replace(members=tuple(members))


def _apart(text: str) -> tuple[str, list[str]]:
    """The text without its notes, and those."""
    notes: list[str] = []

    def taken(match: re.Match[str]) -> str:
        note = match[match.lastindex or 0]
        if match.re is not BRACKETED and not is_note(note, match.string.replace(match[0], "")):
            return match[0]
        notes.extend(filter(None, map(str.strip, [note] if _is_known(note) else re.split("[,;/]", note))))
        return " "

    # A longer text is refused later. The search for notes in it would take the square of its length.
    if not text or len(text) > limits.NOTED_LENGTH or not _may_have_notes(text):
        return text, notes
    bare = BRACKETED.sub(taken, text).strip()
    if _may_have_notes(bare):
        bare = _BARE.sub(taken, _STARRED.sub(taken, bare).strip())
    if "*" in bare:
        notes.append("*")
    return (" ".join(bare.replace("*", " ").split()) if bare != text or notes else text), notes


@lru_cache(maxsize=256)
def _is_known(note: str) -> bool:
    return bool(ROLES(note) or OUT(note) or country_code(note))


def _split(who: Member) -> tuple[Member, list[str]]:
    (name, notes), (player_id, id_notes) = _apart(who.name), _apart(who.id)
    # An id is changed only for a note that we know: otherwise it would be another account.
    if not all(ROLES(note) or OUT(note) for note in id_notes):
        player_id, id_notes = who.id, []
    if (name, player_id) == (who.name, who.id) or not (name or player_id or notes):
        return who, []
    bare = member(player_id, name, who.country)
    return (bare if who.role is Role.PLAYER else bare._replace(role=who.role)), list(dict.fromkeys(notes + id_notes))


def _noted(who: Member, notes: list[str], written: str, listed: int, where: str, report: Report) -> Member:
    for note in notes:
        role, called = ROLES(note), quoted(who.name or who.id)
        if not role and ROLES(note.split()[0]) == "substitute":  # "sub for Bo"
            continue
        if role in ("player", "substitute") or OUT.within(note) or who.role is not Role.PLAYER:
            continue
        if role == "captain":
            if listed > 4:
                message = f"{called} is marked as captain. We take it that they played. If not, write “npc” instead."
                report.warning("captain", message, where)
        elif role == "non_playing" or (not role and "non_playing" in ROLES.within(note)):
            report.warning("non-playing", f"{called} is marked {quoted(note)}, and so earns nothing.", where)
            who = who._replace(role=Role.ABSENT)
        elif country_code(note) and (len(note) > 3 or note.isupper()) and note != "TD":
            who = who._replace(country=who.country or note)
        elif PEOPLE(note) in _NOT_PLAYERS:
            report.warning("note-role", f"{called} is marked {quoted(note)}, and so earns nothing.", where)
            who = who._replace(role=_NOT_PLAYERS[PEOPLE(note)])
        elif (match := _ID.fullmatch(note)) and who.id in ("", real_id(match[1])):
            if not who.id and real_id(match[1]):
                report.warning("note-id", f"We take the {quoted(match[1])} beside {called} for their id.", where)
            who = who._replace(id=real_id(match[1]))
        else:
            message = f"{called} has the note {quoted(note)}, which we do not know. They earn like any player."
            report.warning("note-unknown", message, where)
            if note != "*" and not who.id:  # it may be all that tells two people of one name apart
                who = who._replace(name=written if len(notes) == 1 else f"{who.name} ({note})".strip())
    return who
