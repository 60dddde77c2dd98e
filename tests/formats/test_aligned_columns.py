import datetime as dt
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from registry.formats.reading import read
from registry.scoring.ranking import Hints, Kind
from tests.formats.in_each_format import MAGIC_ROWS, lined_up, magic, with_column
from tests.formats.made_up import PAIRS, codes, lineups, located, reading

ROWS = [["Rank", "%", "Names", "ID 1", "ID 2"]]
ROWS += [[str(place), f"{70 - place},5", f"{a[1]} - {b[1]}", a[0], b[0]] for place, (a, b) in PAIRS]
TEXT = lined_up(ROWS, right=(0, 1))


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode(),
        TEXT.replace("\n", "\r\n\r\n").encode("utf-16"),
        TEXT.replace(" ", "\xa0").rstrip().encode(),
        TEXT.replace("ë", "e\u0308").replace("\n", "\n" + "-" * 40 + "\n", 1).encode(),
        ("Club Night, 21 March\n\n" + TEXT.replace("\n", "   \n")).encode(),
        lined_up(ROWS, " ", right=(0, 3, 4)).encode(),
        "".join("  ".join(row) + "\n" for row in ROWS).encode(),
        f"<html><body><h1>Results</h1><pre>Well played!</pre><pre>{escape(TEXT)}</pre></body></html>".encode(),
        f"<pre>{TEXT.replace('Bo Ek', '<b>Bo</b> Ek').replace(chr(10), '<br>')}</pre>".encode(),
    ],
)
def test_the_same_ranking_however_it_was_saved(saved):
    result = read(saved)
    assert (lineups(result), [code for code in codes(result) if code != "sheet-ignored"]) == (PAIRS, [])


def test_a_name_that_runs_over_is_read_if_gaps_still_part_its_row_and_refused_if_not():
    long = "Cy Näs - Dinah van der Orr"
    assert lineups(reading(TEXT.replace("Cy Näs - Di Orr", long)))[1] == (
        2,
        [("13", "Cy Näs"), ("14", "Dinah van der Orr")],
    )
    assert located(reading(TEXT.replace("Cy Näs - Di Orr   ", f"{long} "))) == [("not-lined-up", "row 3")]


@pytest.mark.parametrize(
    "lines",
    [
        ("1     王伟    李小娜  60", "2     欧阳修  张三    50"),
        ("1     王伟      李小娜   60", "2     欧阳修     张三    50"),
    ],
)
def test_wide_letters_count_as_two_spaces_or_as_one(lines):
    result = reading("Rank  Name    Name    Score" if "伟    李" in lines[0] else "Rank  Name    Name  Score", *lines)
    assert lineups(result) == [(1, [("", "王伟"), ("", "李小娜")]), (2, [("", "欧阳修"), ("", "张三")])]


def test_a_column_without_a_heading_joins_no_name():
    result = reading(
        lined_up([["Rank", "Name", "", "Score"], ["1", "Bo Ek", "Oaks", "9"], ["2", "Di Orr", "Elms", "8"]])
    )
    assert (lineups(result), codes(result)) == ([(1, [("", "Bo Ek")]), (2, [("", "Di Orr")])], ["column-ignored"])


def test_a_short_row_is_kept_and_a_footer_is_not():
    result = reading(TEXT + "  WD        Al Ek - Gus Sand\nPrinted on Monday by the club  Page 1")
    assert (result.ranking.entrants[-1].disqualified, located(result)) == (True, [("row-skipped", "row 6")])


def test_a_row_above_the_headings_is_not_lost():
    head, first, *others = TEXT.splitlines()
    assert located(reading(first, head, *others)) == [("row-above-header", "row 1")]


def test_unknown_headings_can_be_mapped():
    text = lined_up([["Hely", "Pont", "Nevek", "Egy", "Kettő"], *ROWS[1:]])
    assert [heading for heading, _, _ in reading(text).headings] == ["Hely", "Pont", "Nevek", "Egy", "Kettő"]
    columns = {"Hely": "place", "Pont": "", "Nevek": "names", "Egy": "id1", "Kettő": "id2"}
    assert lineups(reading(text, columns=columns)) == PAIRS


names = st.lists(st.text("abcŁé", min_size=3, max_size=9), min_size=1, max_size=3).map(" ".join)
people = st.tuples(st.integers(0, 77_777).map(lambda n: str(n or "")), names)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(
    st.lists(st.tuples(people, people), min_size=1, max_size=6),
    st.permutations(range(5)),
    st.sets(st.integers(0, 4)),
    st.integers(2, 4),
)
def test_any_layout_gives_back_its_ranking(field, order, right, gap):
    rows = [["Final place", "ID 1", "Player 1", "ID 2", "Player 2"]]
    rows += [[str(place), *one, *other] for place, (one, other) in enumerate(field, 1)]
    result = reading(lined_up([[row[n] for n in order] for row in rows], " " * gap, right))
    assert (lineups(result), codes(result)) == ([(n, list(pair)) for n, pair in enumerate(field, 1)], [])


def test_a_magic_contest_page():
    result = read(magic().encode())
    found = result.ranking
    assert (found.event, found.end_date, found.kind, found.boards) == (
        "Club Night",
        dt.date(2025, 3, 21),
        Kind.PAIRS,
        18,
    )
    assert codes(result) == []
    assert lineups(result) == [
        (1, [("11", "Zoë Lund"), ("12", "Bo Ek")]),
        (2, [("13", "Cy Näs"), ("", "Di Orr")]),
        (2, [("15", "Ed Poe"), ("116", "Flo van Ray")]),
        (4, [("", "Gus Sand"), ("", "Hal Thor")]),
    ]


def test_two_ids_far_apart_share_their_heading():
    rows = with_column(MAGIC_ROWS, 5, ["M-ID", "11    12", "13    +4", "15   116", "+7    +8"])
    assert lineups(read(magic(rows).encode())) == lineups(read(magic().encode()))


def test_a_magic_contest_page_in_swedish():
    rows = [["Plac", "Par", "Poäng", "%", "Namn", "MID", "Klubb"], *MAGIC_ROWS[1:]]
    result = read(magic(rows, "2 bord, 4 par. Antal brickor: 18.").encode())
    assert (lineups(result), codes(result)) == (lineups(read(magic().encode())), [])


@pytest.mark.parametrize(
    ("page", "code"),
    [
        (magic(MAGIC_ROWS[:-1]), "page-damaged"),
        (magic(MAGIC_ROWS[:-1], "", PairCount=4), "page-damaged"),
        (magic().partition("Gus")[0], "cut-off"),
        (magic().replace("PRE", "P"), "no-ranking"),
        (magic(CRSession=1, CRSessionCount=2), "interim-ranking"),
        (magic(ContestDate="soon"), "date-invalid"),
        (magic(BoardCount="many"), "boards-invalid"),
    ],
    ids=lambda value: value[-14:],
)
def test_a_doubtful_magic_contest_page_says_why(page, code):
    assert codes(read(page.encode())) == [code]


def test_a_round_that_every_pair_sat_out_is_not_played():
    scores = ["Score", *(f"{row[2]} *" for row in MAGIC_ROWS[1:])]
    page = magic(with_column(MAGIC_ROWS, 2, scores), RoundCount=9)
    assert (read(page.encode()).ranking.boards, codes(read(page.encode()))) == (16, ["boards-dealt"])
    assert codes(read(page.encode(), Hints(stated=frozenset({"boards"})))) == []
    assert read(page.replace("5 *", "5  ").encode()).ranking.boards == 18
