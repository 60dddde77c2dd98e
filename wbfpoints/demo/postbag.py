"""The demo's postbag: a made-up query of each kind, and an event that staff entered for its organiser."""

import datetime as dt
from typing import Any

from registry.core import clock
from registry.events import services as events
from registry.intake.upload import examine
from registry.models import Account, Installation, Player, Query
from registry.models.players import shown
from titles.inbox import queries
from titles.results import submitting as results
from wbfpoints.demo.decisions import fill_decisions
from wbfpoints.demo.season import DAY, HOUR, Season

Kind = Query.Kind
_LETTERS = {
    Kind.MISSING: "I played in the Midweek Pairs three days ago, and see no points for it.",
    Kind.DETAILS: "I have moved, and now play for Portugal.",
    Kind.DEATH: "My partner died last Sunday. Please mark the record.",
    Kind.HIDE: "Please take me off the public lists. I would like to keep my points.",
    Kind.ERASE: "I have stopped playing. Please erase all that you hold about me.",
}


def fill_postbag(season: Season, today: dt.date) -> None:
    details = "The Masterpoint Office (made up for the demo)\n1 Example Street\noffice@example.org"
    queries.set_contact(season.secretary, Installation.get(), details=details)
    players = Player.objects.filter(shown(), died_on=None, accounts__organiser=season.organiser).order_by("pk")
    for (kind, text), player in zip(_LETTERS.items(), players, strict=False):
        _write(kind, text, player)
    twin = Account.objects.filter(player_ref="").earliest("pk")
    _write(Kind.DUPLICATE, "The Ferry Pairs has me without my user name.", twin.player, other=twin.name)
    _entered_by_staff(season, today - 18 * DAY)
    newcomer = Account.objects.get(organiser=season.organiser, player_ref="postbag")
    _write(Kind.MISSING, "I played in the Postbag Pairs, but your search does not find me.", None, about=newcomer.name)
    _write(Kind.OTHER, "When is the next year start?", None)
    fill_decisions(season, today)


def _write(kind: str, text: str, player: Player | None, **more: str) -> None:
    written = {"kind": kind, "name": "Demo Visitor", "email": "visitor@example.org", "text": f"Made up: {text}"}
    queries.send_query(f"demo-{kind}", player, **written, **more)


def _entered_by_staff(season: Season, day: dt.date) -> None:
    """Both came by e-mail in good time, and were entered only after the deadline."""
    staff, organiser = season.secretary, season.organiser
    start = dt.datetime.combine(day, dt.time(19), organiser.zone)
    times: dict[str, Any] = {"starts_at": start, "ends_at": start + 3 * HOUR, "arrived_at": start - 7 * DAY}
    entrants = season.ranking("pairs")
    entrants[-1][0] = entrants[-1][0]._replace(user_name="postbag", name="Demo Newcomer")
    with clock.pretend(clock.now() - HOUR):
        event = events.notify_event(staff, organiser, name="Postbag Pairs", kind="pairs", boards=18, **times)
        events.approve_event(staff, event)
        upload = examine(organiser, "made-up-result.csv", season.table(entrants), event, arrived_at=start + 2 * DAY)
        results.submit_result(staff, upload)
