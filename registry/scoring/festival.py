"""Ranks the players of a festival as individuals, by the sum of their best results."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from registry.scoring.following import PLAYED, Listing, as_one
from registry.scoring.members import EMPTY_SEAT, key_of
from registry.scoring.part_scores import PartScores
from registry.scoring.plan import Part, Questions
from registry.scoring.ranking import Entrant, Member, Role, Step, is_entrant
from registry.scoring.scale import tied_groups


def best_results(
    best: int, parts: Sequence[Part], listed: Sequence[Sequence[Listing]], ask: Questions
) -> tuple[list[Entrant], int]:
    """The entrants, best first, and the event's boards. A result that was disqualified does not count."""
    scores = PartScores(range(1, len(parts) + 1), parts, listed, ask)
    boards = [0, *(part.ranking.boards or 0 for part in parts)]
    seats: dict[object, list[tuple[Member, Listing]]] = defaultdict(list)
    for listings in listed:
        for at in listings:
            for seat, who in enumerate(at.entrant.members):
                if who.role is Role.UNNAMED and not who.doubts:
                    if who != EMPTY_SEAT:  # nothing says that two guests are one person
                        seats[at.number, at.position, seat].append((who, at))
                elif who.role in PLAYED or who.doubts:
                    seats[key_of(who.id, who.name)].append((who, at))
    ranked: list[tuple[Decimal, Entrant]] = []
    out, most = [], 0
    for own in seats.values():
        who = as_one([who for who, _ in own])
        played = [at for one, at in own if one.role is who.role or one.role in PLAYED]
        results = [
            (scores.sign * value, boards[at.number], -at.number)  # of equal scores, the longer one counts
            for at in played
            if (value := scores.values[at.number].get(at.position)) is not None
        ]
        results = sorted(results, reverse=True)[:best]
        counted = {-number for _, _, number in results}
        way = tuple([Step(at.number, at.rank, at.entrant.score, at.number in counted) for at in played])
        total = sum([value for value, _, _ in results], Decimal(0))
        score = f"{scores.sign * total + 0:f}" if results else ""
        entrant = Entrant(None, (who,), played[0].where, score=score, disqualified=not results, way=way)
        if not results:
            out.append(entrant)
            continue
        ranked.append((total, entrant))
        if is_entrant(entrant):
            most = max(most, sum([count for _, count, _ in results]))
    placed = [one._replace(place=place) for place, tied in tied_groups(ranked, lambda r: -r[0]) for _, one in tied]
    return placed + out, most
