"""Retired names, made from what replaced them."""

import datetime as dt
from collections.abc import Sequence

from titles.rules import outlook, sql
from titles.rules.replay import DIED
from titles.rules.scheme import REGULATION, SMALLEST
from titles.standings import histories

KEPT_PERCENT, SMALLEST_TOTAL, KEEPS_WOTP = REGULATION.kept_percent, SMALLEST, outlook.keeps_wotp()
CARRIED, BELOW_WOTP, COUNTED_RUNGS = sql.carried(REGULATION), sql.below_wotp(REGULATION), sql.rungs()
STAYS = "Awards that are already posted stay as they are, unless you then ask for a recalculation."


def doubtful(players: range, year_starts: Sequence[dt.date]) -> list[int]:
    return [difference.player_id for difference in histories.differences(players, year_starts)]


def granted(players: Sequence[int]) -> list[tuple[int, dt.date, int]]:
    return [ruling for ruling in histories.rulings(players) if ruling[2] != DIED]
