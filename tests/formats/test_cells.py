import datetime as dt

import pytest

from registry.formats import cells, dates
from registry.scoring.countries import COUNTRIES, country_code
from registry.scoring.text import clean


@pytest.mark.parametrize(
    "cell",
    [
        "3",
        " 03 ",
        "3=",
        "=3",
        "3/4",
        "3-5",
        "3 – 4",
        "T3",
        "3rd",
        "3rd=",
        "3.",
        "3.0",
        "3,0",
        "#3",
        "３",
        "third",
        "3rd place",
        "3º",
        "3.ª",
        "3ème",
        "3de",
        "3:e",
        "第3名",
        "3 ex aequo",
        "Halbfinale",
    ],
)
def test_spellings_of_third_place(cell):
    assert cells.place(cell) == 3


@pytest.mark.parametrize("cell", ["0", "-1", "3.5", "thirdish", "=", "4/3", "9" * 5000])
def test_what_is_no_place_is_refused(cell):
    with pytest.raises(cells.BadCell, match="is not a place"):
        cells.place(cell)


def test_a_tie_that_became_a_date_is_explained():
    with pytest.raises(cells.BadCell, match="into a date"):
        cells.place("03-Apr")


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("18", 18),
        ("18.0", 18),
        ("1.8E+01", 18),
        ("1,200", 1200),
        ("18.5", None),
        ("1.200", None),
        ("inf", None),
    ],
)
def test_whole_numbers(cell, number):
    assert cells.whole_number(cell) == number


@pytest.mark.parametrize(
    ("cell", "wanted"),
    [
        ("123.0", "123"),
        ("123,00", "123"),
        ('="00123"', "00123"),
        ("'123", "123"),
        ("146,671", "146671"),
        ("1.46671E+05", "146671"),
        ("1e5", "1e5"),
        ("Ann.0", "Ann.0"),
        ("Nan", "Nan"),
        ("n/a", ""),
    ],
)
def test_ids_are_restored(cell, wanted):
    assert cells.identifier(cell) == wanted


@pytest.mark.parametrize("cell", ["1.2E+11", "1,23457E+11"])
def test_an_id_that_lost_digits_is_refused(cell):
    with pytest.raises(cells.BadCell, match="last digits are lost"):
        cells.identifier(cell)


@pytest.mark.parametrize(
    "cell",
    [
        "2025-03-21",
        "2025/3/21",
        "20250321",
        "21/03/2025",
        "3/21/2025",
        "21.03.25",
        "21 Mar 2025",
        "21-Mar-25",
        "March 21st, 2025",
        "45737",
        "Friday, 21 March 2025",
        "21. März 2025",
        "21 de marzo de 2025",
        "2025年3月21日",
        "2025-03-21T23:30:00Z",
        "3/21/2025 7:30 PM",
    ],
)
def test_spellings_of_a_date(cell):
    assert dates.written_date(cell).possible == (dt.date(2025, 3, 21),)


@pytest.mark.parametrize("cell", ["2025-02-30", "13/13/2025", "21 March", "2025", "soon", "1 jui 2025"])
def test_what_is_no_date_is_refused(cell):
    with pytest.raises(cells.BadCell, match="is not a date"):
        dates.written_date(cell)


@pytest.mark.parametrize(
    "cell", ["19:30", "19:30:00", "7:30 PM", "7.30pm", "19h30", "1930", "0.8125", "2025-03-21 19:30"]
)
def test_spellings_of_a_time(cell):
    assert dates.time_of_day(cell) == dt.time(19, 30)


def test_twelve_am_is_midnight():
    assert [dates.time_of_day(cell) for cell in ("12 am", "12 pm")] == [dt.time(0), dt.time(12)]


@pytest.mark.parametrize(
    "cell", ["Zoë Ek\x00", "Zoe\u0308\xa0Ek", "\x1b[31mZoë Ek\x1b[0m", "Zoë\r\nEk", "\u202eZoë\ud800 Ek"]
)
def test_text_is_made_safe_to_store(cell):
    assert clean(cell) == "Zoë Ek"


@pytest.mark.parametrize(
    ("written", "code"),
    [
        ("NED", "NED"),
        ("nld", "NED"),
        ("NL", "NED"),
        ("the Netherlands", "NED"),
        ("scotland", "SCO"),
        ("U.S.A.", "USA"),
        ("TURKIYE", "TUR"),
        ("Taiwan", "TPE"),
        ("BRN", "BRN"),
        ("Brunei", "BRU"),
        ("Atlantis", ""),
        ("N/A", ""),
        ("-", ""),
    ],
)
def test_countries(written, code):
    assert country_code(written) == code


def test_every_country_is_found_by_its_own_code_and_name():
    assert all(country_code(code) == country_code(name) == code for code, name in COUNTRIES.items())
