from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.commands import call
from tests.support.installation import rows
from tests.support.world import day
from titles.wizard import games, names, renames

MARCH, APRIL = day("2026-03-01"), day("2026-04-01")
USUAL = {"qualifying_games": 40, "ranked_games": 40, "tie_rounding": "up", "time_zone": "UTC", "awards": True}


def games_table(order, count=40, on="2026-03-10", kind="regular", prefix="g", at="12:00"):
    """`count` made-up games that all finish in `order`, such as "ann bob cy"."""
    seats = list(enumerate(order.split(), 1))
    lines = [f"{prefix}{n},{on}T{at}Z,{kind},{name},{place}\n" for n in range(count) for place, name in seats]
    return ("game,played_at,kind,player,place\n" + "".join(lines)).encode()


def record(world, *args, **kwargs):
    return games.record_file(world.secretary, data=games_table(*args, **kwargs))


def standings():
    return {row["player"]: int(row["master_points"]) for row in rows(call("wizard_standings")[0])}


def wizard_desk(world):
    return world.client(world.join("wizard@example.org", role="wizard"))


def preview(desk, url, data=None, **typed):
    """Fills in the form as it is shown, and presses Show the effect."""
    shown = {field.name: field.value() for field in desk.get(url).context["form"]}
    values = {name: value for name, value in shown.items() if value not in (None, False)} | {"reason": "Told late"}
    return desk.post(url, values | typed | ({"file": SimpleUploadedFile("made-up.csv", data)} if data else {}))


def confirm(desk, page):
    values = {name: value for name, value in page.context["form"].data.items() if name != "file"}
    url = page.wsgi_request.get_full_path()
    return desk.post(url, values | {"confirm": "", "previewed": page.context["previewed"]}, follow=True)


def rename(world, old, new, on, **more):
    renames.rename(world.secretary, player := names.holder_of(old), name=new, day=on, **more)
    return player


def correct(world, player, name, on, which=-1, **more):
    chosen = player.renames()[which]
    return renames.correct_rename(world.secretary, player, rename=chosen, name=name, day=on, reason="Wrong", **more)


def undo(world, player, which=-1):
    return renames.undo_rename(world.secretary, player, rename=player.renames()[which], reason="Wrong")
