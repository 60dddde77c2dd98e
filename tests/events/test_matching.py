"""When two events fit, or the facts disagree, the uploader is asked. No result is replaced by a guess."""

import datetime as dt

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from registry.core import clock
from registry.core.refusal import Refusal
from registry.intake.decisions import Choices
from registry.models import Event, Submission
from tests.support.commands import call
from tests.support.world import FOUR_PAIRS, HOUR, day, table
from titles.results import submitting as results

pytestmark = pytest.mark.sqlite_is_enough

OTHERS = ("w x", "y z")
FRIDAY, SATURDAY, SUNDAY = "2026-06-05", "2026-06-06", "2026-06-07"
TUESDAY = dt.datetime(2026, 6, 9, 12, tzinfo=dt.UTC)
UNNOTIFIED = Choices(unnotified=True)


def file(on, entrants=FOUR_PAIRS, event="Amber Daily", **facts):
    return table(*entrants, event=event, end_date=on, kind="pairs", boards=18, **facts)


def codes(upload):
    return [finding.code for finding in upload.findings]


def asked(upload):
    """The events that the uploader is asked about."""
    assert (upload.event, "event-unclear" in [found.code for found in upload.errors]) == (None, True)
    return list(upload.match.candidates)


@pytest.fixture
def nights(world):
    found = world.series(name="Amber Daily", weekdays=[4, 5, 6], times=[dt.time(23)], minutes=120)
    with clock.pretend(TUESDAY):
        yield list(found.events.order_by("starts_at"))


@pytest.mark.parametrize("facts", [{}, {"start_time": "23:00"}])
def test_a_date_that_two_nights_share_is_asked_about(world, nights, facts):
    assert world.examine(file(FRIDAY, **facts)).event == nights[0]
    assert asked(world.examine(file(SATURDAY, **facts))) == nights[:2]
    assert asked(world.examine(file(SUNDAY, **facts))) == nights[1:]


def test_a_night_that_has_not_begun_does_not_fit(world, nights):
    with clock.pretend(nights[0].ends_at + HOUR):
        upload = world.examine(file(SATURDAY, start_time="23:00"))
    assert (upload.event, codes(upload)) == (nights[0], [])


def test_files_dated_by_the_night_of_play_never_replace_the_night_before(world, nights):
    for night, on in zip(nights, (FRIDAY, SATURDAY, SUNDAY), strict=True):
        sent = world.approve(world.send(None, file(on, (f"a{on} b", "c d"), start_time="23:00")))
        assert (sent.event, sent.version) == (night, 1)
        assert world.examine(file(on, (f"a{on} b", "c d"), start_time="23:00")).event == night


def test_a_start_time_is_shown_with_the_day_of_the_start(world, nights):
    assert nights[0].described == "“Amber Daily” of 5 June 2026 at 23:00"
    assert "start 5 Jun, 23:00" in world.client(world.sender).get("/organiser/events/").text
    assert "from 5 Jun, 23:00" in world.client().get("/events/").text


def test_a_program_that_gives_the_end_date_gets_the_night_that_ended_on_it(world, nights):
    entrants = [{"place": n, "players": [{"id": f"a{n}"}, {"id": f"b{n}"}]} for n in (1, 2)]
    body = {"event": "Amber Daily", "end_date": SATURDAY, "start_time": "23:00", "entrants": entrants}
    answer = world.api_client(world.sender).post("/api/v1/results/check", body, "application/json").json()
    assert (answer["event"], [finding["code"] for finding in answer["findings"]]) == (nights[0].pk, [])


def test_a_load_takes_neither_of_two_nights_until_it_is_told_the_end_date(world, nights, tmp_path):
    (path := tmp_path / "night.csv").write_bytes(file(SATURDAY, start_time="23:00"))
    with pytest.raises(CommandError, match="Nothing was loaded"):
        call("import_results", "--organiser", "ONE", path)
    call("import_results", "--organiser", "ONE", "--end-date", SUNDAY, path)
    assert Submission.objects.get().event == nights[1]


def by_api(world, data, **options):
    form = {"file": SimpleUploadedFile("r.csv", data), **options}
    return world.api_client(world.sender).post("/api/v1/results/file", form)


@pytest.mark.parametrize("facts", [{}, {"start_time": "19:00"}, {"event_id": "P7"}])
def test_a_practice_game_never_gets_the_table_of_that_days_final(world, facts, tmp_path):
    final = world.notify(name="World Cup Final", table=[500, 300])
    data = file("2026-05-30", event="Beginners Practice", **facts)
    answer = by_api(world, data)
    assert (answer.status_code, answer.json()["findings"][0]["code"]) == (422, "event-unclear")
    assert asked(preview(world, data).context["upload"]) == [final]
    assert by_api(world, data, unnotified=True).json()["awards"][0]["points"] == "15"
    (path := tmp_path / "next.csv").write_bytes(file("2026-05-30", OTHERS, event="Beginners Lesson"))
    call("import_results", "--organiser", "ONE", path)
    assert (world.standing("w"), final.submissions.count()) == ((15, ""), 0)


def test_another_name_that_a_person_has_accepted_is_not_asked_about_again(world):
    event, data = world.notify(name="Amber Daily"), file("2026-05-30", event="Club game")
    results.return_result(world.secretary, world.send(event, data), reason="Mend it")
    assert world.examine(data).event == event


def test_an_id_does_not_outweigh_both_another_day_and_another_name(world):
    event = world.notify(name="World Cup Final", event_id="7")
    assert asked(world.examine(file("2026-05-23", event="Beginners Practice", event_id="7"))) == [event]
    assert world.examine(file("2026-05-31", event="World Cup Final", event_id="7")).event == event
    assert world.examine(file("2026-05-30", event="WCF", event_id="7")).event == event


def test_a_file_without_a_name_is_taken_only_where_one_event_fits(world):
    facts, event = {"end_date": "2026-05-30", "kind": "pairs"}, world.notify()
    world.notify(kind="teams")
    first, again = (by_api(world, table(*FOUR_PAIRS, **facts)) for _ in range(2))
    assert (first.status_code, again.status_code, first.json()["event"]) == (201, 200, event.pk)
    assert first.json()["findings"] == []
    assert asked(world.examine(table(*OTHERS, **facts))) == [event]
    earlier = world.notify(hour=10)
    assert asked(world.examine(table(*OTHERS, **facts))) == [earlier, event]
    assert world.examine(table(*OTHERS, start_time="10:00", **facts)).event == earlier


@pytest.mark.parametrize("name", ["", "Final #2"])
def test_a_mornings_file_is_not_taken_for_the_evenings_event(world, name):
    event = world.notify("2026-06-01", name="Final")
    assert asked(world.examine(file("2026-06-01", event=name))) == [event]


@pytest.mark.parametrize(
    ("first", "second", "plain"),
    [
        ({"event_id": "A1"}, {"event_id": "B2"}, True),
        ({"event": "Amber Daily #1"}, {"event": "Amber Daily #2"}, True),
        ({"event": "Amber Daily #1"}, {"event": "Amber Daily #1 - 30 May"}, False),
        ({}, {"event": "Amber Daily results"}, False),
    ],
)
def test_a_days_second_file_takes_the_event_that_is_left_if_it_is_surely_another(world, first, second, plain):
    events = [world.notify(name="Amber Daily", hour=hour) for hour in (10, 19)]
    world.send(events[0], file("2026-05-30", **first))
    upload = world.examine(file("2026-05-30", OTHERS, **second))
    assert (upload.event, codes(upload)) == ((events[1], []) if plain else (None, ["event-unclear"]))


@pytest.mark.parametrize("name", ["Heat 2 - 1 May", "Heat 1 499er", "Heat 1 (0-500)", "Sunday Heat 1"])
def test_not_every_number_or_day_in_a_name_is_a_mere_addition(world, name):
    event = world.notify("2026-05-01", name="Heat 1")
    assert asked(world.examine(file("2026-05-01", event=name))) == [event]
    assert world.examine(file("2026-05-01", event="Friday Heat 1 - 1st May 7pm")).event == event


@pytest.mark.parametrize("facts", [{}, {"start_time": "19:00"}])
@pytest.mark.parametrize("name", ["Amber Daily Novices", "AMBER DAILY (teams)", "Novices: Amber Daily #12", "Amber"])
def test_a_name_that_says_more_or_less_is_not_the_notified_event(world, name, facts):
    event = world.notify(name="Amber Daily")
    data = file("2026-05-30", event=name, **facts)
    assert asked(world.examine(data)) == [event]
    assert world.send(None, data, choices=UNNOTIFIED).event != event


@pytest.mark.parametrize("facts", [{}, {"start_time": "19:00"}])
@pytest.mark.parametrize("name", ["#812 Amber Daily", "Amber Daily Pairs - Saturday 30th May 2026"])
def test_a_number_or_a_date_in_the_name_changes_nothing(world, name, facts):
    event = world.notify(name="Amber Daily")
    upload = world.examine(file("2026-05-30", event=name, **facts))
    assert (upload.event, codes(upload)) == (event, [])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"event_id": "A1"}, {"event_id": "B2"}),
        ({"event": "Amber Daily #1"}, {"event": "Amber Daily #2"}),
        ({"event": "Something else"}, {}),
    ],
)
def test_another_result_of_the_same_name_and_time_replaces_nothing(world, first, second):
    event = world.notify(name="Amber Daily")
    sent = world.send(event, file("2026-05-30", start_time="19:00", **first))
    assert asked(world.examine(file("2026-05-30", OTHERS, start_time="19:00", **second))) == [event]
    assert world.examine(file("2026-05-30", OTHERS, start_time="19:00", **first)).event == sent.event == event


def test_of_two_files_that_were_checked_together_the_second_is_stopped(world):
    world.notify(name="Amber Daily")
    first = world.examine(file("2026-05-30", event_id="A1"))
    second = world.examine(file("2026-05-30", OTHERS, event_id="B2"))
    results.submit_result(world.sender, first)
    with pytest.raises(Refusal) as refusal:
        results.submit_result(world.sender, second)
    assert "already has a result with the id A1" in refusal.value.findings[0].message


def test_next_weeks_file_with_the_same_id_is_asked_about_and_can_be_either(world):
    first = world.approve(world.send(None, file("2026-05-18", event_id="7"))).event
    data = file("2026-05-25", OTHERS, event_id="7")
    assert asked(world.examine(data)) == [first]
    assert "belongs to another day's event, “Amber Daily” of 18 May 2026" in world.examine(data).errors[0].message
    assert world.examine(data, first).assessment.correction
    second = world.approve(world.send(None, data, choices=UNNOTIFIED)).event
    assert (second.end_date, world.standing("a"), world.standing("w")) == (day("2026-05-25"), (15, ""), (15, ""))
    for on, event in (("2026-05-18", first), ("2026-05-25", second)):
        assert world.examine(file(on, ("p q", "r s"), event_id="7")).event == event


@pytest.mark.parametrize("own_id", ["", "7"])
def test_next_weeks_file_with_the_same_id_finds_its_own_notified_event(world, own_id):
    world.notify("2026-05-18", name="Amber Daily", event_id=own_id)
    second = world.notify("2026-05-25", name="Amber Daily")
    world.send(None, file("2026-05-18", event_id="7"))
    upload = world.examine(file("2026-05-25", OTHERS, event_id="7"))
    assert (upload.event, codes(upload)) == (second, ["id-reused"])


@pytest.mark.parametrize("own_id", [{}, {"event_id": "7"}])
def test_not_notified_never_lands_on_a_notified_event(world, own_id):
    event, data = world.notify(name="Amber Daily", **own_id), file("2026-05-30", OTHERS, start_time="19:00", **own_id)
    assert asked(world.examine(data, choices=UNNOTIFIED)) == [event]
    world.send(event)
    assert asked(world.examine(data, choices=UNNOTIFIED)) == [event]


def preview(world, data):
    return world.client(world.sender).post("/organiser/upload/", {"file": SimpleUploadedFile("r", data)}, follow=True)


def test_the_events_that_fit_are_marked_and_none_is_chosen(world, nights):
    world.notify("2026-05-01", name="Unrelated")
    field = preview(world, file(SATURDAY)).context["preview"].which["which"]
    heading, fitting = field.field.choices[1]
    assert (field.value(), heading) == ("", "These fit the file")
    assert [text for _, text in fitting] == [f"Amber Daily, {n} June 2026 at 23:00" for n in (5, 6)]


def test_the_same_result_in_another_order_is_no_correction(world):
    event = world.notify()
    posted = world.approve(world.send(event, b"place,id1,id2\n1,a,b\n2,c,d\n2,e,f\n4,g,h\n"))
    reordered = b"place,id1,id2\n4,g,h\n2,e,f\n2,d,c\n1,a,b\n"
    assert world.send(event, reordered) == posted
    assert (Submission.objects.count(), Event.objects.get().result) == (1, "posted")
    assert world.send(event, reordered.replace(b"g,h", b"g,i")).correction
