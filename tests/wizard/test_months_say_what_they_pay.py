import pytest

from tests.support.commands import call
from tests.support.wizard import APRIL, MARCH, USUAL, record
from titles.wizard.models import Game, Month
from titles.wizard.services import games, months, names, openings
from titles.wizard.services.settings import change_settings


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
