"""Awards that an opening balance already holds are left out, so that nothing counts twice."""

import datetime as dt
from dataclasses import replace

from registry.intake.records import Records
from registry.models import Organiser
from registry.scoring.awards import place_entrants
from registry.scoring.edits import Change, Edit, Verb, apply_edits
from registry.scoring.ranking import Ranking, Role
from registry.scoring.scale import Scale


def leave_out_counted(
    organiser: Organiser, ranking: Ranking, scale: Scale, day: dt.date
) -> tuple[Ranking, list[Change]]:
    """Decides afresh, since the date, the ids or the opening balances may have changed."""
    entrants = tuple(
        entrant._replace(
            members=tuple(m._replace(role=Role.PLAYER) if m.role is Role.COUNTED else m for m in entrant.members)
        )
        for entrant in ranking.entrants
    )
    edits = [
        Edit(Verb.COUNTED, placing.number, placing.entrant.members.index(who))
        for who, placing, _ in Records(organiser).already_counted(place_entrants(entrants, scale), day)
    ]
    ranking, made = apply_edits(replace(ranking, entrants=entrants), edits)
    return ranking, [change for _, change in made]
