"""Retired names, made from what replaced them."""

import datetime as dt
from collections.abc import Sequence

from titles.rules import outlook, sql
from titles.rules.scheme import in_force
from titles.standings import histories

KEPT_PERCENT, SMALLEST_TOTAL, KEEPS_WOTP = in_force().kept_percent, in_force().smallest, outlook.keeps_wotp()
CARRIED, BELOW_WOTP, COUNTED_RUNGS = sql.carried(), sql.below_wotp(), sql.rungs()


def doubtful(players: range, year_starts: Sequence[dt.date]) -> list[int]:
    return [difference.player_id for difference in histories.differences(players, year_starts)]
