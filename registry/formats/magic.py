"""A result page from Magic Contest: facts in META tags, and a results table lined up by spaces."""

from collections.abc import Iterator
from dataclasses import replace

from registry.formats import facts
from registry.formats.cells import whole_number
from registry.formats.markup import Element, preformatted
from registry.formats.rows.aligned import aligned_sheet
from registry.formats.rows.header import NumberedRow, Sheet
from registry.formats.source import Content, SourceFile
from registry.formats.table.columns import column_for, vocabulary
from registry.formats.table.reader import read_sheet
from registry.scoring.findings import Report, Unreadable
from registry.scoring.ranking import Hints, Kind, Reading
from registry.scoring.text import clean


def claims(source: SourceFile) -> bool:
    generator = _meta(source.page.root).get("generator", "") if source.content is Content.HTML else ""
    return generator.lower().startswith("magic contest")


def read(source: SourceFile) -> Iterator[Reading]:
    source.page.check_whole()
    meta, sheet = _meta(source.page.root), _ranking(source.page.root, source.hints)
    rows = list(_with_ties(sheet, source.hints))
    reading = next(read_sheet(sheet._replace(rows=iter(rows)), source.hints, many=False))
    report, ranking = Report(reading.findings), reading.ranking
    if ranking:
        kind = _checked_kind(sheet, meta, len(ranking.entrants))
        facts.check_session(meta, report)
        ranking = replace(ranking, event=meta.get("contestname", ""), kind=kind)
        ranking = facts.with_date_and_boards(ranking, meta.get("contestdate", ""), meta.get("boardcount", ""), report)
        boards, rounds = ranking.boards, whole_number(meta.get("roundcount", ""))
        # "*" marks a bye. If every pair had one, each played a round less.
        all_had_byes = all(any(cell.endswith(" *") for cell in cells) for _, cells in rows)
        if boards and rounds and rounds > 1 and not boards % rounds and all_had_byes:
            ranking = replace(ranking, boards=facts.boards_played(boards, boards - boards // rounds, report))
    yield replace(reading, ranking=ranking, findings=tuple(report.findings))


def _meta(root: Element) -> dict[str, str]:
    return {tag.get("name", "").lower(): clean(tag.get("content", "")) for tag in root.iter("meta")}


def _ranking(root: Element, hints: Hints) -> Sheet:
    """The table in the first PRE, up to the score tables."""
    block = next(root.iter("pre"), None)
    end = next((link for link in root.iter("a") if link.get("name", "").lower() == "scoretables"), None)
    text = "" if block is None else preformatted(block, end)
    if not (sheet := aligned_sheet(text, vocabulary(hints.columns))):
        raise Unreadable("no-ranking", "This Magic Contest page has no ranking on it. Save the page of final results.")
    # One heading stands over both ids. If a wide gap parts them, one of the two comes without it.
    headings = list(sheet.header.headings)
    for n in range(len(headings) - 1):
        if sorted(map(column_for, headings[n : n + 2])) == ["", "id"] and "(column" in "".join(headings[n : n + 2]):
            headings[n : n + 2] = "ID 1", "ID 2"
    return sheet._replace(header=sheet.header._replace(headings=tuple(headings)))


def _with_ties(sheet: Sheet, hints: Hints) -> Iterator[NumberedRow]:
    """The rows, with "=" for the blank rank that a tie's later rows have."""
    columns = list(map(vocabulary(hints.columns), sheet.header.headings))
    for number, cells in sheet.rows:
        if "place" in columns and len(cells) == len(columns) and not cells[place := columns.index("place")]:
            cells[place] = "="
        yield number, cells


def _checked_kind(sheet: Sheet, meta: dict[str, str], listed: int) -> Kind | None:
    """The kind of event, from the count of entrants in the first line. Refuses a page that lists another number."""
    title = facts.counted_in("\n".join(" ".join(cells) for _, cells in sheet.header.above))
    counted = {kind: title[kind] for kind in Kind if kind in title}
    counted = counted or {k: n for k, name in facts.META_COUNTS.items() if (n := whole_number(meta.get(name, "")))}
    if counted and listed not in counted.values():
        message = f"The page is damaged: it counts {min(counted.values())} entrants, but lists {listed}. Save it again."
        raise Unreadable("page-damaged", message)
    return next((kind for kind, count in counted.items() if count == listed), None)
