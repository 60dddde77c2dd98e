import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from registry.core import clock
from registry.core.refusal import Refusal
from registry.events import services as events
from registry.events.services import move_event
from registry.models import Event, Request
from registry.organisers import services as organisers
from tests.players.scenes import Platform, take
from tests.privacy.test_erasure import traces
from tests.support.commands import call
from tests.support.desk import Sheet
from tests.support.world import DAY, FOUR_PAIRS, HOUR, NOW, table
from titles.inbox.services import decline_request, grant_request
from titles.players import linking
from titles.players import services as players
from titles.privacy.erasure import erase_player
from titles.results import corrections
from titles.standings.verification import verify


def trust(world, events_a_day):
    organisers.set_trust(
        world.secretary, world.organiser, trusted=True, size=2, events_a_day=events_a_day, reason="Good"
    )


def notify(world, **details):
    world.notified += 1
    usual = {"name": f"Open {world.notified}", "kind": "pairs", "boards": 18, "starts_at": clock.now() + HOUR}
    return events.notify_event(world.sender, world.organiser, **usual | {"ends_at": clock.now() + 3 * HOUR} | details)


def test_standard_events_are_approved_up_to_the_days_number(world):
    trust(world, None)
    assert notify(world).status == "notified"
    trust(world, 3)
    assert [notify(world, **odd).status for odd in ({"special_table": [4000]}, {"starts_at": NOW - HOUR})] == [
        "notified"
    ] * 2
    assert set(world.series(approved=False).events.values_list("status", flat=True)) == {"approved"}
    first, *others = (notify(world) for _ in range(3))
    assert [event.status for event in (first, *others)] == ["approved", "approved", "notified"]
    with clock.pretend(NOW + DAY):
        assert notify(world).status == "approved"
        assert not move_event(world.sender, first, starts_at=NOW + 2 * DAY, ends_at=NOW + 3 * DAY, reason="Snow")


@pytest.mark.parametrize(
    ("events_a_day", "entrants", "status"), [(1, 4, "posted"), (None, 4, "waiting"), (1, 1, "waiting")]
)
def test_a_result_that_waited_only_for_its_event_follows_it(world, events_a_day, entrants, status):
    event = world.notify(approved=False)
    trust(world, events_a_day)
    world.send(event, table(*FOUR_PAIRS[:entrants]))
    events.approve_event(world.secretary, event)
    assert Event.objects.get().result == status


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


def user_names(world, *ids, on="2026-05-30"):
    data = "place,id1,name1\n" + "".join(f"{n},{ref},{ref}\n" for n, ref in enumerate(ids, 1))
    return world.send(world.notify(on, kind="individual"), data.encode())


def test_a_roster_names_past_future_and_later_players_and_yields_to_the_secretary(world):
    world.approve(user_names(world, "owl", "edited", "x", "y"))
    players.edit_player(
        world.secretary, world.player("edited"), name="As Ruled", country="", wbf_number="", reason="Asked"
    )
    taken = take(world, "OWL,Ann Lund,Poland,\nedited,Bo Ek,DEN,\nlater,Cy Näs,SWE,")
    assert [finding.code for finding in taken.findings] == ["name-edited"]
    assert world.approve(user_names(world, "owl", "later", "x", "y", on="2026-05-31")).findings == []
    take(world, "owl,Owl,,")
    assert [(world.player(ref).name, world.player(ref).country) for ref in ("owl", "edited", "later")] == [
        ("Ann Lund", "POL"),
        ("As Ruled", "DEN"),
        ("Cy Näs", "SWE"),
    ]


def test_a_changed_id_keeps_its_points_through_corrections_and_reloads(world, tmp_path):
    (tmp_path / "r.csv").write_bytes(table(*FOUR_PAIRS, event="Old", end_date="2026-01-01", kind="pairs", boards=18))
    (tmp_path / "roster.csv").write_text("id,old_id\nnew,a\n")
    call("import_results", "--organiser", "ONE", tmp_path / "r.csv")
    posted = world.post()
    for changes in (1, 0):
        assert call("import_roster", "--organiser", "ONE", tmp_path / "roster.csv")[0].split()[1] == f"1,{changes},0"
    assert call("import_results", "--organiser", "ONE", tmp_path / "r.csv")[0].split()[1] == "0,0,1,0"
    corrections.disqualify_entrant(world.secretary, posted, entrant=3, reason="Ruled")
    assert (world.player("new").pk, world.standing("new"), "a" in world.balances()) == (1, (30, ""), False)
    with clock.pretend(NOW + 3 * DAY):
        world.post("2026-06-02")
    assert (world.standing("a"), len(call("appearances", "ONE:new")[0].split("\n")), list(verify())) == (
        (15, ""),
        4,
        [],
    )


def test_what_could_move_a_title_waits_for_the_secretary(world):
    world.give("master", 1000), world.give("old", 5), world.give("new", 7)
    platform = Platform(world)
    rows = [{"id": "master", "name": "Ann Lund"}, {"id": "new", "old_id": "old"}]
    answers = [platform.post("/roster", players=rows)["requests"] for _ in range(2)]
    assert (answers[0], [one["kind"] for one in answers[0]]) == (answers[1], ["link", "rename"])
    assert (world.player("master").name, world.standing("new")) == ("Name master", (7, ""))
    for request in Request.objects.all():
        Sheet(world.client(world.secretary), f"/admin/registry/request/{request.pk}/grant/").carry_out()
    assert (world.player("master").name, world.standing("new")) == ("Ann Lund", (12, ""))
    assert platform.post("/roster", players=rows)["requests"] == []


def test_a_roster_with_a_fault_takes_nothing(world):
    world.post()
    with pytest.raises(Refusal) as refusal:
        take(world, "a,Ann Lund,,\nA,Other,,\n,No id,,")
    assert ([f.code for f in refusal.value.findings], world.player("a").name) == (["id-twice", "id-invalid"], "Name a")


def test_the_portal_shows_a_roster_before_it_takes_it(world):
    world.post()
    client = world.client(world.sender)
    page = client.post("/organiser/roster/", {"file": SimpleUploadedFile("r.csv", b"User name;Name\na;Ann Lund\n")})
    assert ("Ann Lund" in page.text, world.player("a").name) == (True, "Name a")
    form = {"kept": page.context["draft"].pk, "seen": page.context["seen"], "once": "d" * 32}
    assert [client.post("/organiser/roster/", form).status_code for _ in range(2)] == [302, 302]
    assert world.player("a").name == "Ann Lund"


def test_erasure_reaches_the_roster_and_former_ids(world, settings):
    world.approve(user_names(world, "zquill", "x"))
    take(world, "zfeather,Zofia Quillfeather,POL,zquill")
    erase_player(world.secretary, world.player("zfeather"), reason="Asked")
    world.run_jobs()
    assert [finding.code for finding in take(world, "zfeather,Zofia Quillfeather,,").findings] == ["erased"]
    user_names(world, "zquill", "x", on="2026-05-29")
    assert traces(settings, "quill", "zofia", "zfeather") == []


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


def test_results_are_listed_by_their_filters(world):
    posted, waiting = world.post("2026-05-01", event_id="T1"), world.send(world.notify())
    world.post(organiser=world.sanction("TWO"))
    platform = Platform(world)
    queries = ("", "status=waiting", "event_id=t1", f"event={waiting.event_id}", "last_day=2026-05-01")
    found = [[item["id"] for item in platform.get(f"/results?{query}")["items"]] for query in queries]
    assert found == [[posted.pk, waiting.pk], [waiting.pk], [posted.pk], [waiting.pk], [posted.pk]]
    assert "A walk-through" in platform.client.get("/organiser/tokens/walk-through/").text
