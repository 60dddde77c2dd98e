"""Where a file went before is remembered, but a slip is not repeated, and a corrected date makes no second event."""

import datetime as dt

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test.utils import CaptureQueriesContext

from registry.core import clock
from registry.intake.decisions import Choices
from registry.intake.matching import match_event
from registry.models import Event, Submission
from tests.support.commands import call
from tests.support.world import FOUR_PAIRS, day, table
from titles.results import corrections
from titles.results import submitting as results

pytestmark = pytest.mark.sqlite_is_enough

OTHERS, SWAPPED = ("w x", "y z"), ("c d", "a b", "e f", "g h")
UNNOTIFIED = Choices(unnotified=True)
either_way = pytest.mark.parametrize("own_id", [{}, {"event_id": "7"}], ids=["no id", "id"])


def file(on, entrants=FOUR_PAIRS, event="Amber Weekly", **facts):
    return table(*entrants, event=event, end_date=on, kind="pairs", boards=18, **facts)


def insist(world, event, data):
    """Sends it from the event's page, and says that it is that event's."""
    answers = {one.key: "yes" for one in world.examine(data, event).assessment.questions}
    return world.send(event, data, choices=Choices(answers=answers))


def asked(upload):
    assert (upload.event, "event-unclear" in [found.code for found in upload.errors]) == (None, True)
    return list(upload.match.candidates)


@pytest.fixture
def load(tmp_path):
    def run(data, *options):
        (path := tmp_path / "result.csv").write_bytes(data)
        return call("import_results", "--organiser", "ONE", *options, path)

    return run


@either_way
def test_a_file_at_the_wrong_week_is_asked_about_and_then_stays_at_the_right_one(world, own_id, load):
    wrong, right = (world.notify(on, name="Amber Weekly") for on in ("2026-05-18", "2026-05-25"))
    data = file("2026-05-25", **own_id)
    world.approve(insist(world, wrong, data))
    assert asked(world.examine(data)) == [right, wrong]
    with pytest.raises(CommandError, match="Nothing was loaded"):
        load(data)
    world.send(right, data)
    assert world.examine(file("2026-05-25", SWAPPED, **own_id)).event == right
    listed = world.api_client(world.sender).get("/api/v1/events").json()["items"]
    assert [event["event_id"] for event in listed] == ["", own_id.get("event_id", "")]


@either_way
@pytest.mark.parametrize("mended", ["replaced", "returned", "rejected", "withdrawn"])
def test_once_the_slip_is_mended_the_file_goes_to_its_own_week(world, own_id, mended, load):
    wrong, data = world.notify("2026-05-18", name="Amber Weekly"), file("2026-05-25", **own_id)
    sent = insist(world, wrong, data)
    if mended == "replaced":
        world.approve(sent)
        world.approve(world.send(wrong, file("2026-05-18", OTHERS)))
    elif mended == "withdrawn":
        corrections.withdraw_posted(world.secretary, world.approve(sent), reason="Wrong week")
    else:
        (results.return_result if mended == "returned" else results.reject_result)(world.secretary, sent, reason="No")
    assert asked(world.examine(data)) == [wrong]
    assert world.examine(data, choices=UNNOTIFIED).errors == []
    right = world.notify("2026-05-25", name="Amber Weekly")
    upload = world.examine(data)
    assert (upload.event, upload.assessment.correction, upload.assessment.codes - {"same-ranking"}) == (
        right,
        False,
        set(),
    )
    load(data)
    assert (right.submissions.get().status, world.standing("a")) == ("posted", (15, ""))


def test_an_events_own_id_does_not_hold_next_weeks_file_either(world):
    wrong = world.notify("2026-05-18", name="Amber Weekly", event_id="7")
    right, data = world.notify("2026-05-25", name="Amber Weekly"), file("2026-05-25", event_id="7")
    sent = insist(world, wrong, data)
    assert asked(world.examine(data)) == [right, wrong]
    results.return_result(world.secretary, sent, reason="Wrong week")
    assert world.examine(data).event == right


@either_way
def test_a_file_at_the_wrong_event_of_its_day_is_asked_about(world, own_id):
    wrong, right = world.notify(name="Amber Final"), world.notify(name="Amber Novices", hour=10)
    data = file("2026-05-30", event="Amber Novices", **own_id)
    world.send(wrong, data)
    assert asked(world.examine(data)) == [right, wrong]


@either_way
@pytest.mark.parametrize("on", ["2026-05-30", "2026-05-20"])
def test_a_file_that_was_rightly_sent_to_an_unlike_event_finds_it_and_reads_no_seats(world, own_id, on):
    event, _ = world.notify(name="Amber Final"), world.notify(name="Beginners", hour=10)
    world.approve(insist(world, event, file(on, event="Club game", **own_id)))
    upload = world.examine(file(on, SWAPPED, event="Club game", **own_id))
    assert (upload.event, upload.assessment.correction) == (event, True)
    with CaptureQueriesContext(connection) as queries:
        match_event(world.organiser, upload.reading.ranking)
    assert not [query for query in queries if "registry_seat" in query["sql"]]


def test_a_load_is_repeated_after_the_site_has_corrected_only_the_name(world, load):
    load(data := file("2026-05-18"))
    world.approve(world.send(Event.objects.get(), file("2026-05-18", event="Amber Cup")))
    load(data)
    assert (Submission.objects.count(), Event.objects.get().name) == (2, "Amber Cup")


def test_a_series_event_takes_its_results_id_but_not_one_that_is_used_each_day(world):
    first, second = world.series(times=[dt.time(14)]).events.order_by("starts_at")[:2]
    api = world.api_client(world.sender)
    with clock.pretend(second.ends_at):
        sent = world.approve(world.send(None, file("2026-06-02", event="Daily", event_id="T-7")))
        again = world.approve(world.send(None, table(*SWAPPED, event_id="t-7")))
        last = world.approve(world.send(first, table(*OTHERS)))
        later = world.send(None, file("2026-06-03", event="Daily", event_id="T-7"))
        assert (sent.event, again.event, later.event) == (first, first, second)
        assert world.examine(table(*SWAPPED, event_id="T-7")).event == first
    found = api.get("/api/v1/results?event_id=T-7").json()["items"]
    assert [result["id"] for result in found] == [sent.pk, again.pk, last.pk]
    assert [api.get(f"/api/v1/events/{one.pk}").json()["event_id"] for one in (first, second)] == ["t-7", ""]
    posted = [item for item in api.get("/api/v1/changes").json()["items"] if item["kind"] == "result.posted"]
    assert {item["event_id"] for item in posted} == {"t-7"}
    assert api.get("/api/v1/results?event_id=T-8").json()["items"] == []


def redate(world, posted, on):
    return corrections.restate(world.secretary, posted, end_date=day(on), boards=18, reason="Wrong date")


@pytest.mark.parametrize(
    ("before", "after", "hour", "times"),
    [
        ("2026-03-25", "2026-04-01", 19, ("19:00", "22:00")),
        ("2026-04-01", "2026-03-25", 19, ("19:00", "22:00")),
        ("2026-03-22", "2026-03-29", 2, ("03:00", "05:00")),  # the clocks skip 02:00
    ],
)
def test_a_date_that_is_corrected_across_a_change_of_the_clocks_has_one_start_time(world, before, after, hour, times):
    organiser = world.sanction("TWO", "Europe/Paris")
    redate(world, world.post(before, organiser=organiser, hour=hour), after)
    event = Event.objects.get()
    local = tuple(f"{moment.astimezone(organiser.zone):%H:%M}" for moment in (event.starts_at, event.ends_at))
    assert (local, f"{event.start_time:%H:%M}", event.end_date) == (times, times[0], day(after))


@either_way
@pytest.mark.parametrize("came", ["notified", "unnotified", "loaded", "loaded with a used id"])
def test_a_file_with_the_date_that_was_corrected_is_still_that_events(world, own_id, came, load):
    data = file("2026-05-18", **own_id)
    if came == "notified":
        world.notify("2026-05-18", name="Amber Weekly")
    elif came == "loaded with a used id":
        load(file("2026-05-04", ("p q", "r s"), **own_id))
    load(data) if came.startswith("loaded") else world.approve(world.send(None, data))
    posted = Submission.objects.latest("pk")
    event, count = posted.event, Event.objects.count()
    posted = redate(world, posted, "2026-05-21")
    load(data)
    assert world.send(None, data) == posted == Submission.objects.latest("pk")
    assert came == "notified" or world.send(None, data, choices=UNNOTIFIED) == posted

    further = world.examine(file("2026-05-21", SWAPPED, **own_id), event if "used" in came else None)
    world.approve(results.submit_result(world.sender, further).submission)
    assert (world.examine(data).event, world.standing("a")) == (event, (11, ""))
    with pytest.raises(CommandError, match="Nothing was loaded"):
        load(data)
    load(data, "--replace")
    assert (event.submissions.posted().get().end_date, world.standing("a")) == (day("2026-05-21"), (15, ""))
    assert Event.objects.count() == count


def test_the_true_event_of_the_old_date_is_told_from_the_corrected_one(world, load):
    data, true = file("2026-05-18"), file("2026-05-18", OTHERS)
    posted = world.approve(world.send(None, data))
    redate(world, posted, "2026-05-11")
    assert asked(world.examine(true, choices=UNNOTIFIED)) == [posted.event]
    event = world.notify("2026-05-18", name="Amber Weekly")
    assert (world.examine(data).event, asked(world.examine(true))) == (posted.event, [event, posted.event])
    world.approve(world.send(event, true))
    load(data), load(true)
    assert (world.examine(data).event, world.examine(true).event) == (posted.event, event)
    assert (world.standing("a"), world.standing("w"), Event.objects.count()) == ((15, ""), (15, ""), 2)
