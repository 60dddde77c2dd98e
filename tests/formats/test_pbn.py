import datetime as dt

import pytest

from registry.formats.reading import read, read_events
from registry.scoring import limits
from registry.scoring.ranking import Hints, Kind, Role
from tests.formats.made_up import PAIRS, codes, lineups, located
from tests.formats.made_up_files import BYES, DAY, MATCH, PBN_ROWS, TEAM_COLUMNS, TEAM_ROWS, pbn


def reading(text, **hints):
    return read(text.encode(), Hints(**hints))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "\r\n\r\n"),
        lambda text: "\ufeff" + text.removeprefix("% PBN 2.1\n").rstrip(),
        lambda text: text.replace("Rank", "+RANK").replace("[Date", "[ date").replace(" 18 ", "\t18\t"),
        lambda text: text.replace(" 18 ", '\n18 {a note\n[Event "no"]} ').replace('"12"', '"12" ; a "note'),
        lambda text: text.replace('[Competition "Pairs"]', ""),
        lambda text: text.replace(" - ", " & "),
        lambda text: text + '[Event "#"]\n[Date "#"]\n[Auction "N"]\n1C! =1= $2 AP\n[Note "1:50% {weak; "ish""]',
    ],
)
def test_a_ranking_reads_the_same_however_written(change):
    result = reading(change(pbn()))
    found = result.ranking
    assert (lineups(result), codes(result)) == (PAIRS, [])
    assert (found.event, found.end_date, found.kind, found.boards) == ("Club Night", DAY, Kind.PAIRS, 18)


def test_names_keep_quotes_hyphens_and_signs():
    result = reading(pbn([r'1 1 "Anne-Li \"Al\" Ek - {Bo}; 5% [x]" 18 "+4" -', '2 2 " - Di" 18 1 2']))
    assert lineups(result) == [
        (1, [("", 'Anne-Li "Al" Ek'), ("", "{Bo}; 5% [x]")]),
        (2, [("1", ""), ("2", "Di")]),
    ]


def test_encodings():
    latin = read(pbn().encode("latin-1"))
    assert (lineups(latin), codes(latin)) == (PAIRS, ["encoding-guessed"])
    assert lineups(read(pbn().encode("utf-16"))) == PAIRS
    declared = "%Content-type: text/x-pbn; charset=ISO-8859-2\n" + pbn().replace("Bo Ek", "Łucja")
    result = read(declared.encode("iso-8859-2"))
    assert (result.ranking.entrants[0].members[1].name, codes(result)) == ("Łucja", [])


def test_an_individual():
    result = reading(pbn(['"SWE" "007" "Al - Bo" 1'], "CountryIOC;MemberID;Name;Rank", Competition="Individuals"))
    assert (result.ranking.kind, result.ranking.boards) == (Kind.INDIVIDUAL, None)
    assert result.ranking.entrants[0].members == (("7", "Al - Bo", "SWE", Role.PLAYER, ()),)


def teams(after, rows=TEAM_ROWS):
    return reading(pbn(rows, TEAM_COLUMNS, after, Competition="Teams"))


def test_a_team_has_its_roster_and_one_country():
    oaks = teams("").ranking.entrants[0]
    assert (oaks.team, len(oaks.members)) == ("Oaks", 5)
    assert oaks.members[2] == ("", "Cy Näs", "SWE", Role.PLAYER, ())


def test_a_member_is_absent_only_if_every_lineup_is_known():
    result = teams(MATCH)
    assert codes(result) == ["played-no-board"]
    assert [who.role for who in result.ranking.entrants[0].members] == [Role.PLAYER] * 4 + [Role.ABSENT]
    assert codes(teams(MATCH, [TEAM_ROWS[0].replace('" 1 "', '" 2 "'), TEAM_ROWS[1]])) == []
    assert codes(teams(MATCH.replace("14,Orr,Di", ",,"))) == []
    unlisted = teams(MATCH.replace("24,D,Dan", "25,E,Eve")).ranking.entrants[1].members[-1]
    assert (unlisted.id, unlisted.role, unlisted.doubts[0].code) == ("25", Role.FILL_IN, "person-unclear")


def test_byes_are_not_boards_played():
    each = "".join(f'[Board "{n}"]\n' + BYES.replace('7 - "Bye"\n8 9 3N', f'- {n} "Bye"') for n in (7, 8, 9))
    assert reading(pbn(after=each)).ranking.boards == 17
    assert reading(pbn(after=BYES)).ranking.boards == 18  # the others played them all


def test_byes_are_not_taken_off_twice():
    after = '[ScoreTable "PairId_NS;PairId_EW;Contract"]\n7 - "Bye"\n7 8 3N\n7 9 3N\n'
    assert reading(pbn(['1 7 "A - B" 2 1 2'], after=after)).ranking.boards == 2


@pytest.mark.parametrize(("session", "expected"), [(1, ["interim-ranking"]), (2, []), ("", [])])
def test_an_interim_ranking_is_pointed_out(session, expected):
    assert codes(reading(pbn(meta={"CRSession": session, "CRSessionCount": 2}))) == expected


def test_the_end_date_is_the_last_day():
    assert reading(pbn(EventDate="2025.03.20")).ranking.end_date == DAY
    assert reading(pbn(Date="2025.03.20", after='\n[Date "2025.03.21"]')).ranking.end_date == DAY
    assert reading(pbn(Date="????.??.??")).ranking.end_date is None
    offered = reading(pbn(Date=None, EventDate="2025.03.20"))
    assert (offered.ranking.end_date, codes(offered)) == (dt.date(2025, 3, 20), ["date-offered"])
    assert codes(reading(pbn(Date="03/04/2025"))) == ["date-ambiguous"]
    assert codes(reading(pbn(Date="soon"))) == ["date-invalid"]


@pytest.mark.parametrize(("places", "fields"), [("1212", ["NS", "NS", "EW", "EW"]), ("1324", [""] * 4)])
def test_seats_are_fields_only_if_ranked_apart(places, fields):
    rows = [f'{p} "{seat}" "A - B"' for p, seat in zip(places, ["N-S", "N-S", "Ö-V", "Ö-V"], strict=True)]
    assert [e.field for e in reading(pbn(rows, "Rank;Direction;Names")).ranking.entrants] == fields


def test_sections_ranked_apart_do_not_pass_for_ties():
    assert codes(reading(pbn(PBN_ROWS * 2))) == ["places-restart"]


def test_a_phantom_is_left_out():
    assert lineups(reading(pbn([*PBN_ROWS, '- 10 "Bye" 0 - -', "- 11 - - - -"]))) == [*PAIRS, (None, [("", "Bye")])]


@pytest.mark.parametrize(
    "text",
    [pbn()[:-3], pbn()[:-6], pbn(after="[ScoreTa"), pbn(after=BYES)[:-4], pbn(after="{"), pbn(meta={"PairCount": 4})],
)
def test_a_cut_off_file_is_refused(text):
    assert (reading(text).ranking, codes(reading(text))) == (None, ["cut-off"])


def test_what_may_be_missing_is_pointed_out():
    assert codes(reading(pbn(meta={"PairCount": 4}, after=BYES))) == ["entrants-fewer"]
    assert codes(reading(pbn(meta={"PairCount": 4, "PhantomCount": 1}))) == []
    assert codes(reading(pbn(meta={"BoardCount": 18}))) == ["boards-unclear"]


def test_a_short_row_does_not_borrow_from_the_next():
    assert located(reading(pbn().replace(' "12"', ""))) == [("pbn-damaged", "line 7")]


@pytest.mark.parametrize("text", ['[Event "x"]\n[Board "1"]\n', pbn([]), pbn(['"A - B"'], "Names")])
def test_a_file_without_a_ranking_says_so(text):
    assert codes(reading(text)) == ["no-ranking"]


def test_a_later_ranking_is_never_dropped_in_silence(tmp_path):
    assert codes(reading(pbn() * 2)) == []
    result = reading(pbn() + pbn(PBN_ROWS[:2]))
    assert (lineups(result), codes(result)) == (PAIRS, ["second-ranking"])
    two = pbn() + pbn(Event="Late")
    assert codes(reading(two)) == ["several-events"]
    (tmp_path / "two").write_text(two, "utf-8")
    assert [found.ranking.event for found in read_events(tmp_path / "two")] == ["Club Night", "Late"]


@pytest.mark.parametrize(
    ("limit", "code"),
    [("ENTRANTS", "too-many-entrants"), ("PLAYERS", "too-many-players"), ("PBN_PIECES", "pbn-too-big")],
)
def test_the_limits(limit, code, monkeypatch):
    monkeypatch.setattr(limits, limit, 2)
    assert codes(reading(pbn())) == [code]
