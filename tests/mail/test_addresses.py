import json

import pytest
from django.core.mail import EmailMessage

from registry.core import clock
from registry.mail.outbox import write_mail
from registry.models import Delivery, Job, Mail, Request
from tests.support.desk import DeskForm
from tests.support.mail import HANG_UP
from tests.support.world import DAY, HOUR, NOW, table
from titles.inbox import services as inbox
from titles.privacy.erasure import erase_player

A, B, C = (f"{name}@example.org" for name in "abc")


def write(*recipients, secret=False):
    write_mail("key", recipients, "Hello", "declined", {"reason": "Some text"}, secret)
    return Mail.objects.get(key="key")


def outcomes():
    return dict(Delivery.objects.values_list("address", "state"))


def run_jobs(world, after=0 * HOUR):
    with clock.pretend(NOW + after):
        world.run_jobs()


def test_a_refused_address_is_shown_and_trying_again_repeats_nothing(world, smtp):
    smtp.answers[B] = "550 <b>No</b> such user"
    mail, desk = write(A, B, C, A), world.client(world.secretary)
    run_jobs(world)
    run_jobs(world, DAY)
    assert smtp.asked == [A, B, C]
    assert [(to, message["To"]) for to, message in smtp.received] == [([A], A), ([C], C)]
    assert Mail.objects.get().sent_at is None
    assert "refused in the last three days: 1" in desk.get("/admin/").text
    assert "Sent to 2 of 3" in desk.get("/admin/registry/installation/mail/?outcome=refused").text
    page = desk.get(f"/admin/registry/mail/{mail.pk}/").text
    assert ("550 &lt;b&gt;No&lt;/b&gt; such user" in page, "/resend/" in page) == (True, True)

    smtp.answers.clear()
    sheet = DeskForm(desk, f"/admin/registry/mail/{mail.pk}/resend/").send().again()
    run_jobs(world)
    assert smtp.asked == [A, B, C, B]
    assert (outcomes(), Mail.objects.get().sent_at) == (dict.fromkeys((A, B, C), "sent"), NOW)
    assert "refused in the last" not in desk.get("/admin/").text
    assert "This mail has been sent" in DeskForm(desk, sheet.url).send().page.text


@pytest.mark.parametrize("answer", ["451 Greylisted", "554 5.7.1 Relay access denied", HANG_UP])
def test_an_address_that_is_put_off_is_tried_again_alone(world, smtp, answer):
    smtp.answers[A] = answer
    write(A, B, secret=True)
    run_jobs(world)
    assert outcomes() == {A: "waiting", B: "sent"}
    smtp.answers.clear()
    run_jobs(world, HOUR)
    assert [to for to, _ in smtp.received] == [[B], [A]]
    assert "Some text" in smtp.to(A)[0].get_content()
    assert (Mail.objects.get().body, Job.objects.get(kind="mail").status) == ("", "done")


def test_only_a_reply_that_blames_the_address_ends_the_tries(world, smtp):
    for_good = [
        *("550 No such user", "551 Not local", "553 Name not allowed", "556 No mail here", "550 5.0.0 Unknown"),
        *("550 5.1.1 Unknown", "554 5.1.1 Unknown", "501 5.1.3 Bad syntax", "556 5.1.10 Null MX", "550 5.2.1 Disabled"),
        *("550-5.1.1 On two\r\n550 5.1.1 lines", "550 5.7.1.9 has no such user"),
    ]
    for_now = [
        *("554 Relay access denied", "550 5.7.1 Relaying denied", "553 5.7.1 Sender not owned", "550 5.7.26 No DKIM"),
        *("530 Sign in first", "535 5.7.8 Wrong password", "553 5.1.8 Bad sender", "550 5.1.0 Sender rejected"),
        *("552 Too many recipients", "552 5.2.2 Mailbox full", "550 5.4.5 Daily limit", "554 5.3.0 Out of order"),
        *("500 What?", "503 Out of turn", "521 No mail", "450 4.1.1 Not verified yet", "450 5.1.1 Either"),
        "550-5.7.1 On two\r\n550 5.7.1 lines",
    ]
    smtp.answers = {f"{number}@example.org": answer for number, answer in enumerate(for_good + for_now)}
    write(*smtp.answers)
    run_jobs(world)
    found = {smtp.answers[address]: state for address, state in outcomes().items()}
    assert found == dict.fromkeys(for_good, "refused") | dict.fromkeys(for_now, "waiting")


@pytest.mark.parametrize(
    ("answer", "state"), [("550 Spam", "waiting"), ("554 5.7.1 Blocked", "waiting"), ("550 5.1.1 Unknown", "refused")]
)
def test_a_refusal_of_the_text_ends_the_tries_only_if_its_status_says_so(world, smtp, answer, state):
    smtp.answer_to_text = answer
    write(A)
    run_jobs(world)
    assert outcomes() == {A: state}


@pytest.mark.parametrize("server", [True, False])
def test_a_malformed_address_blocks_nobody(world, smtp, settings, tmp_path, server):
    settings.MAIL_FOLDER = None if server else tmp_path
    bad = ["", "no one", "a@b@c", f"{B}\nBcc: {C}", f"{B}, {C}", "zoë@example.org", f"a@{'é' * 63}.org"]
    write(*bad, A)
    run_jobs(world)
    assert outcomes() == dict.fromkeys(bad, "refused") | {A: "sent"}
    assert smtp.asked == [A] if server else f"To: {A}\n" in next(tmp_path.iterdir()).read_text()


def test_a_malformed_sender_is_not_blamed_on_the_addresses(world, smtp, settings):
    settings.DEFAULT_FROM_EMAIL = "a@b@c"
    write(A)
    run_jobs(world)
    assert outcomes() == {A: "waiting"}
    assert "a@b@c" in Delivery.objects.get().detail


def test_a_secret_link_is_wiped_even_if_nobody_could_be_sent_it(world, smtp):
    smtp.answers[A] = "550 No"
    mail = write(A, secret=True)
    run_jobs(world)
    assert Mail.objects.get().body == ""
    assert "/resend/" not in world.client(world.secretary).get(f"/admin/registry/mail/{mail.pk}/").text


def test_a_worker_that_has_lost_its_lease_sends_no_more(world, smtp, monkeypatch):
    write(A, B)
    monkeypatch.setattr(EmailMessage, "send", lambda message: Job.objects.update(attempts=2))
    run_jobs(world)
    assert (outcomes(), Job.objects.get(kind="mail").status) == ({A: "sent"}, "running")


def test_mail_that_an_earlier_version_sent_opens_and_is_not_sent_again(world, smtp):
    mail = write(A, B)
    Mail.objects.update(sent_at=NOW)
    run_jobs(world)
    page = world.client(world.secretary).get(f"/admin/registry/mail/{mail.pk}/").text
    assert (page.count("By an earlier version"), smtp.asked) == (2, [])


@pytest.mark.parametrize("meanwhile", [False, True])
def test_erasing_a_query_reaches_what_the_server_said_of_its_address(world, smtp, monkeypatch, meanwhile):
    smtp.answers[A], send = f"550 {A} is unknown", EmailMessage.send
    query = inbox.send_query("sender", kind="other", email=A)
    inbox.answer_query(world.secretary, query, reason="Hello")
    if meanwhile:
        monkeypatch.setattr(EmailMessage, "send", lambda it: inbox.erase_query(world.secretary, query) or send(it))
    run_jobs(world)
    if not meanwhile:
        assert outcomes() == {A: "refused"}
        inbox.erase_query(world.secretary, query)
    assert smtp.asked == [A]
    assert A not in json.dumps([list(model.objects.values()) for model in (Delivery, Job, Mail, Request)], default=str)


def test_erasing_a_player_reaches_what_the_server_quoted(world, smtp):
    world.approve(world.send(world.notify(), table("~Zofia_Quillfeather b", "c d")))
    smtp.answers[A] = "554 We take nothing about Zofia Quillfeather"
    write(A)
    run_jobs(world)
    erase_player(world.secretary, world.player(""), reason="Asked")
    assert Delivery.objects.get().detail == "554 We take nothing about [erased]"
