"""What players send to the secretary, what they download, and what deletion and erasure leave."""

import datetime as dt
import json

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from registry.core import clock, jobs
from registry.models import Action, Claim, FeedItem, Mail, PlayerSignIn, Request
from tests.privacy.test_erasure import result, traces
from tests.support.desk import DeskForm
from tests.support.players import client_of, sign_in_for
from tests.support.world import rolled_back
from titles.claims import services as claims
from titles.claims.own_details import hide_self, set_details
from titles.claims.own_links import link_own
from titles.claims.taking_back import take_back
from titles.inbox import services as inbox
from titles.me.codes import send_code
from titles.player_mail import sending
from titles.players import services as players
from titles.players.linking import link_players, unlink_player
from titles.privacy.erasing_again import erase_again
from titles.privacy.erasure import empty_last_mails, erase_player
from titles.privacy.erasure_list import save_list
from titles.privacy.export import export_player
from titles.privacy.sign_ins import delete_sign_in

QUEUE, ADDRESS = "/admin/registry/request/", "zq77@example.org"


@pytest.fixture
def zofia(world):
    """Her sign-in. Her partner is Bo."""
    world.approve(world.send(None, result("Won", ",zquill,Zofia Quillfeather,b,Bo Birch", ",c,Cy,d,Di")))
    return sign_in_for(world.player("zquill").accounts.get(), email=ADDRESS)


@pytest.fixture
def desk(world):
    return world.client(world.secretary)


def write(client, player, *kinds, **more):
    sent = client.post(f"/players/{player.pk}/write/", {"kind": kinds, "text": "Please look", **more})
    assert sent.status_code == 302
    return Request.objects.latest("pk")


def also_hold(sign_in, player):
    return sign_in.claims.create(account=player.accounts.get(), proof="link", proved_at=clock.now())


def in_inbox(desk):
    return [item.place.pk for item, _ in desk.get("/admin/").context["inbox"] if "request" in item.place.kind]


def test_a_letter_is_proved_only_about_the_senders_own_record_and_while_they_hold_it(world, zofia, desk):
    me, her, bo = client_of(zofia), world.player("zquill"), world.player("b")
    assert set(me.get(f"/players/{her.pk}/write/").context["form"].fields) == {"kind", "other", "text"}
    own, partners = write(me, her, "duplicate"), write(me, bo, "erase")
    visitors = write(Client(), her, "hide", name="Zofia", email="v@example.org")
    assert [(one.proved, one.is_query) for one in (own, partners, visitors)] == [(True, True), *[(False, True)] * 2]
    assert "proves nothing about any other record" in desk.get(f"{QUEUE}{own.pk}/").text
    for unproved in (partners, visitors):
        assert "Nothing here is proved" in desk.get(f"{QUEUE}{unproved.pk}/").text
    listed = desk.get(QUEUE).text
    assert (listed.count(">Proved<"), listed.count(">Not proved<")) == (1, 2)
    with rolled_back():
        inbox.name_player(world.secretary, Request.objects.get(pk=own.pk), other=bo)
        assert not Request.objects.get(pk=own.pk).proved
    take_back(world.secretary, her, claim=zofia.claims.get(), reason="Not hers")
    assert "has since been taken back" in desk.get(f"{QUEUE}{own.pk}/").text
    assert ">No longer proved<" in desk.get(QUEUE).text


def test_a_hidden_player_writes_in_and_reads_the_reply(world, zofia, desk):
    me, her = client_of(zofia), world.player("zquill")
    hide_self(zofia, her, hidden=True)
    assert Client().get(f"/players/{her.pk}/write/").status_code == 404
    reply = DeskForm(desk, f"{QUEUE}{write(me, her, 'missing').pk}/reply/")
    assert "did not find" not in reply.form.initial["reason"]
    reply.send(reason="It comes on Monday")
    assert "It comes on Monday" in Mail.objects.get(recipients=[ADDRESS]).body
    assert "It comes on Monday" in me.get("/me/").text


def test_each_kind_is_granted_or_declined_and_only_the_player_is_told(world, zofia, desk):
    her, cy = world.player("zquill"), world.player("c")
    players.grant_title(world.secretary, her, title=2, day=clock.today(), reason="Made up")
    also_hold(zofia, cy)
    name, join = set_details(zofia, her, name="Zofia Wedded"), link_own(zofia, her, cy)
    claim = claims.ask(zofia, world.organiser, text="", player_ref="d")
    assert in_inbox(desk) == [name.pk, join.pk]
    with clock.pretend(clock.now() + dt.timedelta(days=8)):
        claims.pass_on_and_tidy()
    assert in_inbox(desk) == [name.pk, join.pk, claim.pk]
    platform = world.api_client(world.sender)
    for asked, shown in ((name, "Zofia Wedded"), (join, "To be linked with"), (claim, "Has not answered")):
        assert shown in desk.get(f"{QUEUE}{asked.pk}/").text
        assert platform.get(f"/api/v1/requests/{asked.pk}").status_code == 404
        with rolled_back():
            page = DeskForm(desk, f"{QUEUE}{asked.pk}/decline/")
            assert "Reason, for the player" in page.page.text
            page.send(reason="Not shown to be so", note="Private")
            told = zofia.mails.get().body
            assert ("Not shown to be so" in told, "Private" in told) == (True, False)
            assert "Not shown to be so" in client_of(zofia).get("/me/").text
        with rolled_back():
            assert not DeskForm(desk, f"{QUEUE}{asked.pk}/grant/").carry_out(message="Welcome").errors
            assert "Welcome" in zofia.mails.get().body
            done = world.player("zquill").name == "Zofia Wedded", world.player("c") == her, zofia.claims.count() == 3
            assert done == (asked == name, asked == join, asked == claim)
            assert not FeedItem.objects.filter(kind__startswith="request").exists()
            assert not Action.objects.filter(verb__startswith="request").exclude(organiser=None).exists()


def test_lists_take_no_query_for_each_row(world, zofia, desk):
    def queries():
        with CaptureQueriesContext(connection) as made:
            for url in ("/admin/", QUEUE, "/admin/registry/action/", "/admin/registry/action/export.csv"):
                assert desk.get(url).status_code == 200
        return len(made)

    write(client_of(zofia), world.player("zquill"), "details")
    queries()  # fills the caches
    few = queries()
    for who in "bcd":
        other = sign_in_for(world.player(who).accounts.get(), email=f"{who}@example.org")
        write(client_of(other), world.player(who), "erase")
    queries()
    assert queries() == few


def test_the_log_has_a_players_name_as_it_is_now(world, zofia, desk):
    her = world.player("zquill")
    hide_self(zofia, her, hidden=True)
    set_details(zofia, her, name="Zofia Wedded")
    act, named = Action.objects.get(verb="player.hidden"), f"Zofia Wedded (Player {her.pk})"
    for url in ("action/?q=wedded", "action/export.csv?q=wedded", f"action/{act.pk}/", f"player/{her.pk}/"):
        assert named in desk.get(f"/admin/registry/{url}").getvalue().decode(), url
    players.set_hidden(world.secretary, her, hidden=False, reason="To link")
    link_players(world.secretary, world.player("c"), other=her, reason="One person")
    assert f"{world.player('c').name} (Player {her.pk})" in desk.get(f"/admin/registry/action/{act.pk}/").text


def test_the_download_leaves_out_notes_and_other_people(world, zofia):
    me, her, staff = client_of(zofia), world.player("zquill"), world.secretary
    world.approve(world.send(None, result("Namesake", ",c,Cy,d,Di", ",other1,Zofia Quillfeather,e,Ed")))
    players.grant_title(staff, her, title=2, day=clock.today(), reason="NOTE-ON-GRANT")
    players.set_hidden(staff, her, hidden=True, reason="NOTE-ON-HIDING")
    inbox.send_query("", her, kind="death", name="A rival", email="rival@example.org", text="RIVALS-LETTER")
    claims.ask(sign_in_for(email="second@example.org"), world.organiser, text="SECOND-CLAIM", player_ref="zquill")
    write(me, her, "details")
    code = send_code("", ADDRESS)
    her.accounts.get().signs.create(kind="streak", events=[1])
    others = ("NOTE-ON-GRANT", "NOTE-ON-HIDING", "rival@", "RIVALS-LETTER", "SECOND-CLAIM", "other1", "A streak")
    full = json.dumps(export_player(staff, her, reason="Asked"), default=str)
    own = me.post(url := f"/me/players/{her.pk}/download/")
    assert [(word in full, word in own.text) for word in others] == [(True, False)] * len(others)
    for text in (full, own.text):
        assert all(word in text for word in (ADDRESS, "Please look", "zquill", "Won"))
        assert not any(word in text for word in ("second@example.org", code, zofia.key, zofia.stop_key))
    assert [me.post(url).status_code for _ in range(5)] == [200, 200, 200, 200, 302]


def busy(world, zofia):
    """Leaves her address and her id wherever a player can."""
    me, her = client_of(zofia), world.player("zquill")
    send_code("", ADDRESS)
    claims.make_link(world.organiser, "ZQUILL")
    claims.ask(zofia, world.organiser, text="", player_ref="zquill-abroad")
    claims.ask(sign_in_for(email="second@example.org"), world.organiser, text="", player_ref="zquill")
    inbox.answer_query(world.secretary, write(me, her, "details", text=f"I am {ADDRESS}"), reason="Done")
    write(me, world.player("b"), "death")
    write(Client(), her, "hide", name="Z", email=ADDRESS.upper())
    set_details(zofia, her, name="Zofia Wedded")
    PlayerSignIn.objects.filter(pk=zofia.pk).update(mail_titles=True)
    world.give("zquill", 2500)
    with clock.pretend(clock.now() + dt.timedelta(minutes=5)):
        sending.start_when_due()
        jobs.run_due_mail(jobs.CHOSEN_MAIL)
    world.run_jobs()
    assert zofia.mails.filter(chosen=True).exists()
    return me, her


def test_deleting_the_sign_in_takes_the_address_and_leaves_the_record(
    world, zofia, desk, settings, django_capture_on_commit_callbacks
):
    me, her = busy(world, zofia)
    two = world.sanction("TWO")
    link_own(zofia, her, other := claims.use_link(zofia, claims.make_link(two, "z2")[0].split("/")[-2]).account.player)
    with django_capture_on_commit_callbacks(execute=True):
        assert "Your sign-in is deleted" in me.post("/me/delete/", follow=True).text
    assert me.post("/me/delete/").status_code == 302
    assert (traces(settings, ADDRESS), Claim.objects.count()) == ([], 0)
    assert not [file for file in settings.MAIL_FOLDER.iterdir() if ADDRESS in file.read_text().lower()]
    assert [one.sign_in.email for one in Request.objects.filter(status__in=("open", "asked"))] == ["second@example.org"]
    assert (world.player("z2", two), world.player("zquill").name) == (her, "Zofia Wedded")
    letter = Request.objects.get(kind="details")
    assert "sign-in has since been deleted" in desk.get(f"{QUEUE}{letter.pk}/").text
    assert DeskForm(desk, f"{QUEUE}{letter.pk}/reply/").send(reason="More").errors
    unlink_player(world.secretary, her, other=other, reason="Wrong")
    assert world.player("z2", two) == other


def test_a_player_asks_for_erasure_is_told_and_is_then_in_no_table(world, zofia, desk, settings, mailoutbox):
    settings.MAIL_FOLDER = None
    me, her = busy(world, zofia)
    for _ in range(2):
        me.post(f"/me/players/{her.pk}/erase/")
    me.post(f"/me/requests/{Request.objects.get(kind='erase').pk}/withdraw/")
    me.post(f"/me/players/{her.pk}/erase/")
    asked = Request.objects.get(kind="erase", status="open")
    assistant = world.client(world.join("assistant@example.org", role="assistant"))
    assert assistant.post(f"{QUEUE}{asked.pk}/grant/").status_code == 403
    assert not DeskForm(desk, f"{QUEUE}{asked.pk}/grant/").carry_out().errors
    world.run_jobs()
    assert (mailoutbox[-1].to, "has been erased" in mailoutbox[-1].body) == ([ADDRESS], True)
    assert traces(settings, ADDRESS, "zquill", "wedded", "quillfeather") == []
    assert not Request.objects.filter(status__in=("open", "asked")).exists()
    assert me.get("/me/delete/").status_code == 302


def test_the_last_mail_keeps_its_address_until_it_has_gone(world, zofia):
    inbox.grant_request(world.secretary, inbox.send_query("", world.player("zquill"), zofia, kind="erase"))
    empty_last_mails()
    assert Mail.objects.filter(recipients=[ADDRESS]).count() == 1


def test_erasure_keeps_a_staff_account_and_a_sign_in_that_holds_someone_else(world, zofia, desk):
    staff = world.join(ADDRESS, role="assistant")
    also_hold(zofia, world.player("c"))
    preview = DeskForm(desk, f"/admin/registry/player/{world.player('zquill').pk}/erase/").send()
    assert f"since it also holds player {world.player('c').pk}" in preview.page.text
    preview.send(confirm="")
    assert list(zofia.players()) == [world.player("c")]
    erase_player(world.secretary, world.player("c"), reason="Asked")
    assert not PlayerSignIn.objects.exists()
    assert world.client(staff).get("/admin/").status_code == 200


def test_a_restore_brings_back_no_sign_in_that_was_erased_or_deleted(world, zofia, settings):
    _, her = busy(world, zofia)
    sign_in_for(world.player("c").accounts.get(), email="gone@example.org")
    kept = sign_in_for(world.player("d").accounts.get(), email="kept@example.org")
    with rolled_back():
        erase_player(world.secretary, her, reason="Asked")
        delete_sign_in(world.secretary, PlayerSignIn.objects.get(email="gone@example.org"))
        listed = save_list()
    erase_again(world.secretary, listed)
    assert traces(settings, ADDRESS, "gone@example.org", "wedded") == []
    assert list(PlayerSignIn.objects.all()) == [kept]
