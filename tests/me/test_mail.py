"""Mail that players choose."""

import email
import email.policy
import re
from contextlib import ExitStack
from pathlib import Path

import pytest
from django.conf import settings
from django.test import Client
from django.utils.translation import gettext_lazy

from registry.core import clock, jobs
from registry.core.changes import SYSTEM, log
from registry.mail import outbox
from registry.models import Job, Mail, Player, PlayerSignIn
from tests.support.players import client_of, sign_in_for
from tests.support.world import DAY, HOUR, day
from titles.claims.own_links import link_own
from titles.player_mail import sending
from titles.player_mail.choices import choose_mail, stop_link
from titles.results.corrections import withdraw_posted
from titles.years import services as years

ALL = {"mail_titles": True, "mail_corrections": True, "mail_year_start": True}
ADDRESS = "player@example.org"


@pytest.fixture
def later(world):
    """Lets time pass and the job run, and returns the chosen mail that it filed."""
    with ExitStack() as stack:

        def run(passed=HOUR / 60):
            before = set(Mail.objects.filter(chosen=True).values_list("pk", flat=True))
            stack.enter_context(clock.pretend(clock.now() + passed))
            sending.start_when_due()
            jobs.run_due_mail(jobs.CHOSEN_MAIL)
            new = Mail.objects.filter(chosen=True).exclude(pk__in=before).order_by("pk")
            files = [Path(settings.MAIL_FOLDER, f"{mail.pk:06}.eml") for mail in new] if settings.MAIL_FOLDER else []
            assert not files or Job.objects.get(kind=jobs.CHOSEN_MAIL).status == "done"
            return [email.message_from_bytes(file.read_bytes(), policy=email.policy.default) for file in files]

        yield run


def holder(world, *ids, **chosen):
    return sign_in_for(*(world.player(one).own_accounts.get() for one in ids), **chosen)


def text(mail):
    return mail.get_body().get_content()


def withdraw(world, posted):
    withdraw_posted(world.secretary, posted, reason="Wrong")


def test_a_title_comes_once_with_its_certificate(world, later):
    world.give("a", 500)
    holder(world, "a", **ALL)
    assert later() == []  # it was held before
    world.give("a", 500)
    assert later(0 * HOUR) == []  # the secretary may yet undo it
    (mail,) = later()
    assert "Name a. You have won the title WBF Online Bridge Master (WOBM)" in text(mail)
    (pdf,) = mail.iter_attachments()
    assert (pdf.get_filename(), pdf.get_content()[:5]) == (f"WOBM-player-{world.player('a').pk}.pdf", b"%PDF-")
    assert later(2 * HOUR) == []


def test_only_what_follows_the_choice_is_news_and_that_includes_their_link(world, later):
    world.give("a", 100)
    world.give("b", 300)
    sign_in = holder(world, "a", "b")
    world.give("a", 150)
    assert later() == []
    choose_mail(sign_in, mail_titles=True, mail_points="daily")
    assert later() == []
    Player.objects.update(hidden=True)
    link_own(sign_in, *sign_in.players())
    choose_mail(sign_in, mail_corrections=True)
    (mail,) = later()
    assert "(WOTP)" in text(mail)
    assert "record is hidden" in text(mail)
    assert not list(mail.iter_attachments())


def test_corrections_are_told_but_not_what_is_undone_at_once(world, later):
    won = world.give("a", 600)
    holder(world, "a", **ALL, mail_points="daily")
    withdraw(world, world.give("a", 20))
    assert later() == []
    withdraw(world, won)
    (mail,) = later()
    assert "Before: WOTP\nNow: no title" in text(mail)
    world.give("a", 600, on="2026-05-30")
    assert "Before: no title\nNow: WOTP" in text(later()[0])  # back with its old date, so not won anew


def test_a_plain_win_is_no_correction_but_a_promotion_is(world, later):
    world.give("a", 10)
    holder(world, "a", mail_corrections=True)
    world.give("a", 600)
    assert later() == []
    world.start_year("2026-01-01")
    later()
    world.change_scheme("2025-12-01", thresholds=(100, 600, 900))
    (mail,) = later()
    assert "Before: WOTP\nNow: WOBM" in text(mail)


def test_points_come_at_most_once_a_week_and_old_results_are_not_new(world, later):
    world.give("a", 1)
    holder(world, "a", mail_points="weekly")
    world.give("a", 30, on="2020-01-01")
    assert later() == []
    world.give("a", 12, name="Spring <Cup>")
    (mail,) = later()
    assert "+12.00  Spring <Cup> · Club ONE · 30 May 2026" in text(mail)
    assert "now 43.00" in text(mail)
    world.give("a", 5)
    world.give("a", 6)
    assert later(6 * DAY) == []
    (mail,) = later(DAY)
    assert "Name a: 11.00" in text(mail)
    assert later(8 * DAY) == []


def test_one_warning_for_each_year_start_and_its_depreciation_is_no_correction(world, later):
    world.give("a", 600)
    safe = world.give("b", 400)
    world.give("b", 500)
    holder(world, "a", **ALL)
    holder(world, "b", email="b@example.org", **ALL)
    year = world.start_year("2026-07-20")
    assert later() == []
    (mail,) = later(20 * DAY)
    assert "lose WOTP on 20 July 2026 unless you win 233.33 more points" in text(mail)
    years.move_year_start(world.secretary, year, day=day("2026-07-10"), reason="Moved")
    assert later() == []
    later(20 * DAY)
    years.enqueue_due_years()
    world.run_jobs()
    assert (world.standing("a"), later(2 * HOUR)) == ((360, ""), [])
    withdraw(world, safe)
    (mail,) = later()
    assert (mail["To"], "Now: no title" in text(mail)) == ("b@example.org", True)
    world.give("a", 200, on="2026-07-10")
    world.start_year("2026-07-30")  # entered late
    assert [str(mail["Subject"]).partition(": ")[2] for mail in later()] == [
        "you have won a title",
        "you are about to lose WOTP",
    ]


def test_nothing_is_sent_during_a_load_or_about_the_dead(world, later):
    world.give("a", 1)
    world.give("b", 1)
    holder(world, "a", mail_points="daily")
    holder(world, "b", email="b@example.org", mail_points="daily")
    world.give("a", 5)
    world.give("b", 5)
    Player.objects.filter(pk=world.player("b").pk).update(died_on=clock.today())
    log(SYSTEM, "results.imported", None, "A batch")
    assert later() == []
    assert [mail["To"] for mail in later(HOUR / 30)] == [ADDRESS]


def test_one_click_stops_it(world, later, settings):
    settings.SITE_URL = "https://points.a-rather-long-name-for-a-bridge-federation.example.org"
    world.give("a", 1)
    sign_in = holder(world, "a", mail_points="daily", mail_titles=True)
    world.give("a", 5)
    (mail,) = later()
    link, stored = stop_link(sign_in, "points"), Mail.objects.get(chosen=True)
    raw = Path(settings.MAIL_FOLDER, f"{stored.pk:06}.eml").read_text()
    assert f"\nList-Unsubscribe: <{link}>\nList-Unsubscribe-Post: List-Unsubscribe=One-Click\n" in raw
    assert link in text(mail)
    page = world.client(world.secretary).get(f"/admin/registry/mail/{stored.pk}/").text
    assert "New points for Name a" in page
    assert link[-20:] not in page
    world.give("a", 5)
    stranger, path = Client(enforce_csrf_checks=True), link.removeprefix(settings.SITE_URL)
    for wrong in (path.replace("points", "titles"), path[:-3] + "/", "/me/mail/stop/x/", "/me/mail/stop/9-points/"):
        assert stranger.post(wrong).status_code == 404
    assert "Stop this mail" in stranger.get(path).text
    assert PlayerSignIn.objects.get().mail_points == "daily"
    for _ in range(2):
        assert "is stopped" in stranger.post(path, {"List-Unsubscribe": "One-Click"}).text
    assert (later(2 * DAY), PlayerSignIn.objects.get().mail_titles) == ([], True)


def test_what_the_server_puts_off_is_compared_again(world, later, smtp):
    world.give("a", 1)
    holder(world, "a", **ALL, mail_points="daily")
    won = world.give("a", 600)
    world.give("a", 7)
    smtp.answers[ADDRESS] = "451 Try later"
    later()
    assert smtp.asked.count(ADDRESS) == 1
    assert not outbox.backlog().mails
    withdraw(world, won)
    del smtp.answers[ADDRESS]
    later(HOUR)
    (mail,) = smtp.to(ADDRESS)
    assert "Name a: 7.00" in text(mail)
    assert list(Mail.objects.filter(chosen=True).values_list("body", "deliveries__state")) == [("", "sent")]
    outbox.write_mail("kept", [ADDRESS], "other mail", "invitation", {})
    later(8 * DAY)
    outbox.forget_chosen()
    assert list(Mail.objects.values_list("key", flat=True)) == ["kept"]


def test_other_mail_goes_between_two_chosen_ones_and_a_turn_ends(world, later, smtp, monkeypatch):
    world.post()
    for one in "abc":
        holder(world, one, email=f"{one}@example.org", mail_points="daily")
    world.post("2026-05-31", entrants=("a b", "c x", "e f", "g h"))
    world.run_jobs()
    smtp.received.clear()
    tell = sending._tell

    def tell_while_a_code_is_asked_for(*who):
        outbox.write_mail("code", ["code@example.org"], "a code", "invitation", {})
        return tell(*who)

    monkeypatch.setattr(sending, "_tell", tell_while_a_code_is_asked_for)
    monkeypatch.setattr(sending, "TURN_SECONDS", 0)
    later()
    assert [to[0][:-12] for to, _ in smtp.received] == ["a", "code"]
    later()
    later()
    assert [to[0][:-12] for to, _ in smtp.received] == ["a", "code", "b", "c"]


def test_a_mail_that_cannot_be_written_holds_up_no_other(world, later, monkeypatch):
    world.post()
    holder(world, "a", mail_titles=True)
    holder(world, "b", email="b@example.org", mail_points="daily")
    world.give("a", 500)
    world.give("b", 5)
    with monkeypatch.context() as broken:
        broken.setattr(sending, "certificate_of", None)
        assert later() == []
        assert [mail["To"] for mail in later()] == ["b@example.org"]
    assert [mail["To"] for mail in later(HOUR)] == [ADDRESS]


def test_the_page_begins_with_all_off_and_sets_the_language(world, later):
    world.give("a", 1)
    client = client_of(sign_in := holder(world, "a"))
    checked = re.findall(r'name="(\w+)"\s+(?:value="([\w-]*)")?[^>]*checked', client.get("/me/mail/").text)
    assert checked == [("mail_points", ""), ("language", "en-gb")]
    assert client.post("/me/mail/", {"mail_points": "hourly", "language": "fr"}).status_code == 200
    client.post("/me/mail/", {"mail_points": "daily", "language": "fr"})
    world.give("a", 5)
    (mail,) = later()
    assert mail["Subject"].endswith("\xa0: vos nouveaux points")
    assert "+5,00" in text(mail)
    sign_in.refresh_from_db()
    notice = outbox.write_to_player(sign_in, "me:notice", gettext_lazy("your new points"), "chosen", {})
    assert notice.subject == mail["Subject"]
    assert sign_in.mails.count() == 2
