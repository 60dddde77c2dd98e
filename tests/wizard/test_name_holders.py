import datetime as dt
import random
from collections import Counter
from contextlib import suppress

import pytest
from django.core.management import CommandError

from registry.core.refusal import Refusal
from tests.support.commands import call
from tests.support.wizard import MARCH, correct, record, rename, standings, undo
from tests.support.world import day
from titles.wizard import months, names, renames
from titles.wizard.models import Seat, Tenure, known_as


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


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_whatever_staff_do_each_game_stays_with_the_one_holder_of_its_name(world, seed):
    chance, played, done = random.Random(seed), {}, Counter()
    for step in range(120):
        name, on = chance.choice("abcdefg"), MARCH + dt.timedelta(days=chance.randrange(12))
        player = chance.choice([*known_as().exclude(name__in=("bob", "cy")).order_by("pk")] or [None])
        with suppress(Refusal):
            if step % 15 == 0:
                record(world, f"{name} bob cy", count=1, on=str(on), prefix=f"{step}-")
                played[f"{step}-0"] = name
            elif not (entered := player.renames()) or chance.random() < 0.1:
                renames.rename(world.secretary, player, name=name, day=on, take_over=True, reason="Told late")
            elif chance.random() < 0.1:
                done["undone"] += bool(undo(world, player))
            else:
                which = chance.randrange(len(entered))
                done["corrected"] += bool(correct(world, player, chance.choice([name, entered[which].name]), on, which))
        for seat in Seat.objects.filter(place=1).select_related("game"):
            at = seat.game.played_at
            then = Tenure.objects.exclude(since__gt=at).exclude(until__lte=at).filter(key=played[seat.game.key])
            assert list(then.values_list("player", flat=True)) == [seat.player_id], step
    assert (done["undone"] > 0, done["corrected"] > 0) == (True, True)
