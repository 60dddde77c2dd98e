import pytest

from registry.formats.reading import read
from registry.formats.table.columns import choice_keys, column_for
from registry.scoring.lexicon import Words, folded, spellings
from tests.formats import made_up_files as files
from tests.formats.in_each_format import lined_up
from tests.formats.made_up import PAIRS, codes, lineups, located, paid, reading

ROWS = [[str(place), one[1], one[0], other[1], other[0]] for place, (one, other) in PAIRS]
LINES = [";".join(row) for row in ROWS]


@pytest.mark.parametrize(
    "headings",
    [
        "Rank;Name;EBU No;Name;EBU No",
        "Pos;Name;No;Name;No",
        "Rank;Player;ACBL #;Partner;ACBL #",
        "Classement;Nom du joueur 1;N° licence 1;Nom du joueur 2;N° licence 2",
        "PLATZ;Spieler 1;DBV-Nr. 1;Spieler 2;DBV-Nr. 2",
        "Posición;Jugador 1;Licencia 1;Jugador 2;Licencia 2",
        "Posizione;Giocatore 1;Codice;Giocatore 2;Codice",
        "Classificação;Nome;Nº;Nome;Nº",
        "Plaats;Speler A;Lidnummer;Speler B;Lidnummer",
        "M-ce;Imię i nazwisko;PID;Imię i nazwisko;PID",
        "SIRA;1. OYUNCU;LİSANS NO;2. OYUNCU;LİSANS NO",
        "Placering;Spelare 1;MID 1;Spelare 2;MID 2",
        "Plass;Navn 1;Medlemsnr 1;Navn 2;Medlemsnr 2",
        "Sija;Pelaaja 1;Jäsennumero;Pelaaja 2;Jäsennumero",
        "名次;选手一;会员号;选手二;会员号",
    ],
)
def test_headings_in_many_languages_need_no_mapping(headings):
    for result in (reading(headings, *LINES), reading(lined_up([headings.split(";"), *ROWS]))):
        assert (lineups(result), codes(result)) == (PAIRS, [])


@pytest.mark.parametrize(
    "section", ["people", "roles", "out", "places", "seats", "kinds", "answers", "headings", "parts"]
)
def test_no_word_has_two_meanings(section):
    words = Words(section)
    for meaning in set(words.meanings.values()):
        assert [word for word in spellings(section, meaning) if words(word) != meaning or not folded(word)] == []


def test_a_players_heading_is_no_other_columns():
    assert {word for word in spellings("parts") if not column_for(word).startswith(Words("parts")(word))} == {
        "number",
        "no",
        "nr",
    }


def test_one_column_of_names_may_serve_two_of_ids():
    assert lineups(reading("Rank,Name,ID1,ID2", "1,Zoë Lund & Bo Ek,11,12")) == PAIRS[:1]


def test_repeated_headings_are_mapped_by_position():
    headings = ["Hely", "Név", "Szám", "Név", "Szám"]
    columns = dict(zip(choice_keys(headings), ["place", "name1", "id1", "name2", "id2"], strict=True))
    result = reading(";".join(headings), *LINES, columns=columns)
    assert (lineups(result), codes(result)) == (PAIRS, [])
    assert [heading for heading, _, _ in result.headings] == headings


def test_a_choice_that_was_kept_by_heading_stands_for_each_such_column():
    result = reading(
        "Hely;name1;id1;name2;id2;Klub X;Klub X",
        *(f"{line};a;b" for line in LINES),
        columns={"Hely": "place", "Klub X": ""},
    )
    assert (lineups(result), codes(result)) == (PAIRS, [])


@pytest.mark.parametrize("note", ["Disqualified", "DQ", "Withdrawn", "disqualifiziert"])
def test_a_column_that_was_left_out_cannot_hide_a_disqualification(note):
    table = "\n".join(["Hely;name1;id1;name2;id2;Notes", f"{LINES[0]};{note}", *LINES[1:], ""])
    assert paid(table, columns={"Hely": "place", "Notes": ""})[1] == ["column-unclear"]
    points, findings = paid(table, columns={"Hely": "place", "Notes": "status"})
    assert (points["Bo Ek"], points["Di Orr"], findings) == (0, 15, ["note-out"])


@pytest.mark.parametrize("row", ["3;Ed Poe", "WD;Ed Poe;15", "3=;;15"])
def test_a_short_row_above_the_headings_is_not_lost(row):
    assert located(reading(row, "place;name1;id1;name2;id2", *LINES[:2])) == [("row-above-header", "row 1")]


def test_a_title_above_the_headings_is_no_entrant():
    assert codes(reading("Boards,18", "Tables:,4", "name,rank,club", "Bo Ek,1,", "Di Orr,2,")) == []


HEADINGS = ["Rank", "Names", "Score"]
NORTH = [["1", "Al Ek & Bo Lund", "60"], ["2", "Cy Näs & Di Orr", "40"]]
EAST = [["1", "Edward Poe & Flo Ray", "55"], ["2", "Gus Sand & Hal Thor", "45"]]
TWO_FIELDS = [("NS", 1), ("NS", 2), ("EW", 1), ("EW", 2)]


def fields(data):
    result = read(data if isinstance(data, bytes) else data.encode())
    assert result.findings == ()
    return [(entrant.field, entrant.place) for entrant in result.ranking.entrants]


@pytest.mark.parametrize(
    "titles",
    [
        ("North / South", "East / West"),
        ("Section A N/S", "Section A E-W"),
        ("NORD-SUD", "Est-Ouest"),
        ("南北", "东西方向"),
    ],
)
def test_a_titled_block_for_each_direction(titles):
    north, east = titles
    for rows in (
        [[north], HEADINGS, *NORTH, [], [east], HEADINGS, *EAST],
        [HEADINGS, [north], *NORTH, ["", east], *EAST],
    ):
        assert fields("".join(";".join(row) + "\n" for row in rows)) == fields(files.html_table(rows)) == TWO_FIELDS
    assert fields(f"{north}\n{lined_up([HEADINGS, *NORTH])}\n{east}\n{lined_up([HEADINGS, *EAST])}") == TWO_FIELDS
    tables = [f"<table>{files.html_rows([HEADINGS, *rows])}</table>" for rows in (NORTH, EAST)]
    assert fields(f"<html><h2>{north}</h2>{tables[0]}<h2>{east}</h2>{tables[1]}</html>") == TWO_FIELDS


def test_a_sheet_for_each_direction():
    assert fields(files.xlsx([], NS=[HEADINGS, *NORTH], EW=[HEADINGS, *EAST])) == TWO_FIELDS


def test_directions_that_share_one_ranking_are_one_field():
    assert fields("Rank,id\nN/S\n1,a\n3,b\nE/W\n2,c\n4,d\n") == [("", 1), ("", 3), ("", 2), ("", 4)]
    assert fields("Rank,id\n1 NS,a\n2 EW,b\n3 NS,c\n") == [("", 1), ("", 2), ("", 3)]


def test_scores_alone_do_not_say_whether_directions_are_ranked_apart():
    assert codes(reading("id,seat,score", "a,NS,5", "b,EW,4")) == ["one-field", "ranked-by-score"]


def test_percentages_rank_before_totals():
    assert [place for place, _ in lineups(reading("id,score,%", "a,100,50", "b,90,55"))] == [2, 1]


@pytest.mark.parametrize(
    ("title", "found"),
    [
        ("Top 3 of 30 pairs", ["entrants-fewer"]),
        ("15 Tische; 30 Paare", ["entrants-fewer"]),
        ("Pairs: 30", ["entrants-fewer"]),
        ("Session 1 of 2", ["titled-as-part"]),
        ("Session 2/2", ["titled-as-part"]),
        ("After session 2/2", []),
        ("4 pairs", []),
        ("#77 Pairs", []),
        ("21 March 2026 Pairs", []),
    ],
)
def test_a_title_that_counts_more_than_the_table_holds(title, found):
    assert codes(reading(title, "place;name1;id1;name2;id2", *LINES)) == found


@pytest.mark.parametrize("written", ["1 234", "1\xa0234", "1'234", '"1,234"'])
def test_an_id_that_was_grouped_in_thousands(written):
    assert lineups(reading("place,id1", f"1,{written}")) == [(1, [("1234", "")])]


def test_a_shapes_text_is_no_part_of_the_cell_that_it_lies_in():
    shape = (
        "<draw:g><draw:custom-shape><text:p>Well done</text:p><draw:enhanced-geometry/></draw:custom-shape></draw:g>"
    )
    cell = f'<table:table-cell office:value-type="string">{shape}<text:p>Bo Ek</text:p>{shape}</table:table-cell>'
    assert lineups(read(files.ods([["place", "name"], [1, cell.encode()]]))) == [(1, [("", "Bo Ek")])]


@pytest.mark.parametrize(
    "around",
    ["<b>{}</b>&nbsp;", "**{}**", "[{}](https://example.org/u)", "<A href='/u/1'><strong>{}</strong></A>"],
)
def test_formatting_is_no_part_of_a_cell(around):
    one, ann, bo = map(around.format, ("1", "ann_lee", "bo ek"))
    for headings, row in [("id1,id2", f"{ann},{bo}"), ("ids", f"{ann} &amp; {bo}")]:
        result = reading(f"place,{headings}", f"{one},{row}")
        assert (lineups(result), codes(result)) == ([(1, [("ann_lee", ""), ("bo ek", "")])], [])
    assert lineups(reading("place,nickname", f"1,{ann}")) == [(1, [("ann_lee", "ann_lee")])]


@pytest.mark.parametrize("written", ["__ann__", "<ann>", "a<b", "a** b**", "<script>ann</script>", "[a](b)", "b&notb;"])
def test_other_signs_stay_in_an_id(written):
    assert lineups(reading("place,kind,id1", f"1,individual,{written}")) == [(1, [(written, "")])]
