"""An edition's rows and the live list's, and how one list follows from another."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Sequence

from registry.core import bulk
from registry.models import Account, Player
from titles.editions.rows import Row
from titles.models import Standing, YearEnd
from titles.models.editions import LineQuerySet
from titles.rules.scheme import SMALLEST

DAY = dt.timedelta(days=1)


def rows_of(lines: LineQuerySet) -> list[Row]:
    return [Row._make(values) for values in lines.values_list(*Row._fields)]


def live_rows(year_start: dt.date | None) -> list[Row]:
    """Today's holders, or those on the eve of a year start, in the titles list's order. The hidden are among them."""
    everyone = YearEnd.objects.filter(year_start=year_start) if year_start else Standing.objects.all()
    holders = everyone.filter(title__gt=0).order_by("-title", "title_since", "player_id")
    columns = ("player_id", "player__name", "player__country", "player__wbf_number", "title", "title_since")
    return [
        Row._make([*values, balance if balance >= SMALLEST else 0, _dead(died_on, year_start), None])
        for *values, balance, died_on in holders.values_list(*columns, "balance", "player__died_on")
    ]


def _dead(died_on: dt.date | None, year_start: dt.date | None) -> bool:
    return died_on is not None and died_on < (year_start or dt.date.max)


def hidden_among(rows: Iterable[Row]) -> set[int]:
    return {
        number
        for chunk in bulk.chunks(row.player for row in rows)
        for number in Player.objects.filter(pk__in=chunk, hidden=True).values_list("pk", flat=True)
    }


def by_present_player(rows: Sequence[Row]) -> dict[int, list[Row]]:
    """Under the number that each has today. Players who have been linked since share one, highest title first."""
    present: dict[int, int] = {}
    for chunk in bulk.chunks(row.player for row in rows):
        present.update(Account.objects.filter(home__in=chunk).values_list("home", "player"))
    found = defaultdict(list)
    for row in rows:
        found[present[row.player]].append(row)
    return dict(found)


def following(earlier: dict[int, list[Row]], holders: Sequence[Row], year_start: dt.date | None) -> list[Row]:
    """The holders, each with their title in the earlier list, and then those who are gone from it."""
    held = {row.player for row in holders}
    deaths = dict(Player.objects.filter(died_on__isnull=False).values_list("pk", "died_on"))
    stayed = [
        row._replace(title_before=earlier[row.player][0].title if row.player in earlier else 0) for row in holders
    ]
    gone = [
        was._replace(
            title=0,
            title_since=None,
            balance=None,
            deceased=_dead(deaths.get(number), year_start),
            title_before=was.title,
        )
        for number, (was, *_) in earlier.items()
        if number not in held
    ]
    return stayed + gone
