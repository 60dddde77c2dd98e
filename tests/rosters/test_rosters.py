import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from registry.core import clock
from registry.core.refusal import Refusal
from registry.models import Request
from tests.players.scenes import Platform, take
from tests.privacy.test_erasure import traces
from tests.support.commands import call
from tests.support.desk import DeskForm
from tests.support.world import DAY, FOUR_PAIRS, NOW, table
from titles.players import services as players
from titles.privacy.erasure import erase_player
from titles.results import corrections
from wbfpoints.verification import verify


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
        DeskForm(world.client(world.secretary), f"/admin/registry/request/{request.pk}/grant/").carry_out()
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
    form = {"draft": page.context["draft"].pk, "seen": page.context["seen"], "once": "d" * 32}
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
