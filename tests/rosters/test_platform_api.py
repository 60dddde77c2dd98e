from registry.events import services as events
from tests.players.scenes import Platform
from titles.players import linking
from titles.players import services as players
from titles.results import corrections


def test_the_feed_has_year_starts_and_links_and_nothing_of_others_ids(world):
    world.give("a", 1000, "2025-01-01")
    platform, two = Platform(world), world.sanction("TWO")
    fields = ("kind", "player_id", "player", "balance", "title")
    assert platform.news(*fields) == [("account.standing", "a", 1, "1000.00", "WOBM")]
    world.start_year("2025-08-20")
    assert platform.news("balance") == [("600.00",)]
    world.give("secret", 10, organiser=two)
    assert platform.news() == []
    linking.link_players(world.secretary, world.player("secret", two), other=world.player("a"), reason="One person")
    assert platform.news(*fields)[-1] == ("account.standing", "a", world.player("secret", two).pk, "610.00", "WOBM")
    players.set_hidden(world.secretary, world.player("a"), hidden=True, reason="Asked")
    platform.cursor = 0
    assert set(platform.news(*fields)) == {("account.standing", "a", None, None, None)}
    assert platform.get("/changes?cursor=999")["code"] == "cursor-unknown"


def test_the_feed_tells_of_a_newcomer_whose_late_points_are_written_off_at_once(world):
    world.start_year("2026-05-01")
    platform = Platform(world)
    world.give("late", 1, "2026-04-30")
    assert ("late", world.player("late").pk, "0.00") in platform.news("player_id", "player", "balance")


def test_the_feed_has_decisions_with_their_messages_only(world):
    platform, event = Platform(world), world.notify(approved=False, event_id="T1")
    events.approve_event(world.secretary, event, reason="tip-off", message="Good luck")
    corrections.withdraw_posted(world.secretary, world.approve(world.send(event)), reason="Void")
    told = [item for item in platform.news("kind", "event_id", "message") if item[1]]
    assert told == [
        ("event.approved", "T1", "Good luck"),
        ("result.posted", "T1", "Checked"),
        ("result.reversed", "T1", ""),
    ]


def test_ids_are_looked_up_but_not_hidden_players_nor_another_organisers(world):
    world.give("Owl", 600), world.give("theirs", 5, organiser=world.sanction("TWO"))
    posted, platform = world.post(), Platform(world)
    players.set_hidden(world.secretary, world.player("b"), hidden=True, reason="Asked")
    owl, *others = platform.post("/accounts/lookup", ids=["OWL", "b", "theirs", "h"])["items"]
    assert [owl[name] for name in ("id", "player", "balance", "rank", "title")] == ["OWL", 1, "600.00", 1, "WOTP"]
    assert (owl["to_next_title"], owl["to_keep_wotp"], owl["statement"][-11:]) == ("400.00", "233.33", "/players/1/")
    assert {value for item in others for name, value in item.items() if name != "id"} == {None}
    assert [award["player"] for award in platform.get(f"/results/{posted.pk}")["awards"][:2]] == [
        world.player("a").pk,
        None,
    ]
    assert platform.post("/accounts/lookup", ids=["x"] * 501)["code"] == "request-invalid"


def test_results_are_listed_by_their_filters(world):
    posted, waiting = world.post("2026-05-01", event_id="T1"), world.send(world.notify())
    world.post(organiser=world.sanction("TWO"))
    platform = Platform(world)
    queries = ("", "status=waiting", "event_id=t1", f"event={waiting.event_id}", "last_day=2026-05-01")
    found = [[item["id"] for item in platform.get(f"/results?{query}")["items"]] for query in queries]
    assert found == [[posted.pk, waiting.pk], [waiting.pk], [posted.pk], [waiting.pk], [posted.pk]]
    assert "A walk-through" in platform.client.get("/organiser/tokens/walk-through/").text
