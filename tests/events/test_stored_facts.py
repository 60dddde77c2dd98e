"""What people type, or are called, decides nothing."""

from dataclasses import replace

from registry.core.changes import COMMAND_LINE, SYSTEM
from registry.events import series
from registry.events import services as events
from registry.events.services import move_event
from registry.models import Event
from registry.organisers import services as organisers
from tests.support.world import DAY, FOUR_PAIRS, HOUR, table
from titles.loading.checking import digests_on_record
from titles.results import submitting as results


def test_only_approvals_by_trust_count_towards_its_limit(world):
    namesake = replace(world.secretary, name=SYSTEM.name)
    events.approve_event(namesake, world.notify("2026-07-01", approved=False), reason=events.TRUSTED)
    organisers.set_trust(world.secretary, world.organiser, trusted=True, size=2, events_a_day=1, reason="Good")
    assert [world.notify("2026-07-01", approved=False).status for _ in range(2)] == ["approved", "notified"]


def test_an_upload_is_no_load_whoever_sent_it(world):
    event = world.notify()
    results.submit_result(replace(world.sender, name=COMMAND_LINE.name), world.examine(table(*FOUR_PAIRS), event))
    assert digests_on_record([event]) == {}


def test_reopening_a_series_leaves_out_an_event_that_was_cancelled_by_itself(world):
    found = world.series()
    events.cancel_event(world.sender, alone := found.events.first())
    series.cancel_series(world.sender, found)
    series.reopen_series(world.secretary, found, reason="A slip")
    assert list(found.events.filter(status="cancelled")) == [alone]


def test_a_move_leaves_the_secretarys_message_alone(world):
    event, message = world.notify("2026-07-01", approved=False), "The move was declined: but the event is fine"
    events.approve_event(world.secretary, event, message=message)
    move_event(world.sender, event, starts_at=event.starts_at + DAY, ends_at=event.ends_at + DAY + HOUR)
    assert Event.objects.get().reason_in_full == message
