import pytest

from registry.core.refusal import Refusal
from tests.support.wizard import APRIL, MARCH, USUAL, correct, record, rename, standings, undo
from tests.support.world import day, rolled_back
from titles.wizard import games, months, names, openings, renames
from titles.wizard.models import Award, Game, Month, Player, known_as, mp_holders
from titles.wizard.months import change_settings
from wbfpoints.verification import verify

pytestmark = pytest.mark.sqlite_is_enough

MAY = day("2026-05-01")


def play(world, **who):
    """Each month's winner, such as april="Anna", beats bob and cy. The month is then closed."""
    for month, name in who.items():
        first = {"march": MARCH, "april": APRIL, "may": MAY}[month]
        record(world, f"{name} bob cy", on=f"{first:%Y-%m}-10", prefix=month + name)
        months.close_month(world.secretary, first)


def outcome():
    """Everything that anyone can see, without the players' numbers."""
    assert list(verify()) == []
    players = [
        (
            player.name,
            [(held.name, str(held.since), str(held.until)) for held in player.tenures.order_by("pk")],
            sorted(player.seats.values_list("game__key", flat=True)),
            player.total_mp(),
        )
        for player in known_as()
    ]
    tables = [
        (
            month.first_day,
            month.flagged,
            line.table,
            line.place,
            Player.objects.get(pk=line.score.player).name,
            line.mp,
        )
        for month in Month.objects.all()
        for line in month.paid_places
    ]
    return sorted(players), sorted(tables), standings()


@pytest.mark.parametrize(
    ("wrong", "right", "played"),
    [
        (("Anna", MAY), ("Anna", APRIL), {"april": "Anna", "may": "Anna"}),
        (("Anna", APRIL), ("Anna", MAY), {"april": "ann", "may": "Anna"}),
        (("Anna", APRIL), ("Anna", day("2026-04-20")), {"april": "ann", "may": "ann"}),
        (("Anna", MAY), ("Anna", APRIL), {"april": "Anna", "may": "ann"}),
        (("Ana", APRIL), ("Anna", APRIL), {"april": "Anna", "may": "Anna"}),
        (("Ana", MAY), ("Anna", APRIL), {"april": "Anna", "may": "Ana"}),
        (("ANNA", APRIL), ("Anna", APRIL), {"april": "Anna"}),
        (("Anna", APRIL), None, {"april": "Anna", "may": "ann"}),
        (("Anna", MAY), None, {"april": "Anna", "may": "Anna"}),
        (("Anna", MAY), None, {}),
    ],
    ids=[
        "too late",
        "too early",
        "too early, and a newcomer took the old name",
        "too late, and a newcomer took the old name",
        "misspelt",
        "misspelt as someone else's name",
        "in the wrong case",
        "the wrong player",
        "the wrong player, with earlier games under the new name",
        "nothing was played since",
    ],
)
def test_a_corrected_or_undone_rename_is_as_if_right_from_the_start(world, wrong, right, played):
    play(world, march="ann")
    with rolled_back():
        if right:
            rename(world, "ann", *right)
        play(world, **played)
        expected = outcome()

    player = rename(world, "ann", *wrong)
    play(world, **played)
    awards = list(Award.objects.order_by("pk").values())
    assert outcome() != expected
    correct(world, player, *right) if right else undo(world, player)
    assert outcome() == expected
    assert list(Award.objects.order_by("pk").values())[: len(awards)] == awards


def test_an_earlier_rename_can_be_corrected_but_only_the_last_undone(world):
    play(world, march="ann")
    player = rename(world, "ann", "Anna", day("2026-04-20"))
    rename(world, "Anna", "Annie", MAY)
    play(world, april="Anna", may="Annie")
    with pytest.raises(Refusal, match="renamed again: Anna to Annie, from 1 May 2026"):
        undo(world, player, 0)
    for name, on in (("Anna", day("2026-05-02")), ("Annie", APRIL)):
        with pytest.raises(Refusal, match="does not fit their next rename"):
            correct(world, player, name, on, 0)
    correct(world, player, "Anna", APRIL, 0)
    assert standings() == {"Annie": 135, "bob": 114, "cy": 102}


@pytest.mark.parametrize(
    ("name", "on", "why"),
    [
        ("Anna", MAY, "nothing to correct"),
        ("ANN", MAY, "use Undo the last rename"),
        ("Anna", MARCH, "ann has played under that name since then, last on 10 March 2026 at 12:00 UTC"),
        ("Anna", day("2026-04-11"), "Anna played before then, first on 10 April 2026 at 12:00 UTC"),
        ("Anna", day("2026-05-11"), "Anna played under that name before then, first on 10 May 2026"),
        ("Anna", day("2026-06-02"), "once its day and time have come"),
        ("bob", MAY, "would merge two players"),
        ("Cyril", MAY, "Another player was renamed from cy to Cyril on 20 May 2026"),
    ],
)
def test_a_correction_that_contradicts_the_games_is_refused(world, name, on, why):
    play(world, march="ann")
    player = rename(world, "ann", "Anna", MAY)
    play(world, april="Anna", may="Anna")
    rename(world, "cy", "Cyril", day("2026-05-20"))
    before = outcome()
    with pytest.raises(Refusal, match=why):
        correct(world, player, name, on)
    assert outcome() == before


def test_a_rename_is_not_undone_once_another_player_was_renamed_to_the_old_name(world):
    play(world, march="ann")
    player = rename(world, "ann", "Anna", APRIL)
    rename(world, "bob", "ann", MAY)
    with pytest.raises(Refusal, match="renamed from bob to ann on 1 May 2026"):
        undo(world, player)


def test_namesakes_who_are_two_people_are_told_apart_by_renaming_the_first(world):
    play(world, march="ann")
    rename(world, "ann", "Anna", MAY)
    play(world, april="Anna")
    first = known_as("anna").latest("pk")
    with pytest.raises(Refusal, match="Another player has had the name Anna since 1 May 2026"):
        renames.rename(world.secretary, first, name="Zed", day=day("2026-05-02"))
    renames.rename(world.secretary, first, name="Zed", day=MAY)
    assert standings() == {"bob": 76, "cy": 68, "Anna": 45, "Zed": 45}


def test_an_opening_balance_never_moves_but_one_corrected_to_nothing_is_no_obstacle(world):
    play(world, march="ann")
    player = rename(world, "ann", "Anna", APRIL)
    openings.take_over(world.secretary, data=b"player,mp\nann,480", cut_off=MARCH, reason="Handover")
    with pytest.raises(Refusal, match="correct it to 0 first"):
        undo(world, player)
    openings.correct_opening(world.secretary, names.holder_of("ann"), mp=0, cut_off=MARCH, reason="Wrong")
    undo(world, player)
    openings.take_over(world.secretary, data=b"player,mp\nann,480", cut_off=MARCH, reason="Handover")
    assert standings() == {"ann": 525, "bob": 38, "cy": 34}


def test_an_undo_cannot_strand_awards_that_the_cut_off_has_fixed(world):
    play(world, march="ann")
    player = rename(world, "ann", "Anna", APRIL)
    play(world, april="Anna")
    openings.take_over(world.secretary, data=b"player,mp\ndee,1", cut_off=MAY, reason="Handover")
    with pytest.raises(Refusal, match="Anna has MP for a month before"):
        undo(world, player)


def test_a_void_game_neither_blocks_a_correction_nor_makes_a_player(world):
    play(world, march="ann")
    record(world, "ann bob cy", count=1, on="2026-04-10", prefix="void")
    player = rename(world, "ann", "Anna", MAY)
    games.void_game(world.secretary, Game.objects.get(key="void0"), reason="Abandoned")
    correct(world, player, "Anna", APRIL)
    assert sorted(known_as().values_list("name", flat=True)) == ["Anna", "bob", "cy"]


def test_a_second_record_whose_games_were_voided_keeps_no_master_points(world):
    change_settings(world.secretary, first_month=APRIL, reason="Few play", **USUAL | {"qualifying_games": 1})
    play(world, march="ann")
    player = rename(world, "ann", "Anna", MAY)
    record(world, "Anna bob cy", count=1, on="2026-04-10", prefix="void")
    months.close_month(world.secretary, APRIL)
    games.void_game(world.secretary, Game.objects.get(key="void0"), reason="Abandoned")
    correct(world, player, "Anna", APRIL)
    assert list(mp_holders().values_list("player__name", "total")) == [("Anna", 45), ("bob", 38), ("cy", 34)]
