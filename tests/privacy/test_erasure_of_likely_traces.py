from decimal import Decimal

import pytest

from registry.models import Spelling, Submission
from tests.privacy.test_erasure import traces
from tests.support.desk import DeskForm
from titles.inbox import services as inbox
from titles.players import linking
from titles.privacy.erasure import erase_player
from titles.privacy.export import export_player
from titles.results import corrections
from titles.results import submitting as results
from wbfpoints.verification import verify


def send(world, winner, loser, organiser=None, on="2026-05-30"):
    data = f"place,id1,name1\n1,{winner}\n2,{loser}\n".encode()
    return world.send(world.notify(on, organiser=organiser, kind="individual"), data)


@pytest.fixture
def zoe(world):
    world.approve(send(world, "zm,Zoë Müller", "b,Bo", on="2025-05-01"))
    world.two = world.sanction("TWO")
    world.approve(send(world, "c,Cy", '4711,"MUELLER, Zoe"', world.two))
    returned = send(world, "d,Di", ",Muller Zoe")
    results.return_result(world.secretary, returned, reason="MÜLLER, Zoë rang. So did Zoe Muller's partner.")
    return world.player("zm")


def test_the_name_goes_wherever_and_however_it_is_written(world, zoe, settings):
    assert erase_player(world.secretary, zoe, reason="Asked") == 3
    world.run_jobs()
    assert traces(settings, "zoe", "zo\\u00eb", "muller", "mueller", "ller", "4711", '"=zm"') == []
    assert Submission.objects.get(status="returned").reason == "[erased] rang. So did [erased]'s partner."
    assert (world.standing("c", world.two), list(verify())) == ((15, ""), [])
    later = send(world, "4711,Zoe Mueller", "e,Ed", world.two)
    assert later.ranking.entrants[0].members[0].name == "Erased player"


def test_the_preview_lists_each_trace_and_one_can_be_spared(world, zoe):
    other = world.player("4711", world.two).pk
    sheet = DeskForm(world.client(world.secretary), f"/admin/registry/player/{zoe.pk}/erase/").send(reason="Asked")
    assert f"Erased too: MUELLER, Zoe at Club TWO, with the id 4711, player {other}: in 1 result" in sheet.page.text
    assert "This remains: MUELLER, Zoe at Club TWO" in sheet.send(spare=f"{world.two.pk}:=4711").page.text
    send(world, "e,Ed", "z9,Zoe Muller")
    assert "warnings have changed" in sheet.send(confirm="").page.text
    sheet.send(confirm="")
    assert list(Spelling.objects.filter(name__icontains="ller").values_list("name", flat=True)) == ["MUELLER, Zoe"]


def test_a_namesake_who_was_marked_different_stays_even_without_points(world, zoe):
    corrections.withdraw_posted(world.secretary, world.approve(send(world, "other,Zoë Müller", "e,Ed")), reason="Void")
    linking.mark_different(world.secretary, zoe, other=world.player("other"), reason="Two people")
    erase_player(world.secretary, zoe, reason="Asked")
    assert (world.player("other").name, world.player("other").erased) == ("Zoë Müller", False)


def test_the_export_covers_the_same_traces_and_adds_up(world, zoe):
    world.start_year("2025-08-20")
    held = export_player(world.secretary, zoe, reason="Asked")
    assert [row["as_written"]["name"] for row in held["rankings"]] == ["Zoë Müller", "MUELLER, Zoe", "Muller Zoe"]
    assert sum(Decimal(line["points"]) for line in held["ledger"]) == Decimal(held["balance"]) == 9
    assert len(export_player(world.secretary, zoe, reason="Asked", spare=[f"{world.two.pk}:=4711"])["rankings"]) == 2


def test_an_export_of_someone_who_never_earned_first_shows_their_namesakes(world, zoe):
    sheet = DeskForm(
        world.client(world.secretary), f"/admin/registry/player/{world.player('4711', world.two).pk}/export/"
    )
    assert "Muller Zoe at Club ONE, without an id" in sheet.page.text
    held = sheet.send(reason="Asked", spare=f"{world.organiser.pk}:~muller zoe").page.json()
    assert [row["organiser"] for row in held["rankings"]] == ["Club TWO"]


def test_their_queries_are_exported_and_erased(world, zoe, settings):
    inbox.send_query("", zoe, kind="erase", name="Zoë Müller", email="letters@example.org", text="Please erase me")
    inbox.send_query("", None, kind="other", name="Bo", email="bo@example.org", text="I played with Mueller, Zoe")
    assert [one["text"] for one in export_player(world.secretary, zoe, reason="Asked")["requests"]] == [
        "Please erase me"
    ]
    erase_player(world.secretary, zoe, reason="Asked")
    world.run_jobs()
    assert traces(settings, "letters@", "mueller", "bo@example.org") == ["bo@example.org"]
