"""Drafted replies, several things in one query, bulk acts, and replies that do not arrive."""

import pytest
from django.test import Client

from registry.core import clock, jobs
from registry.models import Job, Mail, Request
from tests.inbox.test_writing_in import LETTER, QUERIES, link, opened, press, write
from tests.support.desk import DeskForm
from tests.support.mail import smtp  # noqa: F401
from tests.support.world import HOUR, NOW
from titles.inbox import services as inbox
from titles.inbox.drafts import draft
from titles.players import linking
from titles.players import services as players

ALL = ["missing", "details", "duplicate", "death"]
SECRET = {"reason": "A tip-off"}


@pytest.fixture
def desk(world):
    with clock.pretend(NOW - HOUR):
        world.post()
    return world.client(world.secretary)


def drafted():
    return draft(Request.objects.latest("pk")).text


def do_everything(world):
    staff, player = world.secretary, world.player("a")
    players.edit_player(staff, player, name="New & Name", country="POR", wbf_number="777", **SECRET)
    linking.link_players(staff, player, other=world.player("c"), **SECRET)
    players.adjust(staff, player, account=player.own_accounts.get(), amount=1250, day=NOW.date(), **SECRET)
    players.record_death(staff, player, day=NOW.date(), **SECRET)


def test_the_draft_covers_all_that_was_asked_and_drops_what_was_undone(world, desk):
    player, other = world.player("a"), world.player("c")
    write(player, kind=ALL)
    assert {"Adjust the points", "Edit details", "Record a death"} <= set(opened(desk).buttons)
    assert list(desk.get(QUERIES, {"kind__exact": "death"}).context["cl"].result_list) == [Request.objects.get()]
    assert draft(Request.objects.get()).not_done == ALL
    world.give("a", 5)
    do_everything(world)
    text, left = draft(Request.objects.get())
    told = ("“New & Name”", "Portugal", "now one", "who has died", "+12.50", "“Event 2” of 30 May 2026: 5.00")
    assert ([words for words in told if words not in text], left) == ([], [])
    assert [words for words in ("tip-off", "777", "Event 1", "We have not") if words in text] == []
    players.record_death(world.secretary, player, day=None, **SECRET)
    linking.unlink_player(world.secretary, player, other=other, **SECRET)
    assert draft(Request.objects.get()).not_done == ["duplicate", "death"]
    press(opened(desk), "Send the reply")
    with clock.pretend(NOW + HOUR):
        inbox.answer_query(world.secretary, Request.objects.get(), reason="More")
        assert drafted() == ""


def test_a_hidden_player_gets_the_words_of_one_who_does_not_exist(world, desk):
    write(kind=ALL, about="Nobody")
    nobody = drafted()
    write(world.player("a"), kind=ALL)
    do_everything(world)
    stale = opened(desk)
    players.set_hidden(world.secretary, world.player("a"), hidden=True, **SECRET)
    assert drafted() == nobody
    assert "something has changed" in press(stale, "Send the reply").errors[0]
    press(stale, "Send the reply")
    body = Request.objects.latest("pk").reply.body
    assert (nobody in body, "New & Name" in body) == (True, False)
    with clock.pretend(NOW + HOUR):
        assert draft(inbox.send_query("", world.player("a"), kind="hide")).text == nobody


@pytest.mark.parametrize(
    ("language", "subject", "frame", "text"),
    [
        ("es-MX", "su consulta", "Esta es la respuesta", "no aparece"),
        ("fr", "votre demande", "Voici la réponse", "ne figure pas"),
        ("zh-CN", "您的留言", "本邮件答复", "不显示该牌手"),
    ],
)
def test_hiding_takes_two_clicks_and_the_mail_is_in_their_language(world, desk, language, subject, frame, text):
    url = f"/players/{world.player('a').pk}/write/"
    Client().post(url, LETTER | {"kind": "hide"}, headers={"accept-language": language})
    sheet = press(opened(desk), "Hide from the public")
    assert world.player("a").hidden
    assert "This player is not shown on our public pages." in sheet.page.text
    press(sheet, "Send the reply")
    mail = Request.objects.get(status="answered").reply
    assert (subject in mail.subject, frame in mail.body, text in mail.body) == (True, True, True)
    assert not any(english in mail.subject + mail.body for english in ("Bridge Points", "This", "Hide", "June"))


def test_bulk_acts_leave_organisers_requests_alone_and_mail_each_sender_once(world, desk):
    request = world.ask("hide", "e")
    one, two, junk = (inbox.send_query(n, kind="other", email=f"{n}@example.org") for n in "xyz")

    def tick(action, *rows):
        page = desk.post(QUERIES, {"action": action, "_selected_action": [row.pk for row in rows]}, follow=True)
        return DeskForm(desk, page.redirect_chain[-1][0], page)

    def states():
        return list(Request.objects.order_by("pk").values_list("status", flat=True))

    assert "Requests left out: 1" in tick("close_as_spam", request, junk).page.text
    assert "Untick it" in tick("reply_to_selected", one, junk).send(reason="Soon").errors[0]
    assert states() == ["open", "open", "open", "spam"]
    tick("reply_to_selected", request, one, two).send(reason="Soon").again()
    sent = Mail.objects.filter(body__contains="Soon").order_by("pk")
    assert [mail.recipients for mail in sent] == [["x@example.org"], ["y@example.org"]]
    tick("reopen_selected", junk), tick("close_selected", junk, one)
    assert states() == ["open", "answered", "answered", "closed"]


def test_a_reply_that_does_not_arrive_reopens_the_query(world, desk, smtp):  # noqa: F811
    def state():
        world.run_jobs(), inbox.reopen_unanswered()
        return Request.objects.get().status, dict(opened(desk).page.context["facts"])["State"].split(">")[1][:-6]

    smtp.answers = {LETTER["email"]: "550 5.1.1 No such <box>", "full@example.org": "452 Mailbox full"}
    write(world.player("a"))
    press(opened(desk), "Send the reply", reason="My own words")
    assert state() == ("open", "Reply bounced")
    assert "550 5.1.1 No such &lt;box&gt;" in opened(desk).page.text
    press(opened(desk), "Send the reply", email="full@example.org")
    assert state() == ("answered", "Reply waiting to go")
    jobs.end(Job.objects.filter(kind="mail"), Job.Status.FAILED, "Given up")
    assert state() == ("open", "Reply could not be sent")
    press(opened(desk), "Send the reply", email="right@example.org")
    assert state() == ("answered", "Answered")
    assert not Job.objects.filter(status="failed")  # trying that again would send it twice
    [arrived] = smtp.to("right@example.org")
    assert "My own words" in arrived.get_content()
    DeskForm(desk, link(opened(desk), "The reply came back")).send(reason="User unknown")
    assert state() == ("open", "Reply bounced")
    assert "It came back later. User unknown" in opened(desk).page.text


def test_points_are_told_only_to_one_who_asked_about_them(world, desk):
    write(world.player("a"), kind=["details"])
    world.give("a", 5)
    do_everything(world)
    assert ("“New & Name”" in drafted(), "Points added" in drafted(), "+12.50" in drafted()) == (True, False, False)
