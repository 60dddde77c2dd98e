import datetime as dt

import pytest

from registry.formats.reading import FORMATS, read
from registry.scoring import limits
from registry.scoring.awards import score
from registry.scoring.findings import errors
from registry.scoring.scale import Rules
from tests.formats.made_up import HEADER, PAIRS, ROWS, TABLE, codes, lineups, located, reading

MARCH_4, APRIL_3 = dt.date(2026, 3, 4), dt.date(2026, 4, 3)
AMBIGUOUS = TABLE.replace("2025-03-21", "03/04/2026")


def test_an_ambiguous_date_is_not_guessed():
    result = reading(AMBIGUOUS)
    assert (result.ranking.end_date, result.ranking.possible_dates) == (None, (MARCH_4, APRIL_3))
    assert (lineups(result), located(result)) == (PAIRS, [("date-ambiguous", "row 2")])
    assert "4 March 2026 or 3 April 2026" in result.findings[0].message


def test_the_notified_days_settle_a_date_if_only_one_fits():
    assert reading(AMBIGUOUS, days=(MARCH_4,)).ranking.end_date == MARCH_4
    assert codes(reading(AMBIGUOUS, days=(MARCH_4, APRIL_3))) == ["date-ambiguous"]


def test_bad_facts_do_not_matter_once_stated():
    table = TABLE.replace("2025-03-21,pairs,18", "soon,rubber,many")
    assert codes(reading(table)) == ["date-invalid", "kind-invalid", "boards-invalid"]
    assert codes(reading(table, stated=frozenset({"end_date", "kind", "boards"}))) == []
    assert codes(reading(AMBIGUOUS, stated=frozenset({"end_date"}))) == []


def test_missing_facts_stay_missing():
    ranking = reading("place,id1,id2", "1,a,b").ranking
    assert (ranking.event, ranking.end_date, ranking.kind, ranking.boards) == ("", None, None, None)


def test_rows_that_disagree_about_the_event():
    result = reading(TABLE.replace("pairs,18,2", "teams,20,2"))
    assert located(result) == [("kind-conflict", "row 3"), ("boards-unclear", "")]
    assert result.ranking.boards == 20


def test_every_bad_cell_is_reported_with_its_row():
    result = reading("place,field,id1,name1,dq", "one,NS,a,,", "2,up,1.2E+11,,", "3,NS,c,#REF!,perhaps")
    assert sorted(located(result)) == [
        ("cell-error", "row 4"),
        ("disqualified-invalid", "row 4"),
        ("field-invalid", "row 3"),
        ("id-ruined", "row 3"),
        ("place-invalid", "row 2"),
    ]
    assert len(result.ranking.entrants) == 3


def test_a_huge_bad_file_counts_its_faults_and_lists_the_first():
    [finding] = reading("place,id1", *["x,a"] * 1000).findings
    assert "There are 1,000 like this: row 2, row 3," in finding.message
    assert finding.message.endswith("row 21, and 980 more.")


def test_unknown_headings_are_offered_for_mapping():
    table = ("Spring results", "Helyezés;Játékos;Huom", "1;Bo Ek;a", "2;Di Orr;b")
    result = reading(*table)
    assert (result.ranking, located(result)) == (None, [("column-missing", "row 2")] * 2)
    assert result.headings[:2] == (("Helyezés", "", ("1", "2")), ("Játékos", "", ("Bo Ek", "Di Orr")))
    mapped = reading(*table, columns={"Helyezés": "place", "játékos": "name1", "Huom": ""})
    assert (lineups(mapped), codes(mapped)) == ([(1, [("", "Bo Ek")]), (2, [("", "Di Orr")])], [])
    assert [column for _, column, _ in mapped.headings] == ["place", "name1", ""]


@pytest.mark.parametrize(
    ("heading", "value"),
    [("Reserve", "Gil Sand"), ("Third player", "Gil"), ("Excluded?", "y")],
)
def test_an_unread_column_that_may_change_awards_is_an_error(heading, value):
    table = (f"{HEADER},{heading}", f"{ROWS[0]},{value}", *ROWS[1:])
    assert [finding.code for finding in errors(reading(*table).findings)] == ["column-unclear"]
    assert codes(reading(*table, columns={heading: ""})) == ["column-left-out"]


def test_any_other_unknown_column_gets_a_warning():
    result = reading(f"{HEADER},Weather,Points", f"{ROWS[0]},fine,15")
    assert (codes(result), errors(result.findings)) == (["column-ignored"], [])


def test_one_id_beside_two_players_is_given_to_neither():
    result = reading("Rank,ID,Player 1,Player 2", "1,7,Bo Ek,Di Orr")
    assert (lineups(result), codes(result)) == ([(1, [("", "Bo Ek"), ("", "Di Orr")])], ["column-unclear"])


def test_the_agreed_heading_wins_but_two_alike_are_refused():
    assert lineups(reading("Rank,place,id1", "9,1,a")) == [(1, [("a", "")])]
    assert "column-twice" in codes(reading("place,place,id1", "9,1,a"))


def test_ids_and_names_that_do_not_pair_off_are_refused():
    assert located(reading("place,ids,names", "1,11,Bo Ek & Di Orr")) == [("members-unclear", "row 2")]
    assert codes(reading("place,players,name1,name2", "1,Ek & Orr,Bo Ek,Di Orr")) == ["members-unclear"]


def test_a_comma_in_a_name_does_not_shift_cells_in_silence():
    assert located(reading(TABLE.replace("Cy Näs", "Näs, Cy"))) == [("row-too-long", "row 3")]


def test_an_entrant_above_the_header_is_not_lost():
    assert located(reading(ROWS[2], HEADER, *ROWS[:2])) == [("row-above-header", "row 1")]


def test_two_rankings_do_not_pass_for_ties():
    assert located(reading("place,id1", "1,a", "2,b", "1,c", "2,d")) == [("places-restart", "row 4")]
    sections = [f"{place},{section},{section}{place}" for place in "123" for section in "AB"]
    assert located(reading("place,section,id1", *sections)) == [("places-restart", "row 3")]
    assert codes(reading("place,id1", "1,a", "3,b", "1,c", "4,d")) == []


def test_several_events_are_named():
    result = reading(HEADER, *ROWS, ROWS[0].replace("Club Night", "Late Night"))
    assert (result.ranking, codes(result)) == (None, ["several-events"])
    assert "“Club Night” on 21 March 2025 (row 2); “Late Night” on" in result.findings[0].message


@pytest.mark.parametrize(
    "data",
    [
        TABLE.encode()[:-14],
        ("Title\n" + TABLE + "Club Ni").encode(),
        (TABLE + 'Club Night,2025-03-21,pairs,18,4,17,Al,18,"Gil').encode(),
        TABLE.encode("utf-16")[:-28],
    ],
)
def test_a_cut_off_file_says_so(data):
    result = read(data)
    assert (result.ranking, codes(result)) == (None, ["cut-off"])
    assert "cut off" in result.findings[0].message


def test_typed_rows_may_stop_short():
    assert codes(read(b"place,id1,disqualified\n1,a\n2,b")) == []


def test_a_stray_quotation_mark_swallows_no_rows():
    assert located(reading("place,id1,notes", '1,a,"late', '2,b,said "hi"', "3,c,")) == [("quote-open", "row 2")]


@pytest.mark.parametrize(
    "data",
    [
        b"%PDF-1.7",
        b"PK\x05\x06" + bytes(18),
        b"\xd0\xcf\x11\xe0" + "WordDocument\0".encode("utf-16-le"),
        b"\x89PNG\r\n",
        b"<!DOCTYPE html><html><p>a,b",
        b"From: <Saved by Blink>\nSubject: a,b\n",
        b'{"place": 1, "id1": 2}',
        b"<results/>",
        b"Dear secretary",
        bytes(range(256)),
    ],
)
def test_other_formats_are_refused_with_the_list_of_ours(data):
    [finding] = read(data).findings
    assert finding.code == "format-unknown"
    assert all(name in finding.message for name in FORMATS)


def test_files_with_nothing_in_them():
    assert [codes(read(data)) for data in (b"", b"\xef\xbb\xbf\r\n")] == [["file-empty"]] * 2
    assert codes(reading(HEADER)) == ["no-entrants"]


def test_the_limits(monkeypatch):
    assert codes(read(b"a" * (50 * 1024 * 1024 + 1))) == ["file-too-big"]
    assert limits.ENTRANTS == 50_000
    monkeypatch.setattr(limits, "ENTRANTS", 500)
    monkeypatch.setattr(limits, "CELLS", 50_000)
    assert len(reading("place,id1", *["1,a"] * limits.ENTRANTS).ranking.entrants) == limits.ENTRANTS
    assert codes(reading("place,id1", *["1,a"] * (limits.ENTRANTS + 1))) == ["too-many-entrants"]
    assert codes(reading("place,id1" + ",x" * limits.COLUMNS, "1,a")) == ["too-many-columns"]
    assert codes(reading("place,id1", "1," * 2_000_000)) == ["line-too-long"]
    assert codes(reading("place,id1" + ",x" * 400, *["1,a"] * 200)) == ["too-many-cells"]
    assert codes(reading("place,ids", "1," + "a&" * limits.MEMBERS + "a")) == ["members-count"]


def test_a_tick_that_was_saved_as_a_question_mark_is_not_read_as_no():
    table = f"{HEADER},disqualified\n{ROWS[0]},✓\n{ROWS[1]},\n".replace("ë", "e").replace("ä", "a")
    assert located(read(table.encode("windows-1252", "replace"))) == [("disqualified-invalid", "row 2")]


def test_letters_that_were_saved_as_question_marks_are_pointed_out_in_those_who_earn():
    table = TABLE.replace("Bo Ek", "?ukasz Ek").replace(",11,", ",a??,").replace("Ed Poe", "?? ?")
    result = reading(table)
    found = score(result.ranking, Rules(), found=result.findings).findings
    assert [(f.code, f.level, f.where) for f in found] == [
        ("letters-lost", level, "row 2") for level in ("question", "warning")
    ]


@pytest.mark.parametrize(
    "page",
    [
        "<html><table><tr><th>Date<th>Event<tr><td>12 Jan<td>Pairs<tr><td>2026-01-19<td>Teams</table>",
        "<html><form><table><tr><td>Username<td><input><tr><td>Password<td><input></table></form>",
        "<html><table><tr><th>Board<th>Contract<th>Score<tr><td>1<td>3NT<td>400<tr><td>2<td>4S<td>-50</table>",
        "Dear secretary, here it is.\nBest wishes, Ann",
    ],
)
def test_a_file_without_a_ranking_is_not_told_to_add_a_column(page):
    result = reading(page)
    assert codes(result) == ["no-ranking"]
    assert result.headings  # if we are wrong, its columns can still be named
