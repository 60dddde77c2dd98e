import csv
import io

import pytest

from registry.formats.reading import read
from registry.scoring.awards import left_out
from registry.scoring.members import member
from registry.scoring.ranking import Kind, Role, paid_awards
from tests.formats import made_up_files as files
from tests.formats.in_each_format import WRITERS, extractor, pairs, table, with_column
from tests.formats.made_up import TWO_PAIRS, boards, pair, participants, scored, tags, usebio
from tests.shared import EXAMPLES
from titles.results.api import ResultIn

each_format = pytest.mark.parametrize("write", WRITERS)
PLAIN = {"Al Ek": 15, "Bo Lund": 15, "Cy Näs": 11, "Di Orr": 11}


def asked(data, kind=Kind.PAIRS):
    result = scored(data, kind)
    assert result.errors == []
    return sorted({question.code for question in result.questions})


def earned(data, kind=Kind.PAIRS, **more):
    return {a.member.name or a.member.id: a.points // 100 for a in paid_awards(scored(data, kind, **more).placings)}


def beside(heading, *cells):
    """The four pairs, with one more column."""
    rows = zip(csv.reader(io.StringIO(table(pairs()))), [heading, *cells, "", "", "", ""], strict=False)
    csv.writer(text := io.StringIO()).writerows([*row, cell] for row, cell in rows)
    return text.getvalue()


@each_format
def test_a_name_with_a_mark_or_a_note_is_asked_about(write):
    names = (
        "Al Ek TD|TD Al Ek|Al Ek†|Al Ek ^|Al Ek NE|Al Ek (hors concours)|Al Ek [late]|Al Ek ineligible|Al Ek Director"
    )
    for name in [
        *names.split("|"),
        "Al Ek Withdrawn",
        "Al Ek (NR)",
        "Al Ek no show",
        "Robot Alice",
        "Hakem",
        "GIB",
        "Deleted user",
    ]:
        assert asked(write(pairs(Al=("11", name)))), name


@pytest.mark.parametrize(
    "note",
    ["/TD", "-TD", " Td", " Host", " +", "¹", " (1)", " {dq}", " 🤖", " (BOT)", " - No Show", ", außer Konkurrenz"],
)
def test_so_is_one_however_it_is_attached(note):
    assert asked(table(pairs(Al=("11", f"Al Ek{note}"))))


@each_format
def test_a_name_that_may_be_nobodys_is_asked_about(write):
    for name in (
        "Dummy 2",
        "House player",
        "Bot",
        "Strohmann",
        "Table 7 North",
        "Former member",
        "Stand-by",
        "Argine 2",
    ):
        assert asked(write(pairs(Al=("", name)))) == ["person-unclear"], name
    for name in (
        "[deleted]",
        "deleted_8f3a",
        "Gelöschter Nutzer",
        "Unregistered user",
        "Closed account",
        "DeletedUser7",
        "BotNorth",
        "Player 3",
        "dummy1",
    ):
        assert asked(write(pairs(Al=(name, name)))), name
    for player_id in ("gib2", "robot7", "director", "TD"):
        assert asked(write(pairs(Al=(player_id, "Al Ek")))) == ["person-unclear"], player_id
    assert asked(write(pairs(Gus=("", "Max Muster"), Hal=("", "Max Muster")))) == ["person-unclear"]


@each_format
def test_ordinary_names_are_not(write):
    names = "Al Ek Jr|Al Ek III|Al de la Ek|Jan Bot|Ann House|Ali Can Koç|Al J. Ek|AL EK|al ek|王小明|Ek, Al"
    for name in [*names.split("|"), "Al Ek SWE", "Kim Ji-ho", "Ai Ling Chen"]:
        for player_id in ("11", ""):
            data = write(pairs(Al=(player_id, name)))
            assert (asked(data), earned(data)[name]) == ([], 15), name


def test_what_most_names_have_is_no_note():
    def renamed(change):
        return table([[*row[:3], change(row[3]), row[4], change(row[5])] for row in pairs()])

    assert asked(renamed(lambda name: f"Jo {name.split()[0]} {name.split()[1].upper()}")) == []
    clubs = renamed(lambda name: f"{name} (Oaks)")
    assert (asked(clubs), asked(clubs.replace("Oaks", "not eligible", 1))) == ([], ["note-unknown"])


def test_user_names_are_ids_whatever_they_look_like():
    for name in ("robot_fan", "td john", "guest", "Ann Ray UK", "the coach", "user123", "bo ek jr", "host"):
        page = files.bbo(([(f"{name}+bo", "61.50"), ("cy+Robot", "50.00")], files.EAST), [(1, f"{name}+bo", "61.50")])
        assert (earned(page)[name], asked(page)) == (15, ["person-unclear"] * (name == "host")), name


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Status", ["hors concours"]),
        ("Status", ["OK", "X", "OK", "OK"]),
        ("Status", ["Finished", "Finished", "Finished", "DNS"]),
        ("Status", ["provisional"] * 4),
        ("Status", ["", "", "", "fill-in"]),
        ("Notes", ["withdrew after board 3"]),
        ("Notes", ["not eligible for prizes"]),
        ("Bemerkung", ["", "außer Konkurrenz"]),
        ("Comment", ["*"]),
        ("Eligible", ["yes", "no", "yes", "yes"]),
        ("Counts", ["0", "1", "1", "1"]),
        ("Flag", ["", "HC"]),
        ("State", ["in", "out", "in", "in"]),
        ("Club", ["Oaks", "Elms", "Oaks", "no show"]),
        ("Status", ["1", "2", "1", "1"]),
        ("Prize", ["not eligible"]),
        ("Points", ["void", "3", "2", "1"]),
        ("Played", ["18", "0", "18", "18"]),
        ("Eligible", ["no", "no", "yes", "yes"]),
        ("Stage", ["Qualifier"] * 4),
        ("Entries", ["30"] * 4),
        ("Ranking", ["2", "3", "1", "4"]),
        ("Rank after appeals", ["2", "1", "3", "4"]),
        ("Boards", ["12", "18", "12", "12"]),
    ],
)
def test_a_column_that_may_change_an_award_is_asked_about(heading, cells):
    assert asked(beside(heading, *cells))


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Status", ["Finished"] * 4),
        ("Status", ["Sealed"] * 4),
        ("Status", ["OK", "", "tied"]),
        ("Notes", ["1st prize: £20", "0.45 MP", "Best mixed pair"]),
        ("Notes", ["€50", "1.5MP"]),
        ("Club", ["Retired Teachers", "Oaks"]),
        ("City", ["Oslo", "Rome", "Oslo", "Oslo"]),
        ("Points", ["12", "8"]),
        ("Seed", ["2", "3", "1", "4"]),
    ],
)
def test_an_ordinary_column_needs_no_word(heading, cells):
    assert (scored(beside(heading, *cells)).findings, earned(beside(heading, *cells))) == ([], PLAIN)


def test_neither_a_national_ranking_nor_a_note_below_the_paid_places_is_asked_about():
    assert asked(beside("Ranking", "152", "33", "7", "90")) == []
    assert asked(beside("Notes", "", "", "", "came late")) == []


def test_the_other_column_of_places_can_be_chosen():
    data = beside("Ranking", "2", "1", "3", "4").replace("score", "x").replace(".5,", ",")
    [question] = [one for one in scored(data).questions if one.code == "place-unclear"]
    assert earned(data, answers={question.key: "other"}) == {"Al Ek": 11, "Bo Lund": 11, "Cy Näs": 15, "Di Orr": 15}


def test_a_status_or_a_note_in_other_formats():
    assert asked(usebio(participants(pair(1, 1, 11, 12, STATUS="Ineligible"), pair(2, 2, 13, 14)))) == ["note-unknown"]
    assert asked(files.pbn(['1 "A B - C D" "ineligible"', '2 "E F - G H" -'], "Rank;Names;Status")) == ["note-unknown"]
    teams = "rank,team,ids\n1,Oaks ({}),a&b&c&d\n2,Elms,e&f&g&h\n"
    assert [asked(teams.format(note), Kind.TEAMS) for note in ("unranked", "B", "SWE")] == [["note-unknown"], [], []]
    assert asked(table(pairs()) + "Pair 1 does not count\n") == ["row-unclear"]


@pytest.mark.parametrize(
    ("title", "part"),
    [
        *((title, True) for title in ("Cup Session 1", "Cup - Round 3", "Cup, day two", "Cup Heat A", "Cup Qualifier")),
        *((title, True) for title in ("Cup 1st half", "Pokal 2. Durchgang", "Coupe, 1ère séance", "Copa sesión 2")),
        *((title, True) for title in ("Cup (provisional)", "Final, session 1 of 2", "Cup S1", "公开赛第一场")),
        *((title, False) for title in ("Evening Session", "Session 21/03/2026", "Boxing Day 26 Dec", "Session 7pm")),
        *((title, False) for title in ("Round Robin 2", "Swiss, 7 rounds", "Overall, day 2", "May Day 2026", "Open 3")),
        *((title, False) for title in ("One Day Swiss", "One Session Pairs", "Half a Crown", "Have a Day")),
        ("Running Pairs", False),
        ("Cup, running totals", True),
    ],
)
def test_a_title_that_names_a_part_of_an_event(title, part):
    assert asked(usebio(TWO_PAIRS, EVENT_DESCRIPTION=title)) == ["titled-as-part"] * part
    assert asked(f'"{title}"\n{table(pairs())}') == ["titled-as-part"] * part


def test_a_header_that_disagrees_is_asked_about_only_across_a_band():
    def counted(stated, shown):
        return asked(usebio(TWO_PAIRS, boards(shown, (1, 2)), BOARDS_PLAYED=stated))

    assert [counted(18, 16), counted(12, 24), counted(24, 21)] == [["boards-unclear"], ["boards-unclear"], []]
    assert asked(usebio(TWO_PAIRS, MPS_AWARDED_FLAG="N")) == ["interim-ranking"]
    assert asked("Top 4\n" + table(pairs())) == ["entrants-unchecked"]


@each_format
def test_a_score_that_shows_no_play_is_asked_about(write):
    rows = [*pairs(), ["5", "50", "21", "Ida Vik", "22", "Jo Wik"]]
    for score, codes in [
        ("0.00", ["entrant-unclear"]),
        ("", ["entrant-unclear"]),
        ("absent", ["entrant-unclear"]),
        ("31", []),
    ]:
        assert asked(write([*rows, ["6", score, "23", "Kim Yu", "24", "Liv Zorn"]])) == codes, score


def test_places_that_are_all_shared_are_asked_about():
    rows = "".join(f"{n // 2 + 1},a{n},b{n}\n" for n in range(8))
    assert asked(f"rank,id1,id2\n{rows}") == ["places-shared"]
    teams = "rank,kind,id1,id2\n" + rows.replace(",a", ",teams,a")
    assert (asked(teams), earned(teams)) == ([], {f"{x}{n}": 18 if n < 2 else 13 for n in range(4) for x in "ab"})


def test_an_id_that_a_spreadsheet_may_have_changed_is_asked_about_if_it_earns():
    assert asked(table(pairs(Al=("1.234", "Al Ek")))) == ["id-dotted"]
    assert asked(table(pairs(Al=("", "?ukasz Ek")))) == ["letters-lost"]
    assert asked(table(pairs(Hal=("1.234", "Hal Thor")))) == []


def test_start_numbers_do_not_pass_for_ids():
    rows = "1,{},Al Ek\n2,1,Bo Lund\n3,4,Cy Näs\n4,2,Di Orr\n"
    assert asked("Platz,Nummer,Name\n" + rows.format(3), Kind.INDIVIDUAL) == ["ids-unclear"]
    assert asked("Platz,Nummer,Name\n" + rows.format(312), Kind.INDIVIDUAL) == []


def test_a_team_has_played_the_boards_that_its_members_shared():
    rows = "".join(f"{team},T{team},{team}{n},16\n" for team in (1, 2) for n in range(6))
    [question] = scored("rank,team,id,boards\n" + rows, Kind.TEAMS).questions
    assert [answer.value for answer in question.answers] == ["16", "24"]


def test_a_stated_role_beats_any_word():
    data = "rank,id,name,role\n1,7,GIB,player\n2,8,Ben Ek,robot\n3,9,Director,Player\n4,5,Cy Näs,fill-in\n"
    data += "5,3,Di Orr,\n6,4,Ed Poe,\n"
    assert (scored(data, Kind.INDIVIDUAL).findings, earned(data, Kind.INDIVIDUAL)) == ([], {"GIB": 15, "Director": 11})
    xml = usebio(TWO_PAIRS).replace("Player 11</PLAYER_NAME>", "Argine</PLAYER_NAME>" + tags(ROLE="player"))
    assert (asked(xml), earned(xml)["Argine"]) == ([], 15)


def test_so_does_one_that_is_sent_as_json():
    names = ("GIB", "Dummy", "Al Ek TD", "Robot (2nd)")
    players = [*({"id": "7", "name": name, "role": "player"} for name in names), {"name": "GIB"}]
    [entrant] = ResultIn(entrants=[{"place": 1, "players": players}]).reading().ranking.entrants
    assert [(who.role, who.doubts) for who in entrant.members] == [(Role.PLAYER, ())] * 4 + [(Role.ROBOT, ())]


@pytest.mark.parametrize(
    "data",
    [
        "rank,name1,name2,boards\n1,A B,C D,18\n,Player 15,Player 16,0\n2,E F,G H,18\n",
        usebio(participants(*(pair(n, n, 9 + 2 * n, 10 + 2 * n, BOARDS_PLAYED=18 * (n < 3)) for n in (1, 2, 3)))),
        files.pbn(['1 "A B - C D" 18', '2 "Player 15 - Player 16" 0', '3 "E F - G H" 18'], "Rank;Names;NrBoards"),
    ],
    ids=["table", "usebio", "pbn"],
)
def test_an_entrant_that_played_no_board_is_listed_but_not_counted(data):
    result = scored(data)
    assert [finding.code for finding in result.findings if finding.code != "no-id"] == []
    assert [placing.field_size for placing in result.placings] == [2, 2]
    assert [("Player 1" in who, "played no board" in why) for who, why, _ in left_out(result.ranking)] == [
        (True, True)
    ] * 2


@each_format
def test_a_phantom_without_a_place_is_listed_too(write):
    [listed] = left_out(scored(write([*pairs(), ["", "0", "", "Sit-out", "", ""]])).ranking)
    assert listed.reason.startswith("a phantom")


def test_a_pair_that_kept_anothers_seats_can_be_said_to_have_withdrawn():
    data = (EXAMPLES / "doubts" / "standby_pair.xml").read_bytes()
    [question] = [one for one in scored(data).questions if "Sven Arvola" in one.message]
    assert [(answer.value, len(answer.awards)) for answer in question.answers] == [
        ("fill-ins", 8),
        ("disqualified", 10),
    ]


def test_funbridges_own_file():
    rows = [
        "RANK;NICKNAME;RESULT;MASTERPOINTS;LICENCE",
        "1;AL & BO;61,2;28;;",
        "2;CY 7 (FR);55;26;3303;",
        "3;DI;50;2;;",
        "4;ED;4;1;;",
    ]
    result = scored("\r\n".join([*rows, ""]))
    assert (result.ranking.kind, result.findings) == (Kind.INDIVIDUAL, [])
    assert [award.member[:2] for award in paid_awards(result.placings)] == [("AL & BO",) * 2, ("CY 7 (FR)",) * 2]


def test_whoever_is_not_in_the_extractors_names_file_keeps_their_user_name():
    data = (
        (EXAMPLES / "doubts" / "extractor_names_file.csv")
        .read_text()
        .replace("Wim Dunmore", "wim_d")
        .replace("469300", "")
    )
    assert [who[:2] for who in read(data.encode()).ranking.entrants[0].members] == [
        ("357523", "Yara Orlan"),
        ("wim_d",) * 2,
    ]
    assert asked(extractor().partition("#TravellerLines")[0]) == ["entrants-unchecked"]


@pytest.mark.parametrize(
    ("columns", "first", "second"),
    [
        ("Name;Names", '"The Aces" "Al Ek;Bo Lund"', '- "Cy Näs;Di Orr"'),
        ("Names", '"The Aces: Al Ek;Bo Lund"', '"Cy Näs;Di Orr"'),
        ("Name", '"Al Ek - Bo Lund"', '"Cy Näs - Di Orr"'),
    ],
)
def test_pbn_has_adjusted_scores_and_partnerships_names(columns, first, second):
    data = files.pbn([f"55.0 {second}", f"^60.0 {first}"], f"TotalPercentage;{columns}")
    assert (asked(data), earned(data)) == ([], {"Al Ek": 15, "Bo Lund": 15})


def test_a_third_name_in_a_pbn_pair_may_be_the_partnerships():
    assert "members-unclear" in asked(files.pbn(['1 "The Aces;Al Ek;Bo Lund"', '2 "Cy Näs;Di Orr"'], "Rank;Names"))


def test_scores_in_both_directions_without_places_are_asked_about():
    rows = with_column(pairs(), 0, ["NS", "NS", "EW", "EW"])
    assert asked(table(rows).replace("place", "direction")) == ["one-field"]


@pytest.mark.parametrize(("written", "sure"), [("Director", True), ("director1", False)])
def test_a_numbered_director_may_be_a_user_name(written, sure):
    who = member(written, written)
    assert (who.role, not who.doubts) == ("fill-in", sure)
