"""A result page from Magic Contest: facts in META tags, and a results table lined up by spaces."""

from collections.abc import Iterator
from dataclasses import replace

from registry.formats import counts
from registry.formats.cells import whole_number
from registry.formats.facts import with_facts
from registry.formats.opening import Reader
from registry.formats.rows.delimited import Sheet, aligned_sheet
from registry.formats.rows.header import Row
from registry.formats.safe_html import Page, preformatted
from registry.formats.safe_xml import Element
from registry.formats.table import read_table
from registry.formats.table.columns import column_for
from registry.formats.table.layout import vocabulary
from registry.scoring.findings import Report, Unreadable
from registry.scoring.ranking import Hints, Kind, Reading
from registry.scoring.text import clean

MAGIC = "Magic Contest page (saved HTML)"


def is_magic(root: Element) -> bool:
    return _meta(root).get("generator", "").lower().startswith("magic contest")


def read_magic(page: Page, hints: Hints) -> Reading:
    page.check_whole()
    meta, sheet = _meta(page.root), _ranking(page, hints)
    rows = list(_with_ties(sheet, hints))
    reading = next(read_table(sheet._replace(rows=iter(rows)), hints, MAGIC, many=False))
    if not reading.ranking:
        return reading
    report = Report(reading.findings)
    kind = _checked_kind(sheet, meta, len(reading.ranking.entrants))
    counts.check_session_in_meta(meta, report)
    written = meta.get("contestdate", ""), meta.get("boardcount", "")
    ranking = with_facts(
        replace(reading.ranking, event=meta.get("contestname", ""), kind=kind), *written, hints, report
    )
    boards, rounds = ranking.boards, whole_number(meta.get("roundcount", ""))
    # "*" marks a bye. If every pair had one, each played a round less.
    if boards and rounds and not boards % rounds and all(any(c.endswith(" *") for c in row) for _, row in rows):
        ranking = replace(ranking, boards=counts.boards_played(boards, boards - boards // rounds, hints, report))
    return replace(reading, ranking=ranking, findings=tuple(report.findings))


def _meta(root: Element) -> dict[str, str]:
    return {tag.get("name", "").lower(): clean(tag.get("content", "")) for tag in root.iter("meta")}


def _ranking(page: Page, hints: Hints) -> Sheet:
    """It is in the first PRE, up to the score tables."""
    block = next(page.root.iter("pre"), None)
    end = next((link for link in page.root.iter("a") if link.get("name", "").lower() == "scoretables"), None)
    text = "" if block is None else preformatted(block, end)
    if not (sheet := aligned_sheet(text, vocabulary(hints.columns), page.encoding)):
        raise Unreadable("no-ranking", "This Magic Contest page has no ranking on it. Save the page of final results.")
    # One heading stands over both ids. If a wide gap parts them, one of the two comes without it.
    headings = list(sheet.header.headings)
    for n in range(len(headings) - 1):
        if sorted(map(column_for, headings[n : n + 2])) == ["", "id"] and "(column" in "".join(headings[n : n + 2]):
            headings[n : n + 2] = "ID 1", "ID 2"
    return sheet._replace(header=sheet.header._replace(headings=tuple(headings)))


def _with_ties(sheet: Sheet, hints: Hints) -> Iterator[Row]:
    """A tie's later rows have a blank rank."""
    columns = list(map(vocabulary(hints.columns), sheet.header.headings))
    for number, cells in sheet.rows:
        if "place" in columns and len(cells) == len(columns) and not cells[place := columns.index("place")]:
            cells[place] = "="
        yield number, cells


def _checked_kind(sheet: Sheet, meta: dict[str, str], listed: int) -> Kind | None:
    """The first line counts the entrants, and so says what they are."""
    counted = counts.counted_in("\n".join(" ".join(cells) for _, cells in sheet.header.above))
    counted = counted or {k: n for k, name in counts.META_COUNTS.items() if (n := whole_number(meta.get(name, "")))}
    if counted and listed not in counted.values():
        message = f"The page is damaged: it counts {min(counted.values())} entrants, but lists {listed}. Save it again."
        raise Unreadable("page-damaged", message)
    return next((kind for kind, count in counted.items() if count == listed), None)


READER = Reader((MAGIC,), lambda s: s.shows(is_magic), lambda s: [read_magic(s.page, s.hints)])
