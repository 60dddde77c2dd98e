"""Everyone whom a file names but who can earn nothing, with the reason."""

from collections import defaultdict
from typing import NamedTuple

from registry.scoring.awards import is_entrant
from registry.scoring.edits import label
from registry.scoring.members import is_phantom
from registry.scoring.ranking import Ranking, Role

_ROWS_LISTED = 20
_REASONS = {
    Role.ROBOT: "a robot",
    Role.FILL_IN: "a fill-in",
    Role.UNNAMED: "no named player",
    Role.ABSENT: "did not play",
    Role.NO_SHOW: "played no board",
}


class LeftOut(NamedTuple):
    who: str
    reason: str
    where: str

    def __str__(self) -> str:
        return f"{self.who} ({self.where}): {self.reason}"


def left_out(ranking: Ranking) -> list[LeftOut]:
    """A robot that sits in many seats is listed once."""
    rows: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for entrant in ranking.entrants:
        for who in entrant.members:
            if who.role in _REASONS:
                phantom = who.role is Role.FILL_IN and is_phantom(who.name or who.id)
                reason = "a phantom" if phantom else _REASONS[who.role]
                reason += "" if is_entrant(entrant) else ", so the entry is not counted and those below move up"
                rows[label(who), reason][entrant.where] = None
    return [LeftOut(who, reason, _listed(list(where))) for (who, reason), where in rows.items()]


def _listed(rows: list[str]) -> str:
    more = f", and {len(rows) - _ROWS_LISTED:,} more" if len(rows) > _ROWS_LISTED else ""
    return ", ".join(rows[:_ROWS_LISTED]) + more
