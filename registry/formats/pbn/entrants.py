"""The entrants in a PBN file's TotalScoreTable."""

import re
from itertools import zip_longest
from typing import NamedTuple

from registry.formats.cells import BadCell, whole_number
from registry.formats.lineup import parting_signs, report_shared, split_names, with_surname_shared
from registry.formats.pbn.syntax import Tag, columns, records
from registry.formats.places import Standing, are_several_rankings, ranked_apart, restart, standing, with_blank_ties
from registry.formats.statuses import as_no_show, unusual, with_status
from registry.scoring import limits
from registry.scoring.findings import Report, Unreadable, too_many_cells, too_many_entrants, too_many_players
from registry.scoring.lexicon import ROLES
from registry.scoring.members import EMPTY_SEAT, member
from registry.scoring.ranking import Entrant, Kind, Member
from registry.scoring.text import clean, excerpt

_BETWEEN_NAMES = re.compile(r"(?:^| )[-–](?= |$)")
_SCORES = (
    "totalpercentage",
    "totalscorevp",
    "totalscoreimp",
    "totalscoremp",
    "totalscore",
    "totalvp",
    "totalimp",
    "totalmp",
    "percentage",
    "score",
    "vp",
    "imp",
)
_STATUSES = ("status", "note", "notes", "remark", "remarks", "comment")
_PARTNERSHIP = re.compile(r"([^:;]+): *([^:]+(?:;| - )[^:]+)")
_SIGNS = (
    (Kind.TEAMS, {"teamid", "teamname", "roster", "rosterdetails"}),
    (Kind.PAIRS, {"pairid", "memberid2"}),
    (Kind.INDIVIDUAL, {"playerid"}),
)


class Entry(NamedTuple):
    entrant: Entrant
    number: str  # by which the score tables know it
    section: str
    boards: str
    rounds: str


def kind_by_columns(table: Tag) -> Kind | None:
    names = set(columns(table))
    return next((kind for kind, signs in _SIGNS if signs & names), None)


def read_entries(table: Tag, kind: Kind | None, report: Report) -> list[Entry]:
    names = columns(table)
    if "rank" not in names and not set(names) & set(_SCORES):
        raise Unreadable("no-ranking", "The file has neither places nor scores. Export it again with the ranking.")
    id_columns = [f"memberid{n}" for n in range(1, limits.MEMBERS + 1) if f"memberid{n}" in names]
    entries, statuses, players, signs = [], [], 0, 0
    score = next((name for name in _SCORES if name in names), "")
    for count, (line, row) in enumerate(records(table), 1):
        if count > limits.ENTRANTS:
            raise too_many_entrants(f"line {line}")
        if count * len(names) > limits.CELLS:
            raise too_many_cells()
        signs += parting_signs([row.get("roster") or row.get("names", "")])
        if signs > limits.PLAYERS:
            raise too_many_players()
        row = _with_partnership_named(row, kind)
        if entrant := _entrant(row, id_columns or ["memberid"], score, f"line {line}", report):
            statuses.append(clean(next(filter(None, map(row.get, _STATUSES)), "")))
            if kind is Kind.PAIRS and len(entrant.members) > 2 and ";" in row.get("names", ""):
                report.question("members-unclear", where=entrant.where)
            number = row.get("teamid") or row.get("pairid") or row.get("playerid", "")
            counts = row.get("nrboards", ""), row.get("nrrounds", "")
            entries.append(Entry(entrant, number, row.get("section", ""), *counts))
            players += len(entrant.members)
            if players > limits.PLAYERS:
                raise too_many_players()
    odd, counted = unusual(statuses), any(whole_number(entry.boards) for entry in entries)
    entrants = [as_no_show(e.entrant) if counted and e.boards == "0" else e.entrant for e in entries]
    entrants = [with_status(e, text, report) if text in odd else e for e, text in zip(entrants, statuses, strict=True)]
    tied = with_blank_ties(entrants)
    entries = _with_fields([entry._replace(entrant=entrant) for entry, entrant in zip(entries, tied, strict=True)])
    _check_one_ranking(entries, report)
    return entries


def detailed_member(details: str, country: str = "") -> Member:
    """From "id,Surname,First"."""
    written_id, _, name = details.partition(",")
    last, _, first = name.rpartition(",") if "," in name else (name, "", "")
    return member(clean(written_id), clean(f"{first.strip()} {last.strip()}"), country)


def _with_partnership_named(row: dict[str, str], kind: Kind | None) -> dict[str, str]:
    """A pair's or a team's own name is no player's, whether it is under `Name` or before the players' names."""
    players, name = row.get("roster") or row.get("names", ""), row.get("name", "")
    if name and not players and kind is Kind.PAIRS:
        players, name = name, ""
        row = row | {"names": players, "name": ""}
    if players.count(":") == 1 and (match := _PARTNERSHIP.fullmatch(players)) and not ROLES(match[1]):
        name, row = match[1], row | {"roster" if row.get("roster") else "names": match[2]}
    return {"teamname": name} | row if name and (players or row.get("rosterdetails")) else row


def _entrant(
    row: dict[str, str], id_columns: list[str], score_column: str, where: str, report: Report
) -> Entrant | None:
    rank, stands = row.get("rank", ""), Standing()
    try:
        stands = standing("" if rank == "0" else rank)
    except BadCell as fault:
        report.error(fault.code, str(fault), where, text=excerpt(rank))
    members, made = with_surname_shared(_members(row, id_columns), row.get("names", ""))
    report_shared(made, where, report)
    team, score = clean(row.get("teamname", "")), clean(row.get(score_column, ""))
    if not (members or stands.place or team or score.strip("0.,")):
        return None  # a nameless entrant with a place did play: the checks ask who it is
    return Entrant(
        stands.place, members, where, clean(row.get("direction", "")) or stands.seat, team, score, stands.out
    )


def _members(row: dict[str, str], id_columns: list[str]) -> tuple[Member, ...]:
    country = clean(row.get("countryioc") or row.get("countryiso") or row.get("country", ""))
    if details := row.get("rosterdetails"):
        found = [detailed_member(piece, country) for piece in details.split("|") if piece]
    else:
        written = row.get("roster") or row.get("names", "")
        names = _BETWEEN_NAMES.split(written) if written else [row.get("name", "")]
        seats = max(len(names), written.count(";") + 1)
        if written and len(names) == 1 and not re.fullmatch("[^;]*; *| *;[^;]*", written):
            names = split_names(written, len(id_columns))
        elif len(names) == 1:
            names = written.split(";") if written else names
        ids = [row.get(column, "") for column in id_columns]
        found = [member(clean(i), clean(name), country) for i, name in zip_longest(ids, names, fillvalue="")]
        if seats == 2 and any(who.id or who.name for who in found):
            found[:2] = [who if who.id or who.name else EMPTY_SEAT for who in found[:2]]
    return tuple(who for who in found if who.id or who.name)


def _with_fields(entries: list[Entry]) -> list[Entry]:
    """East-West is written in the scorer's language, so it is known as the seat that is not North-South."""
    seats = {e.entrant.field: re.sub(r"\W", "", e.entrant.field).upper() for e in entries}
    kinds = set(seats.values())
    if len(kinds) == 2 and "" not in kinds and (north := kinds & {"NS", "NZ", "NORTHSOUTH"}):
        apart = [e.entrant._replace(field="NS" if seats[e.entrant.field] in north else "EW") for e in entries]
        if ranked_apart(apart):
            return [entry._replace(entrant=entrant) for entry, entrant in zip(entries, apart, strict=True)]
    return [entry._replace(entrant=entry.entrant._replace(field="")) for entry in entries]


def _check_one_ranking(entries: list[Entry], report: Report) -> None:
    for field in sorted({entry.entrant.field for entry in entries}):
        placed = [entry for entry in entries if entry.entrant.field == field and entry.entrant.place]
        places = [entry.entrant.place or 0 for entry in placed]
        if restart(places) or are_several_rankings(places, [entry.section for entry in placed]):
            message = "The file ranks its sections apart. Export it with one overall ranking."
            report.error("places-restart", message)
            return
