import datetime as dt

import pytest

from registry.core import clock
from registry.models import Event
from tests.support.world import FOUR_PAIRS, day, table
from titles.results import submitting as results

PLAYED = {"kind": "pairs", "boards": 18, "starts_at": "2026-05-30T19:00", "ends_at": "2026-05-30T22:00"}


def test_the_whole_list_of_results_to_send_has_what_the_overview_counts(world):
    world.notify(name="Awaited")
    world.notify("2026-07-01", name="Coming")
    sent = world.send(None, table(*FOUR_PAIRS, event="Returned", end_date="2026-05-20", kind="pairs", boards=18))
    results.return_result(world.secretary, sent, reason="Row 3")
    client = world.client(world.sender)
    tables = client.get("/organiser/").context["due"], client.get("/organiser/events/?due").context["table"]
    assert [[row.record.name for row in shown.rows] for shown in tables] == [["Returned", "Awaited"]] * 2


def test_a_series_stays_on_the_overview_through_its_last_local_day(world):
    west = world.sanction("WEST", "America/Los_Angeles")
    found, sender = world.series(west, last_day=day("2026-06-08")), world.join("west@example.org", west)
    with clock.pretend(dt.datetime(2026, 6, 8, 19, tzinfo=west.zone).astimezone(dt.UTC)):
        assert list(world.client(sender).get("/organiser/").context["series"]) == [found]


@pytest.mark.parametrize(
    ("typed", "in_file"),
    [
        ({"name": "Open", "event_id": "\u202aT-7\u202c"}, {"event_id": "T-7"}),
        ({"name": "Open\tPairs"}, {"event": "Open Pairs", "end_date": "2026-05-30", "start_time": "19:00"}),
    ],
)
def test_pasted_text_is_cleaned_as_a_files_is(world, typed, in_file):
    world.client(world.sender).post("/organiser/events/new/", PLAYED | typed)
    event = Event.objects.get()
    assert (world.examine(table(*FOUR_PAIRS, **in_file)).event, event.name.isprintable()) == (event, True)


def test_a_name_that_shows_nothing_is_refused(world):
    page = world.client(world.sender).post("/organiser/events/new/", PLAYED | {"name": "\u202a"})
    assert (list(Event.objects.all()), page.status_code) == ([], 200)
