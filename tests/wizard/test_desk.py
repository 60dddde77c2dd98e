from django.core.files.uploadedfile import SimpleUploadedFile

from registry.models import Action
from tests.support.wizard import MARCH, USUAL, games_table, record
from titles.wizard import months, openings
from titles.wizard.models import Game, Player
from titles.wizard.months import change_settings


def test_a_preview_names_the_file_that_it_keeps(world):
    desk, url = world.client(world.secretary), "/admin/wizard/game/upload/"
    first = desk.post(url, {"file": SimpleUploadedFile("t.csv", games_table("ann bob cy"))})
    again = desk.post(url, {"kept": first.context["form"]["kept"].value()})
    assert ["Using t.csv" in page.text for page in (first, again)] == [True, True]


def test_a_corrected_game_is_previewed_and_a_new_name_pointed_out(world):
    record(world, "ann bob cy", count=1)
    months.close_month(world.secretary, MARCH)
    desk, url = world.client(world.secretary), f"/admin/wizard/game/{Game.objects.get().pk}/correct/"
    values = {"played_at": "2026-03-10T12:00:00", "kind": "regular", "reason": "Misreported"}
    mistyped = desk.post(url, values | {"players": "1 bbo\n2 ann\n3 cy"})
    assert (Player.objects.count(), Game.objects.count()) == (3, 1)
    assert "Nobody had the name bbo" in mistyped.text
    assert "March 2026 is already closed" in mistyped.text

    values["players"] = "1 BOB\n2 ann\n3 cy"
    shown = desk.post(url, values)
    assert "Nobody had the name" not in shown.text
    done = desk.post(url, values | {"confirm": "", "previewed": shown.context["previewed"]})
    assert f"/game/{Game.objects.get(status='counts').pk}/" in done.url
    assert (Player.objects.count(), Game.objects.count()) == (3, 2)


def test_one_of_a_thing_is_not_put_before_a_plural(world):
    openings.take_over(world.secretary, data=b"player,mp\nann,1", cut_off=MARCH, reason="Handover")
    record(world, "ann bob cy", count=1)
    months.close_month(world.secretary, MARCH)
    record(world, "ann bob cy", count=1, prefix="late")
    assert "Wizard months to close again: <strong>1</strong>" in world.client(world.secretary).get("/admin/").text
    logged = " ".join(f"{what}." for what in Action.objects.values_list("what", flat=True))
    assert ("1 Wizard game." in logged, "1 Wizard opening balance," in logged) == (True, True)
    change_settings(world.secretary, first_month=MARCH, reason="Few play", **USUAL | {"qualifying_games": 1})
    assert "It takes 1 regular game to" in world.client().get("/wizard/").text


def test_a_token_can_be_revoked_only_while_there_is_one(world):
    desk, url = world.client(world.secretary), "/admin/wizard/rulechange/"
    assert "Revoke an API token" not in desk.get(url).text
    world.api_client(world.secretary)
    assert "Revoke an API token" in desk.get(url).text
