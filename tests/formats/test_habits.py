import pytest

from registry.formats.reading import read
from registry.scoring.ranking import Kind
from tests.formats.in_each_format import WRITERS, pairs, table, with_column
from tests.formats.made_up import paid

each_format = pytest.mark.parametrize("write", WRITERS)
PLAIN = {
    "Al Ek": 15,
    "Bo Lund": 15,
    "Cy Näs": 11,
    "Di Orr": 11,
    "Ed Poe": 0,
    "Flo Ray": 0,
    "Gus Sand": 0,
    "Hal Thor": 0,
}
WINNERS_OUT = PLAIN | {"Al Ek": 0, "Bo Lund": 0, "Cy Näs": 15, "Di Orr": 15, "Ed Poe": 11, "Flo Ray": 11}
TIED_SECOND = PLAIN | {"Cy Näs": 5, "Di Orr": 5, "Ed Poe": 5, "Flo Ray": 5}


def without(points, *names):
    return {name: award for name, award in points.items() if name not in names}


def first_player(data):
    return read(data if isinstance(data, bytes) else data.encode()).ranking.entrants[0].members[0]


@each_format
def test_a_plain_ranking_needs_no_word(write):
    assert paid(write(pairs())) == (PLAIN, [])


@each_format
def test_words_for_no_id_are_no_id(write):
    for word in (
        "guest",
        "VISITOR",
        "N/A",
        "None",
        "tbc",
        "NM",
        "Guest 2",
        "999999",
        "0088888888",
        "???",
        "Invité",
        "无",
    ):
        assert first_player(write(pairs(Al=(word, "Al Ek"))))[:2] == ("", "Al Ek"), word


@each_format
def test_real_ids_stay_without_their_quotation_marks(write):
    for written, real in [("'007'", "7"), ("“ann”", "ann"), ("99999", "99999"), ("NN12", "NN12"), ("o'b", "o'b")]:
        assert first_player(write(pairs(Al=(written, "Al Ek")))).id == real


@each_format
def test_an_unnamed_player_earns_nothing_and_the_pair_keeps_its_place(write):
    for name in ("Guest", "visitor 2", "Guest B", "A. N. Other", "UNKNOWN", "Gość", "访客", ""):
        assert paid(write(pairs(Bo=("", name)))) == (without(PLAIN, "Bo Lund"), ["unnamed"]), name
    both = pairs(Al=("", "Guest"), Bo=("guest", "Guest"))
    assert paid(write(both)) == (without(PLAIN, "Al Ek", "Bo Lund"), ["unnamed"])
    assert paid(write(pairs(Al=("7", "Guest"))))[0]["Guest"] == 15


@each_format
def test_robots_and_phantoms_are_no_entrants(write):
    for names in [
        ("Robot 1", "robot2"),
        ("GIB (Advanced)", "Argine"),
        ("Phantom", "PHANTOM"),
        ("Sit", "Out"),
        ("轮空", ""),
    ]:
        points, findings = paid(write(pairs(Al=("", names[0]), Bo=("", names[1]))))
        assert (points, findings) == (without(WINNERS_OUT, "Al Ek", "Bo Lund") | {"Ed Poe": 0, "Flo Ray": 0}, []), names
    assert paid(write([*pairs(), ["", "0", "", "Sit-out", "", ""]])) == (PLAIN, [])


@each_format
def test_a_note_that_disqualifies_is_acted_on(write):
    for note in ("(DQ)", "[dq]", "(Disqualifié)", "（退赛）", "(withdrew, ill)", "DQ"):
        points, findings = paid(write(pairs(Al=("11", f"Al Ek {note}"))))
        assert (points, findings[0]) == (WINNERS_OUT, "note-out"), note


@each_format
def test_other_notes_are_no_part_of_a_name(write):
    for name in ("Al Ek (sub)", "(Ersatz) Al Ek", "Al Ek [SWE]", "Al Ek (Sweden)", "Al Ek (c)", "Al Ek (sub for Jo)"):
        assert paid(write(pairs(Al=("11", name)))) == (PLAIN, []), name
    assert paid(write(pairs(Al=("11", "Al Ek*")))) == (PLAIN, ["note-unknown"])
    assert first_player(write(pairs(Al=("", "Al Ek (0123, SWE)"))))[:3] == ("123", "Al Ek", "SWE")


def test_an_unknown_note_stays_only_where_it_may_tell_two_people_apart():
    assert first_player(table(pairs(Al=("", "Al Ek [jr]")))).name == "Al Ek [jr]"
    assert paid(table(pairs(Al=("11", "Al Ek [jr]")))) == (PLAIN, [])
    assert first_player(table(pairs(Al=("11", "Ali, Koç")))).name == "Ali, Koç"


@each_format
def test_a_third_player_earns_unless_marked_as_not_playing(write):
    def with_third(name):
        first, *others = pairs()
        return paid(write([[*first, "99", name], *others]))

    assert with_third("Ida Vik") == (PLAIN | {"Ida Vik": 15}, ["substitute"])
    for name in (
        "Ida Vik (npc)",
        "Ida Vik [Coach]",
        "Ida Vik, N.P.C.",
        "Trainer: Ida Vik",
        "Ida Vik (教练)",
        "Ida Vik *npc*",
    ):
        assert with_third(name) == (PLAIN | {"Ida Vik": 0}, ["non-playing"]), name


def test_pairs_that_all_have_three_players_are_refused():
    assert paid(table([[*row, f"9{row[0]}", "Ida Vik"] for row in pairs()]))[1] == ["members-count"]


@each_format
def test_places_in_words(write):
    for words in [
        ("Winner", "runner-up", "3rd", "Fourth"),
        ("冠军", "亚军", "季军", "第4名"),
        ("1er", "2ème", "3º", "4."),
    ]:
        assert paid(write(with_column(pairs(), 0, words))) == (PLAIN, []), words
    for word in ("WD", "w/d", "Retired", "1 (DQ)", "abandon"):
        assert paid(write(with_column(pairs(), 0, [word, "1", "2", "3"]))) == (WINNERS_OUT, []), word


@each_format
def test_a_blank_place_is_a_tie_only_beside_an_equal_score(write):
    for blank in ("", "="):
        rows = with_column(pairs(), 0, ["1", "2", blank, "4"])
        assert paid(write(with_column(rows, 1, ["60", "55.5", "55,50", "50"]))) == (TIED_SECOND, [])
    assert paid(write(with_column(pairs(), 0, ["1", "2", "", "4"])))[1] == ["place-missing"]


@each_format
def test_places_with_a_direction_are_two_fields(write):
    rows = with_column(pairs(), 0, ["1 NS", "2 n/s", "EW 1", "2 (O-W)"])
    assert paid(write(rows)) == (PLAIN | {"Cy Näs": 0, "Di Orr": 0, "Ed Poe": 15, "Flo Ray": 15}, [])


@each_format
def test_without_places_the_scores_rank(write):
    unplaced = with_column(pairs(), 0, [""] * 4)
    for scores in (["100", "9.5", "9,50", "-20"], ["1,200.5", "999", "999", "0"], ["61%", "55.125", "55.125", "9.5"]):
        assert paid(write(with_column(unplaced, 1, scores)[::-1])) == (TIED_SECOND, ["ranked-by-score"]), scores
    for doubtful in ("1,200", "good", ""):
        assert paid(write(with_column(unplaced, 1, [doubtful, "900", "800", "700"])))[1][0] == "score-invalid"


@each_format
@pytest.mark.parametrize(
    ("scores", "warned"),
    [
        ("50 60 40 30", True),
        ("60 50 40 55", True),
        ("60 60 40 30", True),
        ("60 50 30 40", False),
        ("1,200 900 5 4", False),
    ],
)
def test_the_places_count_but_a_paid_one_is_held_against_the_scores(write, scores, warned):
    assert paid(write(with_column(pairs(), 1, scores.split()))) == (PLAIN, ["places-against-scores"] * warned)


def test_a_tie_between_different_scores_is_pointed_out():
    assert paid(table(with_column(pairs(), 0, "1224"))) == (TIED_SECOND, ["places-against-scores"])


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Ann & Bob Ray", ["Ann Ray", "Bob Ray"]),
        ("Ann and Bob van der Berg", ["Ann van der Berg", "Bob van der Berg"]),
        ("Anne-Li et Jean Luc Roy", ["Anne-Li Roy", "Jean Luc Roy"]),
        ("Ray, Ann & Bob", ["Ray, Ann", "Ray, Bob"]),
    ],
)
def test_a_couple_shares_its_surname(cell, names):
    assert paid(f'rank,names\n1,"{cell}"\n2,Cy Näs & Di Orr\n') == (
        dict.fromkeys(names, 15) | {"Cy Näs": 0, "Di Orr": 0},
        ["surname-shared"],
    )


@pytest.mark.parametrize("cell", ["Ek & Ray", "owl+red fox", "Ek - Bob Ray", "Robot (basic) & Bob Ray", "Yılmaz - Koç"])
def test_no_other_name_is_lengthened(cell):
    result = read(f"rank,names\n1,{cell}\n".encode())
    assert [who.name in cell for who in result.ranking.entrants[0].members] == [True, True]
    assert result.findings == ()


def teams(*last_rows):
    rows = [f"{team},T{team},{team}{n},P {team}{n},player" for team in (1, 2) for n in range(4)]
    return "\n".join(["Rank,Team,ID,Name,Role", *rows, *last_rows, ""])


@pytest.mark.parametrize(
    ("role", "points", "findings"),
    [
        ("NPC", 0, ["non-playing"]),
        ("Entraîneur", 0, ["non-playing"]),
        ("Non-playing captain", 0, ["non-playing"]),
        ("Captain", 18, ["captain"]),
        ("Playing captain", 18, []),
        ("Reserve", 18, []),
        ("", 18, []),
        ("Mascot", 18, ["note-unknown"]),
    ],
)
def test_a_column_of_roles(role, points, findings):
    awards, found = paid(teams(f"1,T1,99,Ida Vik,{role}"), Kind.TEAMS)
    assert (awards["Ida Vik"], awards["P 10"], found) == (points, 18, findings)


def test_a_player_who_is_listed_again_as_the_coach_earns_once():
    assert paid(teams("1,T1,10,P 10,coach"), Kind.TEAMS) == paid(teams(), Kind.TEAMS)


def test_a_tick_under_npc_is_not_passed_over():
    assert paid(teams("1,T1,99,Ida Vik,x").replace("player", "").replace("Role", "NPC"), Kind.TEAMS)[1] == [
        "column-unclear"
    ]


def test_a_member_whose_row_shows_no_board_earns_nothing():
    points, findings = paid(teams("1,T1,99,Ida Vik,0").replace("player", "18").replace("Role", "Boards"), Kind.TEAMS)
    assert (points["Ida Vik"], points["P 10"], findings) == (0, 18, ["played-no-board"])


def test_a_role_beside_two_names_is_refused():
    assert paid("rank,name,role\n1,Al Ek & Bo Lund,npc\n2,Cy Näs & Di Orr,\n")[1][0] == "role-unclear"


def test_a_knockouts_result_is_its_place():
    assert paid("Result,ID 1,ID 2\nRunner-up,c,d\nWinner,a,b\n") == ({"a": 15, "b": 15, "c": 0, "d": 0}, [])


def test_a_role_under_an_unknown_heading_is_not_passed_over():
    assert paid(teams("1,T1,99,Ida Vik,NPC").replace("Role", "Job"), Kind.TEAMS)[1][0] == "column-unclear"
