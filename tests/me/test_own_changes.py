"""A player links their records, sets their name and country, and hides."""

import pytest
from django.urls import reverse

from registry.core import clock
from registry.core.refusal import Refusal
from registry.models import Account, Request
from tests.support.players import client_of, sign_in_for
from tests.support.world import day, rolled_back
from titles.claims import taking_back
from titles.claims.own_details import grant_edit, hide_self, set_details
from titles.claims.own_links import foresee_link, grant_join, link_own
from titles.players import bans, linking, services
from titles.rosters.services import take_roster_file

WOTP, WOBM = 500, 1000


def holding(world, **points):
    """A sign-in that has proved these ids, each of which has won so many points on a day of its own."""
    for number, (who, won) in enumerate(points.items()):
        world.give(who, won, on=f"2026-05-{10 + number}")
    return sign_in_for(*Account.objects.filter(player_ref__in=points).order_by("pk"))


def link(world, sign_in, one="a", other="b"):
    return link_own(sign_in, world.player(one), world.player(other))


def take_back(world, sign_in, who):
    claim = sign_in.claims.get(account__player_ref=who)
    taking_back.take_back(world.secretary, world.player(who), claim=claim, reason="Not theirs")


def shown(world, who):
    return world.player(who).name, world.player(who).country


def test_the_page_shows_what_a_link_gives_and_a_second_click_does_no_harm(world):
    sign_in = holding(world, a=WOTP - 10, b=20)
    a, b = world.player("a"), world.player("b")
    client, url = client_of(sign_in), reverse("me:link", args=[b.pk, a.pk])
    page = client.get(url).text
    assert f"<strong>{WOTP + 10}.00</strong>" in page
    assert "<strong>WOTP</strong>" in page
    assert f"You keep the number {a.pk}," in page
    assert world.player("b") == b
    assert [client.post(url).status_code for _ in range(2)] == [302, 302]
    assert (world.player("b"), world.standing("b")) == (a, (WOTP + 10, "WOTP"))
    assert not Request.objects.exists()
    assert client.post(reverse("me:link", args=[a.pk, world.player("runner-up-1").pk])).status_code == 404


def test_a_public_number_stays(world):
    world.post(entrants=[f"p{n} q{n}" for n in range(12)])
    sign_in = holding(world, a=5)
    sign_in.claims.create(account=world.player("p11").accounts.get(), proof="link", proved_at=clock.now())
    public = world.player("a")
    assert not world.player("p11").has_earned
    link(world, sign_in, "p11", "a")
    assert world.player("p11") == public


def test_a_life_title_waits_even_two_at_a_time_and_is_granted_only_while_the_claims_hold(world):
    sign_in = holding(world, **dict.fromkeys("abc", WOBM * 2 // 5))
    assert link(world, sign_in) is None
    asked = link(world, sign_in, "b", "c")
    assert asked == link(world, sign_in, "c", "a")
    assert (asked.kind, world.standing("a")[1]) == ("join", "WOTP")
    with rolled_back():
        take_back(world, sign_in, "c")
        assert Request.objects.get().status == "closed"
        with pytest.raises(Refusal, match="no longer holds"):
            grant_join(world.secretary, asked, reason="Asked")
    grant_join(world.secretary, asked, reason="Asked")
    assert world.standing("c")[1] == "WOBM"
    take_back(world, sign_in, "b")
    assert world.player("a") == world.player("c") != world.player("b")


def test_only_a_change_to_a_life_title_that_one_holds_waits(world):
    sign_in = holding(world, early=WOBM // 2, a=WOBM // 2, b=5)
    world.give("a", WOBM // 2, on="2026-05-20")
    assert link(world, sign_in) is None
    assert world.standing("b")[1] == "WOBM"
    assert "the day on which" in foresee_link(sign_in, world.player("a"), world.player("early")).waits[0]


def test_what_else_makes_a_link_wait(world):
    sign_in, staff, why = holding(world, a=5, b=5, c=5), world.secretary, {"reason": "Checked"}
    a, b, c = map(world.player, "abc")
    both = {"account": b.accounts.get(), "new_account": c.accounts.get(), "received_at": clock.now()}
    span = {"first_day": day("2026-01-01"), "last_day": day("2026-01-02")}

    def unlink():
        linking.link_players(staff, c, other=b, **why)
        linking.unlink_player(staff, c, other=b, **why)

    def number():
        for player in (b, c):
            services.edit_player(staff, player, name=player.name, country="", wbf_number=str(player.pk), **why)

    cases = [
        ("may already include", lambda: b.accounts.update(cut_off=day("2026-05-11"))),
        ("different WBF numbers", number),
        ("played in one event", lambda: world.post(entrants=("b x", "c y", "e f", "g h"))),
        ("kept these records apart", lambda: linking.mark_different(staff, b, other=c, **why)),
        ("kept these records apart", unlink),
        ("kept these records apart", lambda: Request.objects.create(kind="join", status="declined", **both)),
        ("would hide both", lambda: services.set_hidden(staff, b, hidden=True, **why)),
        ("deceased", lambda: services.record_death(staff, b, day=day("2026-05-30"), **why)),
        ("disqualification", lambda: bans.ban_player(staff, b, **span, **why)),
    ]
    for words, act in cases:
        with rolled_back():
            act()
            assert link(world, sign_in, "a", "c") is None  # which is no way round
            assert words in client_of(sign_in).get(reverse("me:link", args=[a.pk, b.pk])).text
            asked = link(world, sign_in)
            assert world.player("a") != world.player("b")
            grant_join(staff, asked, **why)
            assert world.player("a") == world.player("b")
            assert world.player("a").hidden_by_secretary == ("hide" in words)


def test_taking_a_claim_back_undoes_its_links_but_not_the_secretarys(world):
    sign_in = holding(world, a=5, b=5, c=5)
    a, b = world.player("a"), world.player("b")
    set_details(sign_in, a, name="Intruder", country="NOR")
    link(world, sign_in)
    link(world, sign_in, "a", "c")
    hide_self(sign_in, a, hidden=True)
    with rolled_back():
        take_back(world, sign_in, "a")
        assert len(set(map(world.player, "abc"))) == 3
        assert (shown(world, "a"), world.player("a").hidden) == (("Name a", ""), False)
    with rolled_back():
        take_back(world, sign_in, "b")
        assert (world.player("b").name, world.player("b").hidden, world.player("c").hidden) == ("Name b", False, True)
    linking.unlink_player(world.secretary, a, other=b, reason="To check")
    linking.link_players(world.secretary, a, other=b, reason="Checked")
    take_back(world, sign_in, "b")
    assert world.player("b") == a


@pytest.mark.parametrize("chooser", ["a", "b"])
def test_a_choice_outlasts_a_link_a_result_and_a_roster_until_they_go_back(world, chooser):
    sign_in = holding(world, a=5, b=5)
    client = client_of(sign_in)
    form = {"name": " Åse\u200b  Berg ", "country": "NOR", "initial-name": f"Name {chooser}", "initial-country": ""}
    client.post(reverse("me:details", args=[world.player(chooser).pk]), form)
    link(world, sign_in)
    world.give("a", 5)
    taken = take_roster_file(world.sender, world.organiser, data=b"id,name,country\na,Other,SWE\n")
    assert "The player has set the name of a" in str(taken.findings[0])
    assert shown(world, "a") == ("Åse Berg", "NOR")
    desk = world.client(world.secretary).get(reverse("admin:registry_player_change", args=[world.player("a").pk])).text
    assert "The player" in desk.split("Source of the name")[1][:100]
    url = reverse("me:details", args=[world.player("a").pk])
    assert "· Name a" in client.get(url).text
    for bad in ("", "?!", "x" * 201, "Robot"):
        assert client.post(url, form | {"name": bad}).context["form"].errors["name"]
    client.post(url, {"back": "name"})
    assert (shown(world, "a"), world.player("a").name_source) == (("Name a", "NOR"), None)


def test_a_choice_follows_an_account_that_a_new_id_merges(world):
    world.give("a", 5)
    take_roster_file(world.sender, world.organiser, data=b"id,name\nnew,Name a\n")
    sign_in = sign_in_for(world.player("new").accounts.get())
    set_details(sign_in, world.player("new"), name="Ann")
    hide_self(sign_in, world.player("new"), hidden=True)
    take_roster_file(world.sender, world.organiser, data=b"id,old_id\nnew,a\n")
    player = world.player("new")
    assert (player.has_earned, player.name, player.hidden, player.hidden_by_secretary) == (True, "Ann", True, False)


def test_a_title_holders_name_waits_but_not_their_country(world):
    sign_in = holding(world, a=WOTP)
    first = set_details(sign_in, world.player("a"), name="Ann", country="NOR")
    assert shown(world, "a") == ("Name a", "NOR")
    second = set_details(sign_in, world.player("a"), name="Anne")
    assert set_details(sign_in, world.player("a"), country="SWE") is None
    assert dict(Request.objects.values_list("pk", "status")) == {first.pk: "replaced", second.pk: "open"}
    with rolled_back():
        client_of(sign_in).post(reverse("me:details", args=[world.player("a").pk]), {"back": "keep"})
        assert not Request.objects.filter(status="open").exists()
    with rolled_back():
        take_back(world, sign_in, "a")
        with pytest.raises(Refusal, match="no longer holds"):
            grant_edit(world.secretary, second, reason="Asked")
    grant_edit(world.secretary, second, reason="Asked")
    assert shown(world, "a") == ("Anne", "SWE")


def test_a_link_is_no_way_to_rename_a_title_holder(world):
    sign_in = holding(world, a=WOTP, b=5)
    set_details(sign_in, world.player("b"), name="Ann", country="NOR")
    assert link(world, sign_in) is None
    assert shown(world, "b") == ("Name a", "NOR")
    assert list(Request.objects.values_list("kind", "wanted")) == [("edit", "Ann")]


@pytest.mark.parametrize("edited", ["a", "b"])
def test_the_secretarys_edit_wins_through_a_link(world, edited):
    sign_in = holding(world, a=5, b=5)
    for who in "ab":
        set_details(sign_in, world.player(who), name="Mine")
    services.edit_player(world.secretary, world.player(edited), name="Official", country="", wbf_number="", reason="Id")
    link(world, sign_in)
    assert world.player("a").name == "Official"
    client, url = client_of(sign_in), reverse("me:details", args=[world.player("a").pk])
    assert "The secretary has set your name" in client.get(url).text
    assert "has set this, and that stays" in client.post(url, {"name": "Stale", "initial-name": "Mine"}).text
    client.post(url, {"country": "NOR", "initial-country": ""})
    assert shown(world, "a") == ("Official", "NOR")


def test_they_hide_and_show_themselves_until_the_secretary_hides_them(world):
    sign_in = holding(world, a=5, b=5)
    client, statement = client_of(sign_in), world.player("a").get_absolute_url()
    client.post(reverse("me:hiding", args=[world.player("b").pk]), {"choice": "hide"})
    assert link(world, sign_in) is None
    assert world.client().get(statement).status_code == 404
    url = reverse("me:hiding", args=[world.player("a").pk])
    client.post(url, {"choice": "show"})
    assert world.client().get(statement).status_code == 200
    client.post(url, {"choice": "hide"})
    hide = reverse("admin:registry_player_hide", args=[world.player("a").pk])
    assert hide in world.client(world.secretary).get(hide.removesuffix("hide/")).text
    services.set_hidden(world.secretary, world.player("a"), hidden=True, reason="Under review")
    for choice in ("hide", "show"):
        client.post(url, {"choice": choice})
    take_back(world, sign_in, "b")
    assert [world.player(who).hidden_by_secretary for who in "ab"] == [True, True]
    assert "only the secretary can show it again" in client.get(url).text
