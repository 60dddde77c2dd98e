import pytest

from tests.support.commands import call
from tests.support.wizard import APRIL, MARCH, USUAL, confirm, games_table, preview, record, wizard_desk
from titles.wizard import games, months, names, openings
from titles.wizard.models import Game, Month
from titles.wizard.months import change_settings


def take_over(world):
    openings.take_over(world.secretary, data=b"player,mp\ndee,480\n", cut_off=APRIL, reason="Handover")


def stop_awards(world):
    change_settings(world.secretary, first_month=MARCH, reason="Ruled", **USUAL | {"awards": False})


def shown_mp(page):
    return sum(row.mp for _, table in page.context["sections"] for row in table.data)


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize(
    ("cause", "why"), [(take_over, "taken over from the earlier records"), (stop_awards, "No master points")]
)
def test_a_month_that_pays_nothing_promises_nothing_and_says_why(world, client, cause, why, closed):
    cause(world)
    record(world, "ann bob cy")
    if closed:
        months.close_month(world.secretary, MARCH)
    page = client.get("/wizard/months/2026-03/")
    desk = world.client(world.secretary).get(f"/admin/wizard/month/{Month.objects.get().pk}/")
    assert (shown_mp(page), shown_mp(desk)) == (0, 0)
    assert (why in page.text, "each pay" in page.text, "Provisional" in page.text) == (True, False, False)


def test_a_month_whose_awards_still_stand_is_not_said_to_have_none(world, client):
    record(world, "ann bob cy")
    months.close_month(world.secretary, MARCH)
    stop_awards(world)
    assert "117 MP against the usual 243" in world.client(world.secretary).get("/admin/wizard/month/").text
    text = client.get("/wizard/months/2026-03/").text
    assert ("games or settings have changed" in text, "No master points" in text) == (True, False)


def test_awards_that_a_cut_off_has_fixed_are_not_put_down_to_rounding(world):
    record(world, "ann bob cy")
    months.close_month(world.secretary, MARCH)
    take_over(world)
    games.void_game(world.secretary, Game.objects.get(key="g0"), reason="Abandoned")
    assert months.close_month(world.secretary, MARCH).summary == (
        "117 MP stay as they were awarded: the opening balances cover the months before April 2026."
    )


def test_closing_a_mistyped_month_leaves_no_trace(world, client):
    assert call("wizard_close", "2025-03")[1] == "March 2025 has no regular games, so there is nothing to award.\n"
    assert "No month has ended yet" in client.get("/wizard/months/").text


def test_a_month_without_a_qualifier_says_so(world):
    record(world, "ann bob cy", count=39)
    assert months.close_month(world.secretary, MARCH).summary.endswith("243 fewer because nobody qualified.")


def test_a_players_page_tells_an_open_month_from_one_that_paid_them_nothing(world, client):
    record(world, "ann bob cy", count=1)
    months.close_month(world.secretary, MARCH)
    record(world, "ann bob cy", on="2026-04-10", prefix="april")
    april, march = client.get(names.holder_of("ann").get_absolute_url()).text.split("Apr 2026")[1].split("Mar 2026")
    assert (">Not yet</td></tr>" in april, ">0</td></tr>" in march) == (True, True)


@pytest.mark.parametrize(
    ("cause", "why"), [(take_over, "before the cut-off, April 2026"), (stop_awards, "no MP are awarded then")]
)
def test_an_upload_says_when_a_month_will_pay_nothing(world, tmp_path, cause, why):
    desk, url, data = wizard_desk(world), "/admin/wizard/game/upload/", games_table("ann bob cy")
    assert "pay nothing" not in preview(desk, url, data).text
    cause(world)
    (path := tmp_path / "made-up.csv").write_bytes(data)
    for said in (preview(desk, url, data).text, call("wizard_import", path)[1]):
        assert ("These games will pay nothing for March 2026." in said, why in said) == (True, True)


@pytest.mark.parametrize("cause", [None, take_over, stop_awards])
def test_a_void_leads_to_its_month_and_the_public_page_says_so(world, client, cause):
    if cause:
        cause(world)
    record(world, "ann bob cy")
    months.close_month(world.secretary, MARCH)
    desk, month = wizard_desk(world), f"/admin/wizard/month/{Month.objects.get().pk}/"
    game = f"/admin/wizard/game/{Game.objects.first().pk}/"

    def told():
        link = f'To close again: <a href="{month}">March 2026</a>'
        return link in desk.get(game).text, "To be closed again" in client.get("/wizard/months/2026-03/").text

    assert told() == (False, False)
    assert desk.post(f"{game}void/", {"reason": "Abandoned"}).url == game
    assert told() == (True, True)
    confirm(desk, preview(desk, f"{month}close/"))
    assert told() == (False, False)


def test_a_past_month_without_games_is_not_provisional(world, client):
    record(world, "ann bob cy", count=1)
    record(world, "ann bob cy", count=1, on="2026-04-10", kind="tournament", prefix="t")
    assert "Provisional" in client.get("/wizard/months/2026-03/").text
    games.void_game(world.secretary, Game.objects.get(key="g0"), reason="Abandoned")
    for month in ("2026-02", "2026-03", "2026-04"):
        text = client.get(f"/wizard/months/{month}/").text
        assert ("No regular games are recorded" in text, "Provisional" in text) == (True, False)
