"""Small made-up files. Every name and id in them is invented."""

from registry.formats.reading import read
from registry.scoring.awards import score
from registry.scoring.ranking import Hints, Kind, Stated, awards
from registry.scoring.scale import Rules

HEADER = "event,end_date,kind,boards,place,id1,name1,id2,name2"
ROWS = [
    "Club Night,2025-03-21,pairs,18,1,11,Zoë Lund,12,Bo Ek",
    "Club Night,2025-03-21,pairs,18,2,13,Cy Näs,14,Di Orr",
    "Club Night,2025-03-21,pairs,18,3,15,Ed Poe,16,Flo Ray",
]
TABLE = "\n".join([HEADER, *ROWS]) + "\n"
PAIRS = [
    (1, [("11", "Zoë Lund"), ("12", "Bo Ek")]),
    (2, [("13", "Cy Näs"), ("14", "Di Orr")]),
    (3, [("15", "Ed Poe"), ("16", "Flo Ray")]),
]


def reading(*lines, **hints):
    return read(("\n".join(lines) + "\n").encode(), Hints(**hints))


def lineups(result):
    return [(e.place, [(who.id, who.name) for who in e.members]) for e in result.ranking.entrants]


def codes(result):
    return [finding.code for finding in result.findings]


def located(result):
    return [(finding.code, finding.where) for finding in result.findings]


def tags(**values):
    return "".join(f"<{tag}>{value}</{tag}>" for tag, value in values.items() if value is not None)


def player(number, **more):
    return tags(PLAYER=tags(PLAYER_NAME=f"Player {number}", NATIONAL_ID_NUMBER=number, **more))


def pair(number, place, *ids, **more):
    return tags(PAIR=tags(PAIR_NUMBER=number, PLACE=place, **more) + "".join(map(player, ids))) + "\n"


def team(number, place, *inside):
    return f'<TEAM TEAM_ID="{number}" TEAM_NAME="Team {number}">{tags(PLACE=place)}{"".join(inside)}</TEAM>\n'


def participants(*entrants):
    return tags(PARTICIPANTS="\n" + "".join(entrants))


def boards(count, *tables, first=1):
    """Each table is the numbers of its NS and EW pairs."""
    lines = "".join(tags(TRAVELLER_LINE=tags(NS_PAIR_NUMBER=n, EW_PAIR_NUMBER=e, SCORE=50)) for n, e in tables)
    return "".join(tags(BOARD=tags(BOARD_NUMBER=first + n) + lines) for n in range(count))


def usebio(*inside, **facts):
    facts = {"EVENT_DESCRIPTION": "Club Night", "DATE": "3/4/2025"} | facts
    return f'<USEBIO Version="1.2"><EVENT>{tags(**facts)}{"".join(inside)}</EVENT></USEBIO>'


TWO_PAIRS = participants(pair(1, 1, 11, 12), pair(2, 2, 13, 14))


def scored(data, kind=Kind.PAIRS, answers={}):  # noqa: B006
    """As 18 boards of that kind, unless the file says otherwise."""
    result = read(data if isinstance(data, bytes) else data.encode())
    assert result.ranking, result.findings
    stated = Stated(kind=result.ranking.kind or kind, boards=result.ranking.boards or 18)
    return score(stated.over(result.ranking), Rules(), found=result.findings, answers=answers)


def paid(data, kind=Kind.PAIRS, field_size=None, **hints):
    """What each person gets for 18 boards, by name or else id, and the findings other than missing ids."""
    result = read(data if isinstance(data, bytes) else data.encode(), Hints(**hints))
    assert result.ranking, result.findings
    scored = score(
        Stated(kind=kind, boards=18, field_size=field_size).over(result.ranking), Rules(), found=result.findings
    )
    points = {award.member.name or award.member.id: award.points // 100 for award in awards(scored.placings)}
    return points, [finding.code for finding in scored.findings if finding.code != "no-id"]
