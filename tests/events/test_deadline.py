import datetime as dt

import pytest

from registry.core import clock
from registry.core.refusal import Refusal
from registry.events import services as events
from registry.models import Event
from tests.support.world import DAY, FOUR_PAIRS, HOUR, day, table
from titles.results import submitting as results

MINUTE = dt.timedelta(minutes=1)


@pytest.mark.parametrize(
    ("zone", "first_late_moment"),
    [
        ("UTC", "2026-03-16T00:00Z"),
        ("Pacific/Kiritimati", "2026-03-15T10:00Z"),
        ("Asia/Kolkata", "2026-03-15T18:30Z"),
        ("America/Los_Angeles", "2026-03-16T07:00Z"),  # the clocks went forward on 8 March
        ("Pacific/Pago_Pago", "2026-03-16T11:00Z"),
    ],
)
def test_the_last_minute_of_day_14_is_on_time_and_the_first_of_day_15_is_late(world, zone, first_late_moment):
    organiser, moment = world.sanction("FAR", zone), dt.datetime.fromisoformat(first_late_moment)
    on_time, late = (world.notify("2026-03-01", organiser=organiser) for _ in range(2))
    assert not world.send(on_time, at=moment - MINUTE).late
    with clock.pretend(moment - MINUTE):
        assert not Event.objects.overdue()
    with clock.pretend(moment):
        assert list(Event.objects.overdue()) == [late]
    assert world.send(late, at=moment).late


def test_the_end_date_is_the_organisers_calendar_date(world):
    event = world.notify("2026-03-01", organiser=world.sanction("FAR", "Asia/Tokyo"), hour=22)
    assert (event.ends_at.astimezone(dt.UTC).date(), event.end_date) == (day("2026-03-01"), day("2026-03-02"))


def test_a_late_result_earns_nothing_until_it_is_accepted_with_a_reason(world):
    submission = world.send(world.notify("2026-03-01"))
    with pytest.raises(Refusal, match="give a reason"):
        world.approve(submission, reason=" ")
    assert world.balances() == {}
    assert world.approve(submission, reason="Their server was down").late
    assert world.standing("a") == (15, "")


def test_an_event_that_was_not_notified_before_its_start_needs_a_reason(world, now):
    notified_late = events.notify_event(
        world.sender, world.organiser, name="Late", kind="pairs", boards=18, starts_at=now - HOUR, ends_at=now
    )
    never = table("w x", "y z", event="Never", end_date="2026-05-31", kind="pairs", boards=18)
    for submission in (world.send(notified_late), world.send(None, never)):
        assert (submission.unnotified, submission.late) == (True, False)
        with pytest.raises(Refusal, match="give a reason"):
            world.approve(submission, reason="")


def test_only_a_submission_without_errors_stops_the_clock(world):
    event = world.notify("2026-03-01")
    with pytest.raises(Refusal):
        world.send(event, table("a b", "a c"), at=event.ends_at + DAY)
    assert world.send(event).late


def test_a_mended_version_is_not_late_but_a_wholly_new_one_is_pointed_out(world):
    event = world.notify("2026-03-01")
    results.return_result(world.secretary, world.send(event, at=event.ends_at + DAY), reason="Check it")
    mended = world.send(event, table("c d", "a b", *FOUR_PAIRS[2:]))
    assert (mended.late, mended.findings) == (False, [])
    other = world.send(event, table(*reversed(FOUR_PAIRS)))
    assert not other.late
    assert [finding.code for finding in other.findings] == ["late-change"]
