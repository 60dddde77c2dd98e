import datetime as dt
import re

import pytest
from django.contrib.sessions.models import Session
from django.test import Client

from registry.core import clock
from registry.models import Delivery, Installation, Job, Mail, PlayerSignIn, SignInAttempt
from tests.support.players import client_of, sign_in_for
from tests.support.world import NOW
from titles.me import codes
from titles.me.access import SESSION_KEY

EMAIL, CODE = "ann@example.org", re.compile("[A-Z]{4}-[A-Z]{4}")


def browser(network=1, **more):
    return Client(REMOTE_ADDR=f"192.0.2.{network}", **more)


def ask(client, email=EMAIL, page="/me/"):
    return client.post(page, {"email": email}, follow=True)


def latest_code():
    return CODE.search(Mail.objects.latest("pk").body)[0]


def lets_in(client, code):
    client.post("/me/code/", {"code": code})
    return SESSION_KEY in client.session


def later(minutes):
    return clock.pretend(NOW + dt.timedelta(minutes=minutes))


@pytest.mark.parametrize(
    "typed",
    [str, str.lower, lambda code: f" {' '.join(code)} ", lambda code: "".join(chr(ord(c) + 0xFEE0) for c in code)],
)
def test_any_address_signs_in_by_its_code_however_that_is_typed(world, typed):
    ask(client := browser(HTTP_ACCEPT_LANGUAGE="fr"), "Ann@Example.org")
    mail = Mail.objects.latest("pk")
    assert (mail.recipients, mail.secret, PlayerSignIn.objects.count()) == ([EMAIL], True, 0)
    assert lets_in(client, typed(latest_code()))
    assert PlayerSignIn.objects.values_list("email", "language").get() == (EMAIL, "fr")


def test_a_known_address_and_an_unknown_one_take_the_same_steps(world, django_assert_max_num_queries):
    sign_in_for(email="known@example.org")
    seen = []
    for email in ("first@example.org", "known@example.org", "other@example.org", "secretary@example.org"):
        with django_assert_max_num_queries(99) as queries:
            pages = ask(client := browser(), email), client.post("/me/code/", {"code": "wrong"})
        texts = [re.sub(r'value="\w{64}"', "", page.text.replace(email, "")) for page in pages]
        seen.append((texts, [page.status_code for page in pages], len(queries)))
    assert seen[1] == seen[2] == seen[3]


def test_a_code_works_once_for_its_own_address_and_not_for_long(world):
    ask(first := browser())
    older = latest_code()
    ask(second := browser())
    code = latest_code()
    ask(other := browser(), "bob@example.org")
    assert not lets_in(other, code)
    with later(15):
        assert not lets_in(first, code)
    with later(14):
        assert lets_in(first, code)
        assert not lets_in(second, code)
        assert not lets_in(second, older)


def test_a_double_click_signs_in_but_the_code_is_spent_after_signing_out(world):
    ask(client := browser())
    code, twin = latest_code(), browser()
    twin.cookies.load({name: cookie.value for name, cookie in client.cookies.items()})
    assert lets_in(twin, code)
    assert lets_in(client, code)
    client.post("/me/sign-out/")
    ask(client)
    assert not lets_in(client, code)


def test_wrong_tries_count_across_sessions_and_do_not_stop_the_player_elsewhere(world):
    for _ in range(codes.MOST_WRONG):
        ask(stranger := browser(2))
        assert "That code is wrong" in stranger.post("/me/code/", {"code": "wrong"}).text
    assert stranger.post("/me/code/", {"code": latest_code()}).status_code == 429
    sent = Mail.objects.count()
    assert "Use the latest" in ask(player := browser()).text
    assert Mail.objects.count() == sent
    assert lets_in(player, latest_code())
    with later(15):
        ask(stranger)
        assert lets_in(stranger, latest_code())


def test_wrong_tries_from_many_networks_leave_a_code_only_to_whoever_asked(world):
    code = codes.send_code("player", EMAIL)
    for network in range(codes.MOST_WRONG_BY_ALL):
        assert codes.use_code(str(network), EMAIL, "wrong", "") is None
    assert codes.use_code("one more", EMAIL, code, "") is None
    assert codes.use_code("player", EMAIL, code, "").email == EMAIL


def test_one_sender_gets_only_so_many_codes_and_tries_an_hour(world, monkeypatch):
    monkeypatch.setattr(codes, "MOST_AN_HOUR", 2)
    client = browser()
    assert [ask(client, f"{n}@example.org").status_code for n in range(3)] == [200, 200, 429]
    assert [client.post("/me/code/", {"code": "x"}).status_code for _ in range(3)] == [200, 200, 429]
    assert ask(browser(2)).status_code == 200
    with later(60):
        assert ask(client).status_code == 200


@pytest.mark.parametrize(
    ("asked", "reached"),
    [("/rules/?a=1", "/rules/?a=1"), ("//example.org/", "/me/"), ("/\\example.org", "/me/"), ("admin:index", "/me/")],
)
def test_signing_in_leads_on_to_a_page_of_this_site_only(world, asked, reached):
    client = browser()
    page = client.post("/me/", {"email": EMAIL}, query_params={"next": asked}).url
    assert client.post(page, {"code": latest_code()}).url == reached


def test_the_session_changes_and_staff_in_the_same_browser_stay_signed_in(world):
    client = world.client(world.sender)
    keys = [client.session.session_key]
    ask(client)
    assert lets_in(client, latest_code())
    keys.append(client.session.session_key)
    client.post("/me/sign-out/")
    assert SESSION_KEY not in client.session
    assert not Session.objects.filter(pk__in=keys).exists()
    assert client.get("/organiser/").status_code == 200


def test_signing_out_ends_the_session(world):
    page = client_of(sign_in_for()).post("/me/sign-out/", follow=True)
    assert "Send me a code" in page.text
    assert not Session.objects.exists()


def test_the_address_of_someone_who_only_asked_is_gone_after_an_hour(
    world, settings, django_capture_on_commit_callbacks
):
    ask(browser())
    world.run_jobs()
    mail = Mail.objects.latest("pk")
    for minutes, kept in ((59, True), (60, False)):
        with later(minutes), django_capture_on_commit_callbacks(execute=True):
            codes.forget_attempts()
        rows = Mail.objects.filter(pk=mail.pk), Delivery.objects.filter(address=EMAIL), Job.objects.filter(key=mail.key)
        assert {found.exists() for found in (*rows, SignInAttempt.objects)} == {kept}
        assert any(EMAIL in file.read_text() for file in settings.MAIL_FOLDER.iterdir()) == kept
    assert not Session.objects.exists()


def test_only_a_demo_without_a_mail_server_shows_the_code_and_only_of_a_made_up_address(world, settings):
    assert not CODE.search(ask(browser()).text)
    Installation.objects.update(demo=True)
    assert CODE.search(ask(browser()).text)[0] == latest_code()
    assert not CODE.search(ask(browser(), "ann@example.com").text)
    settings.MAIL_FOLDER = None
    assert not CODE.search(ask(browser()).text)
