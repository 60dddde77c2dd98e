"""The holders in an edition or in the live list, and how two lists compare."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from registry.core import bulk
from registry.core.cached import until_next_change
from registry.models import Account, Player
from registry.scoring.countries import COUNTRIES
from titles.models import EditionLine, Standing, YearEnd
from titles.models.editions import EditionLineQuerySet
from titles.rules.replay import TITLES, Title
from titles.rules.scheme import SMALLEST
from titles.standings.undated import undated_among


class Move(StrEnum):
    """How a title has changed since the edition before."""

    NEW = "new"
    PROMOTED = "promoted"
    LOWERED = "lowered"
    GONE = "gone"


class TitleHolder(NamedTuple):
    """A title holder as a list states them. One without a title is gone since the edition before."""

    player: int
    name: str
    country: str
    wbf_number: str
    title: int
    title_since: dt.date | None
    balance: int | None
    deceased: bool
    title_before: int | None = None
    undated: bool = False

    @property
    def country_name(self) -> str:
        return COUNTRIES.get(self.country, self.country)

    @property
    def held(self) -> Title:
        return Title(self.title)

    @property
    def held_before(self) -> Title:
        return Title(self.title_before or 0)

    @property
    def move(self) -> Move | None:
        if self.title_before is None or self.title_before == self.title:
            return None
        if not self.title:
            return Move.GONE
        if not self.title_before:
            return Move.NEW
        return Move.PROMOTED if self.title > self.title_before else Move.LOWERED


def by_title(rows: Iterable[TitleHolder]) -> dict[Title, list[TitleHolder]]:
    """The holders of each title, highest title first. Every title is there, even with none."""
    found: dict[Title, list[TitleHolder]] = {title: [] for title in reversed(TITLES)}
    for row in rows:
        if row.title:
            found[row.held].append(row)
    return found


def by_move(rows: Iterable[TitleHolder]) -> dict[Move, list[TitleHolder]]:
    found: dict[Move, list[TitleHolder]] = {move: [] for move in Move}
    for row in rows:
        if move := row.move:
            found[move].append(row)
    return found


DAY = dt.timedelta(days=1)


def holders_in(lines: EditionLineQuerySet) -> list[TitleHolder]:
    return [TitleHolder._make(values) for values in lines.values_list(*TitleHolder._fields)]


def live_holders(year_start: dt.date | None) -> list[TitleHolder]:
    """Today's holders, or those on the eve of a year start, in the titles list's order. The hidden are among them."""
    everyone = YearEnd.objects.filter(year_start=year_start) if year_start else Standing.objects.all()
    holders = everyone.filter(title__gt=0).order_by("-title", "title_since", "player_id")
    columns = ("player_id", "player__name", "player__country", "player__wbf_number", "title", "title_since")
    rows = [
        TitleHolder._make([*values, balance if balance >= SMALLEST else 0, _dead(died_on, year_start), None, False])
        for *values, balance, died_on in holders.values_list(*columns, "balance", "player__died_on")
    ]
    undated = undated_among((row.player, row.title, row.title_since) for row in rows)
    return [row._replace(undated=True) if row.player in undated else row for row in rows]


def _dead(died_on: dt.date | None, year_start: dt.date | None) -> bool:
    return died_on is not None and died_on < (year_start or dt.date.max)


def hidden_among(rows: Iterable[TitleHolder]) -> set[int]:
    """The numbers of those who are hidden or erased today."""
    return {
        number
        for chunk in bulk.chunks(row.player for row in rows)
        for number in Player.objects.filter(pk__in=chunk, hidden=True).values_list("pk", flat=True)
    }


def by_present_player(rows: Sequence[TitleHolder]) -> dict[int, list[TitleHolder]]:
    """The holders by the number that each has today. Those who were linked since share one, highest title first."""
    present: dict[int, int] = {}
    for chunk in bulk.chunks(row.player for row in rows):
        present.update(Account.objects.filter(home__in=chunk).values_list("home", "player"))
    found = defaultdict(list)
    for row in rows:
        found[present[row.player]].append(row)
    return dict(found)


def with_moves_since(
    earlier: dict[int, list[TitleHolder]], holders: Sequence[TitleHolder], year_start: dt.date | None
) -> list[TitleHolder]:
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
            undated=False,
            balance=None,
            deceased=_dead(deaths.get(number), year_start),
            title_before=was.title,
        )
        for number, (was, *_) in earlier.items()
        if number not in held
    ]
    return stayed + gone


class HolderDifference(NamedTuple):
    """A holder who is not the same in an edition and in the live list, or is in only one of them."""

    published: TitleHolder | None
    live: TitleHolder | None

    @property
    def linked(self) -> bool:
        return bool(self.published and self.live and self.published.player != self.live.player)


@until_next_change(most=8)
def differences(edition: int, year_start: dt.date | None) -> list[HolderDifference]:
    """Where an edition differs from the list on the eve of `year_start`, or from today's.

    Today's points move daily, and so are not compared.
    """
    with bulk.snapshot():
        published = by_present_player(holders_in(EditionLine.objects.filter(edition=edition).holders().public()))
        holders = live_holders(year_start)
        hidden = hidden_among(holders)
    live = {row.player: row for row in holders if row.player not in hidden}

    def stated(row: TitleHolder) -> TitleHolder:
        return row._replace(wbf_number="", title_before=None, balance=row.balance if year_start else None)

    pairs = [HolderDifference(row, live.get(number)) for number, rows in published.items() for row in rows]
    found = [
        pair for pair in pairs if not (pair.published and pair.live and stated(pair.published) == stated(pair.live))
    ]
    return found + [HolderDifference(None, row) for number, row in live.items() if number not in published]
