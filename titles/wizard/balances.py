"""Opening balances as they stand after any corrections."""

import datetime as dt
from typing import NamedTuple

from titles.wizard.models import Award, Player, latest_openings


class Opening(NamedTuple):
    mp: int
    month: dt.date  # its cut-off


def opening_of(player: Player) -> Opening | None:
    rows = list(player.awards.filter(table__in=Award.OPENINGS).order_by("pk"))
    return Opening(sum(row.mp for row in rows), rows[-1].month) if rows else None


def cut_offs() -> list[dt.date]:
    return list(latest_openings().order_by("month").values_list("month", flat=True).distinct())
