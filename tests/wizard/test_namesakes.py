import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.commands import call
from tests.support.wizard import APRIL, MARCH, USUAL, confirm, games_table, preview, record, standings, wizard_desk
from tests.support.world import day
from titles.wizard import months, names
from titles.wizard.models import Player
from titles.wizard.months import change_settings

UPLOAD = "/admin/wizard/game/upload/"
EARLIER = games_table("Anna bob <b>Dee", on="2026-04-10", prefix="april")
DOUBT = "ann is called Anna only from 1 May 2026, so the earlier games under that name make a second player."


@pytest.fixture
def anna(world):
    """The desk's address of a player whose rename has too late a day."""
    record(world, "ann bob cy")
    months.close_month(world.secretary, MARCH)
    call("wizard_rename", "ann", "Anna", "--on", "2026-05-01")
    return f"/admin/wizard/player/{names.holder_of('Anna').pk}/"


def test_a_preview_of_games_names_the_new_players(world, anna):
    desk = wizard_desk(world)
    page = preview(desk, UPLOAD, EARLIER).text
    assert ("<li>&lt;b&gt;Dee</li><li>Anna</li></ul>" in page, "<li>bob" in page, DOUBT in page) == (True, False, True)
    assert Player.objects.count() == 3
    assert "Every player is known already" in preview(desk, UPLOAD, games_table("ann bob cy", prefix="more")).text


def test_a_preview_of_opening_balances_names_the_new_players(world, anna):
    data = b"player,mp\nann,480\nBOB,20\nDee,7"
    page = preview(wizard_desk(world), "/admin/wizard/player/take-over/", data, cut_off="2026-03").text
    assert ("<li>ann</li><li>Dee</li></ul>" in page, "<li>BOB" in page) == (True, False)
    assert "enter any rename first" in page
    assert "The player who is now Anna gave up the name ann on 1 May 2026" in page


def test_a_program_and_the_shell_are_warned_too(world, anna, tmp_path):
    client = world.api_client(world.secretary)
    answer = client.post("/api/v1/wizard/games/file", {"file": SimpleUploadedFile("made-up.csv", EARLIER)}).json()
    assert [finding["code"] for finding in answer["findings"]] == ["name-taken-later"]
    (path := tmp_path / "made-up.csv").write_bytes(games_table("ann bob cy", on="2026-05-10", prefix="may"))
    assert "gave up the name ann" in call("wizard_import", path)[1]


def test_the_desk_leads_from_the_split_to_its_repair(world, anna):
    desk = wizard_desk(world)
    confirm(desk, preview(desk, UPLOAD, EARLIER))
    months.close_month(world.secretary, APRIL)
    second = Player.objects.filter(name="Anna").latest("pk")
    assert [notice.url for notice in desk.get("/admin/").context["notices"]] == [anna]
    for url in (anna, f"/admin/wizard/player/{second.pk}/"):
        assert "Two players have played as Anna" in desk.get(url).text

    page = preview(desk, f"{anna}correct-rename/", day="2026-04-01")
    assert page.context["result"].changes == [("Anna", 45, 90), ("Anna (the other record)", 45, 0)]
    assert ("They get 40 games" in page.text, "Months worked out again: April 2026" in page.text) == (True, True)
    assert standings()["Anna"] == 45
    done = confirm(desk, page).text
    assert ("ann to Anna, from 1 April 2026" in done, "Two players" in done) == (True, False)
    assert (standings()["Anna"], desk.get("/admin/").context["notices"]) == (90, [])
    assert desk.get(f"/admin/wizard/player/{second.pk}/").context["buttons"] == []


def test_an_undo_names_the_new_player_and_sent_again_takes_no_other_rename(world, anna):
    call("wizard_rename", "Anna", "Annie", "--on", "2026-05-05")
    record(world, "Annie bob cy", count=1, on="2026-05-10", prefix="may")
    desk = wizard_desk(world)
    page = preview(desk, f"{anna}undo-rename/")
    assert ("<li>Annie</li>" in page.text, "enter any rename first" in page.text) == (True, False)
    assert "The rename is undone" in confirm(desk, page).text
    assert "It may have been undone already" in confirm(desk, page).text
    assert [rename.name for rename in names.holder_of("Anna").renames()] == ["Anna"]


def test_the_form_shows_the_chosen_rename_as_it_was_entered(world, anna):
    change_settings(
        world.secretary, first_month=day("2026-05-01"), reason="Ruled", **USUAL | {"time_zone": "Asia/Tokyo"}
    )
    desk = wizard_desk(world)
    confirm(desk, preview(desk, f"{anna}rename/", name="Annie", day="2026-05-05"))
    confirm(desk, preview(desk, f"{anna}rename/", name="Nan", day="2026-05-07", time="19:30"))
    _, annie, nan = names.holder_of("Nan").renames()
    shown = [desk.get(f"{anna}correct-rename/{query}").context["form"] for query in (f"?rename={annie.pk}", "")]
    assert [[str(form[name].value()) for name in ("rename", "name", "day", "time")] for form in shown] == [
        [str(annie.pk), "Annie", "2026-05-05", "None"],
        [str(nan.pk), "Nan", "2026-05-07", "19:30:00"],
    ]
