from fractions import Fraction

import pytest

from registry.scoring.members import member
from registry.scoring.points import exact, parse, plain
from registry.scoring.ranking import Kind, Role
from registry.scoring.scale import Rounding
from tests.scoring.made_up import by_player, entrants, points, scored

ROBOT, DIRECTOR = member("GIB", ""), member("77", "Director playing")


@pytest.mark.parametrize(
    ("kind", "boards", "table"),
    [
        (Kind.PAIRS, 8, "5 4 3 2 2 1 1"),
        (Kind.INDIVIDUAL, 12, "12 8 6 5 4 2 1"),
        (Kind.PAIRS, 18, "15 11 8 6 5 3 2"),
        (Kind.TEAMS, 18, "18 13 9 7 5 4 2"),
    ],
)
def test_the_table_of_points(kind, boards, table):
    assert points(scored(entrants(range(1, 17), kind), kind, boards)) == table + " 0" * 9


def first_place(kind, boards, **rules):
    return scored(entrants([1, 2], kind), kind, boards, **rules).placings[0].points // 100


@pytest.mark.parametrize("kind", Kind)
def test_the_edges_of_every_band(kind):
    wanted = [0, 0, 0, 15, 15, 15, 18, 18, 18] if kind is Kind.TEAMS else [0, 5, 5, 12, 12, 12, 15, 15, 15]
    assert [first_place(kind, boards) for boards in (7, 8, 11, 12, 13, 17, 18, 19, 200)] == wanted


@pytest.mark.parametrize(("kind", "wanted"), [(Kind.PAIRS, [5, 12, 12, 15]), (Kind.TEAMS, [0, 15, 15, 18])])
def test_twelve_and_eighteen_boards_can_join_the_band_below(kind, wanted):
    rules = {"twelve_joins_above": False, "eighteen_joins_above": False}
    assert [first_place(kind, boards, **rules) for boards in (12, 13, 18, 19)] == wanted


@pytest.mark.parametrize(("size", "paid"), [(1, 0), (2, 1), (3, 1), (13, 6), (14, 7), (100, 7)])
def test_only_the_top_half_is_paid(size, paid):
    assert sum(placing.points > 0 for placing in scored(entrants(range(1, size + 1))).placings) == paid


@pytest.mark.parametrize(
    ("places", "wanted"),
    [
        ([1, 1, 3, 4, 5, 6], "13 13 8 0 0 0"),  # (15 + 10.5) / 2
        ([1, 2, 2, 4, 5, 6], "15 9 9 0 0 0"),  # (10.5 + 7.5) / 2; rounding first would give 10
        ([1, 2, 3, 3, 3, 6], "15 11 3 3 3 0"),  # 7.5 / 3, half up
        ([1, 1, 1, 1], "6 6 6 6"),
        ([1, 1, 2, 3, 4, 5], "13 13 8 0 0 0"),
    ],
)
def test_ties_pool_the_exact_awards(places, wanted):
    assert points(scored(entrants(places))) == wanted


@pytest.mark.parametrize(
    ("rounding", "wanted"),
    [
        (Rounding.NEAREST, "12 8 6 5 4 2 1"),
        (Rounding.UP, "12 9 6 5 4 3 2"),
        (Rounding.HUNDREDTHS, "12 8.40 6 4.80 3.60 2.40 1.20"),
    ],
)
def test_the_choices_of_rounding(rounding, wanted):
    assert points(scored(entrants(range(1, 15)), boards=12, rounding=rounding)) == wanted + " 0" * 7


def test_hundredths_round_halves_up():
    assert points(scored(entrants([1] * 4), rounding=Rounding.HUNDREDTHS)) == "6.38 6.38 6.38 6.38"


def test_a_special_table_keeps_ties_and_the_top_half_rule():
    table = tuple(range(20_000, 0, -1000))
    assert points(scored(entrants([1, 2, 2, 4, 5, 6]), special=table)) == "200 185 185 0 0 0"
    assert points(scored(entrants(range(1, 51)), special=table)).split()[19:21] == ["10", "0"]
    assert points(scored(entrants([1, 2]), boards=7, special=table)) == "0 0"


def test_each_field_has_its_own_size():
    result = scored(entrants([1, 2, 3, 4], field="NS") + entrants([1, 2, 3], field="EW"))
    assert (points(result), result.findings) == ("15 11 0 0 15 0 0", [])


@pytest.mark.parametrize("partner", [ROBOT, DIRECTOR, member("", "~~M1234"), member("", "Robot")])
def test_a_robot_or_fill_in_earns_nothing_and_its_partner_in_full(partner):
    first, second = entrants([1, 2])
    result = scored([first._replace(members=(first.members[0], partner)), second])
    assert by_player(result) == {"p2x0": "15", "p3x0": "0", "p3x1": "0"}


def test_robots_and_fill_ins_alone_are_not_counted():
    first, *others = entrants([1, 2, 3, 4])
    result = scored([first._replace(members=(ROBOT, DIRECTOR)), *others])
    assert ([placing.place for placing in result.placings], points(result)) == ([1, 2, 3], "15 0 0")


def test_the_disqualified_earn_nothing_but_count_in_the_field():
    first, *others = entrants([1, 2, 3, 4])
    result = scored([first._replace(disqualified=True), *others])
    assert ([placing.place for placing in result.placings], points(result)) == ([1, 2, 3, None], "15 11 0 0")


def test_a_disqualification_ends_a_tie():
    first, *others = entrants([1, 1, 3, 4])
    assert points(scored([first._replace(disqualified=True), *others])) == "15 11 0 0"


def test_every_member_who_played_gets_the_whole_award():
    first, second = entrants([1, 2], Kind.TEAMS)
    more = (member("fifth", ""), member("idle", "")._replace(role=Role.ABSENT))
    earned = by_player(scored([first._replace(members=first.members + more), second], Kind.TEAMS))
    assert [earned[who] for who in ("p2x0", "p2x3", "fifth", "idle")] == ["18", "18", "18", "0"]


def test_points_are_written_and_read_exactly():
    assert [plain(hundredths) for hundredths in (1500, 1050, -5)] == ["15", "10.50", "-0.05"]
    assert [exact(Fraction(2550, 4)), exact(Fraction(100, 3)), exact(1000)] == ["6.375", "0.3333…", "10"]
    assert [parse(text) for text in ("10.5", "-3", "1.005", "x")] == [1050, -300, None, None]
