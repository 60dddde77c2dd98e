import datetime as dt

import pytest

from registry.formats.reading import read
from registry.scoring import limits
from registry.scoring.ranking import Kind, Role
from tests.formats.made_up import (
    TWO_PAIRS,
    boards,
    codes,
    located,
    pair,
    participants,
    player,
    reading,
    tags,
    team,
    usebio,
)

PLAIN = usebio(TWO_PAIRS)
ACCENTED = PLAIN.replace("Player 11", "Zoë Šef")


def ids(result):
    return [(e.place, [who.id for who in e.members]) for e in result.ranking.entrants]


def first_name(result):
    return result.ranking.entrants[0].members[0].name


def test_the_facts_of_an_event():
    ranking = reading(usebio(TWO_PAIRS, EVENT_IDENTIFIER="77", BOARDS_PLAYED=24)).ranking
    facts = (ranking.event, ranking.event_id, ranking.end_date, ranking.kind, ranking.boards)
    assert facts == ("Club Night", "77", dt.date(2025, 4, 3), Kind.PAIRS, 24)


def test_an_event_ends_with_its_last_session():
    assert reading(usebio(TWO_PAIRS, tags(SESSION=tags(DATE="10/4/2025")))).ranking.end_date == dt.date(2025, 4, 10)


def test_bad_facts_are_reported_unless_stated():
    text = usebio(TWO_PAIRS, DATE="31/2/2025", BOARDS_PLAYED="lots")
    assert codes(reading(text)) == ["date-invalid", "boards-invalid"]
    assert codes(reading(text, stated=frozenset({"end_date", "boards"}))) == []


@pytest.mark.parametrize(
    "text",
    [
        '\n\n  <?xml version="1.0"?>\n' + PLAIN,
        '<!DOCTYPE USEBIO SYSTEM "usebio_v1_2.dtd"><!-- <html> -->' + PLAIN,
        PLAIN.replace("<USEBIO", '<USEBIO xmlns="urn:made-up"'),
        PLAIN.replace("<", "<u:").replace("<u:/", "</u:").replace("<u:USEBIO", '<u:USEBIO xmlns:u="urn:made-up"'),
        PLAIN.replace("<PLACE>1", "<PLACE>\n 1= "),
        PLAIN.replace(">11<", "><![CDATA[0011]]><"),
    ],
)
def test_ways_of_writing_the_xml(text):
    result = reading(text)
    assert (ids(result), codes(result)) == ([(1, ["11", "12"]), (2, ["13", "14"])], [])


@pytest.mark.parametrize(
    ("declared", "real", "found"),
    [
        ("iso-8859-1", "utf-8", []),
        ("iso-8859-1", "cp1252", []),
        ("windows-1250", "cp1250", []),
        ("utf-16", "utf-8", []),
        ("utf-8", "utf-16", []),
        ("utf-8", "cp1252", ["encoding-guessed"]),
        ("ansi", "cp1252", ["encoding-guessed"]),
    ],
)
def test_the_declared_encoding_may_lie(declared, real, found):
    result = read(f'<?xml version="1.0" encoding="{declared}"?>{ACCENTED}'.encode(real))
    assert (first_name(result), codes(result)) == ("Zoë Šef", found)


def test_slips_of_hand_written_xml_are_mended():
    assert first_name(reading(PLAIN.replace("Player 11", "Ren&eacute; & Co &amp; Son\x00"))) == "René & Co & Son"


def test_direction_makes_two_fields_only_with_two_winners():
    pairs = participants(pair(3, 1, 11, 12, DIRECTION="N/S"), pair("3 EW", 1, 13, 14))
    assert [e.field for e in reading(usebio(pairs, WINNER_TYPE=2)).ranking.entrants] == ["NS", "EW"]
    assert [e.field for e in reading(usebio(pairs, WINNER_TYPE=1)).ranking.entrants] == ["", ""]


def test_sections_ranked_apart_do_not_pass_for_ties():
    sections = [tags(SECTION=participants(*(pair(n, n, s + n, s + n + 5) for n in (1, 2, 3)))) for s in (10, 20)]
    assert codes(reading(usebio(*sections))) == ["places-restart"]


def test_the_same_number_in_two_sections_is_two_pairs():
    other = participants(pair(1, 3, 15, 16), pair(2, 4, 17, 18))
    sections = tags(SECTION=TWO_PAIRS + boards(12, (1, 2))) + tags(SECTION=other + boards(11, (1, 2)))
    ranking = reading(usebio(tags(SESSION=sections))).ranking
    assert (len(ranking.entrants), ranking.boards) == (4, 12)


def test_the_same_number_in_two_directions_is_two_pairs():
    pairs = participants(pair(1, 1, 11, 12, DIRECTION="NS"), pair(1, 1, 13, 14, DIRECTION="EW"))
    assert reading(usebio(pairs, boards(12, (1, 1)), boards(12, first=13), WINNER_TYPE=2)).ranking.boards == 12


def test_the_events_own_ranking_outranks_its_sessions():
    session = tags(SESSION=participants(pair(1, 2, 11, 12), pair(2, 1, 13, 14)) + boards(10, (1, 2)))
    result = reading(usebio(TWO_PAIRS, session, session))
    assert (ids(result), result.ranking.boards, codes(result)) == (ids(reading(PLAIN)), 20, [])


def test_pairs_listed_in_each_session_count_once():
    first = tags(SESSION=participants(pair(1, 2, 11, "GIB"), pair(2, 1, 13, 14)) + boards(10, (1, 2)))
    last = tags(SESSION=participants(pair(6, 1, 11, "GIB"), pair(5, 2, 13, 14)) + boards(9, (5, 6)))
    result = reading(usebio(first, last))
    assert (ids(result), result.ranking.boards) == ([(1, ["11", "GIB"]), (2, ["13", "14"])], 19)
    assert (codes(result), codes(reading(usebio(last, last)))) == (["last-session"], [])


def test_boards_come_from_the_entrants_before_the_travellers():
    pairs = participants(pair(1, 1, 11, 12, BOARDS_PLAYED=9), pair(2, 2, 13, 14, BOARDS_PLAYED=10))
    assert reading(usebio(pairs, boards(12, (1, 2)))).ranking.boards == 10


def test_hands_and_unplayed_lines_are_not_boards_played():
    unplayed = boards(2, (1, 2), first=12).replace("<SCORE>50</SCORE>", "<SCORE/>")
    sit_out = boards(2, (1, 0), first=14)
    text = usebio(TWO_PAIRS, boards(11, (1, 2)), unplayed, sit_out, tags(HANDSET=boards(30)))
    assert reading(text).ranking.boards == 11


def test_boards_are_never_guessed():
    assert reading(PLAIN).ranking.boards is None
    assert reading(usebio(TWO_PAIRS, boards(6, (1, 2), (2, 1)), tags(HANDSET=boards(30)))).ranking.boards is None


def test_swiss_pairs_add_up_their_matches():
    rounds = [tags(MATCH=tags(ROUND_NUMBER=n, NS_PAIR_NUMBER=1, EW_PAIR_NUMBER=2) + boards(7)) for n in (1, 2)]
    assert reading(usebio(TWO_PAIRS, *rounds)).ranking.boards == 14


def test_a_teams_match_counts_once_and_a_bye_not_at_all():
    def match(number, one, other):
        ends = tags(START_BOARD_NUMBER=1, END_BOARD_NUMBER=8)
        return tags(MATCH=tags(ROUND_NUMBER=number, TEAM=one, OPPOSING_TEAM=other) + ends)

    teams = participants(team(1, 1, *map(player, range(11, 15))), team(2, 2, *map(player, range(21, 25))))
    result = reading(usebio(teams, match(1, 1, 2), match(1, 2, 1), match(2, 2, 1), match(3, 1, 0)))
    assert (result.ranking.kind, result.ranking.boards) == (Kind.TEAMS, 16)
    assert ids(result) == [(1, ["11", "12", "13", "14"]), (2, ["21", "22", "23", "24"])]


def test_a_player_in_several_pairs_is_one_member_and_one_who_never_played_is_absent():
    counts = {(11, 12): 24, (13, 14): 12, (13, 15): 12, (11, 16): 0}
    pairs = [pair(None, None, *who, BOARDS_PLAYED=count) for who, count in counts.items()]
    result = reading(usebio(participants(team(1, 1, *pairs))))
    assert ids(result) == [(1, ["11", "12", "13", "14", "15", "16"])]
    assert [who.role for who in result.ranking.entrants[0].members] == [Role.PLAYER] * 5 + [Role.ABSENT]
    assert codes(result) == ["played-no-board"]


def test_no_boards_for_anyone_means_that_none_were_counted():
    result = reading(usebio(participants(pair(1, 1, 11, 12, BOARDS_PLAYED=0))))
    assert [who.role for who in result.ranking.entrants[0].members] == [Role.PLAYER] * 2


def test_a_team_keeps_the_players_of_every_session():
    sessions = [tags(SESSION=participants(team(1, 1, *map(player, (11, 12, 13, n))))) for n in (14, 15)]
    assert ids(reading(usebio(*sessions))) == [(1, ["11", "12", "13", "14", "15"])]


def test_an_individual_event():
    result = reading(usebio(participants(player(11, PLACE=2), player(12, PLACE=1))))
    assert (result.ranking.kind, ids(result)) == (Kind.INDIVIDUAL, [(2, ["11"]), (1, ["12"])])


def test_phantom_pairs_are_no_entrants():
    named = tags(PAIR=tags(PLACE=2) + tags(PLAYER=tags(PLAYER_NAME="Phantom")) * 2)
    result = reading(usebio(participants(pair(1, 1, 11, 12), pair(2, None), named, pair(4, 3, 13, 14))))
    roles = [{who.role for who in entrant.members} for entrant in result.ranking.entrants]
    assert roles == [{Role.PLAYER}, {Role.FILL_IN}, {Role.PLAYER}]


def test_a_nameless_pair_that_played_is_kept_for_the_checks():
    assert ids(reading(usebio(participants(pair(1, 1, PERCENTAGE="55.0"))))) == [(1, [])]


def test_a_bad_place_is_reported_with_its_line():
    assert located(reading("", PLAIN.replace("<PLACE>2", "<PLACE>x"))) == [("place-invalid", "line 4 (pair 2)")]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (PLAIN[:-40], "cut-off"),
        (PLAIN.replace("</PAIR>", "", 1), "xml-damaged"),
        ('<!DOCTYPE USEBIO [<!ENTITY a "b">]>' + PLAIN, "xml-entities"),
        (usebio(), "no-ranking"),
        ("<USEBIO/>", "no-ranking"),
        ("<USEBIO><EVENT/><EVENT/></USEBIO>", "several-events"),
    ],
)
def test_what_cannot_be_read_says_why(text, code):
    for result in (reading(text), read(text.encode("utf-16"))):
        assert (result.ranking, codes(result)) == (None, [code])


def test_an_outside_dtd_is_not_loaded(tmp_path):
    dtd = tmp_path / "usebio.dtd"
    dtd.write_text('<!ENTITY who "Loaded">')
    text = f'<!DOCTYPE USEBIO SYSTEM "{dtd.as_uri()}">' + PLAIN.replace("Player 11", "&who;")
    assert first_name(reading(text)) == "&who;"


def test_the_limits():
    def nested(depth):
        return codes(reading(usebio(TWO_PAIRS, "<a>" * (depth - 2), "</a>" * (depth - 2))))

    assert (nested(50), nested(51), nested(5000)) == ([], ["xml-too-deep"], ["xml-too-deep"])
    assert codes(reading(usebio(participants("<PAIR/>" * (limits.ENTRANTS + 1))))) == ["too-many-entrants"]
    assert codes(reading(usebio("<a/>" * limits.XML_NODES))) == ["xml-too-big"]
