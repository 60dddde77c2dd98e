import datetime as dt
import random
from collections import Counter
from contextlib import suppress

import pytest
from django.core.management import CommandError

from registry.core.refusal import Refusal
from tests.support.commands import call
from tests.support.wizard import APRIL, MARCH, USUAL, record, standings
from tests.support.world import day, rolled_back
from titles.standings.verification import verify
from titles.wizard import scores
from titles.wizard.models import Award, Game, Month, Seat, Tenure, known_as
from titles.wizard.services import games, months, names, opening_corrections, openings
from titles.wizard.services.settings import change_settings

MAY = day("2026-05-01")


def play(world, **who):
    """Each month's winner, such as april="Anna", beats bob and cy. The month is then closed."""
    for month, name in who.items():
        first = {"march": MARCH, "april": APRIL, "may": MAY}[month]
        record(world, f"{name} bob cy", on=f"{first:%Y-%m}-10", prefix=month + name)
        months.close_month(world.secretary, first)


def rename(world, old, new, on, **more):
    names.rename(world.secretary, player := names.holder_of(old), name=new, day=on, **more)
    return player


def correct(world, player, name, on, which=-1, **more):
    chosen = names.renames_of(player)[which]
    return names.correct_rename(world.secretary, player, rename=chosen, name=name, day=on, reason="Wrong", **more)


def undo(world, player, which=-1):
    return names.undo_rename(world.secretary, player, rename=names.renames_of(player)[which], reason="Wrong")


def outcome():
    """Everything that anyone can see, without the players' numbers."""
    assert list(verify()) == []
    players = [
        (
            player.name,
            [(held.name, str(held.since), str(held.until)) for held in player.tenures.order_by("pk")],
            sorted(player.seats.values_list("game__key", flat=True)),
            months.mp_of([player.pk])[player.pk],
        )
        for player in known_as()
    ]
    tables = [
        (
            month.first_day,
            month.flagged,
            line.table,
            line.place,
            scores.names([line.score.player]).popitem()[1],
            line.mp,
        )
        for month in Month.objects.all()
        for line in month.lines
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
        names.rename(world.secretary, first, name="Zed", day=day("2026-05-02"))
    names.rename(world.secretary, first, name="Zed", day=MAY)
    assert standings() == {"bob": 76, "cy": 68, "Anna": 45, "Zed": 45}


def test_an_opening_balance_never_moves_but_one_corrected_to_nothing_is_no_obstacle(world):
    play(world, march="ann")
    player = rename(world, "ann", "Anna", APRIL)
    openings.take_over(world.secretary, data=b"player,mp\nann,480", cut_off=MARCH, reason="Handover")
    with pytest.raises(Refusal, match="correct it to 0 first"):
        undo(world, player)
    opening_corrections.correct_opening(world.secretary, names.holder_of("ann"), mp=0, cut_off=MARCH, reason="Wrong")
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


def test_someone_who_played_under_both_names_on_one_day_is_renamed_from_a_time(world):
    record(world, "ann bob cy", count=20, at="10:00", prefix="morning")
    record(world, "Anna bob cy", count=20, at="16:00", prefix="evening")
    late = {"take_over": True, "reason": "Told late"}
    with pytest.raises(Refusal, match="or a time of day after that game"):
        rename(world, "ann", "Anna", day("2026-03-10"), time=dt.time(10), **late)
    rename(world, "ann", "Anna", day("2026-03-10"), time=dt.time(16), **late)
    months.close_month(world.secretary, MARCH)
    assert standings() == {"Anna": 45, "bob": 38, "cy": 34}


@pytest.mark.parametrize("on", ["2026-03-10T13:00", "2026-03-10 13:00:00Z", "2026-03-11T01:00+12:00"])
def test_the_command_takes_a_time(world, client, on):
    record(world, "ann bob cy", count=20, at="12:59", prefix="morning")
    with pytest.raises(CommandError, match="with a time as YYYY-MM-DDTHH:MM"):
        call("wizard_rename", "ann", "Anna", "--on", "2026-03-10T25:00")
    call("wizard_rename", "ann", "Anna", "--on", on)
    record(world, "Anna bob cy", count=20, at="13:00", prefix="evening")
    assert (player := names.holder_of("Anna")).seats.count() == 40
    assert "Played as ann until 10 March 2026 at 13:00 UTC." in client.get(player.get_absolute_url()).text


def test_a_second_record_whose_games_were_voided_keeps_no_master_points(world):
    change_settings(world.secretary, first_month=APRIL, reason="Few play", **USUAL | {"qualifying_games": 1})
    play(world, march="ann")
    player = rename(world, "ann", "Anna", MAY)
    record(world, "Anna bob cy", count=1, on="2026-04-10", prefix="void")
    months.close_month(world.secretary, APRIL)
    games.void_game(world.secretary, Game.objects.get(key="void0"), reason="Abandoned")
    correct(world, player, "Anna", APRIL)
    assert list(scores.totals().values_list("player__name", "total")) == [("Anna", 45), ("bob", 38), ("cy", 34)]


@pytest.mark.parametrize("seed", range(2))
def test_whatever_staff_do_each_game_stays_with_the_one_holder_of_its_name(world, seed):
    chance, played, done = random.Random(seed), {}, Counter()
    for step in range(120):
        name, on = chance.choice("abcdefg"), MARCH + dt.timedelta(days=chance.randrange(12))
        player = chance.choice([*known_as().exclude(name__in=("bob", "cy")).order_by("pk")] or [None])
        with suppress(Refusal):
            if step % 15 == 0:
                record(world, f"{name} bob cy", count=1, on=str(on), prefix=f"{step}-")
                played[f"{step}-0"] = name
            elif not (renames := names.renames_of(player)) or chance.random() < 0.1:
                names.rename(world.secretary, player, name=name, day=on, take_over=True, reason="Told late")
            elif chance.random() < 0.1:
                done["undone"] += bool(undo(world, player))
            else:
                which = chance.randrange(len(renames))
                done["corrected"] += bool(correct(world, player, chance.choice([name, renames[which].name]), on, which))
        for seat in Seat.objects.filter(place=1).select_related("game"):
            at = seat.game.played_at
            then = Tenure.objects.exclude(since__gt=at).exclude(until__lte=at).filter(key=played[seat.game.key])
            assert list(then.values_list("player", flat=True)) == [seat.player_id], step
    assert (done["undone"] > 0, done["corrected"] > 0) == (True, True)
