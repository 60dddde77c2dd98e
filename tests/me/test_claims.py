"""Claiming an account: by a link, by asking, a second time, and having it taken back."""

import io
import urllib.request
from urllib.parse import urlsplit

import pytest
from django.urls import reverse
from lxml import html

from registry.core import clock
from registry.core.refusal import Refusal
from registry.models import Account, Action, ClaimLink, Mail, Request
from registry.organisers import services as organisers
from tests.support.desk import DeskForm
from tests.support.manual import manual_code
from tests.support.players import client_of, sign_in_for
from tests.support.world import DAY, HOUR, NOW, rolled_back
from titles.claims import services
from titles.claims.own_details import hide_self, set_details
from titles.claims.own_links import link_own
from titles.claims.taking_back import take_back
from titles.players.linking import link_players
from titles.players.services import record_death, set_hidden
from titles.players.sharing import share_ids
from titles.privacy.erasure import erase_player
from titles.rosters.reader import RosterLine
from titles.rosters.services import take_roster
from titles.standings.previews import preview

ONCE = {"once": "a" * 32}


@pytest.fixture
def ann(world):
    world.post()
    return sign_in_for(email="ann@example.org")


@pytest.fixture
def bob(ann):
    return sign_in_for(email="bob@example.org")


def token(world, player_ref, organiser=None):
    return services.make_link(organiser or world.organiser, player_ref)[0].split("/")[-2]


def prove(world, sign_in, player_ref, organiser=None):
    return services.use_link(sign_in, token(world, player_ref, organiser))


def ask(world, sign_in, player_ref):
    return services.ask(sign_in, world.organiser, player_ref=player_ref, text="It is me")


def held(sign_in):
    return sorted(sign_in.claims.held().values_list("account__player_ref", flat=True))


def mails(sign_in):
    return [mail.body for mail in sign_in.mails.order_by("pk")]


def new_id(world, old, new):
    row = RosterLine("row 1", id=new, name="", country="", old_id=old)
    return take_roster(world.sender, world.organiser, [row])


def test_the_manuals_ten_lines_give_a_link_that_only_the_button_uses_and_only_once(world, ann, bob, monkeypatch):
    source = manual_code("def my_points_link")
    assert len(source.splitlines()) <= 10
    site = world.api_client(world.sender)
    logged = Action.objects.count()

    def urlopen(request, timeout):
        answer = site.generic(request.get_method(), request.selector, request.data, request.get_header("Content-type"))
        return io.BytesIO(answer.content)

    monkeypatch.setattr(urllib.request, "urlopen", urlopen)
    exec(source, names := {})
    url = urlsplit(names["my_points_link"]("http://testserver", "", "007")).path
    assert world.client().get(url).url == f"/me/?next={url}"
    player = client_of(ann)
    assert "<strong>7</strong>" in player.get(url).text
    assert (Action.objects.count(), Account.objects.filter(player_ref="7").exists()) == (logged, False)
    for _ in range(2):
        assert "has been used" not in player.post(url, ONCE, follow=True).text
    assert "has been used" in client_of(bob).post(url, {"once": "b" * 32}, follow=True).text
    assert (held(ann), held(bob), player.get(url).status_code) == (["7"], [], 410)
    assert player.get(reverse("me:claim-link", args=[token(world, "7")])).url == "/me/"
    world.give("7", 10)
    assert ann.players().get().standing.balance == 1000


def test_a_link_expires_and_is_tidied_away(world, ann):
    old = token(world, "a")
    with clock.pretend(NOW + HOUR), pytest.raises(Refusal, match="expired"):
        services.use_link(ann, old)
    with clock.pretend(NOW + 2 * HOUR):
        token(world, "b")
        services.pass_on_and_tidy()
    assert ClaimLink.objects.get().player_ref == "b"


def test_no_link_for_nobody_for_the_erased_or_from_a_suspended_organiser(world, ann):
    site, before, other = world.api_client(world.sender), token(world, "a"), token(world, "b")
    stand_in = world.player("a").accounts.get()
    erase_player(world.secretary, world.player("a"), reason="Asked")
    stand_in.refresh_from_db()

    def refused(player_id):
        return site.post("/api/v1/claim-links", {"player_id": player_id}, "application/json").json()["code"]

    assert [*map(refused, ("A", stand_in.player_ref, "0", "~~M1"))] == ["id-erased"] * 2 + ["id-invalid"] * 2
    with pytest.raises(Refusal):
        services.use_link(ann, before)
    organisers.suspend(world.secretary, world.organiser, day=NOW.date(), reason="Looking into it")
    assert refused("b") == "no-sanction"
    with pytest.raises(Refusal, match="cannot vouch"):
        services.use_link(ann, other)
    assert ask(world, ann, "b").status == "open"


def test_the_portal_makes_a_link_and_warns_of_an_unknown_id(world, ann):
    portal = world.client(world.sender)
    first, second = (portal.post("/organiser/claims/", ONCE | {"player_ref": "A"}) for _ in range(2))
    assert first.context["link"] == second.context["link"]
    assert "Check its spelling" not in first.text
    assert "Check its spelling" in portal.post("/organiser/claims/", {"player_ref": "zz"}).text
    with clock.pretend(NOW + 6 * DAY):
        services.use_link(ann, first.context["link"].split("/")[-2])
    assert held(ann) == ["a"]


def test_a_claim_from_the_statement_is_confirmed_in_the_portal(world, ann):
    player, portal = client_of(ann), world.client(world.sender)
    url = reverse("me:claim-player", args=[world.player("a").pk])
    assert url in player.get(world.player("a").get_absolute_url()).text
    for _ in range(2):
        page = player.post(url, {"organiser": world.organiser.pk, "text": "I <b>play</b> with b"}, follow=True)
    asked = Request.objects.get()
    assert (asked.status, held(ann)) == ("asked", [])
    assert asked.code in page.text
    assert "wait for your answer: 1" in portal.get("/organiser/").text
    assert Mail.objects.get(key__startswith="claims:").recipients == ["one@example.org"]
    shown = portal.get("/organiser/claims/").text
    assert [text in shown for text in (asked.code, "I &lt;b&gt;play", ann.email)] == [True, True, False]
    for _ in range(2):
        portal.post(f"/organiser/claims/{asked.pk}/", ONCE | {"answer": "confirm"})
    assert (held(ann), ann.claims.get().proof) == (["a"], "organiser")
    assert ["is confirmed" in body for body in mails(ann)] == [True]
    assert "no longer waiting" in player.post(reverse("me:withdraw-claim", args=[asked.pk]), follow=True).text


def test_asking_by_id_does_not_tell_whether_it_exists(world, ann, bob):
    set_hidden(world.secretary, world.player("b"), hidden=True, reason="Asked")
    prove(world, bob, "c")
    erase_player(world.secretary, world.player("d"), reason="Asked")
    player, pages = client_of(ann), set()
    for player_ref in "abcdz":
        with rolled_back():
            sent = {"organiser": world.organiser.pk, "player_ref": player_ref, "text": "Me"}
            page = html.fromstring(
                player.post(reverse("me:claim"), sent, follow=True).text.replace(f">{player_ref}<", "><")
            )
            pages.add(page.text_content().replace(ann.requests.get().code, ""))
    assert len(pages) == 1


def test_the_api_lists_and_answers_claims_and_its_feed_tells_of_them(world, ann):
    site = world.api_client(world.sender)
    new, wrong, unsure = (ask(world, ann, player_ref) for player_ref in ("new", "a", "b"))
    assert Mail.objects.filter(key__startswith="claims:").count() == 1
    listed = site.get("/api/v1/claims").json()["items"]
    assert [(one["player_id"], one["code"]) for one in listed] == [(a.player_ref, a.code) for a in (new, wrong, unsure)]

    def answer(asked, confirmed):
        return site.post(f"/api/v1/claims/{asked.pk}/answer", {"confirmed": confirmed}, "application/json")

    assert [answer(new, True).json()["status"], answer(wrong, False).json()["status"]] == ["granted", "declined"]
    assert (answer(wrong, True).status_code, held(ann)) == (409, ["new"])
    services.decline_claim(world.secretary, unsure, reason="For the player alone")
    feed = site.get("/api/v1/changes")
    kinds = [item["kind"] for item in feed.json()["items"] if "claim" in item]
    assert kinds == ["claim.asked"] * 3 + ["claim.granted", "claim.declined", "claim.declined"]
    assert ("player alone" in feed.text, "player alone" in mails(ann)[-1]) == (False, True)


def test_an_unanswered_claim_goes_to_the_secretary_and_the_organiser_can_still_answer(world, ann):
    asked = ask(world, ann, "a")
    for later, status in ((7 * DAY - HOUR, "asked"), (7 * DAY, "open")):
        with clock.pretend(NOW + later):
            services.pass_on_and_tidy()
        assert Request.objects.get().status == status
    services.answer_as_organiser(world.sender, asked, confirmed=True)
    assert held(ann) == ["a"]


def test_claims_are_limited_and_can_be_withdrawn_or_overtaken_by_a_link(world, ann):
    waiting = [ask(world, ann, player_ref) for player_ref in "abcde"]
    with pytest.raises(Refusal, match="5 claims waiting"):
        ask(world, ann, "f")
    prove(world, ann, "A")
    for asked in waiting[1:]:
        client_of(ann).post(reverse("me:withdraw-claim", args=[asked.pk]))
    assert not Request.objects.waiting_claims()
    for _ in range(5):
        services.withdraw(ann, ask(world, ann, "f"))
    with pytest.raises(Refusal, match="10 claims a day"):
        ask(world, ann, "f")


@pytest.mark.parametrize("by_link", [True, False])
def test_a_second_claim_waits_for_the_secretary_who_sees_what_it_does(world, ann, bob, by_link):
    prove(world, ann, "a")
    second = prove(world, bob, "a") if by_link else ask(world, bob, "a")
    services.answer_as_organiser(world.sender, second, confirmed=True)
    prove(world, sign_in_for(email="cy@example.org"), "a")
    assert (second.status, second.proved, held(bob)) == ("open", True, [])
    [told] = mails(ann)
    assert ("Someone has claimed" in told, "bob" in told) == (True, False)
    desk, url = world.client(world.secretary), f"/admin/registry/request/{second.pk}/"
    assert "Another sign-in holds this player" in desk.get(url).text
    sheet = DeskForm(desk, url + "grant/").send()
    assert ("is told by mail: ann@example.org" in sheet.page.text, held(bob)) == (True, [])
    sheet.send(confirm="")
    assert (held(ann), held(bob)) == ([], ["a"])
    assert "taken back" in mails(ann)[-1]


def test_the_same_id_on_a_shared_platform_and_a_dead_players_wait_too(world, ann, bob):
    two = world.sanction("TWO")
    share_ids(world.secretary, world.organiser, platform="BBO", others=[two], reason="Clubs")
    prove(world, ann, "a")
    record_death(world.secretary, world.player("b"), day=NOW.date(), reason="Told")
    assert [prove(world, bob, "a", two).status, prove(world, bob, "b").status, held(bob)] == ["open", "open", []]


def test_a_new_id_takes_its_links_and_claims_along(world, ann, bob):
    link, early = token(world, "a"), ask(world, bob, "Late")
    world.give("late", 5)
    new_id(world, "a", "a2"), new_id(world, "late", "later")
    services.use_link(ann, link)
    services.answer_as_organiser(world.sender, early, confirmed=True)
    assert (held(ann), held(bob)) == (["a2"], ["later"])
    assert prove(world, bob, "a").account.player != world.player("a2")  # the old id is someone else's now


@pytest.mark.parametrize("both", [False, True])
def test_a_merge_keeps_the_claim(world, ann, both):
    prove(world, ann, "fresh")
    if both:
        prove(world, ann, "a")
    new_id(world, "a", "fresh")
    assert (held(ann), ann.players().get().has_earned) == (["fresh"], True)


def test_accounts_of_two_holders_are_not_merged(world, ann, bob):
    prove(world, ann, "a"), prove(world, bob, "fresh")
    assert [asked.kind for asked in new_id(world, "a", "fresh").waiting] == ["link"]
    assert (held(ann), held(bob)) == (["a"], ["fresh"])


def test_taking_a_claim_back_undoes_what_rested_on_it(world, ann):
    two = world.sanction("TWO")
    prove(world, ann, "mine", two)
    stolen, victim = prove(world, ann, "a"), world.player("a")
    link_own(ann, victim, world.player("mine", two))
    set_details(ann, victim, name="Ann Other", country="FRA")
    hide_self(ann, victim, hidden=True)
    erase = ann.requests.create(kind="erase", proved=True, account=stolen.account, received_at=NOW)
    desk, url = world.client(world.secretary), f"/admin/registry/player/{victim.pk}/"
    assert "ann@example.org, by ONE:a, since 1 June 2026" in desk.get(url).text
    sheet = DeskForm(desk, url + "take-back-claim/").send(claim=stolen.pk, reason="A partner's", message="Not yours")
    for said in (
        "is split off",
        "from Ann Other (France) to Name a",
        "shown to the public again",
        f"{erase} is closed",
    ):
        assert said in sheet.page.text
    assert held(ann) == ["a", "mine"]
    sheet.send(confirm="").again()
    victim, [told] = world.player("a"), mails(ann)
    assert (victim.name, victim.country, victim.hidden, victim.accounts.count()) == ("Name a", "", False, 1)
    assert (held(ann), Request.objects.get().status) == (["mine"], "closed")
    assert ("Not yours" in told, "partner" in told) == (True, False)
    assert prove(world, ann, "a").status == "open"  # another link does not overrule the secretary


def test_a_granted_second_claim_leaves_the_first_holder_their_own_account(world, ann, bob):
    prove(world, ann, "mine"), prove(world, ann, "a")
    link_own(ann, world.player("a"), world.player("mine"))
    services.grant_claim(world.secretary, prove(world, bob, "a"))
    assert (held(ann), held(bob), world.player("a").accounts.count()) == (["mine"], ["a"], 1)


def test_the_secretarys_link_warns_of_two_holders_and_outlasts_a_claim(world, ann, bob):
    prove(world, ann, "a")
    claim = prove(world, bob, "new")

    def link():
        link_players(world.secretary, world.player("a"), other=world.player("new"), reason="One person")

    assert "Different sign-ins" in preview(link)[0].warnings[0]
    link()
    take_back(world.secretary, world.player("a"), claim=claim, reason="An old address")
    assert (held(ann), held(bob), world.player("a").accounts.count()) == (["a"], [], 2)
