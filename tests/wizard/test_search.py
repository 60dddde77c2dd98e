import pytest

from tests.support.wizard import MARCH, record
from titles.wizard import months
from titles.wizard.models import known_as


@pytest.mark.parametrize(
    "page", ["/wizard/scores/?month=2026-03&", "/wizard/tournaments/?", "/wizard/levels/?", "/admin/wizard/player/?"]
)
def test_every_search_ignores_accents(world, page):
    record(world, "Łukasz bob cy")
    record(world, "Łukasz bob cy", count=1, kind="tournament", prefix="t")
    months.close_month(world.secretary, MARCH)
    text = world.client(world.secretary).get(f"{page}q=luka").text
    assert (">Łukasz<" in text, ">bob<" in text) == (True, False)


def test_accents_count_on_neither_side_and_still_tell_players_apart(world):
    record(world, "Zoë ZOE Søren_7 *** Мария", count=1)
    wanted = {"zoe": "ZOE Zoë", "ZOË": "ZOE Zoë", "soren 7": "Søren_7", "**": "***", "мари": "Мария", "%": ""}
    assert {text: " ".join(sorted(known_as(text).values_list("name", flat=True))) for text in wanted} == wanted
