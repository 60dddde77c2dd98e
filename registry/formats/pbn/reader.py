"""PBN files that have a ranking: their events, the entrants in a TotalScoreTable, and what the ScoreTables show."""

import datetime as dt
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, zip_longest
from typing import NamedTuple

from registry.formats import dates, facts
from registry.formats.cells import keyword, parsed, read_boards, read_kind, unless_bad, whole_number
from registry.formats.lineup import parting_signs, split_names, with_surname_shared
from registry.formats.pbn.syntax import Game, Tag, columns, games, records
from registry.formats.places import (
    WrittenPlace,
    ranked_by_groups,
    starts_again,
    with_blank_ties,
    with_directions_settled,
    written_place,
)
from registry.formats.source import SourceFile
from registry.formats.statuses import as_absent, as_no_show, with_statuses
from registry.scoring import limits
from registry.scoring.doubts import BOARDS, FIELD_SIZE
from registry.scoring.findings import Report, Unreadable, cut_off, too_many_cells, too_many_entrants, too_many_players
from registry.scoring.lexicon import ROLES
from registry.scoring.members import EMPTY_SEAT, account_key, doubted, member
from registry.scoring.ranking import Entrant, Hints, Kind, Member, Ranking, Reading, Role, Unsure
from registry.scoring.scores import unit_named
from registry.scoring.text import clean

_RANKING = "totalscoretable"
_NO_SPACES = str.maketrans("", "", " \t\n")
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


class PbnEntrant(NamedTuple):
    """An entrant, with its row of the table."""

    entrant: Entrant
    row: dict[str, str]

    @property
    def number(self) -> str:
        """The number by which the score tables know it."""
        return self.row.get("teamid") or self.row.get("pairid") or self.row.get("playerid", "")


def read(source: SourceFile) -> Iterator[Reading]:
    events = _events(games(source.text()))
    if not events:
        message = "This PBN file has hands, but no ranking. Export the final results from the scoring program."
        raise Unreadable("no-ranking", message)
    if len(events) > 1 and not source.many:
        named = events[: facts.EVENTS_NAMED + 1]
        raise facts.several_events([(_facts(e, Report(), source.hints), f"line {e[0][_RANKING].line}") for e in named])
    yield from facts.each_event(events, partial(_read_event, hints=source.hints))


def _text(game: Game, name: str) -> str:
    """A tag's value. Empty if it is missing, or has question marks for what is unknown."""
    text = clean(game[name].value) if name in game else ""
    return "" if text in ("?", "-", "#", "##") or ("date" in name and "?" in text) else text


def _events(all_games: list[Game]) -> list[list[Game]]:
    """The games of each event, starting with the one that has its ranking."""
    events: list[list[Game]] = []
    before: list[Game] = []
    for game in all_games:
        ranked = _RANKING in game and game[_RANKING].data.strip()
        if not ranked:
            (events[-1] if events else before).append(game)
        elif events and _runs_on(events[-1][0], game):
            later = _text(game, "date") >= _text(events[-1][0], "date") or not _text(game, "date")
            events[-1].insert(0 if later else len(events[-1]), game)
        elif events and all(_text(game, name) == _text(events[-1][0], name) for name in ("event", "date")):
            events[-1].append(game)
        else:
            events.append([game, *before])
            before = []
    return events


def _runs_on(earlier: Game, game: Game) -> bool:
    """Whether two rankings are one event's running totals, as they are with one `Event` and `EventDate`."""
    same = all(_text(game, name) == _text(earlier, name) for name in ("event", "eventdate"))
    return same and bool(_text(game, "eventdate"))


def _read_event(event: list[Game], report: Report, hints: Hints) -> Ranking:
    table, ranking = event[0][_RANKING], _facts(event, report, hints)
    entries = _read_entrants(table, ranking.kind, report)
    _check_whole(table, entries, ranking.kind, report)
    _check_final(event, report)
    scores = [game["scoretable"] for game in event if "scoretable" in game]
    if scores and scores[-1].last:
        for _ in islice(records(scores[-1]), limits.ENTRANTS):
            pass  # which finds a last row that stops short
    boards = _most_boards(entries, scores, report)
    if boards and len(event) < (_number(table, "boardcount") or 0):
        # The most that anyone played is lower only if each had a bye.
        fewer = boards - boards // max(2, len(entries))
        report.question(BOARDS, wording="byes", numbers=[boards, fewer], held=len(event))
    entrants = tuple(_with_lineups(entries, scores, report))
    return replace(ranking, entrants=entrants, boards=boards, unit=unit_named(_score_column(table)))


def _score_column(table: Tag) -> str:
    names = columns(table)
    return next((name for name in _SCORES if name in names), "")


def _facts(event: list[Game], report: Report, hints: Hints) -> Ranking:
    """The event's name, kind and end date. Where it has only a first day, that is offered."""
    first, name = event[0], _text(event[0], "event")
    kind = unless_bad(read_kind, _text(first, "competition").partition(";")[0])  # it may be another, such as Cavendish
    ranking = Ranking((), name, kind=kind or _kind_by_columns(first[_RANKING]))
    possible = _last_day([game for game in event if _text(game, "event") in (name, "")], "date", hints, report)
    if possible is None and len(start := _last_day([first], "eventdate", hints, report) or ()) == 1:
        return replace(ranking, end_date=dates.offered_end_date(start[0], hints, report))
    if possible and len(possible) == 1:
        return replace(ranking, end_date=possible[0])
    return replace(ranking, possible_dates=possible or ())


def _last_day(event: Sequence[Game], name: str, hints: Hints, report: Report) -> tuple[dt.date, ...] | None:
    """The latest date in that tag: two days if it is ambiguous, no day if it is bad, and None if the file has none."""
    days = []
    for text, line in {_text(game, name): game[name].line for game in event[::-1] if name in game}.items():
        if keyword(text):
            written = parsed(dates.written_date, text, report, f"line {line}", None)
            possible = dates.settle(written, hints.day_first, hints.days) if written else ()
            if len(possible) > 1:
                report.add(dates.ambiguous(text, possible, f"line {line}"))
            if len(possible) != 1:
                return possible
            days.append(possible)
    return max(days, default=None)


def _number(table: Tag, name: str) -> int | None:
    return whole_number(table.meta.get(name, ""))


def _check_whole(table: Tag, entries: list[PbnEntrant], kind: Kind | None, report: Report) -> None:
    """Checks the ranking against the count of entrants, since places cannot show that the last rows are gone."""
    expected = (kind and _number(table, facts.META_COUNTS[kind])) or 0
    expected -= _number(table, "phantomcount") or 0
    if expected > 0 and sum(1 for _ in records(table)) < expected:
        if table.last:
            raise cut_off(table.line + table.data.rstrip().count("\n"))
        numbers = facts.field_sizes(expected, [entry.entrant for entry in entries])
        report.question(FIELD_SIZE, counted=expected, listed=len(entries), numbers=numbers)


def _check_final(event: list[Game], report: Report) -> None:
    """Asks about an interim ranking, and about a second ranking that differs."""
    table = event[0][_RANKING]
    facts.check_session(table.meta, report)
    rows = table.data.translate(_NO_SPACES)
    for game in event[1:]:
        if _RANKING not in game or game[_RANKING].data.translate(_NO_SPACES) in (rows, ""):
            continue
        runs_on = _runs_on(game, event[0])
        if not runs_on or len(_names(game[_RANKING]) & _names(table)) * 2 < len(_names(game[_RANKING])):
            report.question(
                "second-ranking", where=f"line {game[_RANKING].line}", wording="last" if runs_on else "first"
            )
            return


def _names(table: Tag) -> set[str]:
    return {row.get("teamname") or row.get("names") or row.get("name", "") for _, row in records(table)}


def _kind_by_columns(table: Tag) -> Kind | None:
    names = set(columns(table))
    return next((kind for kind, signs in _SIGNS if signs & names), None)


def _read_entrants(table: Tag, kind: Kind | None, report: Report) -> list[PbnEntrant]:
    names = columns(table)
    score = _score_column(table)
    if "rank" not in names and not score:
        raise Unreadable("no-ranking", "The file has neither places nor scores. Export it again with the ranking.")
    id_columns = [f"memberid{n}" for n in range(1, limits.MEMBERS + 1) if f"memberid{n}" in names]
    entrants, rows = [], []
    for where, written in _rows_within_limits(table):
        row = _with_partnership_named(written, kind)
        if entrant := _entrant(row, id_columns or ["memberid"], score, where, report):
            if kind is Kind.PAIRS and len(entrant.members) > 2 and ";" in row.get("names", ""):
                report.question("members-unclear", where=where)
            entrants.append(entrant)
            rows.append(row)
    if any(whole_number(row.get("nrboards", "")) for row in rows):
        entrants = [as_no_show(e) if row["nrboards"] == "0" else e for e, row in zip(entrants, rows, strict=True)]
    statuses = [clean(next(filter(None, map(row.get, _STATUSES)), "")) for row in rows]
    entrants = _with_fields(with_blank_ties(with_statuses(entrants, statuses, report)))
    if starts_again(entrants) or ranked_by_groups(entrants, [row.get("section") for row in rows]):
        report.error("places-restart", "The file ranks its sections apart. Export it with one overall ranking.")
    return list(map(PbnEntrant, entrants, rows))


def _rows_within_limits(table: Tag) -> Iterator[tuple[str, dict[str, str]]]:
    """The table's rows, each with where it is. Refuses far too many before their names are read.

    The exact count comes later, for every format.
    """
    players = 0
    for count, (line, row) in enumerate(records(table), 1):
        players += row.get("rosterdetails", "").count("|") or parting_signs([row.get("roster") or row.get("names", "")])
        if count > limits.ENTRANTS:
            raise too_many_entrants(f"line {line}")
        if count * len(row) > limits.CELLS:
            raise too_many_cells()
        if players > limits.PLAYERS:
            raise too_many_players()
        yield f"line {line}", row


def _detailed_member(details: str, country: str = "") -> Member:
    """The member in "id,Surname,First"."""
    written_id, _, name = details.partition(",")
    last, _, first = name.rpartition(",") if "," in name else (name, "", "")
    return member(clean(written_id), clean(f"{first.strip()} {last.strip()}"), country)


def _with_partnership_named(row: dict[str, str], kind: Kind | None) -> dict[str, str]:
    """The row with a pair's or a team's own name set apart, whether it was under `Name` or before the players."""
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
    """A row's entrant, or None if it has nothing in it."""
    rank = row.get("rank", "")
    stands = parsed(written_place, "" if rank == "0" else rank, report, where, WrittenPlace())
    members = with_surname_shared(_members(row, id_columns), row.get("names", ""), where, report)
    team, score = clean(row.get("teamname", "")), clean(row.get(score_column, ""))
    if not (members or stands.place or team or score.strip("0.,")):
        return None  # a nameless entrant with a place did play: the checks ask who it is
    return Entrant(
        stands.place, members, where, clean(row.get("direction", "")) or stands.seat, team, score, stands.out
    )


def _members(row: dict[str, str], id_columns: list[str]) -> tuple[Member, ...]:
    country = clean(row.get("countryioc") or row.get("countryiso") or row.get("country", ""))
    if details := row.get("rosterdetails"):
        found = [_detailed_member(piece, country) for piece in details.split("|") if piece]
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


def _with_fields(entrants: list[Entrant]) -> list[Entrant]:
    """Turns directions into fields. East-West is in the scorer's language, so it is the one that is not North-South."""
    seats = {entrant.field: re.sub(r"\W", "", entrant.field).upper() for entrant in entrants}
    kinds = set(seats.values())
    north = kinds & {"NS", "NZ", "NORTHSOUTH"} if len(kinds) == 2 and "" not in kinds else set()
    return with_directions_settled([e._replace(field="NS" if seats[e.field] in north else "EW") for e in entrants])


def _most_boards(entries: Sequence[PbnEntrant], tables: Sequence[Tag], report: Report) -> int | None:
    """The most boards that any entrant played, without its byes."""
    byes: Counter[tuple[str, str]] = Counter()
    played: Counter[tuple[str, str]] = Counter()
    if any(entry.row.get("nrboards", "") for entry in entries) and any("bye" in table.data.lower() for table in tables):
        for row in _score_rows(tables):
            seats = {name: cell for name, cell in row.items() if name.startswith(("pairid_", "playerid_"))}
            bye = not all(seats.values()) and "bye" in map(str.lower, row.values())
            for name, number in seats.items():
                (byes if bye else played).update({(number, ""), (number, name.partition("_")[2].upper())})
    numbers = Counter(entry.number for entry in entries)
    counts = [0]
    for entry in entries:
        if stated := parsed(read_boards, entry.row.get("nrboards", ""), report, entry.entrant.where, None):
            # With two fields, NS 3 and EW 3 can both be 3.
            key = (entry.number, entry.entrant.field if numbers[entry.number] > 1 else "")
            # Some programs have taken the byes off already.
            counts.append(max(stated - byes[key], min(stated, played[key])) if entry.number else stated)
    return max(counts) or None


def _with_lineups(entries: Sequence[PbnEntrant], tables: Sequence[Tag], report: Report) -> list[Entrant]:
    """The entrants, with each listed member marked as absent who is in none of their team's full line-ups."""
    lineups: dict[str, list[list[Member]]] = defaultdict(list)
    seats = 0
    for row in _score_rows([table for table in tables if "lineupdetails_home" in columns(table)]):
        for side in ("home", "away"):
            if team := row.get(f"teamid_{side}"):
                pieces = [seat.split(",", 3) for seat in row.get(f"lineupdetails_{side}", "").split("|")]
                seats += len(pieces)
                if seats > limits.MENTIONS:
                    raise _too_many_results()
                people = [_detailed_member(piece[3]) for piece in pieces if len(piece) == 4]
                lineups[team].append([who for who in people if who.id or who.name])
    return [_marked(entry, lineups.pop(entry.number, []), report) for entry in entries]


def _marked(entry: PbnEntrant, lineups: list[list[Member]], report: Report) -> Entrant:
    entrant = entry.entrant
    seen = {account_key(who): who for lineup in lineups for who in lineup}
    listed = set(map(account_key, entrant.members))
    strangers = [who for key, who in seen.items() if key not in listed and who.role is Role.PLAYER]
    known = {who.name for who in entrant.members}
    doubt = "in a line-up, but not on the team's list"
    unlisted = tuple(doubted(who, Unsure.PERSON, doubt, Role.FILL_IN) for who in strangers if who.name not in known)
    entrant = entrant._replace(members=entrant.members + unlisted)
    rounds = whole_number(entry.row.get("nrrounds", ""))
    if not rounds or len(lineups) < rounds or any(len(lineup) < 4 for lineup in lineups):
        return entrant
    names = {who.name for who in strangers}  # a line-up may lack the id that the list has
    members = []
    for who in entrant.members:
        if who.role is Role.PLAYER and account_key(who) not in seen and who.name not in names:
            who = as_absent(who, entrant.where, report)
        members.append(who)
    return entrant._replace(members=tuple(members))


def _score_rows(tables: Sequence[Tag]) -> Iterator[dict[str, str]]:
    count = 0
    for table in tables:
        for _, row in records(table):
            count += len(row) + 10  # a row costs as much time as ten cells
            if count > 2 * limits.CELLS:
                raise _too_many_results()
            yield row


def _too_many_results() -> Unreadable:
    return Unreadable("pbn-too-big", "The file has far more results of single boards than any event.")
