import pytest

from registry.organisers import services as organisers
from registry.organisers.sanctions import SanctionHistory
from tests.support.desk import DeskForm
from tests.support.world import day


@pytest.fixture
def act(world):
    """Follows a link beside one of two lifted suspensions, of February and of April."""
    for first, lifted in (("2026-02-01", "2026-03-01"), ("2026-04-01", "2026-05-01")):
        organisers.suspend(world.secretary, world.organiser, day=day(first), reason="Inquiry")
        organisers.lift_suspension(world.secretary, world.organiser, day=day(lifted), reason="Cleared")
    desk = world.client(world.secretary)
    page = DeskForm(desk, f"/admin/registry/organiser/{world.organiser.pk}/").tree

    def follow(words, which, **typed):
        return DeskForm(desk, page.xpath(f"//a[contains(., '{words}')]/@href")[which]).send(reason="A slip", **typed)

    return follow


def suspended(world):
    history = SanctionHistory(world.organiser)
    return [month for month in range(1, 7) if history.state(day(f"2026-0{month}-15")) == "suspended"]


def test_the_dates_of_any_suspension_can_be_corrected(world, act):
    act("Correct its dates", 0, first_day="2026-01-01")
    assert suspended(world) == [1, 2, 4]


def test_a_lifting_can_be_undone(world, act):
    act("undo the lifting", 1, lifted_from="")
    assert suspended(world) == [2, 4, 5, 6]


def test_a_suspension_can_be_taken_back(world, act):
    act("Take it back", 0)
    assert suspended(world) == [4]


@pytest.mark.parametrize(
    ("lifted", "said"), [("", "overlap"), ("2026-04-02", "overlap"), ("2026-02-01", "take it back")]
)
def test_dates_that_cannot_be_right_are_refused(world, act, lifted, said):
    assert said in act("Correct its dates", 0, lifted_from=lifted).errors[0]
    assert suspended(world) == [2, 4]
