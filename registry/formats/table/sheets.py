"""Results tables on one sheet or on several."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from registry.formats.opening import Reader, Source
from registry.formats.places import ranked_apart, seat_in_title
from registry.formats.rows.delimited import Sheet
from registry.formats.rows.grids import Wanted, listed, only_sheet
from registry.formats.rows.header import Header
from registry.formats.rows.sheets import SPREADSHEET, TEXT_TABLE, open_sheets, page_sheets
from registry.formats.sniff import Content
from registry.formats.table import read_table
from registry.formats.table.columns import UNUSED
from registry.formats.table.details import same_words
from registry.formats.table.layout import LEFT_OUT, lay_out, missing_columns, vocabulary
from registry.scoring.findings import Report, error
from registry.scoring.ranking import Hints, Reading
from registry.scoring.text import quoted

_TABLE = f"Results table ({TEXT_TABLE})"
_SPREADSHEET = f"Results table ({SPREADSHEET})"
_MARKUP = "Results table (HTML or Excel XML)"


def _read(source: Source) -> Iterator[Reading]:
    hints, wanted = source.hints, results_table(source.hints)
    if source.content is Content.HTML:
        yield from read_sheets(page_sheets(source.page, wanted), hints, _MARKUP, source.many)
        return
    name = {Content.TEXT: _TABLE, Content.SHEET_XML: _MARKUP}.get(source.content, _SPREADSHEET)
    with open_sheets(source.file, source.content, wanted, hints.encoding, source.many) as sheets:
        yield from read_sheets(sheets, hints, name, source.many)


READER = Reader((_TABLE, _SPREADSHEET, _MARKUP), lambda source: True, _read)


def results_table(hints: Hints) -> Wanted:
    def fits(header: Header) -> bool:
        return not missing_columns(lay_out(header, hints.columns, Report()))

    return Wanted(vocabulary(hints.columns), fits, frozenset({UNUSED, LEFT_OUT, "score"}))


def read_sheets(sheets: Sequence[Sheet], hints: Hints, format_name: str, many: bool) -> Iterator[Reading]:
    if seats := _directions(sheets):
        yield _two_fields(sheets, seats, hints, format_name)
    elif many and len(sheets) > 1:
        yield from _read_each(sheets, hints, format_name)
    elif sheets:
        yield from read_table(only_sheet(sheets), hints, format_name, many)


def _directions(sheets: Sequence[Sheet]) -> list[str]:
    """Empty unless there are just two sheets, one titled for each direction."""
    titles = [[sheet.name, sheet.title, *(" ".join(row) for _, row in sheet.header.above)] for sheet in sheets]
    seats = [next(filter(None, map(seat_in_title, own)), "") for own in titles]
    return seats if sorted(seats) == ["EW", "NS"] else []


def _two_fields(sheets: Sequence[Sheet], seats: list[str], hints: Hints, format_name: str) -> Reading:
    # A count in a title is of both fields, so neither is held against it.
    hints = replace(hints, stated=hints.stated | {"field_size"})
    parts = [_located(next(read_table(s, hints, format_name, False)), f"sheet {quoted(s.name)}") for s in sheets]
    findings = (*parts[0].findings, *parts[1].findings)
    one, other = (part.ranking for part in parts)
    if not one or not other:
        return replace(parts[0], ranking=None, findings=findings)
    if replace(one, entrants=()) != replace(other, entrants=()):
        only_sheet(sheets)  # which refuses two events
    entrants = [e._replace(field=seat) for part, seat in zip((one, other), seats, strict=True) for e in part.entrants]
    if any(entrant.place for entrant in entrants) and not ranked_apart(entrants):
        entrants = [entrant._replace(field="") for entrant in entrants]
    return replace(parts[0], ranking=replace(one, entrants=tuple(entrants)), findings=findings)


def _read_each(sheets: Sequence[Sheet], hints: Hints, format_name: str) -> Iterator[Reading]:
    homes: dict[object, Sheet] = {}
    for sheet in sheets:
        for reading in read_table(sheet, hints, format_name, many=True):
            if ranking := reading.ranking:
                named = same_words(ranking.event_id) or (same_words(ranking.event), ranking.start_time)
                key = named, ranking.end_date
                if (home := homes.setdefault(key, sheet)) is not sheet:
                    message = (
                        f"{listed([home.name, sheet.name])} seem to hold the same event. Put its rows on one "
                        "sheet or, if they are two events, give each its own name, event_id or start_time."
                    )
                    reading = replace(reading, findings=(error("several-sheets", message), *reading.findings))
            yield _located(reading, f"sheet {quoted(sheet.name)}")


def _located(reading: Reading, sheet: str) -> Reading:
    findings = tuple(replace(f, where=f"{sheet}, {f.where}" if f.where else sheet) for f in reading.findings)
    if ranking := reading.ranking:
        entrants = tuple(entrant._replace(where=f"{sheet}, {entrant.where}") for entrant in ranking.entrants)
        ranking = replace(ranking, entrants=entrants)
    return replace(reading, ranking=ranking, findings=findings)
