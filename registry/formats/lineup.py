"""Several players written in one cell."""

import re

from registry.core import limits
from registry.formats.cells import BadCell, identifier, words
from registry.scoring.members import member
from registry.scoring.ranking import Member
from registry.scoring.text import quoted

_BETWEEN_NAMES = re.compile(r"[&+/;|\r\n]|\s[-–—]\s|\sand\s")
# A plus that starts a piece belongs to it: "+12" is a visitor's number.
_BETWEEN_IDS = re.compile(r"[&/;|,\r\n]|(?<=\w)\+|\s[-–—+]\s|\sand\s")
_LONG_NUMBER = re.compile(r"\s*\d(?:[.,]\d+)?e\+\d\d\s*", re.I)  # whose plus joins no players
_LONGEST = 10_000


def split_names(cell: str, expected: int = 0) -> list[str]:
    if _LONG_NUMBER.fullmatch(cell):
        return [cell]
    names: list[str] = []
    for piece in _BETWEEN_NAMES.split(cell[:_LONGEST].replace("N/A", "")):
        parts = piece.split(",")
        # "Smith, Ann" is one player; "Ann Smith, Bo Lund" are two.
        apart = all(" " in part.strip() for part in parts) or (piece == cell and len(parts) == expected)
        names += parts if apart or len(parts) > 2 else [piece]
    return [name for name in names if name.strip()]


def lineup(cells: tuple[str, str, str]) -> tuple[Member, ...]:
    """The players in a cell of ids, a cell of names and a cell of countries."""
    id_cell, name_cell, country_cell = cells
    ids = _BETWEEN_IDS.split(id_cell, limits.MEMBERS) if words(id_cell) else []
    if _LONG_NUMBER.fullmatch(id_cell):
        ids = [id_cell]
    names = split_names(name_cell, len(ids)) if words(name_cell) else []
    if max(len(ids), len(names)) > limits.MEMBERS or len(name_cell) > _LONGEST:
        raise BadCell("members-count", f"A cell lists too many players. A team has at most {limits.MEMBERS}.")
    ids, names = list(map(identifier, ids)), list(map(words, names))
    if len(ids) == 1 and re.fullmatch(r"\d+(?:[ -]\d+)+", ids[0]) and len(names) > 1:
        ids = re.split("[ -]", ids[0])
    if ids and names and len(ids) != len(names):
        raise BadCell(
            "members-unclear",
            f"We cannot match the ids {quoted(id_cell)} to the names {quoted(name_cell)}. "
            "Put “&” between the players in both cells, or give each player their own columns.",
        )
    size = max(len(ids), len(names))
    countries = [words(piece) for piece in re.split("[/;|+]", country_cell)]
    if len(countries) != size:
        countries = [words(country_cell)] * size
    return tuple(map(member, ids or [""] * size, names or [""] * size, countries))
