"""Several players written in one cell."""

import re
from collections.abc import Iterable
from itertools import takewhile

from registry.formats.cells import BadCell, as_written, identifier
from registry.formats.notes import BRACKETED, is_note
from registry.scoring import limits
from registry.scoring.findings import Report
from registry.scoring.lexicon import spellings
from registry.scoring.members import EMPTY_SEAT, member
from registry.scoring.ranking import Member, Role
from registry.scoring.text import excerpt, quoted

_OUTSIDE_NOTES = r"(?![^()\[\]]{0,60}[)\]])"
_BETWEEN_NAMES = re.compile(rf"(?:[&+/;|\r\n、，＆／]|\s[-–—]\s|\sand\s){_OUTSIDE_NOTES}")
_COMMA = re.compile(f",{_OUTSIDE_NOTES}")
# Some of these are in names too, as in "Ortega y Gasset", so they part players only where nothing else does.
_AND = re.compile(rf"\s(?:{'|'.join(spellings('joining', 'and'))}|AND|And|UND|ET)\s")
_PARTICLES = frozenset(spellings("joining", "particle"))
# A plus that starts a piece belongs to it: "+12" is a visitor's number.
_BETWEEN_IDS = re.compile(r"[&/;|,\r\n、，]|(?<=\w)\+|\s[-–—+]\s|\sand\s")
_NOT_APPLICABLE = re.compile(r"\bn/a\b", re.I)
_LONG_NUMBER = re.compile(r"\s*\d(?:[.,]\d+)?e\+\d\d\s*", re.I)  # whose plus joins no players
_EMPTY_SEAT = re.compile(r"^\s*(?:[&+/]|[-–—] )|(?:[&+/]| [-–—])\s*$")
_LONGEST = 10_000
_PARTING = (*"&+/;|\n、＆／", " - ", " – ", " — ", " and ")


def parting_signs(cells: Iterable[str]) -> int:
    """The number of signs that part players: about as many as the players, and far quicker to count."""
    count = "".join(cells).count
    return max(sum(map(count, _PARTING)), count(",") + count("，"))


def split_names(cell: str, expected: int = 0) -> list[str]:
    """The names in a cell. `expected` is the number of ids beside it, which tells whether a comma parts players."""
    if _LONG_NUMBER.fullmatch(cell):
        return [cell]
    cell = _NOT_APPLICABLE.sub("", cell[:_LONGEST])
    pieces = _BETWEEN_NAMES.split(cell)
    names: list[str] = []
    for piece in pieces if len(pieces) > 1 or "," in cell else _AND.split(cell):
        parts = _with_notes_joined(_COMMA.split(piece))
        # "Smith, Ann" is one player; "Ann Smith, Bo Lund" are two. Where ";" parts players, no comma does.
        full = all(" " in BRACKETED.sub("", part).strip() for part in parts)
        apart = full or len(parts) > 2 or (piece == cell and len(parts) == expected)
        names += parts if apart and ";" not in cell else [piece]
    return _with_notes_joined([name for name in names if name.strip()])


def _with_notes_joined(pieces: list[str]) -> list[str]:
    """Joins each note to the name before it: in "Bo Ek - npc", the note is no player."""
    joined = pieces[:1]
    for piece in pieces[1:]:
        if is_note(piece, joined[-1]) or BRACKETED.fullmatch(piece.strip()):
            joined[-1] += f" ({piece.strip(' ()[]')})"
        else:
            joined.append(piece)
    return joined


def with_surname_shared(members: tuple[Member, ...], cell: str, where: str, report: Report) -> tuple[Member, ...]:
    """Reads "Ann & Bob Ray" as Ann Ray and Bob Ray, and "Ray, Ann & Bob" likewise, with a warning."""
    if len(members) < 2 or not ("&" in cell or _AND.search(cell)):
        return members
    shared = list(members)
    for number, who in enumerate(members):
        own = BRACKETED.sub("", who.name).strip()
        if member(who.id, own).role is not Role.PLAYER or not re.fullmatch(r"[^\W\d_]+(?:[-.][^\W\d_]*)*", own):
            continue
        before, after = (_partner(members, number + step) for step in (-1, 1))
        if "," in before:
            name = f"{before.partition(',')[0]}, {who.name}"
        elif " " in after and "," not in after and re.search(rf"{re.escape(who.name)}\s*(?:&|\w+ )", cell):
            _, *middle, last = after.split()
            particles = list(takewhile(lambda word: word.lower() in _PARTICLES, reversed(middle)))
            name = " ".join([who.name, *reversed(particles), last])
        else:
            continue
        shared[number] = who._replace(name=name)
        report.warning("surname-shared", where=where, text=excerpt(name))
    return tuple(shared)


def _partner(members: tuple[Member, ...], number: int) -> str:
    """The name at that position, without its notes. Empty unless a person is there."""
    name = BRACKETED.sub("", members[number].name).strip(" *") if 0 <= number < len(members) else ""
    return name if member("", name).role is Role.PLAYER else ""


def lineup(cells: tuple[str, str, str]) -> tuple[Member, ...]:
    """The players in a cell of ids, a cell of names and a cell of countries."""
    id_cell, name_cell, country_cell = cells
    ids = _BETWEEN_IDS.split(_NOT_APPLICABLE.sub("0", id_cell), limits.MEMBERS) if as_written(id_cell) else []
    if _LONG_NUMBER.fullmatch(id_cell):
        ids = [id_cell]
    names = split_names(name_cell, len(ids)) if as_written(name_cell) else []
    if max(len(ids), len(names)) > limits.MEMBERS or len(name_cell) > _LONGEST:
        raise BadCell("members-count", f"A cell lists too many players. A team has at most {limits.MEMBERS}.")
    if len(ids) == 1 and re.fullmatch(r"\+?\d+(?:(?: +|-)\+?\d+)+", ids[0].strip()) and len(names) > 1:
        ids = re.split(" +|-", ids[0].strip())
    ids, names = list(map(identifier, ids)), list(map(as_written, names))
    if len(names) == 1 and _EMPTY_SEAT.search(name_cell):
        names.insert(0 if _EMPTY_SEAT.match(name_cell) else 1, EMPTY_SEAT.name)
        ids = [*ids, ""] if len(ids) == 1 and names[1] == EMPTY_SEAT.name else ids
    if ids and names and len(ids) != len(names):
        raise BadCell(
            "members-unclear",
            f"We cannot match the ids {quoted(id_cell)} to the names {quoted(name_cell)}. "
            "Put “&” between the players in both cells, or give each player their own columns.",
        )
    size = max(len(ids), len(names))
    countries = [as_written(piece) for piece in re.split("[/;|+]", country_cell)]
    if len(countries) != size:
        countries = [as_written(country_cell)] * size
    return tuple(map(member, ids or [""] * size, names or [""] * size, countries))
