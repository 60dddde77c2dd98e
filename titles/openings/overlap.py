"""Awards that an opening balance already holds are left out, so that nothing counts twice."""

import datetime as dt
from dataclasses import replace

from registry.intake.records import Records
from registry.models import Organiser
from registry.scoring.awards import place_entrants
from registry.scoring.edits import Change, Edit, Verb, apply_edits
from registry.scoring.ranking import Entrant, Ranking, Role
from registry.scoring.scale import Scale


def _paid_again(entrant: Entrant) -> Entrant:
    members = (who._replace(role=Role.PLAYER) if who.role is Role.COUNTED else who for who in entrant.members)
    return entrant._replace(members=tuple(members))


def leave_out_counted(
    organiser: Organiser, ranking: Ranking, scale: Scale, day: dt.date, records: Records | None = None
) -> tuple[Ranking, list[Change]]:
    """Decides afresh, since the date, the ids or the opening balances may have changed."""
    if any(who.role is Role.COUNTED for entrant in ranking.entrants for who in entrant.members):
        ranking = replace(ranking, entrants=tuple(map(_paid_again, ranking.entrants)))
    records = records or Records(organiser)
    edits = [
        Edit(Verb.COUNTED, placing.number, placing.entrant.members.index(who))
        for who, placing, _ in records.already_counted(place_entrants(ranking.entrants, scale), day)
    ]
    ranking, made = apply_edits(ranking, edits)
    return ranking, [change for _, change in made]
