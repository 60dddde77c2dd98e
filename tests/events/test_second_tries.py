"""What an organiser is told on sending again what was returned, or cancelled."""

import datetime as dt

import pytest

from registry.core import clock
from registry.core.refusal import Refusal
from registry.events import series
from registry.events import services as events
from registry.intake.decisions import Choices
from tests.support.world import DAY, FOUR_PAIRS, NOW, day, table
from titles.results.submitting import return_result

DAILY = {"name": "Daily", "kind": "pairs", "boards": 18, "weekdays": range(7), "minutes": 60}
DAILY |= {"times": [dt.time(10), dt.time(20)], "first_day": day("2026-06-02"), "last_day": day("2026-06-04")}


def notify_daily(world, **changed):
    return series.notify_series_once(world.sender, world.organiser, **DAILY | changed)


def test_a_returned_correction_is_on_the_overview_until_another_is_sent(world):
    event, client = world.post().event, world.client(world.sender)
    assert "<h2>Corrections" not in client.get("/organiser/").text
    correction = world.send(event, table(*reversed(FOUR_PAIRS)))
    return_result(world.secretary, correction, reason="Check board 7")
    button = f'href="/organiser/events/{event.pk}/upload/">Send a new version'
    for page in ("/organiser/", f"/organiser/results/{correction.pk}/"):
        assert button in client.get(page).text
        assert "Check board 7" in client.get(page).text
    again = world.send(event, table(*FOUR_PAIRS[1:]))
    assert list(client.get("/organiser/").context["corrections"]) == [again]
    world.approve(again)
    assert "<h2>Corrections" not in client.get("/organiser/").text


@pytest.mark.parametrize("one_by_one", [False, True])
def test_a_series_whose_rest_was_cancelled_is_notified_anew(world, one_by_one):
    first, _ = notify_daily(world)
    with clock.pretend(NOW + DAY):
        if one_by_one:
            for event in first.events.filter(starts_at__gt=clock.now()):
                events.cancel_event(world.sender, event)
        else:
            series.cancel_series(world.sender, first)
        second, new = notify_daily(world)
        assert (new, second.events.live().count(), first.events.live().count()) == (True, 5, 1)
        assert notify_daily(world) == (second, False)


def test_a_cancelled_series_that_began_earlier_is_notified_from_today(world):
    first, _ = notify_daily(world)
    with clock.pretend(NOW + 2 * DAY):
        series.cancel_series(world.sender, first)
        with pytest.raises(Refusal, match="begin today or later"):
            notify_daily(world)
        assert notify_daily(world, first_day=day("2026-06-03"))[0].events.count() == 3


def test_notifying_a_series_again_says_which_events_stay_cancelled(world):
    first, _ = notify_daily(world)
    events.cancel_event(world.sender, first.events.first())
    typed = DAILY | {"weekdays": list(range(7)), "times": "10:00, 20:00"}
    page = world.client(world.sender).post("/organiser/series/new/", typed, follow=True)
    assert "Events of it that stay cancelled: 1." in page.text


@pytest.mark.parametrize("close", [events.cancel_event, events.decline_event])
@pytest.mark.parametrize(
    "facts", [{"event_id": "T-1"}, {"end_date": "2026-05-30"}, {"event": "Cup", "end_date": "2026-05-30"}]
)
def test_a_result_for_a_closed_event_gets_one_error_that_says_so(world, close, facts):
    event = world.notify(name="Cup", event_id="T-1", approved=False)
    close(world.secretary, event, reason="No room")
    [error] = world.examine(table(*FOUR_PAIRS, **facts)).errors
    assert error.message == f"This event was {event.status}, so it takes no result."


def test_a_result_for_a_cancelled_event_says_so_when_the_day_has_another_event(world):
    events.cancel_event(world.sender, world.notify(name="Cup"))
    world.notify(name="Evening Pairs")
    [error] = world.examine(table(*FOUR_PAIRS, event="Cup", end_date="2026-05-30", kind="pairs", boards=18)).errors
    assert error.message.startswith("“Cup” of 30 May 2026 was cancelled.")


def test_a_whole_file_for_a_cancelled_event_is_taken_as_not_notified_and_says_why(world):
    events.cancel_event(world.sender, world.notify(name="Cup"))
    data = table(*FOUR_PAIRS, event="Cup", end_date="2026-05-30", kind="pairs", boards=18)
    assert "event-was-closed" not in world.examine(data, choices=Choices(unnotified=True)).assessment.codes
    assert "“Cup” of 30 May 2026 was cancelled" in world.send(None, data).findings[0].message
