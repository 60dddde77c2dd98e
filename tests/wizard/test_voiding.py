import io

import pytest
import xlsxwriter

from registry.core.refusal import Refusal
from tests.support.wizard import APRIL, MARCH, confirm, games_table, preview, record, rename, standings, wizard_desk
from tests.support.world import day
from titles.wizard import games, months, openings, voiding
from titles.wizard.models import Game, Month, Upload, known_as

GAMES = "/admin/wizard/game/"
IN_APRIL = {"on": "2026-04-10", "prefix": "april"}
ALL_APRIL = {"first_day": APRIL, "last_day": day("2026-04-30"), "reason": "Wrong name"}


def names():
    return sorted(known_as().values_list("name", flat=True))


def split(world):
    """April comes under ann's new name, and is closed. Returns her MP for one month."""
    record(world, "ann bob cy")
    record(world, "Anna bob cy", **IN_APRIL)
    months.close_month(world.secretary, MARCH), months.close_month(world.secretary, APRIL)
    assert standings()["ann"] == standings()["Anna"] > 0
    return standings()["ann"]


@pytest.mark.parametrize("by_days", [False, True])
def test_a_closed_month_under_a_new_name_is_taken_back_and_sent_again(world, by_days):
    month, desk = split(world), wizard_desk(world)
    before = standings()
    url, typed = f"/admin/wizard/upload/{Upload.objects.latest('pk').pk}/undo/", {}
    if by_days:
        url, typed = f"{GAMES}void-many/", ALL_APRIL | {"send_again": "on"}
    shown = preview(desk, url, **typed)
    for words in ("Games taken back: 40.", "worked out again: April 2026.", "leave the lists: Anna."):
        assert words in shown.text
    assert standings() == before
    confirm(desk, shown)
    assert (names(), standings()["bob"], "Anna" in standings()) == (["ann", "bob", "cy"], before["bob"] // 2, False)
    assert not Month.objects.filter(flagged=True)

    rename(world, "ann", "Anna", APRIL)
    again = record(world, "Anna bob cy", **IN_APRIL)
    assert (again.games, again.new_players, again.flagged) == (40, [], [APRIL])
    months.close_month(world.secretary, APRIL)
    assert standings() == {"Anna": 2 * month, "bob": before["bob"], "cy": before["cy"]}
    assert list(months.check_months()) == []


def test_an_undo_leaves_what_was_decided_since_and_works_once(world):
    openings.take_over(world.secretary, data=b"player,mp\ndee,0\n", cut_off=MARCH, reason="Handover")
    record(world, "ann bob cy", count=2), record(world, "dee eve fay", count=1, prefix="other")
    rename(world, "eve", "Eva", APRIL)
    games.void_game(world.secretary, Game.objects.get(key="g0"), reason="Cheating")
    first, second = Upload.objects.order_by("pk")
    assert "and left so: 1 game." in voiding.undo_upload(world.secretary, first, reason="Wrong").summary
    voiding.undo_upload(world.secretary, second, reason="Wrong")
    assert names() == ["Eva", "ann", "bob", "cy", "dee"]
    with pytest.raises(Refusal, match="undone already"):
        voiding.undo_upload(world.secretary, first, reason="Wrong")
    with pytest.raises(Refusal, match="already taken back"):
        games.void_game(world.secretary, Game.objects.get(key="g1"), reason="Stale page")
    assert record(world, "ann bob cy", count=2)[:2] == (1, 1)
    assert record(world, "ann bob cy", count=2)[:2] == (0, 2)
    assert Upload.objects.count() == 3


def test_games_are_voided_by_days_and_name_and_stay_void(world):
    for prefix, on, at in (("a", "03-31", "23:59"), ("b", "04-01", "00:00"), ("c", "04-30", "23:59")):
        record(world, "ann bob cy", count=1, prefix=prefix, on=f"2026-{on}", at=at)
    record(world, "ann bob cy", count=1, prefix="d", on="2026-05-01", at="00:00")
    record(world, "dee bob cy", count=1, **IN_APRIL)
    assert voiding.void_games(world.secretary, name="ANN", **ALL_APRIL).summary == "Games voided: 2."
    assert sorted(Game.objects.filter(status="void").values_list("key", flat=True)) == ["b0", "c0"]
    assert record(world, "ann bob cy", count=1, prefix="b", on="2026-04-01", at="00:00").skipped == 1
    for name in ("ann", "nobody"):
        with pytest.raises(Refusal, match="No game that counts"):
            voiding.void_games(world.secretary, name=name, **ALL_APRIL)
    listed = world.client(world.secretary).get(GAMES).context["cl"].result_list
    assert [game.key for game in listed] == ["d0", "c0", "april0", "b0", "a0"]


def as_workbook(table):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for number, line in enumerate(table.decode().splitlines()):
            sheet.write_row(number, 0, [True if cell == "TRUE" else cell for cell in line.split(",")])
    return file.getvalue()


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize("written", [bytes, as_workbook])
def test_a_name_that_may_be_a_missing_value_is_taken_and_pointed_out(world, written):
    odd = ["N/A", "NULL", "NaN", "None", "TRUE"]
    recorded = games.record_file(world.secretary, data=written(games_table(" ".join([*odd, "Nancy"]), count=2)))
    assert names() == sorted([*odd, "Nancy"])
    assert [(found.code, found.where) for found in recorded.warnings] == [
        ("name-or-missing", f"row {number}") for number in range(2, 7)
    ]
    taken = openings.take_over(world.secretary, data=written(b"player,mp\nNULL,7"), cut_off=MARCH, reason="Old")
    assert (standings(), "is taken as a user name" in taken.summary) == ({"NULL": 7}, True)


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize(("order", "said"), [("NULL null cy", "may stand for missing names"), ("- bob cy", "missing")])
def test_a_name_that_must_be_missing_is_refused(world, order, said):
    with pytest.raises(Refusal) as refusal:
        record(world, order, count=1)
    assert said in str(refusal.value.findings[0])


def test_a_corrected_game_that_is_taken_back_counts_as_it_is_sent_again(world):
    record(world, "ann bob cy", count=1, **IN_APRIL)
    game, players = Game.objects.get(), [("dee", "1"), ("bob", "2"), ("cy", "3")]
    games.correct_game(world.secretary, game, played_at=game.played_at, kind="regular", players=players, reason="Typo")
    assert "Games taken back: 1." in voiding.void_games(world.secretary, send_again=True, **ALL_APRIL).summary
    assert names() == []
    assert record(world, "ann bob cy", count=1, **IN_APRIL).games == 1
