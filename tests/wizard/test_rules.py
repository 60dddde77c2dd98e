import datetime as dt
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from titles.wizard.rules import (
    FULL_MONTH,
    Calendar,
    Score,
    Settings,
    TieRounding,
    game_points,
    level,
    month_tables,
    month_total,
)
from titles.wizard.tables import ScoreRow


@pytest.mark.parametrize("points", [[2, 0, -2], [3, 1, -1, -3], [4, 2, 0, -2, -4], [5, 3, 1, -1, -3, -5]])
def test_a_game_scores_one_for_each_player_below_and_loses_one_for_each_above(points):
    assert game_points(range(1, len(points) + 1)) == points


def test_level_players_are_neither_above_nor_below_each_other():
    assert game_points([1, 1, 3, 3]) == [2, 2, -2, -2]


def test_30_points_in_20_games_is_a_skill_ratio_of_one_and_a_half():
    assert ScoreRow("", 1, "", games=20, points=30, wins=0).ratio == "1.500"


@pytest.mark.parametrize(
    ("mp", "below", "name"),
    [
        (500, "", "Earth Wizard"),
        (1000, "Earth Wizard", "Water Wizard"),
        (1500, "Water Wizard", "Air Wizard"),
        (2000, "Air Wizard", "Fire Wizard"),
        (3000, "Fire Wizard", "Astral Wizard"),
        (5000, "Astral Wizard", "Arch Wizard"),
    ],
)
def test_each_level_begins_at_its_threshold(mp, below, name):
    assert (level(mp - 1), level(mp)) == (below, name)


@given(st.lists(st.integers(1, 6), min_size=3, max_size=6))
def test_every_game_sums_to_zero(places):
    assert sum(game_points(places)) == 0


SCORES = st.tuples(st.integers(40, 400), st.integers(-200, 200), st.integers(0, 40))
UNTIED = (lambda s: s[1], lambda s: Fraction(s[1], s[0]), lambda s: Fraction(s[2], s[0]))


@given(st.lists(SCORES, min_size=10, max_size=25, unique_by=UNTIED))
def test_a_month_with_ten_qualifiers_and_no_ties_pays_243_in_exact_order(scores):
    lines = month_tables([Score(n, *score) for n, score in enumerate([*scores, (39, 195, 39)])], Settings())
    assert sum(line.mp for line in lines) == FULL_MONTH == 243
    for table, measure in zip(("points", "ratio", "wins"), UNTIED, strict=True):
        assert [line.score[1:] for line in lines if line.table == table] == sorted(scores, key=measure)[:-11:-1]


@pytest.mark.parametrize(("rounding", "each", "from_ties"), [("up", 10, 6), ("down", 9, -3)])
def test_ties_and_too_few_qualifiers_explain_the_total(rounding, each, from_ties):
    tied_for_third = [Score(n, 40, 9 - min(n, 2), 9 - min(n, 2)) for n in range(5)]
    lines = month_tables(tied_for_third, Settings(tie_rounding=TieRounding(rounding)))
    assert [line.mp for line in lines[:5]] == [15, 13, *[each] * 3]
    assert month_total(lines) == (168 + from_ties, from_ties, 75)


def test_months_follow_their_zone_without_a_gap():
    book = Calendar([(dt.date(2026, 4, 1), Settings(time_zone="Asia/Tokyo"))])
    moments = ("2026-02-28T23:59Z", "2026-03-31T14:59Z", "2026-03-31T15:00Z")
    assert [book.month_of(dt.datetime.fromisoformat(moment)).month for moment in moments] == [2, 3, 4]
