import datetime as dt
import io
import struct

import pytest
import xlsxwriter

from registry.formats.reading import FORMATS, read, read_events
from registry.formats.rows import workbook, workbook_process
from registry.formats.rows.fixed_columns import FixedColumns, table_from_bytes, table_from_path
from registry.scoring import limits
from registry.scoring.findings import Unreadable
from tests.formats import made_up_files as files
from tests.formats.made_up import PAIRS, TABLE, codes, lineups, located
from tests.formats.made_up_files import CELLS, DAY, TABLE_WRITERS, edited, ods, ods_row, xls, xlsx

SHEET = "xl/worksheets/sheet1.xml"
APART = workbook.run_process


@pytest.fixture(autouse=True)
def _in_this_process(monkeypatch):
    """Far quicker. Files that could abort the library go through `read_apart`."""
    monkeypatch.setattr(workbook, "run_process", workbook_process.convert)


@pytest.fixture
def read_apart(monkeypatch):
    monkeypatch.setattr(workbook, "run_process", APART)
    return read


def places(result):
    return [entrant.place for entrant in result.ranking.entrants]


@pytest.mark.parametrize("write", TABLE_WRITERS)
def test_each_format_gives_what_csv_gives(write, read_apart):
    result = read_apart(write())
    assert (result.ranking, codes(result)) == (read(TABLE.encode()).ranking, [])
    assert result.format in FORMATS


@pytest.mark.parametrize("write", TABLE_WRITERS)
def test_rows_keep_their_numbers_below_titles_and_beside_margins(write):
    result = read(write([[], [None, "Spring results"], [], *([None, None, *row] for row in CELLS)]))
    assert (lineups(result), codes(result)) == (PAIRS, [])
    assert [entrant.where for entrant in result.ranking.entrants] == ["row 5", "row 6", "row 7"]


@pytest.mark.parametrize(
    "time", [dt.time(19, 30), dt.datetime.combine(DAY, dt.time(19, 29, 59, 999000)), dt.timedelta(hours=19.5)]
)
def test_typed_cells(time):
    header = ["place", "id1", "start_time", "dq", "date"]
    found = read(xlsx([header, [2.9999999999999996, 123456789012345.0, time, True, 45737]])).ranking
    [entrant] = found.entrants
    assert (entrant.place, entrant.members[0].id, entrant.disqualified) == (3, "123456789012345", True)
    assert (found.start_time, found.end_date) == (dt.time(19, 30), DAY)


@pytest.mark.parametrize("ruined", [12345678901234567.0, DAY, dt.time(10, 5)])
def test_an_id_that_the_spreadsheet_ruined_is_refused(ruined):
    assert located(read(xlsx([["place", "id1"], [1, ruined]]))) == [("id-ruined", "row 2")]


@pytest.mark.parametrize(
    ("date", "count", "place"),
    [((2026, 3, 4), 2, 3), ((2026, 4, 3), 2, 3), ((2026, 3, 1), 3, 1), ((2013, 12, 1), 2, 12)],
)
def test_a_tie_that_became_a_date_is_restored(date, count, place):
    result = read(xlsx([["place", "id1"], *([dt.date(*date), n + 1] for n in range(count))]))
    assert (places(result), located(result)) == ([place] * count, [("place-was-date", "row 2")])


def test_a_date_that_fits_no_tie_is_no_place():
    assert codes(read(xlsx([["place", "id1"], [dt.date(2026, 3, 4), 1]]))) == ["place-invalid"]


def test_a_number_in_a_cell_that_shows_dates_is_that_number():
    def show_as_dates(book):
        for cell in book.active["E"] + book.active["F"]:
            cell.number_format = "d-mmm"

    assert lineups(read(xlsx(change=show_as_dates))) == PAIRS


def test_a_place_merged_over_rows_is_a_tie():
    assert places(read(xlsx(change=lambda book: book.active.merge_cells("E2:E3")))) == [1, 1, 3]
    page = b"<table><tr><th>place<th>names<tr><td rowspan=2>1<td>Al<br>Bo<tr><td>Cy &amp; Di</table>"
    assert lineups(read(page)) == [(1, [("", "Al"), ("", "Bo")]), (1, [("", "Cy"), ("", "Di")])]


def test_excel_xml_skips_cells_by_their_index():
    third = b'<Cell ss:Index="3"><Data ss:Type="String">Al</Data></Cell>'
    assert lineups(read(files.excel_xml([["place", "id1", "name1"], [1, third]]))) == [(1, [("", "Al")])]


def test_the_sheet_with_results_is_found_and_the_others_are_named():
    result = read(xlsx([["Read me"]], Empty=[], Final=CELLS, Blank=CELLS[:1]))
    assert (lineups(result), codes(result)) == (PAIRS, ["sheet-ignored"])
    assert result.findings[0].message == "We read only “Final”, and left out “Results”, “Blank”."


def test_of_two_results_neither_is_chosen_unless_one_is_hidden():
    assert codes(read(xlsx(Old=CELLS[:3]))) == ["several-sheets"]
    hidden = xlsx(Old=CELLS[:3], change=lambda book: setattr(book["Old"], "sheet_state", "hidden"))
    assert (lineups(read(hidden)), codes(read(hidden))) == (PAIRS, ["sheet-unclear"])


def test_an_import_takes_every_sheet_but_no_event_in_halves(tmp_path):
    late = [CELLS[0], *(["Late", *row[1:]] for row in CELLS[1:])]
    (tmp_path / "book").write_bytes(xlsx(Late=late, Rest=CELLS))
    first, second, third = read_events(tmp_path / "book")
    assert (lineups(first), second.ranking.event, codes(second)) == (PAIRS, "Late", [])
    assert second.ranking.entrants[0].where == "sheet “Late”, row 2"
    assert located(third) == [("several-sheets", "sheet “Rest”")]


def with_formula(*value):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["place", "name1", "id1", "score"])
        sheet.write_row(1, 0, [1, "Al", None, "=1+1"])
        sheet.write_formula(1, 2, "=5+6", None, *value)
    return file.getvalue()


def test_a_formula_counts_by_its_stored_result():
    assert (lineups(read(with_formula(11))), codes(read(with_formula(11)))) == ([(1, [("11", "Al")])], [])
    empty_text = b'<table:table-cell table:formula="of:=A9"><text:p/></table:table-cell>'
    assert codes(read(ods([["place", "id1", "dq"], [1, 11, empty_text]]))) == []


@pytest.mark.parametrize(
    "data",
    [
        with_formula(),
        xlsx([["place", "id1", "dq"], [1, 11, "=A9"]]),
        ods([["place", "id1", "dq"], [1, 11, b'<table:table-cell table:formula="of:=A9"/>']]),
        files.excel_xml([["place", "id1", "dq"], [1, 11, b'<Cell ss:Formula="=A9"/>']]),
    ],
    ids=["zero", "xlsx", "ods", "xml"],
)
def test_a_formula_without_a_result_is_not_an_empty_cell(data):
    assert located(read(data)) == [("formula-uncalculated", "row 2")]


def test_an_error_is_not_an_empty_cell():
    header = ["place", "id1", "name1"]
    in_ods = (
        b'<table:table-cell office:value-type="string" office:string-value="" calcext:value-type="error">'
        b"<text:p>#N/A</text:p></table:table-cell>"
    )
    assert located(read(xlsx([header, [1, "#N/A", "Al"]]))) == [("cell-error", "row 2")]
    assert located(read(ods([header, [1, in_ods, "Al"]]))) == [("cell-error", "row 2")]
    in_xls = files.record(0x205, struct.pack("<HHHBB", 1, 1, 0, 0x2A, 1))
    [finding] = read(xls([header, [1, None, "Al"]], in_sheet=in_xls)).findings
    assert (finding.code, "B2" in finding.message) == ("cell-error", True)


def test_repeated_rows_and_columns_count():
    twice = b'<table:table-cell table:number-columns-repeated="2" office:value-type="float" office:value="1"/>'
    result = read(ods([["place", "id1"], ods_row([], 3), ods_row([twice], 2), ods_row([], 1_048_000)]))
    assert [(e.where, e.members[0].id) for e in result.ranking.entrants] == [("row 5", "1"), ("row 6", "1")]


def cut(data, part):
    """The archive is whole, but that part ends after its second row."""
    parts = files.unzipped(data)
    return files.zipped(parts | {part: b"row>".join([*parts[part].split(b"row>")[:2], b""])})


REFUSED = {
    "password": [
        files.compound("EncryptedPackage", b"secret"),
        xls(in_book=files.record(0x2F, b"\x01\x00" + bytes(52))),
        ods(manifest="<manifest:encryption-data/>"),
    ],
    "workbook-damaged": [xlsx()[:-99], xls()[:700], xls()[:4], cut(xlsx(), SHEET), cut(ods(), "content.xml")],
    "xml-entities": [
        edited(xlsx(), "xl/styles.xml", b"<styleSheet", b'<!DOCTYPE a [<!ENTITY b "c">]><styleSheet'),
        files.zipped(files.unzipped(ods()) | {"styles.xml": '<!DOCTYPE a [<!ENTITY b "c">]>'.encode("utf-16")}),
    ],
    "sheet-too-big": [
        xlsx(change=lambda book: book.active.cell(101_000, 100, "x")),
        ods([*CELLS, ods_row([], 1_048_576), CELLS[1]]),
    ],
    "file-empty": [xlsx([])],
    "format-unknown": [files.zipped({"word/document.xml": "<a/>"}), files.compound("WordDocument", b"")],
    "cut-off": [files.html_table()[:-40]],
}


@pytest.mark.parametrize(("code", "number"), [(code, n) for code in REFUSED for n in range(len(REFUSED[code]))])
def test_a_refusal_names_its_cause(code, number):
    result = read(REFUSED[code][number])
    assert (result.ranking, codes(result)) == (None, [code])


@pytest.mark.parametrize(
    ("write", "part", "before"), [(xlsx, SHEET, b"<sheetData>"), (ods, "content.xml", b"<office:body>")]
)
def test_xml_may_be_just_as_deep_as_the_limit(write, part, before):
    def nested(levels):
        inner = b"<!-- <a><a> --><![CDATA[<a><a>]]><b/><b/>"
        return read(edited(write(), part, before, b"<a>" * (levels - 2) + inner + b"</a>" * (levels - 2) + before))

    assert (lineups(nested(50)), codes(nested(51))) == (PAIRS, ["xml-too-deep"])


def test_a_sheet_that_is_cut_off_before_its_rows_is_not_taken_for_empty():
    parts = files.unzipped(xlsx(Other=CELLS))
    data = files.zipped(parts | {SHEET: parts[SHEET].partition(b"<sheetData>")[0]})
    assert codes(read(data)) == ["workbook-damaged"]


def test_a_long_sheet_keeps_every_row(monkeypatch):
    monkeypatch.setattr(workbook_process, "_TEXT_A_LINE", 10)
    assert places(read(xlsx([["place", "id1"], *([n, n] for n in range(1, 12))]))) == list(range(1, 12))


@pytest.mark.parametrize(
    ("limit", "code"),
    [
        ("UNPACKED_BYTES", "unpacked-too-big"),
        ("ENTRANTS", "too-many-entrants"),
        ("SHEET_TEXT", "sheet-too-big"),
        ("SHEETS", "too-many-sheets"),
    ],
)
def test_the_limits(limit, code, monkeypatch):
    monkeypatch.setattr(limits, limit, 2)
    assert code in codes(read(xlsx(B=[], C=[])))


def test_an_abort_of_the_library_is_a_refusal(read_apart):
    far = files.record(0x203, struct.pack("<HHHd", 65535, 65535, 0, 1))
    assert codes(read_apart(xls(in_sheet=far))) == ["sheet-too-big"]


@pytest.mark.parametrize("row", [5000, 1_048_576], ids=["the library aborts", "the library refuses"])
def test_a_stray_cell_far_away_is_named(row, read_apart):
    [finding] = read_apart(xlsx(change=lambda book: book.active.cell(row, 16_384, "x"), Other=CELLS)).findings
    assert (finding.code, f"its cells reach as far as XFD{row}." in finding.message) == ("sheet-too-big", True)


def test_a_panic_of_the_library_is_a_refusal(read_apart):
    nine_merges_but_no_data = files.record(0xE5, struct.pack("<H", 9))
    assert codes(read_apart(xls(in_sheet=nine_merges_but_no_data))) == ["workbook-damaged"]


GAME_HEADINGS = {name: name for name in ("game", "player", "score")}
GAME_COLUMNS = FixedColumns(GAME_HEADINGS, needed=())
GAMES = [["Made-up games"], [], ["Game", "Player", "Score"], [7, "Al", 30], [], [7, "Bo"]]


@pytest.mark.parametrize(
    "write", [*TABLE_WRITERS, lambda rows: "".join(";".join(map(str, r)) + "\n" for r in rows).encode()]
)
def test_any_table_can_be_read_with_other_headings(write, tmp_path):
    (tmp_path / "games").write_bytes(write(GAMES))
    with table_from_path(tmp_path / "games", GAME_COLUMNS) as streamed:
        for sheet in (streamed, table_from_bytes(write(GAMES), GAME_COLUMNS)):
            assert (sheet.header.number, sheet.header.headings) == (3, ("Game", "Player", "Score"))
            assert list(sheet.rows) == [(4, ["7", "Al", "30"]), (6, ["7", "Bo", ""])]


def test_the_needed_columns_choose_the_sheet(tmp_path):
    book = xlsx([["Player"], ["Al"]], Games=GAMES)
    assert table_from_bytes(book, FixedColumns(GAME_HEADINGS, needed=("game", "player"))).name == "Games"
    with pytest.raises(Unreadable, match="more than one table"):
        table_from_bytes(book, GAME_COLUMNS)
    with pytest.raises(Unreadable, match="a PBN file"):
        table_from_bytes(files.pbn().encode(), GAME_COLUMNS)
    with pytest.raises(Unreadable, match="cannot be read"), table_from_path(tmp_path / "absent", GAME_COLUMNS):
        pass
