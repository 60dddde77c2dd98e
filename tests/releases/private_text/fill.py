"""Made the two backups beside it, in each release's own checkout: `first` in 7ab1825, then `second` in 667e5f5.

Each text says whom its form named as readers: "private", or "told" for the organiser.
"""

import datetime as dt
import tempfile
from importlib import import_module
from pathlib import Path

from registry.services import events, organisers, results, series
from titles.services import corrections, players, posting

from registry.models import Event, Organiser, Person, Player, Submission
from tests.support.commands import call
from tests.support.world import HOUR, NOW, World, clock, day, table


def number(staff, player, wbf_number):
    players.edit_player(staff, player, name=player.name, country="POL", wbf_number=wbf_number, reason="Asked")


def first():
    with clock.pretend(NOW), tempfile.TemporaryDirectory() as folder:
        world = World()
        staff = world.secretary

        def post(on, entrants, reason=""):
            event = world.notify(on)
            return world.approve(world.send(event, table(*entrants), at=event.ends_at + HOUR), reason)

        events.approve_event(staff, world.notify(approved=False), reason="private event")
        events.approve_event(staff, world.notify(approved=False, table=[40]), standard_table=True, reason="told table")
        events.approve_event(staff, world.notify(approved=False, name="Changed later"), reason="private at first")
        events.decline_event(staff, world.notify(approved=False), reason="told declined")
        series.approve_series(staff, world.series(approved=False, weekdays=[2]), reason="private series")
        post("2026-01-05", ("a b", "c d"), "private approval")
        results.return_result(staff, world.send(world.notify(), table("a c", "b d")), reason="told returned")
        corrections.withdraw_posted(staff, post("2026-01-06", ("w x", "y z")), reason="told withdrawn")
        post("2026-02-01", ("cheat e", "f g")), post("2026-02-02", ("cheat f", "e g"))
        corrections.disqualify_entrant(staff, post("2026-02-03", ("h i", "j k")), entrant=0, reason="told entrant")
        span = {"first_day": day("2026-02-01"), "last_day": day("2026-02-28")}
        corrections.disqualify_player(staff, world.player("cheat"), reason="private ban", **span)
        post("2026-03-02", ("l m", "n o", "p q", "r s", "t u"))
        world.change_rules("2026-03-01", twelve=False, eighteen=False)
        corrections.recalculate(staff, first_day=day("2026-03-01"), reason="private recalculation")
        loaded = Path(folder, "old.csv")
        loaded.write_bytes(table("a d", "b c", event="Old", end_date="2025-12-01", kind="pairs", boards=18))
        call("import_results", "--organiser", "ONE", "--reason", "private load", loaded)
        world.give("master", 700, "2025-11-01")
        number(staff, world.player("master"), "770011")
        world.send(world.notify(), table("v w", "x y"))
        organisers.suspend(staff, world.organiser, day=day("2026-07-01"), reason="private suspension")
    with clock.pretend(NOW + HOUR):
        import_module("registry.chasing.decisions").tell_organisers()  # the mail is not sent yet


def second():
    from registry.core.changes import Actor
    from titles.editions import publishing

    staff = Actor.of(Person.objects.get(role="secretary").user)
    with clock.pretend(NOW + 2 * HOUR):
        posting.approve_result(staff, Submission.objects.get(status="waiting"), reason="told approval")
        events.cancel_event(staff, Event.objects.get(name="Changed later"), reason="told cancelled")
        span = {"first_day": dt.date(2026, 1, 5), "last_day": dt.date(2026, 1, 5)}
        banned = Organiser.objects.get().accounts.get(player_ref="a").player
        corrections.disqualify_player(staff, banned, reason="private second ban", message="told ban", **span)
        publishing.publish_edition(staff, year_start=None, seen=publishing.draft(None).fingerprint)
        number(staff, Player.objects.get(wbf_number="770011"), "")
        number(staff, banned, "770022")
