"""Of `FOUR_PAIRS`, the last two pairs earn nothing. They have accounts and players all the same."""

import json

import pytest

from registry.accounts import search
from registry.accounts.duplicates import lookalikes
from registry.models import Player, Question
from tests.inbox.test_writing_in import press
from tests.support.desk import DeskForm
from tests.support.world import day, table
from titles.inbox import services as inbox
from titles.inbox.services import send_request
from titles.models import Standing
from titles.players import bans, linking
from titles.players import services as players
from titles.standings.listing import standings_lines
from wbfpoints.verification import verify

LISTS = [
    "/",
    "/titles/",
    "/titles/new/",
    "/races/",
    "/races.csv",
    "/countries/",
    "/countries/POL/",
    "/countries/POL/month.csv?month=2026-05",
    "/rankings/",
    "/rankings/?organiser=ONE",
    "/rankings/?q=name",
    "/rankings/?country=POL",
    "/rankings.csv",
    "/titles.csv",
    "/rankings.csv?country=POL",
    "/players/?q=name",
    "/players/suggestions/?q=name",
    "/api/v1/rankings",
    "/api/v1/titles",
    "/api/v1/rankings?q=name",
    "/organisers/",
    "/events/?month=2026-05",
]


def text_of(page):
    assert page.status_code == 200, page.request["PATH_INFO"]
    return page.getvalue().decode()


def lookup(api, *ids):
    return api.post("/api/v1/accounts/lookup", {"ids": ids}, "application/json").json()["items"]


def feed(api):
    return [item for item in api.get("/api/v1/changes").json()["items"] if item["kind"] == "account.standing"]


def assert_unpublished(world, api, result, who="g"):
    public, player = world.client(), world.player(who)
    for url in (*LISTS, f"/events/{result.event_id}/"):
        assert player.name not in text_of(public.get(url)), url
    for sought in (player.name, player.pk, f"%23{player.pk}"):
        assert public.get(f"/players/?q={sought}").context["players"] == []
    for url in ("/players/{}/", "/players/{}/write/", "/api/v1/players/{}", "/players/{}/WOTP.pdf"):
        assert public.get(url.format(player.pk)).status_code == 404, url
    assert {value for name, value in lookup(api, who)[0].items() if name != "id"} == {None}
    awards = api.get(f"/api/v1/results/{result.pk}").json()["awards"]
    assert [award["player"] for award in awards if award["player_id"] == who] == [None]
    assert [item for item in feed(api) if item["player"] == player.pk] == []


def test_whoever_has_not_earned_is_not_shown_counted_or_numbered(world):
    result = world.post()
    api = world.api_client(world.sender)
    assert_unpublished(world, api, result)
    earners = sorted(world.balances())
    assert sorted(item["player_id"] for item in feed(api)) == earners != []
    assert api.get("/api/v1/rankings").json()["count"] == len(earners) < Player.objects.count()
    assert (
        len(list(standings_lines(None, print))) == len(list(standings_lines(day("2026-06-01"), print))) == len(earners)
    )


ACTS = {
    "hide": {},
    "died": {"day": "2026-05-31"},
    "edit": {"country": "POL", "wbf_number": "77"},
    "link": {"other": "ONE:h"},
    "disqualify": {"first_day": "2026-05-01"},
    "export": {},
}


@pytest.mark.parametrize("act", ACTS)
@pytest.mark.sqlite_is_enough
@pytest.mark.slow
def test_an_act_on_someone_who_has_not_earned_publishes_nothing(world, act):
    result, api = world.post(), world.api_client(world.sender)
    before, url = feed(api), f"/admin/registry/player/{world.player('g').pk}/{act}/"
    sheet = DeskForm(world.client(world.secretary), url).carry_out(**ACTS[act], reason="Asked")
    assert "Name g" in json.dumps(sheet.page.json()) if act == "export" else sheet.page.redirect_chain
    assert_unpublished(world, api, result)
    assert (feed(api), list(verify())) == (before, [])


@pytest.mark.parametrize(("act", "typed"), [("adjust", {"amount": "5"}), ("grant", {"title": 2})])
def test_points_or_a_title_by_hand_say_that_they_publish(world, client, act, typed):
    world.post()
    sheet = DeskForm(world.client(world.secretary), f"/admin/registry/player/{world.player('g').pk}/{act}/")
    assert "This publishes their name" in sheet.page.text
    sheet.carry_out(**typed, reason="Ruled")
    assert "Name g" in client.get(world.player("g").get_absolute_url()).text


def test_taking_points_from_someone_who_has_none_does_not_publish_them(world):
    world.post()
    sheet = DeskForm(world.client(world.secretary), f"/admin/registry/player/{world.player('g').pk}/adjust/")
    assert "no points to take" in str(sheet.carry_out(amount="-5", reason="Ruled").errors)
    assert world.standing("g") is None


def hide_from_a_query(world, desk):
    query = inbox.send_query("sender", kind="hide", about="Name g", email="visitor@example.org")
    page = DeskForm(desk, f"/admin/registry/request/{query.pk}/")
    assert ("has not earned points" in page.page.text, "Below the paid places" in page.page.text) == (True, True)
    page = press(page, "It is this player")
    return page.tree.xpath("//button[text()='Hide from the public']/@formaction")[0]


def hide_by_request(world, desk):
    asked = {"kind": "hide", "player_ref": "g", "submission": None, "reason": "They asked"}
    return f"/admin/registry/request/{send_request(world.sender, world.organiser, **asked)[0].pk}/grant/"


@pytest.mark.parametrize(
    "way", [lambda w, desk: f"/admin/registry/player/{w.player('g').pk}/hide/", hide_from_a_query, hide_by_request]
)
@pytest.mark.sqlite_is_enough
def test_someone_who_was_hidden_before_they_earned_stays_unpublished(world, way):
    world.post()
    desk, api = world.client(world.secretary), world.api_client(world.sender)
    DeskForm(desk, way(world, desk)).carry_out(reason="Asked")
    won = world.give("g", 600)
    assert world.standing("g") == (600, "WOTP")
    assert_unpublished(world, api, won)


def test_an_account_that_is_split_off_and_has_not_earned_loses_its_number_in_the_feed(world):
    result, api = world.post(), world.api_client(world.sender)
    earner, other = world.player("a"), world.player("g")
    linking.link_players(world.secretary, earner, other=other, reason="One person")
    assert (feed(api)[-1]["player_id"], feed(api)[-1]["player"]) == ("g", earner.pk)
    linking.unlink_player(world.secretary, earner, other=other, reason="Two people")
    assert [feed(api)[-1][name] for name in ("player_id", "player", "balance")] == ["g", None, None]
    assert_unpublished(world, api, result)


def test_a_statement_follows_a_link_into_someone_who_had_not_earned(world, client):
    world.post()
    earner, other = world.player("a"), world.player("g")
    linking.link_players(world.secretary, other, other=earner, reason="One person")
    assert client.get(earner.get_absolute_url(), follow=True).context["player"] == other


def test_a_player_is_listed_only_under_the_organisers_with_whom_they_earned(world, client):
    world.post()
    two = world.sanction("TWO")
    world.post(entrants=("p q", "r s", "t u", "v a"), organiser=two)
    linking.link_players(world.secretary, world.player("a"), other=world.player("a", two), reason="One person")
    pages = ("/rankings/?organiser=TWO", "/rankings/?organiser=TWO&q=name")
    assert ["Name a" in client.get(url).text for url in pages] == [False, False]
    assert list(client.get(world.player("a").get_absolute_url()).context["organisers"]) == [world.organiser]
    world.give("a", 5, organiser=two)
    assert ["Name a" in client.get(url).text for url in pages] == [True, True]


def test_an_earner_keeps_their_number_when_they_turn_out_to_have_an_id_that_has_not_earned(world):
    world.post()
    world.post(entrants=("~Name_g x", "y z"))
    earner = Question.objects.get().account.player
    linking.answer_question(world.secretary, Question.objects.get(), same=True, reason="She told us")
    assert world.player("g") == earner


def test_an_edition_keeps_a_holder_who_has_no_standing_today(world, client):
    world.give("linked", 600), world.give("cheat", 600), world.give("kept", 5)
    DeskForm(world.client(world.secretary), "/admin/titles/edition/publish/").carry_out(reason="Due")
    linking.link_players(world.secretary, world.player("kept"), other=world.player("linked"), reason="One person")
    span = {"first_day": day("2026-05-01"), "last_day": day("2026-05-31")}
    bans.ban_player(world.secretary, world.player("cheat"), **span, reason="Ruled")
    assert not Standing.objects.filter(player__name__in=("Name linked", "Name cheat"))
    assert all(name in client.get("/editions/1/").text for name in ("Name linked", "Name cheat"))


def test_those_who_have_not_earned_crowd_nobody_out_of_a_search(world, client):
    crowd = [f"smith{n}" for n in range(2 * search.MOST_FOUND + 10)]
    world.post(entrants=["winner", *crowd], kind="individual", table=[9])
    world.give("smithz", 5)
    found = client.get("/players/?q=smith").context
    assert (len(found["players"]), found["more"], "Name smithz" in client.get("/players/?q=smith").text) == (
        1,
        False,
        True,
    )

    desk = world.client(world.secretary)
    world.post(entrants=["winner", "smithzz"], kind="individual", table=[9])
    assert desk.get("/admin/registry/player/?q=smith").context["cl"].result_list[0].name == "Name smithz"
    query = inbox.send_query("sender", kind="hide", about="smith", email="visitor@example.org")
    assert desk.get(f"/admin/registry/request/{query.pk}/").context["candidates"][0][0].name == "Name smithz"


def test_the_desks_list_opens_on_those_who_have_earned(world):
    world.post()
    desk = world.client(world.secretary)

    def listed(query=""):
        return sorted(row.name[-1] for row in desk.get(f"/admin/registry/player/{query}").context["cl"].result_list)

    assert listed() == sorted(world.balances())
    assert listed("?q=name") == listed("?show=everyone") == list("abcdefgh")
    players.set_hidden(world.secretary, world.player("g"), hidden=True, reason="Asked")
    assert listed("?show=hidden") == listed("?q=ONE:g") == ["g"]
    page = desk.get(f"/admin/registry/player/{world.player('g').pk}/").text
    assert all(words in page for words in ("Has not earned", "hidden, even once they earn", "Below the paid places"))


def test_likely_duplicates_are_only_those_with_points_to_bring_together(world):
    world.post()
    world.post(entrants=("a x", "p q", "g y", "~Name_e z"), organiser=world.sanction("TWO"))
    world.approve(world.send(world.notify(), table("~Name_h r", "s t", "u v", "w ~Name_b")))
    assert [(pair.one.name, pair.other.name) for pair in lookalikes()] == [("Name a", "Name a")]
    page = world.client(world.secretary).get("/admin/registry/player/duplicates/")
    assert [question.account.name for question in page.context["questions"]] == ["Name h"]
