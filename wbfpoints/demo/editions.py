import datetime as dt

from registry.core import clock
from registry.core.changes import Actor
from registry.models import Player
from titles.editions import publishing
from titles.players.services import edit_player
from wbfpoints.demo.season import DAY


def publish_when_offered(secretary: Actor, day: dt.date) -> None:
    """Some three weeks after a year start, when the year's last results are in."""
    start = publishing.awaiting_edition()
    if start is None or not day - 28 * DAY < start <= day - 21 * DAY:
        return
    with clock.pretend(dt.datetime.combine(day, dt.time(), dt.UTC)):
        for master in Player.objects.filter(standing__title__gt=1, wbf_number=""):
            details = {"name": master.name, "country": master.country, "wbf_number": f"DEMO-{master.pk}"}
            edit_player(secretary, master, **details, reason="Made up for the demo")
        publishing.publish_edition(secretary, year_start=start, seen=publishing.draft(start).fingerprint)
