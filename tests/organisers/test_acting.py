import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from registry.core.refusal import Refusal
from registry.events import services as events
from registry.models import Action, Draft, Event, Installation, Submission
from tests.support.world import DAY, FOUR_PAIRS, HOUR, NOW, table
from titles.results import submitting

EVENT = {"name": "Posted in", "kind": "pairs", "boards": 18}
EVENT |= {"starts_at": "2026-05-01T19:00", "ends_at": "2026-05-01T22:00"}


@pytest.fixture
def staff(world):
    return world.client(world.join("assistant@example.org", role="assistant"))


def upload(client, url, arrived, entrants=FOUR_PAIRS):
    file = SimpleUploadedFile("mailed.csv", table(*entrants))
    return client.post(url, {"file": file, "arrived_at": arrived}, follow=True)


def submit(client, preview):
    seen = preview.context["assessment"].awards_digest
    return client.post(preview.request["PATH_INFO"], {"submit": "", "seen": seen}, follow=True)


def test_what_came_in_time_is_in_time_and_all_see_who_entered_it(world, staff):
    for _click in range(2):
        page = staff.post("/organiser/events/new/?for=ONE", EVENT | {"arrived_at": "2026-04-20T09:00"}, follow=True)
    event = Event.objects.get()
    assert event.notified_in_time
    preview = upload(staff, f"/organiser/events/{event.pk}/upload/", "2026-05-03T10:00")
    assert "On time" in preview.text
    done = submit(staff, preview)
    for shown in (page, preview, done):
        assert "You are acting for <strong>Club ONE</strong>" in shown.text
        assert "/organiser/tokens/" not in shown.text
    result = Submission.objects.get()
    assert (result.late, result.held, f"{result.event.first_submitted_at:%m-%d %H}") == (False, False, "05-03 10")
    logged = Action.objects.get(verb="result.submitted")
    assert (logged.at, logged.who) == (NOW, "assistant (assistant@example.org)")
    assert logged.what.endswith("acting for the organiser. It arrived on 3 May 2026 at 10:00 UTC")
    for url in (f"/organiser/events/{event.pk}/", f"/organiser/results/{result.pk}/"):
        theirs = world.client(world.sender).get(url).text
        assert "assistant (assistant@example.org), for the organiser" in theirs
        assert "You are acting" not in theirs


def test_the_time_is_the_organisers_and_decides_lateness(world, staff):
    event = world.notify("2026-05-01", organiser=world.sanction("TWO", "Asia/Tokyo"))
    url = f"/organiser/events/{event.pk}/upload/"
    assert "late" not in upload(staff, url, "2026-05-15T23:59").context["assessment"].codes
    assert "late" in upload(staff, url, "2026-05-16T00:00").context["assessment"].codes


@pytest.mark.parametrize("arrived", ["", "2026-06-01T12:01", "soon"])
def test_the_arrival_must_be_given_and_past(staff, arrived):
    assert "arrived_at" in upload(staff, "/organiser/upload/?for=ONE", arrived).context["form"].errors
    page = staff.post("/organiser/events/new/?for=ONE", EVENT | {"arrived_at": arrived})
    assert "arrived_at" in page.context["form"].errors
    assert (Draft.objects.count(), Event.objects.count()) == (0, 0)


def test_an_organiser_cannot_say_when_it_arrived(world, staff):
    own, event = world.client(world.sender), world.notify("2026-05-01")
    url = f"/organiser/events/{event.pk}/upload/"
    assert "late" in upload(own, url, "2026-05-03T10:00").context["assessment"].codes
    assert own.get(upload(staff, url, "2026-05-03T10:00").request["PATH_INFO"]).status_code == 404
    times = {"starts_at": NOW - DAY, "ends_at": NOW - HOUR, "arrived_at": NOW - 2 * DAY}
    with pytest.raises(Refusal, match="Only staff"):
        events.notify_event(world.sender, world.organiser, **EVENT | times)


@pytest.mark.parametrize("entrants", [FOUR_PAIRS, ("b a", "c d", "g h", "e f")])
def test_a_file_that_came_in_time_stops_the_clock_of_one_uploaded_late(world, staff, entrants):
    late = world.send(world.notify("2026-05-01"))
    assert late.late
    preview = upload(staff, f"/organiser/events/{late.event_id}/upload/", "2026-05-03T10:00", entrants)
    assert ("arrived earlier" if entrants == FOUR_PAIRS else "Version 1 arrived later") in preview.text
    assert not submit(staff, preview).context["submission"].late
    assert not staff.get("/admin/registry/submission/?queue=late").context["cl"].result_list


def test_a_notice_that_came_in_time_counts_for_one_sent_again_late(world, staff):
    world.client(world.sender).post("/organiser/events/new/", EVENT)
    assert not Event.objects.get().notified_in_time
    staff.post("/organiser/events/new/?for=ONE", EVENT | {"arrived_at": "2026-04-20T09:00"})
    assert Event.objects.get().notified_in_time


def test_a_posted_result_is_corrected_from_the_desk(world, staff):
    posted = world.post()
    url = f"/organiser/events/{posted.event_id}/upload/"
    assert f'href="{url}">Upload a correction' in staff.get(f"/admin/registry/submission/{posted.pk}/").text
    submit(staff, upload(staff, url, "2026-06-01T09:00", FOUR_PAIRS[::-1]))
    assert Submission.objects.waiting().get().correction


def test_two_tabs_keep_their_own_organisers(world, staff):
    world.sanction("TWO")
    facts = {"kind": "pairs", "boards": 18, "date": "2026-05-30"}
    tabs = {}
    for code in ("ONE", "TWO"):
        sent = {"pasted": table(*FOUR_PAIRS, event=code, **facts).decode(), "arrived_at": "2026-05-31T10:00"}
        tabs[code] = staff.post(f"/organiser/upload/?for={code}", sent, follow=True)
    for code, preview in tabs.items():
        assert f"/organiser/upload/?for={code}" in preview.text
        submit(staff, preview)
    assert dict(Event.objects.values_list("name", "organiser__code")) == {"ONE": "ONE", "TWO": "TWO"}


def test_several_files_share_their_arrival(world, staff):
    files = [
        SimpleUploadedFile(f"{n}.csv", table(f"p{n} q", "r s", event=world.notify().name, date="2026-05-30"))
        for n in range(2)
    ]
    page = staff.post("/organiser/upload/?for=ONE", {"file": files, "arrived_at": "2026-05-31T12:00"}, follow=True)
    staff.post(page.request["PATH_INFO"], {f"seen-{file.pk}": file.seen for file in page.context["files"]})
    assert list(Submission.objects.values_list("sent_at", flat=True)) == [NOW - DAY] * 2


def test_only_approvers_act_and_only_on_these_pages(world, staff):
    world.sanction("TWO")
    theirs = submitting.start_draft(world.sender.user, world.organiser, "a.csv", table(*FOUR_PAIRS))
    assert staff.get(f"/organiser/upload/{theirs.pk}/").status_code == 404
    assert staff.get("/organiser/upload/?for=NONE").status_code == 404
    assert staff.get("/organiser/tokens/?for=ONE").status_code == 403
    auditor = world.client(world.join("auditor@example.org", role="auditor"))
    assert auditor.get("/organiser/upload/?for=ONE").status_code == 403
    assert "Act for an organiser" not in auditor.get("/admin/").text
    assert world.client(world.sender).get("/organiser/upload/?for=TWO").context["organiser"] == world.organiser
    Installation.objects.update(require_codes=True)
    assert "totp" in staff.get("/organiser/upload/?for=ONE").url
