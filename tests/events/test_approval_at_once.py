import pytest

from registry.core import clock
from registry.events import services as events
from registry.events.services import move_event
from registry.models import Event
from registry.organisers import services as organisers
from tests.support.desk import DeskForm
from tests.support.world import DAY, FOUR_PAIRS, HOUR, NOW, table
from titles.results.approving import approve_notification


def trust(world, events_a_day):
    organisers.set_trust(
        world.secretary, world.organiser, trusted=True, size=2, events_a_day=events_a_day, reason="Good"
    )


def notify(world, **details):
    world.notified += 1
    usual = {"name": f"Open {world.notified}", "kind": "pairs", "boards": 18, "starts_at": clock.now() + HOUR}
    return events.notify_event(world.sender, world.organiser, **usual | {"ends_at": clock.now() + 3 * HOUR} | details)


def test_figures_that_are_typed_without_the_tick_are_not_dropped(world):
    desk, url = world.client(world.secretary), f"/admin/registry/organiser/{world.organiser.pk}/trust/"
    for typed in ({"events_a_day": "5"}, {"size": "12"}):
        (error,) = DeskForm(desk, url).send(reason="Good", **typed).errors
        assert "only for a trusted organiser" in error
    DeskForm(desk, url).send(reason="Good", events_a_day="5", trusted="on")
    world.organiser.refresh_from_db()
    assert world.organiser.events_a_day == 5
    assert DeskForm(desk, url).send(reason="No longer", trusted=[]).errors == []
    world.organiser.refresh_from_db()
    assert (world.organiser.events_a_day, world.organiser.trusted_from_size) == (None, None)


def test_standard_events_are_approved_up_to_the_days_number(world):
    trust(world, None)
    assert notify(world).status == "notified"
    trust(world, 3)
    assert [notify(world, **odd).status for odd in ({"special_table": [4000]}, {"starts_at": NOW - HOUR})] == [
        "notified"
    ] * 2
    assert set(world.series(approved=False).events.values_list("status", flat=True)) == {"approved"}
    first, *others = (notify(world) for _ in range(3))
    assert [event.status for event in (first, *others)] == ["approved", "approved", "notified"]
    with clock.pretend(NOW + DAY):
        assert notify(world).status == "approved"
        assert not move_event(world.sender, first, starts_at=NOW + 2 * DAY, ends_at=NOW + 3 * DAY, reason="Snow")


@pytest.mark.parametrize(
    ("events_a_day", "entrants", "status"), [(1, 4, "posted"), (None, 4, "waiting"), (1, 1, "waiting")]
)
def test_a_result_that_waited_only_for_its_event_follows_it(world, events_a_day, entrants, status):
    event = world.notify(approved=False)
    trust(world, events_a_day)
    world.send(event, table(*FOUR_PAIRS[:entrants]))
    approve_notification(world.secretary, event)
    assert Event.objects.get().result == status
