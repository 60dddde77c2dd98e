"""A tournament's leaderboard on Bridge Base Online, saved from a browser."""

import datetime as dt
import re
from collections import Counter
from itertools import islice

from registry.formats import counts
from registry.formats.bbo.lists import Line, read_lists
from registry.formats.bbo.places import as_entrants, check_no_gaps, overall_places
from registry.formats.cells import whole_number
from registry.formats.dates import offered_end_date
from registry.formats.opening import Reader
from registry.formats.rows.header import heading_key
from registry.formats.safe_html import Page, classed, own_rows, shown
from registry.formats.safe_xml import Element
from registry.scoring.findings import Report, Unreadable, errors
from registry.scoring.ranking import Entrant, Hints, Kind, Ranking, Reading

BBO = "BBO leaderboard page (saved HTML)"
_KEY = re.compile(r"tourney(?:=|%3D)(\d{1,12}-(\d{9,10}))(?!\d)", re.A | re.I)
_MOST_SECTIONS = 10_000
_AGAIN = "Save the whole page again, once it shows every section."


def is_leaderboard(root: Element) -> bool:
    return any(classed(root, name) for name in ("bbo_t_l", "onesection", "bbo_tr_o"))


def read_leaderboard(page: Page, hints: Hints) -> Reading:
    page.check_whole()
    report = Report(page.encoding.findings)
    ranking = _ranking(page.root, hints, report)
    return Reading(ranking, tuple(report.findings), BBO, page.encoding.codec)


def _ranking(root: Element, hints: Hints, report: Report) -> Ranking | None:
    facts, holders = _facts(root), classed(root, "onesection")
    if len(holders) > _MOST_SECTIONS:
        raise Unreadable("xml-too-big", "The page has far more sections than any event.")
    sections = read_lists(holders, "section list {}", report)
    leaders = read_lists(classed(root, "bbo_tr_o")[:1], "overall leaders", report)
    if any(finding.where for finding in errors(report.findings)):
        return None  # everyone's place depends on every score
    field = [line for section in sections for line in section]
    if not field and not any(leaders):
        raise Unreadable("no-ranking", f"This BBO page has no results on it. {_AGAIN}")
    kind = Kind.PAIRS if any(len(line.names) > 1 for line in field) else Kind.INDIVIDUAL
    _check_whole(sections)
    entrants = as_entrants(overall_places(field, leaders[0] if leaders else [], report))
    _check_size(entrants, whole_number(facts.get("tables", "")), kind, any(leaders), hints, report)
    key, started = _key(holders)
    end_date = started and offered_end_date(started.date(), hints, report, "UTC")
    return Ranking(entrants, facts.get("title", ""), key, end_date, kind=kind, started_at=started, places_checked=True)


def _facts(root: Element) -> dict[str, str]:
    tables = classed(root, "bbo_t_l")
    rows = [row[-2:] for table in tables[:20] for row in own_rows(table) if len(row) > 1]
    facts = [(heading_key(shown(label)), shown(value)) for label, value in rows]
    if len({value for label, value in facts if label == "title"}) > 1:
        raise Unreadable("several-events", "The page holds more than one event. Save each on its own.")
    return dict(facts)


def _key(sections: list[Element]) -> tuple[str, dt.datetime | None]:
    """From the links beside the scores: others can lead to other tournaments."""
    links = (link.get("href", "") for section in sections for link in islice(section.iter("a"), 5))
    keys = Counter(match.groups() for match in map(_KEY.search, links) if match)
    if not keys:
        return "", None
    key, seconds = keys.most_common(1)[0][0]
    return key, dt.datetime.fromtimestamp(int(seconds), dt.UTC)


def _check_whole(sections: list[list[Line]]) -> None:
    if not any(sections):
        raise Unreadable("page-partial", f"This is a partial page: it has only the overall leaders. {_AGAIN}")
    check_no_gaps(sections, _AGAIN)


def _check_size(
    listed: tuple[Entrant, ...], tables: int | None, kind: Kind, leaders: bool, hints: Hints, report: Report
) -> None:
    """Only a list of overall `leaders` shows that no section with a winner in it is missing."""
    seats, who = (2, "pairs") if kind is Kind.PAIRS else (4, "players")
    if "field_size" in hints.stated:
        return
    if not tables:
        report.question("tables-missing")
    elif len(listed) * 4 < tables * seats * 3:
        if leaders:
            report.warning(
                "entrants-fewer", wording="survivor", tables=tables, counted=tables * seats, who=who, listed=len(listed)
            )
        elif counts.are_missing(tables * seats, listed):
            numbers = counts.field_sizes(tables * seats, listed)
            report.question(
                "entrants-fewer",
                wording="tables",
                tables=tables,
                counted=tables * seats,
                who=who,
                listed=len(listed),
                numbers=numbers,
            )


READER = Reader((BBO,), lambda s: s.shows(is_leaderboard), lambda s: [read_leaderboard(s.page, s.hints)])
