"""A tournament's leaderboard on Bridge Base Online, saved from a browser."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from registry.formats import facts
from registry.formats.bbo.places import ScoreLine, as_entrants, check_no_gaps, kind_of, overall_places, read_line
from registry.formats.cells import whole_number
from registry.formats.dates import offered_end_date
from registry.formats.markup import Element, classed, own_rows, shown
from registry.formats.rows.header import heading_key
from registry.formats.source import Content, SourceFile
from registry.scoring import limits
from registry.scoring.doubts import FIELD_SIZE
from registry.scoring.findings import Report, Unreadable, errors, too_many_entrants
from registry.scoring.ranking import Entrant, Hints, Kind, Ranking, Reading

_KEY = re.compile(r"tourney(?:=|%3D)(\d{1,12}-(\d{9,10}))(?!\d)", re.A | re.I)
_MOST_SECTIONS = 10_000
_AGAIN = "Save the whole page again, once it shows every section."
_HEADINGS = {
    "name": re.compile(r"(?:user|player)?names?|players?|pairs?"),
    "score": re.compile(r"(?:score|result|total|percent|imps?$).*"),
    "rank": re.compile(r"(?:rank|place|pos).*"),
}


def claims(source: SourceFile) -> bool:
    names = ("bbo_t_l", "onesection", "bbo_tr_o")
    return source.content is Content.HTML and any(classed(source.page.root, name) for name in names)


def read(source: SourceFile) -> Iterator[Reading]:
    source.page.check_whole()
    report = Report()
    ranking = _ranking(source.page.root, source.hints, report)
    yield Reading(ranking, tuple(report.findings))


def _ranking(root: Element, hints: Hints, report: Report) -> Ranking | None:
    described, holders = _described(root), classed(root, "onesection")
    if len(holders) > _MOST_SECTIONS:
        raise Unreadable("xml-too-big", "The page has far more sections than any event.")
    sections = _lists(holders, "section list {}", report)
    overall = _lists(classed(root, "bbo_tr_o")[:1], "overall leaders", report)
    if errors(report.findings):
        return None  # everyone's place depends on every score
    field, leaders = [line for section in sections for line in section], overall[0] if overall else []
    if not field and not any(overall):
        raise Unreadable("no-ranking", f"This BBO page has no results on it. {_AGAIN}")
    if not field:
        raise Unreadable("page-partial", f"This is a partial page: it has only the overall leaders. {_AGAIN}")
    check_no_gaps(sections, _AGAIN)
    if not any(line.rank for line in leaders):
        report.warning("overall-missing")
    entrants, kind = as_entrants(overall_places(field, leaders, report)), kind_of(field)
    _check_size(entrants, whole_number(described.get("tables", "")), kind, any(overall), report)
    key, started = _key(holders)
    end_date = started and offered_end_date(started.date(), hints, report, "UTC")
    title = described.get("title", "")
    return Ranking(entrants, title, key, end_date, kind=kind, started_at=started, places_checked=True)


def _described(root: Element) -> dict[str, str]:
    """What the page's head says, such as the title and the number of tables."""
    tables = classed(root, "bbo_t_l")
    rows = [row[-2:] for table in tables[:20] for row in own_rows(table) if len(row) > 1]
    said = [(heading_key(shown(label)), shown(value)) for label, value in rows]
    if len({value for label, value in said if label == "title"}) > 1:
        raise Unreadable("several-events", "The page holds more than one event. Save each on its own.")
    return dict(said)


def _key(sections: list[Element]) -> tuple[str, dt.datetime | None]:
    """The event's id and start, from the links beside the scores: others can lead to other tournaments."""
    links = (link.get("href", "") for section in sections for link in islice(section.iter("a"), 5))
    keys = Counter(match.groups() for match in map(_KEY.search, links) if match)
    if not keys:
        return "", None
    key, seconds = keys.most_common(1)[0][0]
    return key, dt.datetime.fromtimestamp(int(seconds), dt.UTC)


def _check_size(listed: tuple[Entrant, ...], tables: int | None, kind: Kind, leaders: bool, report: Report) -> None:
    """Checks the field against its tables. Only overall `leaders` show that no section with a winner is missing."""
    seats, who = (2, "pairs") if kind is Kind.PAIRS else (4, "players")
    counted = (tables or 0) * seats
    if not tables:
        report.question("tables-missing")
    elif len(listed) * 4 < counted * 3 and leaders:
        report.warning(FIELD_SIZE, wording="survivor", tables=tables, counted=counted, who=who, listed=len(listed))
    elif len(listed) * 4 < counted * 3 and counted - len(listed) > 1:
        numbers = facts.field_sizes(counted, listed)
        report.question(
            FIELD_SIZE, wording="tables", tables=tables, counted=counted, who=who, listed=len(listed), numbers=numbers
        )


def _lists(holders: list[Element], label: str, report: Report) -> list[list[ScoreLine]]:
    """The lines of each table. `label` names a list that has no caption."""
    lists: list[list[ScoreLine]] = []
    room = limits.ENTRANTS
    for holder in holders:
        before = holder.getprevious()
        caption = shown(before)[:60] if before is not None and "sectionbreak" in before.get("class", "") else ""
        caption = caption or label.format(len(lists) + 1)
        for table in _tables(holder):
            lines = list(islice(_lines(table, caption, report), room + 1))
            room -= len(lines)
            if room < 0:
                raise too_many_entrants()
            lists.append(list(filter(None, lines)))
    return lists


def _tables(holder: Element) -> Iterator[Element]:
    for child in holder:
        if child.tag == "table":
            yield child
        elif "onesection" not in child.get("class", ""):  # which an unclosed tag can put inside another
            yield from _tables(child)


def _lines(table: Element, caption: str, report: Report) -> Iterator[ScoreLine | None]:
    index: dict[str, int] = {}
    number = 0
    for row in own_rows(table):
        if not index:
            index = _columns(row)
        elif row and not all(cell.tag == "th" for cell in row):
            number += 1
            yield _line(row, index, f"{caption}, row {number}", report)
    if not index and shown(table):
        message = "We cannot find the names and scores in this list. Save the page again, in English."
        raise Unreadable("page-damaged", message, caption)


def _columns(row: list[Element]) -> dict[str, int]:
    """The position of the name, the score and the rank. Empty unless the row holds the headings."""
    index: dict[str, int] = {}
    position = 0
    for cell in row:
        key = heading_key(shown(cell))
        for column, pattern in _HEADINGS.items():
            if pattern.fullmatch(key):
                index.setdefault(column, position)
        position += whole_number(cell.get("colspan", "")) or 1
    return index if "name" in index and "score" in index else {}


def _line(row: list[Element], index: dict[str, int], where: str, report: Report) -> ScoreLine | None:
    found = {column: row[position] for column, position in index.items() if position < len(row)}
    if "rank" in found:  # in a table of strata, the first has everyone
        found["rank"] = next(found["rank"].iterdescendants("td"), found["rank"])
    name, written, rank = (shown(found[c]) if c in found else "" for c in ("name", "score", "rank"))
    if not any(map(shown, row[:1])) and not (name or written or rank):
        return None
    return read_line(name, written, rank, where, report)
