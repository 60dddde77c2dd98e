import datetime as dt

from registry import clock
from registry.services import results
from tests.support.world import FOUR_PAIRS, day, table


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
