"""Two made-up organisers on one platform, with players who play at both."""

import datetime as dt
from dataclasses import replace

from registry.core import clock
from titles.players.sharing import share_ids
from wbfpoints.demo.season import DAY, Season


def share_a_platform(home: Season, away: Season, today: dt.date) -> None:
    visited = replace(away, players=[*home.players[20:32], *away.players[20:32]])
    posted = visited.post(visited.send(visited.approved(visited.notify("Visitors' Pairs", today - 30 * DAY))))
    with clock.pretend(posted.sent_at + DAY):
        reason = "Made up: both clubs play on one platform."
        share_ids(home.secretary, home.organiser, platform="Demo Platform", others=[away.organiser], reason=reason)
    home.organiser.refresh_from_db()
    away.organiser.refresh_from_db()
