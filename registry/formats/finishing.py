"""What holds in every format. It is done to each reading, so that no reader can forget it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from registry.formats.counts import check_title
from registry.formats.notes import with_notes_read
from registry.formats.oddities import check_accounts, check_ties, with_odd_scores_doubted
from registry.formats.places import with_blank_ties
from registry.formats.stand_ins import with_stand_ins_doubted
from registry.scoring import limits
from registry.scoring.doubts import INTERIM, TITLED_PART
from registry.scoring.findings import Report, errors, said_once, too_many_players
from registry.scoring.members import EMPTY_SEAT, is_phantom
from registry.scoring.ranking import Entrant, Member, Reading, Role, is_entrant
from registry.scoring.scale import tied_groups
from registry.scoring.scores import score_values
from registry.scoring.text import excerpt, quoted

# As a fill-in, a phantom keeps its place in the numbering, and those below move up.
PHANTOM_ONLY = (Member("", "Phantom", "", Role.FILL_IN),)
_PLAYER = Role.PLAYER


def finished(reading: Reading) -> Reading:
    report, ranking = Report(), reading.ranking
    if ranking and sum(len(entrant.members) for entrant in ranking.entrants) > limits.PLAYERS:
        report.add(too_many_players().finding)
        ranking = None
    if ranking:
        entrants = _without_phantoms(with_notes_read(ranking.entrants, report))
        entrants = entrants if all([entrant.place for entrant in entrants]) else with_blank_ties(entrants)  # noqa: C419
        unplaced = not any(entrant.place for entrant in entrants) and any(entrant.score for entrant in entrants)
        if unplaced and not any(found.code == "place-invalid" for found in errors(reading.findings)):
            entrants = _ranked_by_score(entrants, report)
        entrants = with_odd_scores_doubted(with_stand_ins_doubted(entrants), report)
        check_accounts(entrants, report)
        if not errors(reading.findings):
            check_ties(entrants, report)
        if not any(found.code in (INTERIM, TITLED_PART) for found in reading.findings):
            check_title(ranking.event, report)
        ranking = replace(ranking, entrants=tuple(entrants))
    return replace(reading, ranking=ranking, findings=tuple(said_once([*reading.findings, *report.findings])))


def _is_phantom(members: Sequence[Member]) -> bool:
    if len(members) == 2 and not members[0].id and is_phantom(members[0].name + members[1].name):
        return True  # "Sit", "Out"
    if not members or members[0].role is not Role.FILL_IN or (len(members) == 1 and members[0].doubts):
        return False
    return all(who.role is Role.FILL_IN and is_phantom(who.name or who.id) for who in members)


def _without_phantoms(entrants: Sequence[Entrant]) -> list[Entrant]:
    kept = []
    for entrant in entrants:
        if entrant.members and entrant.members[0].role is _PLAYER and entrant.members[0].id and entrant.members[-1].id:
            kept.append(entrant)
            continue
        if EMPTY_SEAT in entrant.members:
            seated = entrant._replace(members=tuple(who for who in entrant.members if who != EMPTY_SEAT))
            entrant = entrant if is_entrant(seated) or not seated.members else seated  # "Robots" fills both seats
        phantom = _is_phantom(entrant.members) or (not entrant.members and is_phantom(entrant.team))
        kept.append(entrant._replace(members=PHANTOM_ONLY) if phantom else entrant)
    return kept


def _ranked_by_score(entrants: list[Entrant], report: Report) -> list[Entrant]:
    values = score_values([entrant.score for entrant in entrants])
    fields: dict[str, list[int]] = defaultdict(list)
    for number, (entrant, value) in enumerate(zip(entrants, values, strict=True)):
        if entrant.members and not is_entrant(entrant) and (value is None or entrant.members is PHANTOM_ONLY):
            continue
        if value is not None:
            fields[entrant.field].append(number)
        elif not entrant.disqualified:
            message = f"This entrant has no place, and we cannot be sure what its score, {quoted(entrant.score)}, is."
            report.error(
                "score-invalid",
                message if entrant.score else "This entrant has no place or score.",
                entrant.where,
                text=excerpt(entrant.score),
            )
    for numbers in fields.values():
        for place, tied in tied_groups(numbers, lambda number: -(values[number] or 0)):
            for number in tied:
                entrants[number] = entrants[number]._replace(place=place)
    report.warning("ranked-by-score")
    return entrants
