import datetime as dt

import pytest

from registry.core import clock
from registry.core.refusal import Refusal
from registry.events import series
from registry.events import services as events
from registry.events.services import approve_move, move_event
from registry.intake.decisions import Choices
from registry.models import Event, Series
from registry.organisers import services as organisers
from tests.support.commands import call
from tests.support.world import DAY, FOUR_PAIRS, HOUR, NOW, day, table

LATER = NOW + 10 * DAY


def test_each_occurrence_has_its_own_deadline_and_one_approval_covers_all(world):
    found = world.series(weekdays=[0, 3], approved=False)
    assert not Event.objects.to_approve()
    series.approve_series(world.secretary, found)
    rows = found.events.order_by("starts_at").values_list("end_date", "start_time", "deadline", "status")
    assert [(str(end), f"{at:%H}", f"{due:%d}", status) for end, at, due, status in rows] == [
        ("2026-06-04", "14", "19", "approved"),
        ("2026-06-04", "20", "19", "approved"),
        ("2026-06-08", "14", "23", "approved"),
        ("2026-06-08", "20", "23", "approved"),
    ]


def test_local_times_hold_when_the_clocks_change(world):
    organiser = world.sanction("PL", "Europe/Warsaw")
    found = world.series(organiser, first_day=day("2026-10-24"), last_day=day("2026-10-25"), times=[dt.time(20)])
    assert [event.starts_at.hour for event in found.events.order_by("starts_at")] == [18, 19]


@pytest.mark.parametrize(
    ("first_day", "minutes", "end_days"), [("2026-10-24", 1440, [25, 26, 27]), ("2027-03-27", 1439, [27, 28, 29])]
)
def test_an_all_day_series_loses_no_event_when_the_clocks_change(world, first_day, minutes, end_days):
    span = {"first_day": day(first_day), "last_day": day(first_day) + 2 * DAY}
    found = world.series(world.sanction("PL", "Europe/Warsaw"), times=[dt.time(0)], minutes=minutes, **span)
    assert [event.end_date.day for event in found.events.order_by("starts_at")] == end_days


def test_a_series_is_refused_whole_if_it_repeats_another_or_outruns_the_sanction(world):
    world.series()
    with pytest.raises(Refusal, match="already on file"):
        world.series(first_day=day("2026-06-08"), last_day=day("2026-06-20"))
    organisers.revoke(world.secretary, world.organiser, day=day("2026-06-05"), reason="Closing")
    with pytest.raises(Refusal, match="no sanction on 5 June"):
        world.series(name="Other")
    assert (Series.objects.count(), Event.objects.count()) == (1, 14)


def test_an_occurrence_or_the_rest_can_be_cancelled(world):
    found = world.series(approved=False)
    events.cancel_event(world.sender, found.events.earliest("starts_at"))
    series.approve_series(world.secretary, found)
    with clock.pretend(NOW + 6 * DAY):
        assert series.cancel_series(world.sender, found) == 4
    assert found.events.live().count() == 9


def test_a_move_needs_approval_once_the_event_has_started(world):
    event = world.series().events.earliest("starts_at")
    assert move_event(world.sender, event, starts_at=NOW + HOUR, ends_at=NOW + 2 * HOUR)
    assert event.last_day_on_time == day("2026-06-15")
    with clock.pretend(NOW + DAY):
        assert not move_event(world.sender, event, starts_at=LATER, ends_at=LATER + HOUR, reason="Outage")
        assert Event.objects.moving().get().last_day_on_time == day("2026-06-15")
        approve_move(world.secretary, event, seen=event.move_key)
    assert event.last_day_on_time == day("2026-06-25")


def test_asking_for_the_present_times_takes_back_a_move_that_waits(world):
    event = world.notify()
    present = {"starts_at": event.starts_at, "ends_at": event.ends_at}
    move_event(world.sender, event, starts_at=LATER, ends_at=LATER + HOUR, reason="Outage")
    assert move_event(world.sender, event, **present)
    with pytest.raises(Refusal, match="No move of this event is waiting"):
        approve_move(world.secretary, event)


def test_an_event_does_not_move_away_from_a_result_that_was_loaded_meanwhile(world, tmp_path):
    event = world.notify(event_id="7")
    move_event(world.sender, event, starts_at=LATER, ends_at=LATER + HOUR, reason="Outage")
    facts = {"event_id": 7, "event": event.name, "end_date": event.end_date, "kind": "pairs", "boards": 18}
    (tmp_path / "past.csv").write_bytes(table(*FOUR_PAIRS, **facts))
    call("import_results", "--organiser", "ONE", tmp_path / "past.csv")
    assert event.submissions.posted().exists()
    with pytest.raises(Refusal, match="has been posted"):
        approve_move(world.secretary, event)


@pytest.mark.parametrize(
    ("facts", "hour", "codes"),
    [
        ({"event": "DAILY", "start_time": "20:00"}, 20, []),
        ({"event": "#812 Daily pairs", "start_time": "14:05"}, 14, []),
        ({"event": "Something else", "start_time": "14:00"}, None, ["event-unclear"]),
        ({"event": "Daily"}, None, ["event-unclear"]),
        ({"event": "Daily", "start_time": "17:00"}, None, ["unnotified"]),
    ],
)
def test_a_file_finds_its_occurrence_and_never_guesses_in_silence(world, facts, hour, codes):
    world.series()
    with clock.pretend(LATER):
        upload = world.examine(table(*FOUR_PAIRS, end_date="2026-06-03", kind="pairs", boards=18, **facts))
        assert (upload.event and upload.event.start_time.hour, [f.code for f in upload.findings]) == (hour, codes)


def test_the_notified_event_settles_an_ambiguous_date(world):
    event = world.notify("2026-04-03", name="Open")
    data = table(*FOUR_PAIRS, event="Open", end_date="03/04/2026")
    assert (world.examine(data).event, world.examine(data).errors) == (event, [])
    assert world.examine(data, choices=Choices(unnotified=True)).errors[0].code == "date-ambiguous"


def test_a_days_second_file_does_not_replace_its_first(world):
    first = world.series().events.earliest("starts_at")
    facts = {"event": "Daily", "end_date": "2026-06-02"}
    with clock.pretend(LATER):
        world.send(first, table(*FOUR_PAIRS, **facts))
        assert world.examine(table("w x", "y z", **facts)).errors[0].code == "event-unclear"
        assert world.examine(table("w x", "y z", start_time="20:00"), first).findings[0].code == "time-differs"


def test_a_reused_event_id_is_pointed_out(world):
    facts = {"event_id": 1, "kind": "pairs", "boards": 18}
    world.send(None, table(*FOUR_PAIRS, event="Monday", end_date="2026-05-18", **facts))
    data = table("w x", "y z", event="Friday", end_date="2026-05-29", **facts)
    assert world.examine(data).findings[0].code == "event-unclear"
    assert world.examine(data, Event.objects.get()).findings[0].code == "event-differs"


def test_only_the_secretary_approves_a_special_table(world):
    assistant = world.join("assistant@example.org", role="assistant")
    with pytest.raises(Refusal, match="Only the secretary"):
        series.approve_series(assistant, world.series(approved=False, special_table=[900_000]))
    with pytest.raises(Refusal, match="Only the secretary"):
        events.approve_event(assistant, world.notify(approved=False, table=[9000]))
