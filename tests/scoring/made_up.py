"""Small made-up rankings."""

from registry.scoring.awards import score
from registry.scoring.members import member
from registry.scoring.points import plain
from registry.scoring.ranking import Entrant, Kind, Ranking, awards
from registry.scoring.scale import Rules, SpecialTable

SIZES = {Kind.INDIVIDUAL: 1, Kind.PAIRS: 2, Kind.TEAMS: 4}


def entrants(places, kind=Kind.PAIRS, field=""):
    return [
        Entrant(place, tuple(member(f"p{field}{n}x{m}", "Bo Ek") for m in range(SIZES[kind])), f"row {n}", field)
        for n, place in enumerate(places, 2)
    ]


def scored(listed, kind=Kind.PAIRS, boards=18, special=(), found=(), **rules):
    return score(
        Ranking(tuple(listed), kind=kind, boards=boards),
        Rules(**rules),
        SpecialTable(special) if special else None,
        found,
    )


def points(result):
    """Each entrant's, best first."""
    return " ".join(plain(placing.points) for placing in result.placings)


def by_player(result):
    return {award.member.id: plain(award.points) for award in awards(result.placings)}


def located(result):
    return [(finding.code, finding.where) for finding in result.findings]
