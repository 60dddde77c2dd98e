import datetime as dt

import pytest

from registry.formats.reading import read
from registry.scoring.ranking import Hints
from tests.formats.in_each_format import extractor
from tests.formats.made_up import PAIRS, TWO_PAIRS, boards, codes, lineups, paid, pair, participants, tags, usebio
from tests.formats.made_up_files import DAY, EAST, NORTH, PBN_ROWS, pbn

SWAPPED = participants(pair(1, 2, 11, 12), pair(2, 1, 13, 14))


def reading(text, *stated):
    return read(text.encode(), Hints(stated=frozenset(stated)))


def session(inside, number=None, **facts):
    attribute = f' SESSION_ID="{number}"' if number else ""
    return f"<SESSION{attribute}>{tags(**facts)}{inside}</SESSION>"


def test_an_events_id_has_two_names():
    assert [reading(usebio(TWO_PAIRS, **{tag: 7})).ranking.event_id for tag in ("EVENT_ID", "EVENT_IDENTIFIER")] == [
        "7"
    ] * 2


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ({"number": 9}, {"number": 10}),
        ({"SESSION_ID": 1}, {"SESSION_ID": 2}),
        ({"DATE": "30/3/2025"}, {"DATE": "2/4/2025"}),
        ({"number": 2, "DATE": "30/3/2025"}, {"number": 1, "DATE": "2/4/2025"}),
        ({"number": 1, "DATE": "2/4/2025"}, {"number": 2, "DATE": "2/4/2025"}),
    ],
)
def test_the_last_session_counts_wherever_it_stands(first, last):
    sessions = [session(TWO_PAIRS, **first), session(SWAPPED, **last)]
    for order in (sessions, sessions[::-1]):
        result = reading(usebio(*order))
        assert ([place for place, _ in lineups(result)], codes(result)) == ([2, 1], ["last-session"])


def test_one_sessions_scores_do_not_rank_the_event():
    scores = participants(pair(1, None, 11, 12, PERCENTAGE=60), pair(2, None, 13, 14, PERCENTAGE=40))
    assert codes(reading(usebio(session(scores, 1), session(scores, 2)))) == ["no-ranking"]


@pytest.mark.parametrize(
    ("text", "count", "found"),
    [
        (usebio(session(TWO_PAIRS, BOARDS_PLAYED=9) * 2), 18, []),
        (usebio(TWO_PAIRS, session(tags(SECTION=tags(BOARDS_PLAYED=9)) * 2) * 2), 18, []),
        (usebio(tags(SECTION=tags(BOARDS_PLAYED=9) + TWO_PAIRS)), 9, []),
        (usebio(session(TWO_PAIRS, BOARDS_PLAYED=9), session(TWO_PAIRS)), None, []),
        (usebio(session(TWO_PAIRS, BOARDS_PLAYED=9) * 2, BOARDS_PLAYED=9), 9, ["boards-unclear"]),
        (
            usebio(TWO_PAIRS.replace("</PLACE>", "</PLACE>" + tags(BOARDS_PLAYED=16)), BOARDS_PLAYED=18),
            16,
            ["boards-dealt"],
        ),
        (
            usebio(TWO_PAIRS.replace("</PLACE>", "</PLACE>" + tags(BOARDS_PLAYED=16), 1), BOARDS_PLAYED=18),
            18,
            ["boards-unclear"],
        ),
        (usebio(TWO_PAIRS.replace("</PLACE>", "</PLACE>" + tags(BOARDS_PLAYED=0)), BOARDS_PLAYED=18), 18, []),
        (usebio(TWO_PAIRS, boards(6, (1, 2)), BOARDS_PLAYED=18), 18, ["boards-unclear"]),
    ],
    ids=lambda value: "" if isinstance(value, str) else None,
)
def test_boards_are_those_played_over_all_sessions(text, count, found):
    assert (reading(text).ranking.boards, codes(reading(text))) == (count, found)
    assert codes(reading(text, "boards")) == []


def test_a_file_that_holds_one_session_of_two():
    assert codes(reading(usebio(session(TWO_PAIRS, 1), SESSION_COUNT=2))) == ["interim-ranking"]
    assert codes(reading(usebio(session(TWO_PAIRS, 1), session("", 2), SESSION_COUNT=2))) == ["interim-ranking"]
    assert codes(reading(usebio(session(TWO_PAIRS) * 2, SESSION_COUNT=2))) == []


@pytest.mark.parametrize(
    "text",
    [
        usebio(TWO_PAIRS, PAIRS=30),
        usebio(session(TWO_PAIRS, PAIRS=30)),
        pbn(PBN_ROWS[:2], after='[Site "x"]', meta={"PairCount": 30}),
    ],
    ids=["event", "session", "pbn"],
)
def test_part_of_a_field_is_paid_in_full_once_its_size_is_stated(text):
    points, findings = paid(text)
    assert (sorted(points.values()), findings) == ([0, 0, 15, 15], ["entrants-fewer"])
    points, findings = paid(text, field_size=30, stated=frozenset({"field_size"}))
    assert (sorted(points.values()), findings) == ([11, 11, 15, 15], [])


def test_a_count_that_is_out_by_a_phantom_is_no_news():
    assert codes(reading(usebio(TWO_PAIRS, PAIRS=3))) == []


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("[Board", '[Event "Other"]\n[Board'),
        lambda text: text.replace("[Competition", '[Date "2020.01.01"]\n[Board "1"]\n[Competition'),
        lambda text: text + '[Competition "Teams"]\n',
        lambda text: text + '[TotalScoreTable "Rank;Name"]\n1 "Al"\n',
        lambda text: text.replace("[Board", '[Event "Other"]\n[Board').replace("\n", "\n\n"),
        lambda text: text.replace('[Date "', '[Date "##').replace('[Event "', '[Event "##'),
        lambda text: text.replace('"\n2', '" 2').replace('"\n3', '" 3'),
        lambda text: text.replace('"\n2 8', '" 2\n8'),
        lambda text: text.replace(" - ", ";"),
    ],
)
def test_pbn_habits_change_nothing(change):
    result = reading(change(pbn()))
    assert (lineups(result), codes(result)) == (PAIRS, [])
    assert (result.ranking.event, result.ranking.end_date, result.ranking.kind) == ("Club Night", DAY, "pairs")


def test_a_missing_and_an_extra_value_do_not_make_up_for_each_other():
    assert codes(reading(pbn().replace("1 7", "1").replace("2 8", "2 8 8"))) == ["pbn-damaged"]


def test_where_a_semicolon_parts_players_a_comma_does_not():
    result = reading(pbn(['1 "van Ek, Al Bo;De Wit, Cy Di"'], "Rank;Names"))
    assert lineups(result) == [(1, [("", "van Ek, Al Bo"), ("", "De Wit, Cy Di")])]


@pytest.mark.parametrize("between", ["\n", ""])
def test_the_last_of_running_totals_counts(between):
    earlier = pbn(
        [f"{n}{row[1:]}" for n, row in enumerate(PBN_ROWS[::-1], 1)], Date="2025.03.20", EventDate="2025.03.20"
    )
    later = pbn(EventDate="2025.03.20")
    inheriting = earlier.replace('[EventDate "', '[EventDate "##'), pbn()
    for games in ((earlier, later), (later, earlier), inheriting):
        result = reading(between.join(games))
        assert (lineups(result), result.ranking.end_date, codes(result)) == (PAIRS, DAY, [])


def test_a_ranking_of_other_players_is_no_running_total():
    other = pbn(['1 1 "Al Ek - Gus Sand" 18 1 2'], EventDate="2025.03.21")
    assert codes(reading(other + "\n" + pbn(EventDate="2025.03.21"))) == ["second-ranking"]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_bbo_extractors_sections_are_one_field(separator, codec):
    text = extractor(separator=separator).replace("61.50", "61,5" if separator == ";" else "61.5")
    result = read(text.replace("\r\n", f"{separator * 2}\r\n").encode(codec))
    found = result.ranking
    assert [(place, pair[0]) for place, pair in lineups(result)] == [
        (n, (name, name)) for n, name in enumerate(["Zoë L", "ed", "cy", "gus"], 1)
    ]
    assert (found.event, found.end_date, found.boards, codes(result)) == ("#77 Club Night", dt.date(2025, 4, 3), 12, [])


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (extractor([NORTH]), "entrants-fewer"),
        (extractor(played=9), "boards-unclear"),
        (extractor() + "1,sub\n", "substitutions"),
        (extractor().partition("#Trav")[0], "entrants-unchecked"),
        (extractor().replace("2,cy", "3,cy"), "page-partial"),
        (extractor([NORTH, EAST, []]), "no-ranking"),
        (extractor().replace("33.25", "n/a"), "score-invalid"),
        (extractor().replace("2,cy+Robot,", "2;cy+Robot;").replace("50.00,", "50.00;"), "row-damaged"),
        (extractor() * 2, "several-events"),
    ],
    ids=lambda value: value[-18:].strip(),
)
def test_a_doubtful_extract_says_why(text, code):
    assert codes(reading(text)) == [code]
