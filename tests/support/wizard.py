from tests.support.commands import call
from tests.support.installation import rows
from tests.support.world import day
from titles.wizard.services import games

MARCH, APRIL = day("2026-03-01"), day("2026-04-01")
USUAL = {"qualifying_games": 40, "ranked_games": 40, "tie_rounding": "up", "time_zone": "UTC", "awards": True}


def games_table(order, count=40, on="2026-03-10", kind="regular", prefix="g"):
    """`count` made-up games that all finish in `order`, such as "ann bob cy"."""
    seats = list(enumerate(order.split(), 1))
    lines = [f"{prefix}{n},{on}T12:00Z,{kind},{name},{place}\n" for n in range(count) for place, name in seats]
    return ("game,played_at,kind,player,place\n" + "".join(lines)).encode()


def record(world, *args, **kwargs):
    return games.record_file(world.secretary, data=games_table(*args, **kwargs))


def standings():
    return {row["player"]: int(row["master_points"]) for row in rows(call("wizard_standings")[0])}
