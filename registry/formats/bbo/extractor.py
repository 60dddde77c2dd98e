"""The CSV that BBO Extractor makes of a tournament: blocks of rows, each under a line that starts with "#"."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from registry.formats import counts
from registry.formats.bbo.lists import Line, read_line
from registry.formats.bbo.places import as_entrants, check_no_gaps, overall_places
from registry.formats.cells import BadCell, identifier
from registry.formats.facts import with_facts
from registry.formats.opening import Reader, Source
from registry.formats.rows.header import Row, heading_key
from registry.formats.sniff import HEAD, Content, beginning
from registry.formats.text import decoded
from registry.scoring import limits
from registry.scoring.findings import Report, Unreadable, errors, too_many_cells, too_many_empty_rows, too_many_entrants
from registry.scoring.ranking import Kind, Ranking, Reading
from registry.scoring.text import clean

EXTRACTOR = "BBO Extractor CSV"
_RANKING = re.compile(r'(?:\A|[\r\n])[ ,;\t"]*#Ranking[ "]*([,;\t|])', re.I)
_AGAIN = "Extract the tournament again."
_SEATS = ("north", "south", "east", "west")
_AT_A_TABLE = {Kind.INDIVIDUAL: 4, Kind.PAIRS: 2, Kind.TEAMS: 1, None: 0}


class _Block(NamedTuple):
    name: str
    values: list[str]  # the rest of its first line
    rows: list[Row]


def _separator(source: Source) -> str:
    source.file.seek(0)
    found = _RANKING.search(beginning(source.file.read(HEAD))) if source.content is Content.TEXT else None
    return found[1] if found else ""


def read_extractor(source: Source) -> Reading:
    if source.file.seek(0, io.SEEK_END) > limits.FILE_BYTES:
        raise too_many_entrants()
    text, encoding = decoded(source.file, source.hints.encoding)
    blocks, report = _blocks(text, _separator(source)), Report(encoding.findings)
    ranking = _ranking(blocks, source, report)
    return Reading(ranking, tuple(report.findings), EXTRACTOR, encoding.codec)


def _blocks(text: str, separator: str) -> list[_Block]:
    blocks = [_Block("", [], [])]
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    if text.count("\n") > limits.EMPTY_ROWS:
        raise too_many_empty_rows()
    size = 0
    try:
        for number, row in filter(itemgetter(1), enumerate(reader, 1)):
            size += len(row) + 10  # a row costs as much time as ten cells
            if size > limits.CELLS:
                raise too_many_cells()
            cells = list(map(clean, row[: limits.COLUMNS]))
            first = next((n for n, cell in enumerate(cells) if cell), 0)
            if any(cells) and re.fullmatch(r"# ?[A-Za-z][\w ]*", cells[first]):
                blocks.append(_Block(heading_key(cells[first][1:]), [*cells[first + 1 :], ""], []))
                margin = first  # a spreadsheet may have added empty columns on the left
            elif any(cells) and len(blocks) > 1:
                blocks[-1].rows.append((number, cells[margin:]))
    except csv.Error:
        raise Unreadable("quote-open", f"A quotation mark is never closed. {_AGAIN}") from None
    return blocks


def _records(block: _Block) -> Iterator[tuple[int, dict[str, str]]]:
    """For a block whose first line is its headings."""
    headings = [block.name, *map(heading_key, block.values)]
    return ((number, dict(zip(headings, cells, strict=False))) for number, cells in block.rows)


def _ranking(blocks: list[_Block], source: Source, report: Report) -> Ranking | None:
    facts = {block.name: block.values[0] for block in blocks[1:]}
    if sum(block.name == "title" for block in blocks) > 1:
        raise Unreadable("several-events", "The file holds more than one event. Give each a file of its own.")
    if sum(len(block.rows) for block in blocks if block.name == "rank") > limits.ENTRANTS:
        raise too_many_entrants()
    teams = "team" in facts.get("eventtype", "").lower() or facts.get("ranking", "").lower() == "teams"
    numbered = any(row.get(f"id{n}") for b in blocks if b.name == "rank" for _, row in _records(b) for n in range(1, 5))
    sections = [_section(block, numbered, report) for block in blocks if block.name == "rank"]
    sections = [_teams(section, report) for section in sections] if teams else sections
    field = [line for section in sections for line in section]
    if any(finding.where for finding in errors(report.findings)):
        return None  # everyone's place depends on every score
    if not field or sum(block.name == "ranking" for block in blocks) != len(list(filter(None, sections))):
        raise Unreadable("no-ranking", f"A ranking in this file has no rows under its headings. {_AGAIN}")
    check_no_gaps(sections, _AGAIN, "file")
    kind = Kind.TEAMS if teams else Kind.PAIRS if any(len(line.names) > 1 for line in field) else Kind.INDIVIDUAL
    if teams and len(sections) == 1 and all(line.rank for line in field):
        placed = [(line.rank or 0, line) for line in field]
    else:
        placed = overall_places(field, [], Report())
    ranking = Ranking(as_entrants(placed), facts.get("title", ""), kind=kind)
    ranking = with_facts(ranking, facts.get("date", ""), facts.get("boardcount", ""), source.hints, report)
    _check_play(blocks, ranking, source, report)
    return ranking


def _section(block: _Block, numbered: bool, report: Report) -> list[Line]:
    """`numbered` says that a names file was used."""
    lines: list[Line] = []
    for number, row in _records(block):
        where = f"row {number}"
        names = row["name"].split("+", 4) if row.get("name") else [row.get(f"name{n}", "") for n in range(1, 9)]
        seats = [(n, name.strip()) for n, name in enumerate(names, 1) if name.strip()]
        if not seats:
            raise Unreadable("row-damaged", f"This row of the ranking has no players under “Name”. {_AGAIN}", where)
        try:
            ids = tuple(identifier(row.get(f"id{n}", "")) for n, _ in seats) if numbered else ()
        except BadCell as fault:
            raise Unreadable(fault.code, str(fault), where) from None
        score = row.get("score") or row.get("imps", "")
        if not score and not row.get("rank") and lines:  # a team's second row
            score = str(lines[-1].score)
        if line := read_line(row.get("name") or seats[0][1], score, row.get("rank", ""), where, report):
            lines.append(line._replace(names=tuple(name for _, name in seats), ids=ids))
    return lines


def _teams(pairs: list[Line], report: Report) -> list[Line]:
    """A row without a rank is another pair of the team above."""
    teams: list[Line] = []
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


def _check_play(blocks: list[_Block], ranking: Ranking, source: Source, report: Report) -> None:
    """The travellers show how many played, and how many boards."""
    lines = [row for block in blocks if block.name == "board" for _, row in _records(block)]
    if not lines and blocks[-1].name == "rank":
        report.question("entrants-unchecked", wording="no-boards")
    tables = Counter(row["board"] for row in lines)
    seated = max(tables.values(), default=0) * _AT_A_TABLE[ranking.kind]
    counts.check_entrants(seated, ranking.entrants, source.hints, report)
    played = {(row["board"], row.get(seat, "").casefold()) for row in lines for seat in _SEATS}
    most = max(Counter(name for _, name in played).values(), default=0)
    counts.check_boards(ranking.boards, most, source.hints, report)
    if any(block.rows for block in blocks if block.name in ("substitutions", "pair")):
        report.warning("substitutions")


READER = Reader((EXTRACTOR,), lambda source: bool(_separator(source)), lambda source: [read_extractor(source)])
