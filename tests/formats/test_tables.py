import datetime as dt
import unicodedata

import pytest

from registry.formats.reading import read
from registry.formats.table.columns import COLUMN_CHOICES, blank_table, column_for
from registry.scoring.ranking import Kind
from tests.formats.made_up import HEADER, PAIRS, ROWS, TABLE, codes, lineups, located, reading

SAVED = {
    "semicolons": TABLE.replace(",", ";"),
    "tabs": TABLE.replace(",", "\t"),
    "bars": TABLE.replace(",", " | "),
    "spaces after commas": TABLE.replace(",", ", "),
    "a sep line": "sep=:\r\n" + TABLE.replace(",", ":"),
    "Windows line ends": TABLE.replace("\n", "\r\n"),
    "old Mac line ends": TABLE.replace("\n", "\r"),
    "no last line end": TABLE.rstrip(),
    "quotes everywhere": '"' + TABLE.rstrip().replace(",", '","').replace("\n", '"\n"') + '"',
    "title rows": "Results, final\nEvent:,Club Night\n\n" + TABLE,
    "empty rows": TABLE.replace("\n", "\n\n  \n,,,,,,,,\n"),
    "a code fence": f"```csv\n{TABLE}```",
    "trailing commas": TABLE.replace("\n", ",,\n"),
    "a repeated header": "\n".join([HEADER, ROWS[0], HEADER.upper(), *ROWS[1:]]),
    "separate accents": unicodedata.normalize("NFD", TABLE),
    "other headings": TABLE.replace(
        HEADER, "Tournament,Date,Type,Boards played,Pos.,Player 1 ID,Player 1,ID (Player 2),Player Two"
    ),
    "unnumbered headings": TABLE.replace("id1,name1,id2,name2", "ID,Name,ID,Name"),
    "a partner": TABLE.replace("id1,name1,id2,name2", "Username,Player,Partner ID,Partner"),
    "facts on the first row": TABLE.replace("\nClub Night,2025-03-21,pairs,18,2", "\n,,,,2"),
    "facts on a later row": TABLE.replace("\nClub Night,2025-03-21,pairs,18,1", "\n,,,,1"),
    "facts on their own row": TABLE.replace("18,1,", "18\n,,,,1,"),
    "mixed spellings": TABLE.replace("Club Night,2025-03-21,pairs,18,2,13", "CLUB NIGHT,21/3/25,Pairs.,18.0,2nd,013.0"),
}


@pytest.mark.parametrize("way", SAVED)
def test_ways_of_saving(way):
    result = read(SAVED[way].encode())
    ranking = result.ranking
    assert (lineups(result), codes(result)) == (PAIRS, [])
    facts = (ranking.event, ranking.end_date, ranking.kind, ranking.boards)
    assert facts == ("Club Night", dt.date(2025, 3, 21), Kind.PAIRS, 18)


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    result = reading("sep=,", "Title", "", "place,name1", '1,"Bo\nEk"', "", "2,Di")
    assert [entrant.where for entrant in result.ranking.entrants] == ["row 4", "row 6"]


def test_totals_and_notes_are_left_out_with_a_warning():
    result = reading(HEADER, *ROWS, "Total,,,54,6,39,,42,", "Printed on Friday")
    assert (lineups(result), located(result)) == (PAIRS, [("row-skipped", "")])
    assert result.findings[0].also == ("row 5", "row 6")


def test_a_player_called_sum_is_no_total():
    assert lineups(reading("name1,place", "Sum,1", "Total,2")) == [(1, [("", "Sum")]), (2, [("", "Total")])]


@pytest.mark.parametrize("between", [" & ", "+", " - ", " / ", " and ", ", ", "\n"])
@pytest.mark.parametrize("headings", ["ids,names", "id,name", "IDs,Pair"])
def test_a_pair_in_one_cell(headings, between):
    rows = [f'{place},"{a}{between}{b}","{m}{between}{n}"' for place, ((a, m), (b, n)) in PAIRS]
    result = reading(f"place,{headings}", *rows)
    assert (lineups(result), codes(result)) == (PAIRS, [])


def test_hyphens_and_surnames_first_do_not_split_a_name():
    result = reading("Rank,Players,Country", '1,"Lund-Ek, Zoë & Orr, Di",SWE')
    assert [who[1:3] for who in result.ranking.entrants[0].members] == [
        ("Lund-Ek, Zoë", "SWE"),
        ("Orr, Di", "SWE"),
    ]


def test_ids_in_columns_go_with_names_in_one_cell():
    assert lineups(reading("place,names,id1,id2", "1,Zoë Lund & Bo Ek,11,12")) == PAIRS[:1]


def test_first_names_and_surnames_are_joined():
    assert lineups(reading("place,First name,Surname", "1,Bo,Ek")) == [(1, [("", "Bo Ek")])]


def test_numbers_under_a_player_heading_are_ids():
    assert lineups(reading("Rank,Player 1,Player 2", "1,11,12")) == [(1, [("11", ""), ("12", "")])]


@pytest.mark.parametrize("second", ["{place},{label}", ",{label}", ","])
@pytest.mark.parametrize("heading", ["Entrant", "Pair", "Team"])
def test_one_row_per_player(heading, second):
    rows = []
    for place, (one, other) in PAIRS:
        rows += [f"{place},{place + 6},{','.join(one)}"]
        rows += [f"{second.format(place=place, label=place + 6)},{','.join(other)}"]
    assert lineups(reading(f"place,{heading},id,name", *rows)) == PAIRS


def test_one_pair_number_in_two_fields_is_two_pairs():
    result = reading("place,field,pair no,id", "1,NS,3,a", "1,E-W,3,c", "1,N/S,3,b", "1,East-West,3,d")
    found = [(e.field, [who.id for who in e.members]) for e in result.ranking.entrants]
    assert found == [("NS", ["a", "b"]), ("EW", ["c", "d"])]


def test_a_team_can_have_a_row_per_pair():
    result = reading("kind,place,team,id1,id2", "teams,1,Owls,a,b", "teams,1,Owls,c,d")
    assert lineups(result) == [(1, [("a", ""), ("b", ""), ("c", ""), ("d", "")])]


@pytest.mark.parametrize(
    ("places", "fields"), [("1212", ["NS", "NS", "EW", "EW"]), ("1324", [""] * 4), ("1314", [""] * 4)]
)
def test_a_direction_is_a_field_only_with_its_own_ranking(places, fields):
    rows = [
        f"{place},{seat},p{n}" for n, (place, seat) in enumerate(zip(places, ["NS", "NS", "EW", "EW"], strict=True))
    ]
    assert [e.field for e in reading("place,direction,id1", *rows).ranking.entrants] == fields


def test_ways_to_mark_a_disqualification():
    result = reading("place,id1,DQ", "1,a,Yes", "DQ,b,", ",c,x", "2,d,no")
    found = [(entrant.place, entrant.disqualified) for entrant in result.ranking.entrants]
    assert found == [(1, True), (None, True), (None, True), (2, False)]


def test_the_blank_table_can_be_filled_in():
    result = reading(blank_table().strip(), "Cup,7,2025-03-21,19:30,teams,24,1,,Owls,60,," + "a,Al,ENG," * 6)
    ranking = result.ranking
    assert (ranking.event_id, ranking.start_time, codes(result)) == ("7", dt.time(19, 30), [])
    assert (ranking.entrants[0].team, len(ranking.entrants[0].members)) == ("Owls", 6)


def test_every_column_on_offer_is_also_a_heading():
    assert all(column_for(column) == column for column, _ in COLUMN_CHOICES)
