from registry.intake.checklist import reassess
from registry.intake.decisions import Choices
from registry.scoring.ranking import Kind, Stated
from tests.support.world import day


def test_those_of_an_event_that_was_not_notified_stay_on_its_result(world):
    """The event is made from them, so it is no evidence of what the file said."""
    sent = world.send(choices=Choices(Stated("Pop-up", day("2026-05-30"), Kind.PAIRS, 16)))
    assert [change[2:] for change in sent.changes] == [
        ("Not given", x) for x in ("Pop-up", "2026-05-30", "pairs", "16")
    ]
    as_sent = sent.changes
    assert reassess(sent).changes == as_sent
    assert world.approve(sent).changes == as_sent
