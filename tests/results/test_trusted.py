import pytest

from registry.intake.decisions import Choices
from registry.models import Action
from registry.organisers import services as organisers
from registry.scoring.mends import Edit
from registry.scoring.ranking import Stated
from tests.support.world import FOUR_PAIRS, table
from titles.results import submitting as results
from wbfpoints.verification import verify


@pytest.fixture
def world(world):
    world.give("nearly", 990)
    world.returned = world.notify()
    results.return_result(world.secretary, world.send(world.returned), reason="Wrong file")
    organisers.set_trust(world.secretary, world.organiser, trusted=True, size=4, reason="Reliable")
    return world


def test_a_plain_result_posts_at_once(world):
    assert world.send(world.notify(), choices=Choices(Stated(boards=18))).status == "posted"
    assert world.standing("a") == (15, "")
    assert Action.objects.filter(verb="result.approved").last().who == "The system"


def corrected(world):
    event = world.send(world.notify(), table("s t", "u v", "w x", "y z")).event
    return world.send(event)


@pytest.mark.parametrize(
    ("send", "because"),
    [
        (lambda w: w.send(w.notify("2026-01-01")), "late"),
        (lambda w: w.send(w.notify(), table(*FOUR_PAIRS, boards=20)), "warnings"),
        (corrected, "correction"),
        (
            lambda w: w.send(w.notify(), choices=Choices(edits=(Edit("disqualify", 3),))),
            "changed in the preview",
        ),
        (lambda w: w.send(w.notify(table=[20, 10])), "special table"),
        (lambda w: w.send(w.notify(approved=False)), "not approved"),
        (lambda w: w.send(w.returned), "returned an earlier"),
        (lambda w: w.send(w.notify(), table(*FOUR_PAIRS[:3])), "fewer than 4"),
        (lambda w: w.send(w.notify(), table("a nearly", *FOUR_PAIRS[1:])), "life title"),
    ],
)
def test_anything_else_waits_and_says_why(world, send, because):
    submission = send(world)
    assert submission.status == "waiting"
    assert because in submission.waits_because
    assert "a" not in world.balances()
    assert world.standing("nearly") == (990, "WOTP")
    assert list(verify()) == []
