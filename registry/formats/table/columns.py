"""The columns of the results table, and the headings that people give them."""

import re

from registry.formats.rows.header import heading_key

_BLANK_MEMBERS = 6
FACTS = ("event", "event_id", "end_date", "start_time", "kind", "boards")
MEMBER_COLUMN = re.compile(r"(id|name|first|last|country)([1-9]\d?)")
UNUSED = "unused"  # a usual column that has no bearing on the awards

COLUMN_CHOICES: tuple[tuple[str, str], ...] = (
    ("place", "Place"),
    *(
        (f"{part}{number}", f"Player {number}: {label}")
        for number in range(1, 9)
        for part, label in (
            ("id", "id"),
            ("name", "name"),
            ("first", "first name"),
            ("last", "surname"),
            ("country", "country"),
        )
    ),
    ("names", "All the players' names in one cell"),
    ("ids", "All the players' ids in one cell"),
    ("countries", "Country of the whole pair or team"),
    ("entrant", "Pair or team number (one row per player)"),
    ("team", "Team name"),
    ("field", "Field: NS or EW, ranked apart"),
    ("direction", "Seat: NS or EW, perhaps ranked together"),
    ("score", "Score"),
    ("disqualified", "Disqualified"),
    ("event", "Event name"),
    ("event_id", "Event id"),
    ("end_date", "End date"),
    ("start_time", "Start time"),
    ("kind", "Kind: pairs, individual or teams"),
    ("boards", "Number of boards"),
)

# Of two headings for one column, the earlier here is the surer.
_HEADINGS = {
    "place": "place finalplace finalrank finalposition overallplace overallrank overallposition rank ranking "
    "position pos placing placement finish plc pl rk rnk overall platz rang plaats plass plats puesto "
    "posicion posizione miejsce classement",
    "event": "event eventname eventtitle tournament tournamentname tourney competition title turnier tournoi",
    "event_id": "eventid eventidentifier eventno eventnumber eventcode eventkey tournamentid tourneyid",
    "end_date": "enddate dateended finishdate lastday ended ends end date eventdate dateplayed playedon "
    "datum fecha data",
    "start_time": "starttime timestarted time",
    "kind": "kind eventkind eventtype type format",
    "boards": "boards boardsplayed totalboards numberofboards noofboards numboards noboards boardcount bds",
    "field": "field",
    "direction": "direction dir nsew seat",
    "team": "team teamname",
    "entrant": "entrant entrantid entrantno entrantnumber entry entryno pairno pairnumber pairid pairnr "
    "teamno teamnumber teamid teamnr pair",
    "names": "names players playernames pairnames members teammembers partnership partners roster",
    "ids": "ids playerids memberids usernames",
    "countries": "countries",
    "score": "score totalscore finalscore percent percentage pct scorepercent result total imps imp vps vp matchpoints",
    "disqualified": "disqualified dq dqd dsq disq disqualification isdisqualified",
    UNUSED: "no nr number points pts mp mps masterpoints wobp award awards prize club section table session "
    "strat flight handicap carryover notes note comment comments remarks email startdate organiser",
}
_COLUMNS = {
    heading: (column, order) for column, headings in _HEADINGS.items() for order, heading in enumerate(headings.split())
}
_PARTS = {
    "id": "id idno idnumber number no nr userid username user login bboid bboname bbousername nationalid "
    "nationalidnumber membership membershipno membershipnumber account",
    "name": "name fullname realname nom naam navn nombre nome",
    "first": "first firstname givenname forename vorname prenom",
    "last": "last lastname surname familyname nachname",
    "country": "country countrycode nation nationality nbo federation land pays",
}
_PART_OF = {word: part for part, spellings in _PARTS.items() for word in spellings.split()}
_WHO = "player|member|spieler|joueur|speler|jugador|partner|p(?=[0-9])"
_MEMBER = re.compile(rf"(?P<who>{_WHO})?(?P<before>\d\d?)?(?P<part>[a-z]*?)(?:{_WHO})?(?P<after>\d\d?)?")
_ORDINALS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5", "six": "6", "a": "1", "b": "2"}
_SPELLED = re.compile(rf"(player|member|name|id)({'|'.join(_ORDINALS)})(name|id|country)?")


def blank_table() -> str:
    """The agreed header row."""
    members = (f"id{n},name{n},country{n}" for n in range(1, _BLANK_MEMBERS + 1))
    others = "event,event_id,end_date,start_time,kind,boards,place,field,team,score,disqualified"
    return ",".join((others, *members)) + "\r\n"


def column_for(heading: str) -> str:
    """Empty if the heading is unknown. A player's column that has no number gets none: "name"."""
    for key in (heading_key(heading), heading_key(heading.partition("(")[0])):
        if column := _COLUMNS[key][0] if key in _COLUMNS else _member_column(key):
            return column
    return ""


def doubt(heading: str) -> int:
    """Lower for a heading that names its column more surely."""
    key = heading_key(heading)
    return _COLUMNS[key][1] if key in _COLUMNS else 0 if MEMBER_COLUMN.fullmatch(key) else 99


def _member_column(key: str) -> str:
    if spelled := _SPELLED.fullmatch(key):
        key = spelled[1] + _ORDINALS[spelled[2]] + (spelled[3] or "")
    match = _MEMBER.fullmatch(key)
    if not match or (match["before"] and match["after"]):
        return ""
    part = _PART_OF.get(match["part"], "") if match["part"] else "name" if match["who"] else ""
    number = (match["before"] or match["after"] or ("2" if match["who"] == "partner" else "")).lstrip("0")
    return part + number if part else ""
