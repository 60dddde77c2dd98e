import datetime as dt

import pytest

from registry.formats.reading import read as read_result
from registry.scoring import limits
from registry.scoring.findings import errors
from tests.formats.made_up_files import xlsx
from titles.loading.balance_sheet import read_openings
from titles.rosters.reader import read_roster

HEADER = "id,name,balance,title,title_date"
ROWS = ["11,Zoë Lund,600,,", "12,Bo Ek,450.50,,"]
BALANCES = [("11", 60_000), ("12", 45_050)]


def read(*lines):
    openings, findings = read_openings(("\n".join(lines) + "\n").encode())
    return [(row.who.id or row.who.name, row.balance) for row in openings], [(f.code, f.where) for f in findings]


@pytest.mark.parametrize("who", [",Total", "TOTAL:,", ",Grand total", "Sum,", ",Subtotal", ",Total (2 players)"])
def test_a_row_of_totals_does_not_become_a_master(who):
    assert read(HEADER, *ROWS, f"{who},1050.50,,") == (BALANCES, [("row-total", "row 4")])


def test_a_player_can_be_called_sum():
    assert read(HEADER, "7,Sum,5,,", "total,Cy Näs,6,,") == ([("7", 500), ("total", 600)], [])


def test_rows_that_were_sorted_above_the_headings_are_not_lost():
    assert read(ROWS[0], "13,Cy Näs,7", HEADER, ROWS[1])[1] == [
        ("row-above-header", "row 1"),
        ("row-above-header", "row 2"),
    ]


def test_titles_and_notes_above_the_headings_are_passed_over():
    assert read("Balances,,,,", "Saved,on,2025-03-21", ",,2025", HEADER, *ROWS) == (BALANCES, [])


def test_an_id_that_became_a_date_is_refused():
    openings, findings = read_openings(xlsx([["id", "name", "balance"], [dt.date(2025, 3, 4), "Bo Ek", 5]]))
    assert (openings, [(f.code, f.where) for f in errors(findings)]) == ([], [("id-ruined", "row 2")])


def test_a_number_is_not_taken_for_a_name():
    assert read("player,balance", "1001,600") == ([], [("name-is-number", "row 2")])


@pytest.mark.parametrize("written", ["", "0", "88888888", "+3"])
def test_a_balance_without_a_real_id_is_pointed_out(written):
    assert read(HEADER, f"{written},Bo Ek,5,,") == ([("Bo Ek", 500)], [("no-id", "row 2")])


@pytest.mark.parametrize("title", ["", "?"])
def test_a_date_without_its_title_is_refused(title):
    assert read(HEADER, f"11,Bo Ek,5,{title},2019-03-21") == ([], [("title-missing", "row 2")])


def test_lost_letters_are_pointed_out():
    assert read(HEADER, "11,?ukasz Ek,5,,") == ([("11", 500)], [("letters-lost", "row 2")])


def test_the_list_of_faults_has_an_end():
    _, found = read(HEADER, *["11,Bo Ek,many,,"] * (limits.FINDINGS + 9))
    assert found == [("points-invalid", "")]


@pytest.mark.parametrize(
    ("written", "hundredths"),
    [("3.5E+00", 350), ('"3,500000e+00"', 350), ("1.2345E+03", 123_450), ("5E-01", 50), ("0.00E+00", 0)],
)
def test_a_balance_in_scientific_notation_is_read_exactly(written, hundredths):
    assert read(HEADER, f"11,Bo Ek,{written},,") == ([("11", hundredths)], [])


def test_a_balance_whose_digits_may_be_lost_is_refused():
    assert read(HEADER, "11,Bo Ek,1.23E+03,,") == ([], [("number-ruined", "row 2")])


def test_fences_and_ruled_lines_are_no_rows():
    openings, findings = read_openings(b"```\nid,balance\n---,---\na,12\n```\n")
    assert ([(opening.who.id, opening.balance) for opening in openings], findings) == ([("a", 1200)], [])


def test_an_id_with_thousands_points_is_kept_but_never_in_silence():
    for player_id, expected in (("1.001", ["id-dotted"]), ("1.5", []), ("a.001", [])):
        data = f"place,id,balance\n1,{player_id},12\n".encode()
        (openings, found), reading = read_openings(data), read_result(data)
        assert openings[0].who.id == reading.ranking.entrants[0].members[0].id == player_id
        for findings in (found, reading.findings, read_roster(data)[1]):
            assert [finding.code for finding in findings if finding.code.startswith("id-")] == expected


@pytest.mark.parametrize(
    "last", [",Total,1050.50,,", ",,1050.5000000003,,", 'Total,2 players,"1.050,50",,', "Printed on 3 May,,,,"]
)
def test_a_true_total_or_a_note_only_warns(last):
    openings, findings = read_openings("\n".join([HEADER, *ROWS, last, ""]).encode())
    assert (len(openings), errors(findings), [f.code for f in findings]) == (2, [], ["row-total"])


def test_a_total_that_is_not_the_sum_is_an_error():
    _, findings = read_openings("\n".join([HEADER, *ROWS, ",Total,2000,,", ""]).encode())
    assert "add up to 1050.50" in errors(findings)[0].message


@pytest.mark.parametrize(
    ("lone", "other", "hundredths"),
    [("1.234", "7,5", 123_400), ("1,234", "1,000.50", 123_400), ("1.500", "7.5", None), ("1.234", "7", None)],
)
def test_the_other_balances_settle_what_a_lone_mark_means(lone, other, hundredths):
    assert dict(read("id;balance", f"a;{lone}", f"b;{other}")[0]).get("a") == hundredths
