"""The CSV that BBO Extractor makes of a tournament: blocks of rows, each under a line that starts with "#"."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from registry.formats import facts
from registry.formats.bbo.places import ScoreLine, as_entrants, check_no_gaps, kind_of, overall_places, read_line
from registry.formats.cells import identifier, parsed
from registry.formats.rows.delimited import csv_rows
from registry.formats.rows.header import NumberedRow, filled_rows, heading_key
from registry.formats.source import Content, SourceFile, too_large_a_file
from registry.scoring import limits
from registry.scoring.findings import Report, Unreadable, errors, too_many_cells, too_many_entrants
from registry.scoring.ranking import Kind, Ranking, Reading
from registry.scoring.text import clean

_RANKING = re.compile(r'(?:\A|[\r\n])[ ,;\t"]*#Ranking[ "]*([,;\t|])', re.I)
_AGAIN = "Extract the tournament again."
_SEATS = ("north", "south", "east", "west")
_AT_A_TABLE = {Kind.INDIVIDUAL: 4, Kind.PAIRS: 2, Kind.TEAMS: 1, None: 0}


class _Block(NamedTuple):
    """A line that starts with "#", and the rows under it."""

    name: str
    values: list[str]  # the rest of its first line
    rows: list[NumberedRow]


def claims(source: SourceFile) -> bool:
    return source.content is Content.TEXT and bool(_RANKING.search(source.head))


def read(source: SourceFile) -> Iterator[Reading]:
    if source.too_large:
        raise too_large_a_file()
    report = Report()
    ranking = _ranking(_blocks(source.text(), _RANKING.findall(source.head)[0]), report)
    yield Reading(ranking, tuple(report.findings))


def _blocks(text: str, separator: str) -> list[_Block]:
    blocks: list[_Block] = []
    size = 0
    try:
        for number, row in filled_rows(csv_rows(io.StringIO(text), separator)):
            size += len(row) + 10  # a row costs as much time as ten cells
            if size > limits.CELLS:
                raise too_many_cells()
            cells = list(map(clean, row[: limits.COLUMNS]))
            first = next((n for n, cell in enumerate(cells) if cell), 0)
            if re.fullmatch(r"# ?[A-Za-z][\w ]*", cells[first]):
                blocks.append(_Block(heading_key(cells[first][1:]), [*cells[first + 1 :], ""], []))
                margin = first  # a spreadsheet may have added empty columns on the left
            elif any(cells) and blocks:
                blocks[-1].rows.append((number, cells[margin:]))
    except csv.Error:
        raise Unreadable("quote-open", f"A quotation mark is never closed. {_AGAIN}") from None
    return blocks


def _records(block: _Block) -> Iterator[tuple[int, dict[str, str]]]:
    """The numbered rows of a block whose first line is its headings, each by heading."""
    headings = [block.name, *map(heading_key, block.values)]
    return ((number, dict(zip(headings, cells, strict=False))) for number, cells in block.rows)


def _ranking(blocks: list[_Block], report: Report) -> Ranking | None:
    said = {block.name: block.values[0] for block in blocks}
    if sum(block.name == "title" for block in blocks) > 1:
        raise Unreadable("several-events", "The file holds more than one event. Give each a file of its own.")
    if sum(len(block.rows) for block in blocks if block.name == "rank") > limits.ENTRANTS:
        raise too_many_entrants()
    teams = "team" in said.get("eventtype", "").lower() or said.get("ranking", "").lower() == "teams"
    numbered = any(row.get(f"id{n}") for b in blocks if b.name == "rank" for _, row in _records(b) for n in range(1, 5))
    sections = [_section(block, numbered, report) for block in blocks if block.name == "rank"]
    sections = [_teams(section, report) for section in sections] if teams else sections
    field = [line for section in sections for line in section]
    if errors(report.findings):
        return None  # everyone's place depends on every score
    if not field or sum(block.name == "ranking" for block in blocks) != len(list(filter(None, sections))):
        raise Unreadable("no-ranking", f"A ranking in this file has no rows under its headings. {_AGAIN}")
    check_no_gaps(sections, _AGAIN, "file")
    kind = Kind.TEAMS if teams else kind_of(field)
    if teams and len(sections) == 1 and all(line.rank for line in field):
        placed = [(line.rank or 0, line) for line in field]
    else:
        placed = overall_places(field, [], report)
    ranking = Ranking(as_entrants(placed), said.get("title", ""), kind=kind)
    ranking = facts.with_date_and_boards(ranking, said.get("date", ""), said.get("boardcount", ""), report)
    _check_play(blocks, ranking, report)
    return ranking


def _section(block: _Block, numbered: bool, report: Report) -> list[ScoreLine]:
    """The lines of one ranking. `numbered` says that a names file was used, so that the rows have ids."""
    lines: list[ScoreLine] = []
    for number, row in _records(block):
        where = f"row {number}"
        names = row["name"].split("+", 4) if row.get("name") else [row.get(f"name{n}", "") for n in range(1, 9)]
        seats = [(n, name.strip()) for n, name in enumerate(names, 1) if name.strip()]
        if not seats:
            raise Unreadable("row-damaged", f"This row of the ranking has no players under “Name”. {_AGAIN}", where)
        ids = tuple(parsed(identifier, row.get(f"id{n}", ""), report, where, "") for n, _ in seats) if numbered else ()
        score = row.get("score") or row.get("imps", "")
        if not score and not row.get("rank") and lines:  # a team's second row
            score = str(lines[-1].score)
        if line := read_line(row.get("name") or seats[0][1], score, row.get("rank", ""), where, report):
            lines.append(line._replace(names=tuple(name for _, name in seats), ids=ids))
    return lines


def _teams(pairs: list[ScoreLine], report: Report) -> list[ScoreLine]:
    """Joins pairs into teams: a row without a rank is another pair of the team above."""
    teams: list[ScoreLine] = []
    for line in pairs:
        if line.rank or not teams or len(line.names) > 2:
            teams.append(line)
            continue
        team = teams[-1]
        if len(team.names) >= limits.MEMBERS:
            raise Unreadable("row-damaged", f"Too many rows here have no rank. {_AGAIN}", line.where)
        if len(team.names) > 2:
            report.question("teams-unclear", where=line.where, wording="no-rank")
        teams[-1] = team._replace(names=team.names + line.names, ids=team.ids + line.ids)
    return teams


def _check_play(blocks: list[_Block], ranking: Ranking, report: Report) -> None:
    """Checks the ranking against the travellers, which show how many played, and how many boards."""
    lines = [row for block in blocks if block.name == "board" for _, row in _records(block)]
    if not lines and blocks[-1].name == "rank":
        report.question("entrants-unchecked", wording="no-boards")
    tables = Counter(row["board"] for row in lines)
    seated = max(tables.values(), default=0) * _AT_A_TABLE[ranking.kind]
    facts.check_entrants(seated, ranking.entrants, report)
    played = {(row["board"], row.get(seat, "").casefold()) for row in lines for seat in _SEATS}
    most = max(Counter(name for _, name in played).values(), default=0)
    facts.check_boards(ranking.boards, most, report)
    if any(block.rows for block in blocks if block.name in ("substitutions", "pair")):
        report.warning("substitutions")
