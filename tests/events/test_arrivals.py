"""What staff enter counts from its stated arrival, in whichever order they enter it, and they can correct that time."""

import datetime as dt

import pytest

from registry.core.refusal import Refusal
from registry.events import services as events
from registry.events.arrivals import correct_arrival
from registry.intake.upload import examine
from registry.models import Event
from tests.support.desk import DeskForm
from tests.support.world import DAY, FOUR_PAIRS, HOUR, table
from titles.results import submitting as results
from titles.results.corrections import change_table

pytestmark = pytest.mark.sqlite_is_enough

START = dt.datetime(2026, 5, 1, 19, tzinfo=dt.UTC)
NOTICE = {"name": "Amber Cup", "kind": "pairs", "boards": 18, "starts_at": START, "ends_at": START + 3 * HOUR}
TYPED = NOTICE | {"starts_at": "2026-05-01T19:00", "ends_at": "2026-05-01T22:00", "arrived_at": "2026-04-20T09:00"}


def file(event="Amber Cup", entrants=FOUR_PAIRS, **facts):
    return table(*entrants, event=event, end_date="2026-05-01", kind="pairs", boards=18, **facts)


def enter_result(world, data=None, event=None, arrived_at=START + DAY):
    upload = examine(world.organiser, "mailed.csv", data or file(), event, arrived_at=arrived_at)
    return results.submit_result(world.secretary, upload).submission


def enter_notice(world, arrived_at=START - DAY, **details):
    return events.notify_event_once(world.secretary, world.organiser, arrived_at=arrived_at, **NOTICE | details)[0]


def marks(world, result):
    shown = world.api_client(world.sender).get(f"/api/v1/results/{result.pk}").json()
    assert {found["code"] for found in shown["findings"]} == {name for name in ("late", "unnotified") if shown[name]}
    return shown["late"], shown["unnotified"]


@pytest.mark.parametrize("posted", [False, True])
@pytest.mark.parametrize("facts", [{}, {"start_time": "19:00"}, {"event_id": "7", "event": "#12 Amber Cup"}])
def test_a_notice_after_its_result_is_that_events(world, posted, facts):
    result = enter_result(world, file(**facts))
    if posted:
        world.approve(result)
    before = world.balances()
    assert marks(world, result) == (False, True)
    event = enter_notice(world)
    assert (event, enter_notice(world), Event.objects.count()) == (result.event, event, 1)
    assert (event.notified_in_time, event.overdue, marks(world, result)) == (True, False, (False, False))
    assert (event.status, world.balances()) == ("approved" if posted else "notified", before)
    assert world.send(None, file(**facts)) == result
    if not posted:
        world.approve(result, reason="")
    assert world.standing("a") == (15, "")


def test_a_notice_that_came_after_the_start_leaves_the_mark(world):
    result = enter_result(world)
    assert (enter_notice(world, START + HOUR), marks(world, result)) == (result.event, (False, True))


def test_the_organisers_own_late_notice_makes_no_second_event_and_touches_nothing_posted(world):
    waiting = enter_result(world)
    world.approve(enter_result(world, file("Birch Cup", ("w x", "y z"))))
    assert events.notify_event(world.sender, world.organiser, **NOTICE) == waiting.event
    assert marks(world, waiting) == (False, True)
    with pytest.raises(Refusal, match="already on file"):
        events.notify_event(world.sender, world.organiser, **NOTICE | {"name": "Birch Cup"})


def test_a_notice_changes_no_posted_award_without_a_preview(world):
    result = world.approve(enter_result(world))
    with pytest.raises(Refusal, match="correct the date on the result's page first"):
        enter_notice(world, ends_at=START + 6 * HOUR)
    event = enter_notice(world, special_table=[4000, 3000])
    assert (event, event.special_table, world.standing("a")) == (result.event, None, (15, ""))
    change_table(world.secretary, event, special=True, reason="Agreed")
    assert world.standing("a") == (40, "")


@pytest.mark.parametrize("names", [["Club game"], ["Amber Cup #1", "Amber Cup #2"]])
@pytest.mark.parametrize("same", [True, False])
def test_staff_are_asked_where_two_readings_fit(world, names, same):
    found = [enter_result(world, file(name, (f"a{n} b", "c d"))).event for n, name in enumerate(names)]
    enter_result(world, file("Amber Cup", start_time="10:00"))
    desk, url = world.client(world.secretary), "/organiser/events/new/?for=ONE"
    offered = DeskForm(desk, url, desk.post(url, TYPED)).tree.xpath("//input[@name='result_of']/@value")
    assert (offered, Event.objects.exclude(notified_at=None).count()) == ([*(str(one.pk) for one in found), "0"], 0)
    desk.post(url, TYPED | {"result_of": offered[-2 if same else -1]})
    assert (Event.objects.exclude(notified_at=None).get() == found[-1]) == same


@pytest.mark.parametrize("posted", [False, True])
def test_lateness_follows_a_corrected_arrival(world, posted):
    event, desk = enter_notice(world), world.client(world.join("assistant@example.org", role="assistant"))
    result = enter_result(world, event=event)
    if posted:
        world.approve(result)
    before = world.balances()
    for kind, row, time, expected in (
        ("submission", result, "2026-05-16T00:00", (True, False)),
        ("event", event, "2026-05-01T19:01", (True, True)),
        ("submission", result, "2026-05-15T23:59", (False, True)),
        ("event", event, "2026-05-01T19:00", (False, False)),
    ):
        DeskForm(desk, f"/admin/registry/{kind}/{row.pk}/arrival/").send(arrived_at=time, reason="Misread")
        event.refresh_from_db(), result.refresh_from_db()
        assert (marks(world, result), event.first_submitted_at) == (expected, result.sent_at)
        assert (event.excused, world.balances()) == (posted and any(expected), before)
        queue = desk.get("/admin/registry/submission/?queue=late").context["cl"].result_list
        assert bool(queue) == (any(expected) and not posted)
    assert result.entered.who == event.entered.who == "assistant (assistant@example.org)"


def test_an_arrival_is_corrected_in_the_organisers_time(world):
    world.organiser = world.sanction("TWO", "Asia/Tokyo")
    event = enter_notice(world)
    sheet = DeskForm(world.client(world.secretary), f"/admin/registry/event/{event.pk}/arrival/")
    assert sheet.values()["arrived_at"] == ["2026-05-01T04:00"]
    sheet.send(arrived_at="2026-05-01T05:00", reason="Misread")
    assert Event.objects.get().notified_at == START - DAY + HOUR


@pytest.mark.parametrize(("notified", "early"), [(True, START - HOUR), (False, START - 20 * HOUR)])
def test_a_result_cannot_arrive_before_its_event(world, notified, early):
    event = enter_notice(world) if notified else None
    with pytest.raises(Refusal) as refusal:
        enter_result(world, event=event, arrived_at=early)
    assert refusal.value.findings[0].code == "arrival-invalid"
    result = enter_result(world, event=event, arrived_at=early + HOUR)
    with pytest.raises(Refusal, match="cannot have arrived"):
        correct_arrival(world.secretary, result, arrived_at=early, reason="Misread")


def test_the_sites_own_record_of_an_arrival_cannot_be_changed(world):
    result = world.send(world.notify("2026-05-01"))
    for row in (result, result.event):
        with pytest.raises(Refusal, match="own record"):
            correct_arrival(world.secretary, row, arrived_at=START + DAY, reason="A favour")
