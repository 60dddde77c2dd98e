import datetime as dt
import re

import pytest

from registry.core import clock, jobs
from registry.events import services as events
from registry.models import Installation, Job, Mail
from registry.signin import people
from tests.support.world import DAY, HOUR, NOW, PASSWORD, day
from titles.models import Standing
from titles.results import submitting as results
from titles.results.corrections import withdraw_posted

pytestmark = pytest.mark.sqlite_is_enough


def sweep(world, at):
    with clock.pretend(at):
        for _ in range(2):
            jobs.sweep()
            world.run_jobs()


def test_decisions_made_together_share_one_mail_with_their_reasons(world, smtp):
    world.series()
    results.return_result(world.secretary, world.send(world.notify()), reason="Row 3 & <4> are swapped")
    for hours in (1, 2):
        sweep(world, NOW + hours * HOUR)
    (message,) = smtp.to()
    assert message["Subject"] == "On-Line Bridge Points: 3 decisions"
    assert "Reason: Row 3 & <4> are swapped" in message.get_content()
    assert message.get_content().count("Daily") == 1


def test_no_decision_is_listed_after_or_without_the_one_that_cancelled_it(world, smtp, monkeypatch):
    def told(hours):
        sweep(world, NOW + hours * HOUR)
        return re.findall(r"^- (\w+) .*?(Event \d|more)", smtp.to()[-1].get_content(), re.MULTILINE)

    withdraw_posted(world.secretary, world.post(), reason="Not played")
    rejected = world.send(world.notify("2026-05-29"))
    results.reject_result(world.secretary, rejected, reason="Wrong")
    results.reopen_result(world.secretary, rejected, reason="It was right")
    assert [verb for verb, _ in told(1)] == ["Approved", "Approved", "Withdrew", "Approved", "Rejected", "Reopened"]
    monkeypatch.setattr("registry.mail.summaries.LINES_SHOWN", 2)
    event = world.notify(approved=False)
    events.decline_event(world.secretary, event, reason="No")
    events.reopen_event(world.secretary, event, reason="Yes")
    events.approve_event(world.secretary, event)
    world.notify()
    assert told(2) == [("Reopened", "Event 3"), ("Approved", "Event 3"), ("And", "more")]


def test_an_events_name_stays_text_in_the_subject(world, smtp):
    event = world.notify(name="Open\r\nBcc: other@example.org", approved=False)
    events.decline_event(world.secretary, event, reason="No")
    sweep(world, NOW + HOUR)
    assert "“Open Bcc: other@example.org”" in smtp.to()[0]["Subject"]
    assert smtp.to("other@example.org") == []


def test_one_reminder_comes_before_the_deadline_and_one_after(world, smtp):
    world.notify("2026-05-30", approved=False)
    arrived = []
    for days in range(25):
        before = len(smtp.to())
        sweep(world, NOW + days * DAY)
        arrived += [(days, message["Subject"].partition(": ")[2]) for message in smtp.to()[before:]]
    assert arrived == [(10, "results are due soon"), (13, "results are overdue")]


def test_a_series_of_hundreds_gets_one_reminder_of_each_kind(world, smtp):
    world.series(times=[dt.time(hour, minute) for hour in range(22) for minute in (0, 30)], approved=False)
    sweep(world, NOW + 14 * DAY)
    sweep(world, NOW + 15 * DAY)
    sweep(world, NOW + 23 * DAY)
    assert [re.findall(r"\d+ events", message.get_content()) for message in smtp.to()] == [["308 events"]] * 2


def test_mail_waits_for_a_server_that_is_down_and_then_goes_once(world, smtp):
    smtp.stop()
    link = people.invite(world.secretary, world.organiser, email="new@example.org")
    for hours in range(3):
        sweep(world, NOW + hours * HOUR)
    job = Job.objects.get(key__startswith="invitation")
    assert (job.status, job.attempts) == ("waiting", 3)
    assert "did not take it" in job.outcome
    assert link not in world.client(world.secretary).get(f"/admin/registry/mail/{job.arguments['mail_id']}/").text
    smtp.start()
    for hours in range(3, 6):
        sweep(world, NOW + hours * HOUR)
    (message,) = smtp.to("new@example.org")
    assert link in message.get_content()
    assert not Mail.objects.filter(body__contains=link)


def test_staff_get_one_digest_a_day_with_the_nightly_check(world, smtp):
    world.post()
    world.notify("2026-07-01", approved=False)
    sweep(world, NOW)
    assert "The standings agreed with the ledger" in world.client(world.secretary).get("/admin/").text
    Standing.objects.update(balance=1)
    for hours in (1, 24, 48):
        sweep(world, NOW + hours * HOUR)
    first, _, third = (message.get_content() for message in smtp.to("secretary@example.org"))
    assert "Events to approve: 1" in first
    assert "differ from the ledger" in third
    assert "the stored balance is 0.01" in Installation.get().differences[0]


def test_without_a_server_mail_goes_to_a_folder_and_the_desk_says_so(world, settings):
    world.notify()
    sweep(world, NOW + HOUR)
    assert any(b"To: one@example.org" in path.read_bytes() for path in settings.MAIL_FOLDER.glob("*.eml"))
    desk = world.client(world.secretary)
    assert "No mail server is set up" in desk.get("/admin/").text
    for path in ("/admin/registry/installation/mail/", f"/admin/registry/mail/{Mail.objects.first().pk}/"):
        text = desk.get(path).text
        assert (">Not mailed<" in text, "state-done" in text) == (True, False), path


def test_a_forgotten_password_is_reset_by_a_link_that_works_once(world, smtp):
    client = world.client()
    for address in ("One@example.org", "nobody@example.org"):
        client.post("/accounts/password/reset/", {"email": address})
    world.run_jobs()
    ((_, message),) = smtp.received
    link = re.search(r"http\S+", message.get_content())[0]
    new = {"password1": f"new {PASSWORD}", "password2": f"new {PASSWORD}"}
    client.post(client.get(link).url, new)
    signed_in = client.post("/accounts/login/", {"login": "one@example.org", "password": new["password1"]}, follow=True)
    assert signed_in.redirect_chain[-1][0] == "/organiser/"
    assert world.client().get(link, follow=True).context["token_fail"]


def test_each_organiser_has_a_record(world):
    world.post("2026-01-10")
    world.send(world.notify("2026-01-11"))
    for on in ("2026-01-12", "2026-01-13", "2026-05-30"):
        world.notify(on)
    mended = world.notify("2026-01-14")
    results.return_result(world.secretary, world.send(mended, at=mended.ends_at), reason="Check it")
    assert world.organiser.events.punctuality() == {"on_time": 2, "late": 1, "missing": 2, "unnotified": 0}


def test_an_applicant_is_sanctioned_and_invited(world, smtp):
    form = {
        "name": "New Club",
        "time_zone": "Asia/Tokyo",
        "contact": "A B",
        "email": "new@example.org",
        "about": "Pairs",
    }
    assert "Thank you" in world.client().post("/apply/", form).text
    desk = world.client(world.secretary)
    (application,) = desk.get("/admin/registry/application/").context["cl"].result_list
    url = f"/admin/registry/application/{application.pk}/approve/"
    filled = desk.get(url).context["form"].initial | {"code": "new", "first_day": day("2026-06-01")}
    desk.post(url, filled)
    world.run_jobs()
    assert "send results for New Club" in smtp.to("new@example.org")[0].get_content()
