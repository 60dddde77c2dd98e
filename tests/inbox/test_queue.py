"""Visitors' queries and organisers' requests wait in one queue, and each is answered only in its own way."""

import pytest
from django.core import serializers

from registry.models import Action, Mail, Player, Request
from tests.players.scenes import Platform, take
from tests.support.desk import DeskForm
from titles.inbox import services as inbox
from titles.inbox.services import decline_request, grant_request
from titles.privacy.erasure import erase_player
from titles.privacy.export import export_player

QUEUE = "/admin/registry/request/"


@pytest.fixture
def both(world):
    world.post()
    asked = {"player_ref": "A", "submission": None, "reason": "They rang"}
    request, _ = inbox.send_request(world.sender, world.organiser, kind="erase", **asked)
    return request, inbox.send_query("", world.player("a"), kind="erase", email="v@example.org", text="Please")


def listed(desk, **filters):
    return list(desk.get(QUEUE, filters).context["cl"].result_list)


def test_both_are_listed_counted_and_found_by_their_numbers(world, both):
    (request, query), desk = both, world.client(world.secretary)
    assert [queue.count for queue in desk.get("/admin/").context["queues"] if QUEUE in queue.url] == [2]
    assert listed(desk) == [query, request]
    assert (listed(desk, sent_by="visitors"), listed(desk, sent_by="organisers")) == ([query], [request])
    Request.objects.filter(pk=query.pk).update(earlier_number=77)
    assert (listed(desk, q="query 77"), listed(desk, q=query.pk), listed(desk, q=request.pk)) == (
        [query],
        [],
        [request],
    )
    DeskForm(desk, f"{QUEUE}{query.pk}/reply/").send(reason="Done")
    mail = Mail.objects.get(recipients=["v@example.org"])
    assert (mail.subject[-9:], "mention query 77." in mail.body, "Erase me" in mail.body) == ("number 77", True, True)


def test_each_has_its_own_acts_and_an_address_typed_by_hand_gives_no_other(world, both):
    (request, query), desk = both, world.client(world.secretary)
    assert DeskForm(desk, f"{QUEUE}{request.pk}/").buttons[:-1] == ["Grant it", "Decline"]
    assert {"Grant it", "Decline"}.isdisjoint(DeskForm(desk, f"{QUEUE}{query.pk}/").buttons)

    def held():
        return serializers.serialize(
            "json", [row for model in (Request, Player, Action, Mail) for row in model.objects.all()]
        )

    before = held()
    for row, slugs in ((query, "grant decline"), (request, "reply bounced player close spam reopen erase")):
        for slug in slugs.split():
            assert DeskForm(desk, f"{QUEUE}{row.pk}/{slug}/").carry_out(reason="Why not", other="ONE:b").errors, slug
    assert held() == before


def test_an_assistant_erases_nothing_and_an_organiser_reads_no_query(world, both):
    (request, query), assistant = both, world.client(world.join("assistant@example.org", role="assistant"))
    for url in (f"{QUEUE}{request.pk}/grant/", f"{QUEUE}{query.pk}/grant/", f"{QUEUE}{query.pk}/erase/"):
        assert assistant.post(url).status_code == 403
    platform = Platform(world)
    assert platform.get(f"/requests/{request.pk}")["player_id"] == "A"
    assert platform.client.get(f"/api/v1/requests/{query.pk}").status_code == 404
    platform.news()
    inbox.send_query("", world.player("b"), kind="hide")
    assert platform.news() == []


def test_both_follow_a_new_id_into_the_export_and_the_erasure(world, both):
    request, _ = both
    take(world, "new,,,a")
    held = export_player(world.secretary, world.player("new"), reason="Asked")["requests"]
    assert [one["text"] for one in held] == ["They rang", "Please"]
    erase_player(world.secretary, world.player("new"), reason="Asked")
    left = Request.objects.order_by("pk").values_list("status", "player_ref", "text", "email")
    assert list(left) == [("open", "[erased]", "", ""), ("closed", "", "", "")]
    sheet = DeskForm(world.client(world.secretary), f"{QUEUE}{request.pk}/grant/").send()
    assert "erased already" in sheet.page.text


def test_requests_reach_the_desk_and_their_answers_the_feed(world):
    posted, platform = world.post(), Platform(world)
    asked = [
        {"kind": "hide", "player_id": "a"},
        {"kind": "erase", "player_id": "h"},
        {"kind": "withdraw", "result": posted.pk},
    ]
    ids = [platform.post("/requests", **one, reason="They asked")["id"] for one in (*asked, asked[0])]
    assert "Queries and requests: <strong>3" in world.client(world.secretary).get("/admin/").text
    assert platform.post("/requests", kind="hide", player_id="nobody", reason="Asked")["code"] == "id-unknown"
    hide, erase, withdraw = Request.objects.order_by("pk")
    assert ids == [hide.pk, erase.pk, withdraw.pk, hide.pk]
    grant_request(world.secretary, hide, message="Done"), grant_request(world.secretary, erase)
    decline_request(world.secretary, withdraw, reason="It was played")
    assert [item for item in platform.news("request", "kind", "message") if item[0]][3:] == [
        (hide.pk, "request.granted", "Done"),
        (erase.pk, "request.granted", ""),
        (withdraw.pk, "request.declined", "It was played"),
    ]
    assert (world.player("a").hidden, world.organiser.accounts.filter(key="=h").exists()) == (True, False)
