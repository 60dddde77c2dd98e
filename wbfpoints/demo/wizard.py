"""Made-up Wizard games, through the real services."""

import datetime as dt
import random

from registry.core import clock
from registry.core.changes import Actor
from titles.wizard import games, months, names, openings, renames
from titles.wizard.models import stored_calendar
from titles.wizard.rules import following, preceding

_NAMES = [
    f"{first}{last}"
    for first in ("Misty", "Lucky", "Sly", "Bold", "Quiet")
    for last in ("Jester", "Trump", "Owl", "Bidder", "Elf")
]
_OPENING = (5_140, 3_320, 2_080, 1_610, 1_490, 1_040, 720, 495, 470, 310, 120)


def fill_wizard(staff: Actor) -> None:
    chance, calendar, now = random.Random(1984), stored_calendar(), clock.now()
    month = running = calendar.month_of(now)
    for _ in range(4):
        month = preceding(month)
    balances = "player,master_points\n" + "".join(f"{name},{mp}\n" for name, mp in zip(_NAMES, _OPENING, strict=False))
    openings.take_over(staff, data=balances.encode(), cut_off=month, reason="Made-up balances for the demo")
    while month <= running:
        start, end = calendar.midnight(month), min(now, calendar.midnight(following(month)))
        games.record_file(staff, data=_table(chance, f"{month:%y%m}", start, end, 300))
        if month < running:
            months.close_month(staff, month)
        month = following(month)
    last = preceding(running)
    games.record_file(staff, data=_table(chance, "late", calendar.midnight(last), calendar.midnight(running), 8))
    first_game = "".join(
        f"first,{last}T12:00Z,regular,{name},{n}\n" for n, name in enumerate([*_NAMES[:2], "Apprentice"], 1)
    )
    games.record_file(staff, data=f"game,played_at,kind,player,place\n{first_game}".encode())
    renames.rename(staff, names.holder_of("Apprentice"), name="Journeyman", day=running, reason="Made up for the demo")


def _table(chance: random.Random, prefix: str, start: dt.datetime, end: dt.datetime, count: int) -> bytes:
    lines = ["game,played_at,kind,player,place"]
    for number in range(count):
        moment, kind = start + (end - start) * chance.random(), "tournament" if number % 12 == 11 else "regular"
        # Those early in the list play more often, and better.
        keen = sorted(_NAMES, key=lambda name: _NAMES.index(name) + chance.gauss(0, 22))[: chance.randint(3, 6)]
        keen.sort(key=lambda name: _NAMES.index(name) + chance.gauss(0, 25))
        lines += [f"{prefix}-{number},{moment:%Y-%m-%dT%H:%M:%SZ},{kind},{name},{n}" for n, name in enumerate(keen, 1)]
    return "\n".join(lines).encode()
