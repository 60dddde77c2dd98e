import pytest

from registry.intake.decisions import Choices
from registry.scoring.ranking import Ranking, Stated
from tests.scoring.made_up import entrants, located, points, scored

TOP_FOUR = Ranking(tuple(entrants([1, 2, 3, 4])))


@pytest.mark.parametrize(("size", "paid"), [(None, "15 11 0 0"), (4, "15 11 0 0"), (7, "15 11 8 0"), (30, "15 11 8 6")])
def test_the_top_half_of_the_whole_field_is_paid(size, paid):
    result = scored(Stated(field_size=size).over(TOP_FOUR).entrants)
    assert (points(result), result.findings, result.ranking.field_size) == (paid, [], size)


@pytest.mark.parametrize("size", [3, -1, 10**6])
def test_an_impossible_size_is_refused(size):
    assert located(scored(Stated(field_size=size).over(TOP_FOUR).entrants)) == [("size-invalid", "")]


def test_the_size_is_stored_with_the_ranking(world):
    stored = world.send(world.notify(), choices=Choices(Stated(field_size=30)))
    assert ({placing.field_size for placing in stored.placings}, stored.field_sizes) == ({30}, {"": 30})
