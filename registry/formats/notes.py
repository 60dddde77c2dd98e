"""Notes that people write into names: "(npc)", "[DQ]", "(SWE)", "(12345)" or "*".

A note that we know is acted on, and leaves the name. Any other is a doubt, unless most of the file's names have one.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from registry.formats.statuses import NOT_PLAYERS, STAND_INS, is_alarming, is_plain
from registry.scoring import limits
from registry.scoring.countries import country_code
from registry.scoring.findings import Report
from registry.scoring.lexicon import OUT, PEOPLE, ROLES, Words, folded
from registry.scoring.members import StatedMember, account_key, doubted, is_only_the_id, member, real_id
from registry.scoring.ranking import Doubt, Entrant, Member, Role, Unsure
from registry.scoring.text import excerpt

BRACKETED = re.compile(r"[(\[（【]([^()\[\]（）【】]*)[)\]）】]")
_STARRED = re.compile(r"\*([^\W\d]{2,})\*")
# Without brackets, only what can be no part of a name: "Bo Ek, coach", "Coach: Bo Ek" and "Bo Ek npc".
_BARE = re.compile(r"(?:[,:]| [-–] ) *([^,:]+)$|^([^,:]+): *|(?:^| )(npc|dq|dsq)(?= |$)", re.I)
_MARKS = "*†‡^§°#!✝"
_SIGNS = ("(", "[", "（", "【", ",", ":", " - ", " – ", "td ", "wd ", "sub ", "npc", "dq", "dsq", *_MARKS)
# After a whole name: "Bo Ek TD" and "Bo Ek no show". Before one: "TD Bo Ek".
_TAIL = re.compile(
    r"(\S+(?: \S+)*? [^\Wa-z\d][^\s,]*)(?:,| [-–])? ([A-Z][A-Z./]{1,11}|[a-z][^A-Z]*|(?<=, )[a-z].*|(?<= [-–] ).+)"
)
_HEAD = re.compile(r"(TD|DQ|WD|SUB) (\S+ .+)")
_MAY_HAVE_TAIL = re.compile(r" (?:[A-Z][A-Z./]+|[a-z][^A-Z\n]{0,60}+)\n")
_CAPITALS = re.compile(r"\b[A-Z]{2,}\b")
_SUFFIXES = Words("suffixes")
_ID = re.compile(r"(?:#|(?:id|no|nr)[.: ]*)?([A-Za-z]{0,4}\d{3,})", re.I | re.A)


def is_note(text: str, beside: str) -> bool:
    """Whether a word without brackets is surely a note. Beside half a name, it may be the other half: "Ali, Koç"."""
    if folded(text) in ("npc", "dq", "dsq"):
        return True
    return (OUT(text) or ROLES(text)) not in ("", "player") and len(folded(text)) > 2 and " " in beside.strip()


def with_notes_read(entrants: Sequence[Entrant], report: Report) -> Sequence[Entrant]:
    """Takes the notes out of names and ids. It acts on those that we know, and marks a doubt for any other."""
    if not _may_have_notes(_texts(entrants)):
        return entrants
    usual = _usual_in(entrants)
    return [_entrant_with_notes_read(e, usual, report) if _may_have_notes(_texts([e])) else e for e in entrants]


class _Usual(NamedTuple):
    """What most of a file's names have. That is no note on any one of them, but a club or a surname in capitals."""

    brackets: bool
    capitals: bool
    team_brackets: bool


def _usual_in(entrants: Sequence[Entrant]) -> _Usual:
    def is_usual(pattern: re.Pattern[str], texts: list[str], share: int) -> bool:
        count = sum(1 for text in texts if pattern.search(text[: limits.NOTED_LENGTH]))
        return count > 2 and count * share > len(texts)

    names, teams = [who.name for e in entrants for who in e.members], [e.team for e in entrants]
    return _Usual(is_usual(BRACKETED, names, 2), is_usual(_CAPITALS, names, 4), is_usual(BRACKETED, teams, 2))


def _texts(entrants: Sequence[Entrant]) -> str:
    texts = [f"{who.id}\n{who.name}" for e in entrants for who in e.members]
    return "\n".join(texts + [e.team for e in entrants if e.team])


def _may_have_notes(text: str) -> bool:
    """A quick first look, since few names have a note."""
    return any(map(text.lower().__contains__, _SIGNS)) or bool(_MAY_HAVE_TAIL.search(text + "\n"))


def _entrant_with_notes_read(entrant: Entrant, usual: _Usual, report: Report) -> Entrant:
    split = [_member_without_notes(who, usual) for who in entrant.members]
    team, team_notes = _without_notes(entrant.team)
    outs = [note for note in (*team_notes, *(note for _, notes in split for note in notes)) if OUT.within(note)]
    if outs:
        report.warning("note-out", where=entrant.where, text=excerpt(outs[0]))
        entrant = entrant._replace(disqualified=True, team=team if any(map(OUT.within, team_notes)) else entrant.team)
    elif unknown := [note for note in team_notes if _is_unknown(note, usual.team_brackets) and not _is_label(note)]:
        entrant = entrant._replace(doubts=(*entrant.doubts, *(Doubt(Unsure.NOTE, note) for note in unknown)))
    # Someone who is listed as a player and again as the captain or the coach did play.
    officials = [any(ROLES(note) in ("captain", "non_playing") for note in notes) for _, notes in split]
    playing = {account_key(who) for (who, _), official in zip(split, officials, strict=True) if not official}
    members = [
        _acted_on(who, notes, written.name, len(split), usual, entrant.where, report)
        for written, (who, notes), official in zip(entrant.members, split, officials, strict=True)
        if not (official and account_key(who) in playing)
    ]
    return entrant._replace(members=tuple(members))


def _without_notes(text: str) -> tuple[str, list[str]]:
    """The text without its notes, and the notes."""
    notes: list[str] = []

    def taken(match: re.Match[str]) -> str:
        note = match[match.lastindex or 0]
        if match.re is not BRACKETED and not is_note(note, match.string.replace(match[0], "")):
            return match[0]
        known = ROLES(note) or OUT(note) or country_code(note)
        notes.extend(filter(None, map(str.strip, [note] if known else re.split("[,;/]", note))))
        return " "

    # A longer text is refused later. The search for notes in it would take the square of its length.
    if not text or len(text) > limits.NOTED_LENGTH or not _may_have_notes(text):
        return text, notes
    bare = text
    for pattern in (BRACKETED, _STARRED, _BARE):
        bare = pattern.sub(taken, bare).strip()
    # A mark within a word is part of it.
    marks = [mark for mark in _MARKS if mark in bare and (mark == "*" or mark in (bare[0], bare[-1]))]
    if marks and not bare.lstrip("#").isdigit():
        notes += marks
        bare = bare.replace("*", " ").strip(_MARKS)
    return (" ".join(bare.split()) if bare != text or notes else text), notes


def _is_label(note: str) -> bool:
    """Whether a note is part of a team's name, as in "Oaks (B)", "Oaks (2)" and "Oaks (SWE)"."""
    return (len(note) == 1 and note.isalpha()) or note.isdigit() or bool(country_code(note))


def _is_unknown(note: str, usual: bool) -> bool:
    """Whether to ask about a note. Where brackets are `usual`, only a mark or an alarming word is asked about."""
    return is_alarming(note) or note in _MARKS if usual else note.isdigit() or not is_plain(note)


def _without_tail(who: Member, usual: _Usual) -> tuple[Member, list[str]]:
    """Takes a word that we know off either end of a whole name. Any other stays in the name, with a doubt."""
    if len(who.name) > limits.NOTED_LENGTH or who.name.isupper():
        return who, []
    if match := _HEAD.fullmatch(who.name):
        tail, name = match.groups()
    elif match := _TAIL.fullmatch(who.name):
        name, tail = match.groups()
    else:
        return who, []
    surname = tail.isupper() and usual.capitals and len(tail) > 2
    if PEOPLE(tail) in NOT_PLAYERS and not surname and not isinstance(who, StatedMember):
        return doubted(who._replace(name=name), Unsure.PERSON, tail, NOT_PLAYERS[PEOPLE(tail)]), []  # or initials
    if OUT(tail) or (ROLES(tail) and not surname and len(tail) > 2):
        return who._replace(name=name), [tail]
    plain = (
        _SUFFIXES(tail)
        or len(tail) == 1
        or (tail.isupper() and (usual.capitals or (len(tail) > 2 and country_code(tail)) or "." in tail))
    )
    return who if plain or PEOPLE(tail) in NOT_PLAYERS else doubted(who, Unsure.NOTE, tail), []


def _member_without_notes(who: Member, usual: _Usual) -> tuple[Member, list[str]]:
    """The member without the notes in their name and id, and the notes."""
    (name, notes), (player_id, id_notes) = _without_notes(who.name), _without_notes(who.id)
    user_name = is_only_the_id(who.name, who.id)
    # An id is changed only for a note that we know: otherwise it would be another account.
    if not all(ROLES(note) or OUT(note) or (note in _MARKS and player_id.isdigit()) for note in id_notes):
        if not user_name or who.id[:-1] == player_id:
            for note in id_notes:
                who = doubted(who, Unsure.NOTE, note) if note in "*†‡" or is_alarming(note) else who
        player_id, id_notes = who.id, []
        name, notes = (who.name, []) if user_name else (name, notes)
    if (name, player_id) != (who.name, who.id) and (name or player_id or notes):
        bare = member(player_id, name, who.country)
        if isinstance(who, StatedMember) or who.role is not Role.PLAYER:
            who = who._replace(id=bare.id, name=bare.name)
        else:  # what is left may be a word such as "Robot"
            who = bare._replace(doubts=who.doubts + bare.doubts)
    who, tail = (who, []) if user_name or who.role is not Role.PLAYER else _without_tail(who, usual)
    return who, list(dict.fromkeys(notes + id_notes + tail))


def _is_country(note: str, usual: _Usual) -> bool:
    """Whether a note is a country. Two letters on a lone name, such as "NR", are likelier to be a status."""
    code = note.isupper() and (len(note) == 3 or usual.brackets)
    return bool(country_code(note)) and not (PEOPLE(note) or STAND_INS(note)) and (len(note) > 3 or code)


def _acted_on(
    who: Member, notes: list[str], written: str, listed: int, usual: _Usual, where: str, report: Report
) -> Member:
    """The member as their notes make them. `written` is their name in the file, and `listed` the entrant's size."""
    for note in notes:
        role, called = ROLES(note), excerpt(who.name or who.id)
        plays = role in ("player", "visiting") or (role or ROLES(note.split()[0])) == "substitute"  # or "sub for Bo"
        overruled = isinstance(who, StatedMember) and (role or PEOPLE(note) in NOT_PLAYERS)
        if plays or overruled or OUT.within(note) or who.role is not Role.PLAYER:
            continue
        if role == "captain":
            if listed > 4 or listed == 3:
                who = doubted(who, Unsure.CAPTAIN, note)
        elif role == "non_playing" or (not role and "non_playing" in ROLES.within(note)):
            report.warning("non-playing", where=where, text=called, note=excerpt(note))
            who = who._replace(role=Role.ABSENT)
        elif _is_country(note, usual):
            who = who._replace(country=who.country or note)
        elif PEOPLE(note) in NOT_PLAYERS:
            report.warning("note-role", where=where, text=called, note=excerpt(note))
            who = who._replace(role=NOT_PLAYERS[PEOPLE(note)])
        elif (match := _ID.fullmatch(note)) and who.id in ("", real_id(match[1])):
            if not who.id and real_id(match[1]):
                report.warning("note-id", where=where, text=excerpt(match[1]), beside=called)
            who = who._replace(id=real_id(match[1]))
        else:
            if _is_unknown(note, usual.brackets) and _SUFFIXES(note) != "suffix":
                who = doubted(who, Unsure.NOTE, note)
            if note not in _MARKS and not who.id:  # it may be all that tells two people of one name apart
                who = who._replace(name=written if len(notes) == 1 else f"{who.name} ({note})".strip())
    return who
