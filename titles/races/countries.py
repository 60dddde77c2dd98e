"""What each country's public players add up to, and a country's month for its federation."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from registry.core import bulk, clock
from registry.core.cached import until_next_change
from registry.models import Player
from registry.models.players import shown
from registry.scoring.points import two_decimals
from titles.models import YearStart
from titles.public.open_data import WBF_NUMBER, wbf_numbers
from titles.races.periods import Period
from titles.races.ranking import points_won, race
from titles.rules.replay import Title
from titles.rules.scheme import SMALLEST
from titles.standings import histories

MONTH_COLUMNS = (
    *("month", "as_of", "month_ended", "player", "name", "country"),
    *("points", "balance", "title", "deceased", WBF_NUMBER),
)


@dataclass
class CountryTotals:
    """One country's figures. A hidden player is in none of them, or a subtraction would show their points."""

    players: int = 0
    holders: int = 0
    points: int = 0  # in the year's race
    leader: int | None = None  # the first in its ranking
    leading_balance: int = SMALLEST - 1


@until_next_change(most=16)
def country_totals(year: Period, only: str = "") -> dict[str, CountryTotals]:
    """The figures of each country that has a public player, or of `only` one."""
    public = Player.objects.filter(shown())
    public = public.filter(country=only) if only else public.exclude(country="")
    points, deceased = race(year.first, year.last, only).points, histories.deaths()
    found: dict[str, CountryTotals] = {}
    columns = "pk", "country", "standing__balance", "standing__title"
    for player, country, balance, title in public.order_by("pk").values_list(*columns).iterator(5_000):
        if balance is None and player not in points:  # every award of theirs was reversed
            continue
        totals = found.get(country) or found.setdefault(country, CountryTotals())
        totals.players += 1
        totals.holders += bool(title)
        totals.points += points.get(player, 0)
        if (balance or 0) > totals.leading_balance and player not in deceased:
            totals.leader, totals.leading_balance = player, balance
    return found


def month_rows(country: str, month: Period) -> Iterator[list[object]]:
    """The country's public players who had earned by the month's end, or by today, in the order of their numbers."""
    as_of, ended = min(month.last, clock.today()), "yes" if month.has_ended else "no"
    with bulk.snapshot():
        points, deceased, numbers = points_won(month.first, as_of), histories.deaths(as_of), wbf_numbers(country)
        starts: list[dt.date] = list(YearStart.objects.values_list("date", flat=True))
        names = dict(Player.objects.filter(shown(), country=country).order_by("pk").values_list("pk", "name"))
        for players in bulk.chunks(names, histories.PLAYERS_AT_ONCE):
            replayed = histories.replayed(players, starts, as_of)
            for player in players:
                position = replayed[player].position if player in replayed else None
                if position or player in points:
                    balance, title = position[:2] if position else (0, Title.NONE)
                    yield [
                        *(month.query["month"], as_of, ended, player, names[player], country),
                        *(Decimal(two_decimals(amount)) for amount in (points.get(player, 0), balance)),
                        *(Title(title).letters, "yes" if player in deceased else "", numbers.get(player, "")),
                    ]
