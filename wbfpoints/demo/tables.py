"""The demo's named table, with a made-up event that it paid and one that is still to come."""

import datetime as dt

from registry.core import clock
from registry.events import services as events
from registry.events import tables
from registry.models import Event, NamedTable
from wbfpoints.demo.season import DAY, HOUR, REASON, Season


def fill_tables(season: Season, today: dt.date) -> None:
    with clock.pretend(clock.now() - 30 * DAY):
        table = tables.add_table(
            season.secretary, name=tables.WBF_NAME, places=tables.WBF_PLACES, smallest_field=40, reason=REASON
        )
        tables.allow_table(season.secretary, table, organiser=season.organiser, reason=REASON)
        played = _approved(season, table, "Amber Masters", today - 12 * DAY)
        _approved(season, table, "Vistula Masters", today + 25 * DAY)
    season.post(season.send(played, data=season.table([[player] for player in season.players])))


def _approved(season: Season, table: NamedTable, name: str, day: dt.date) -> Event:
    start = dt.datetime.combine(day, dt.time(10), season.organiser.zone)
    event = events.notify_event(
        season.person,
        season.organiser,
        name=name,
        kind="individual",
        boards=48,
        starts_at=start,
        ends_at=start + 7 * HOUR,
        named_table=table,
    )
    events.approve_event(season.secretary, event)
    return event
