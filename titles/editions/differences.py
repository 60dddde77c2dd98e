"""Where the live list differs from an edition."""

import datetime as dt
from typing import NamedTuple

from registry.core import bulk
from registry.core.cached import until_next_change
from titles.editions.reading import by_present_player, hidden_among, live_rows, rows_of
from titles.editions.rows import Row
from titles.models import EditionLine


class Difference(NamedTuple):
    published: Row | None
    live: Row | None

    @property
    def linked(self) -> bool:
        return bool(self.published and self.live and self.published.player != self.live.player)


@until_next_change(most=8)
def differences(edition: int, year_start: dt.date | None) -> list[Difference]:
    """From the list on the eve of `year_start`, or from today's, where points move daily and so are not compared."""
    with bulk.snapshot():
        published = by_present_player(rows_of(EditionLine.objects.filter(edition=edition).holders().public()))
        holders = live_rows(year_start)
        hidden = hidden_among(holders)
    live = {row.player: row for row in holders if row.player not in hidden}

    def stated(row: Row) -> Row:
        return row._replace(wbf_number="", title_before=None, balance=row.balance if year_start else None)

    pairs = [Difference(row, live.get(number)) for number, rows in published.items() for row in rows]
    found = [
        pair for pair in pairs if not (pair.published and pair.live and stated(pair.published) == stated(pair.live))
    ]
    return found + [Difference(None, row) for number, row in live.items() if number not in published]
