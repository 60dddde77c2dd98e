"""The titles list and the rankings, narrowed by the reader's filters."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from django.db.models import Count, Exists, F, OuterRef, QuerySet, Subquery

from registry.accounts.search import matching
from registry.core.cached import until_next_change
from registry.core.nations import nation
from registry.models import Organiser, Player
from registry.models.players import shown
from titles.models import Standing, YearEnd, earning_accounts
from titles.rules.replay import Title
from titles.rules.scheme import SMALLEST
from titles.standings.ranks import Ranks, overall_ranks
from titles.standings.rolls import Roll, roll

_COLUMNS = ("player_id", "player__name", "player__country", "balance", "title", "title_since", "player__died_on")


class Row(NamedTuple):
    """All that a public list may say about a player."""

    rank: int | None
    player: int
    name: str
    country: str
    balance: int  # zero while it is too small to rank
    title: Title
    title_since: dt.date | None
    group_rank: int | None = None  # within the chosen country or organiser
    deceased: bool = False

    @property
    def country_name(self) -> str:
        return nation(self.country)


@dataclass(frozen=True)
class Filters:
    q: str = ""
    country: str = ""
    organiser: Organiser | None = None
    year: dt.date | None = None  # a year start: the lists as they stood on its eve
    title: int | None = None

    @property
    def narrows(self) -> bool:
        return bool(self.q or self.country or self.organiser or self.title)

    @property
    def is_group(self) -> bool:
        return bool(self.country or self.organiser)

    @property
    def last_day(self) -> dt.date | None:
        return self.year and self.year - dt.timedelta(days=1)

    @property
    def country_name(self) -> str:
        return nation(self.country)

    def everyone(self) -> QuerySet[Any]:
        return YearEnd.objects.filter(year_start=self.year) if self.year else Standing.objects.all()

    def group(self) -> QuerySet[Any]:
        found = self.everyone()
        if self.country:
            found = found.filter(player__country=self.country)
        if self.organiser:
            found = found.filter(player_id__in=earning_accounts().filter(organiser=self.organiser).values("player"))
        return found

    def sifted(self) -> QuerySet[Any]:
        """The group too, but asked of each player whom the rest of the query finds, so that its size costs nothing."""
        found, player = self.everyone(), OuterRef("player_id")
        if self.country:
            found = found.filter(Exists(Player.objects.filter(pk=player, country=self.country)))
        if self.organiser:
            # "+ 0" keeps SQLite on the player's accounts instead of the organiser's whole list.
            accounts = earning_accounts().alias(at=F("organiser_id") + 0).filter(player=player, at=self.organiser.pk)
            # Not EXISTS, which PostgreSQL would turn into a join with all of those accounts.
            found = found.alias(account_at=Subquery(accounts.values("pk")[:1])).filter(account_at__isnull=False)
        return found

    def found(self) -> QuerySet[Any]:
        found = self.sifted().filter(shown("player__"))
        if self.q:
            found = found.filter(matching(self.q, "player_id", public=True))
        return found.filter(title=self.title, title__gt=0) if self.title else found


class Listing:
    """Rows that are fetched a slice at a time."""

    def __init__(self, found: QuerySet[Any], year: dt.date | None = None, group: Ranks | Roll | None = None) -> None:
        self.found, self.ladder, self.group, self.year = found, overall_ranks(year), group, year
        self.known_count: int | None = None

    def __len__(self) -> int:
        if self.known_count is None:
            self.known_count = self.found.count()
        return self.known_count

    def __getitem__(self, part: slice) -> list[Row]:
        return [self._row(*values) for values in self.found.values_list(*_COLUMNS)[part]]

    def __iter__(self) -> Iterator[Row]:
        return (self._row(*values) for values in self.found.values_list(*_COLUMNS).iterator(5_000))

    def _row(
        self,
        player: int,
        name: str,
        country: str,
        balance: int,
        title: int,
        since: dt.date | None,
        died_on: dt.date | None,
    ) -> Row:
        deceased = died_on is not None and died_on < (self.year or dt.date.max)
        counted = balance if balance >= SMALLEST else 0
        return Row(
            None if deceased else self.ladder.rank(balance),
            player,
            name,
            country,
            counted,
            Title(title),
            since,
            self.group.rank(balance) if self.group else None,
            deceased,
        )


class WholeRanking(Listing):
    """Starts each page at its balance instead of counting down from the top, so the last is as quick as the first.

    A hidden player keeps their rank, and leaves a gap in its page.
    """

    def __init__(self, filters: Filters) -> None:
        super().__init__(_ranked(filters.found(), filters.year), filters.year)
        self.filters = filters

    def __len__(self) -> int:
        return self.ladder.players

    def __getitem__(self, part: slice) -> list[Row]:
        first, last, _ = part.indices(len(self))
        if first >= last:
            return []
        balance, before = self.ladder.locate(first)
        page = _ranked(self.filters.everyone(), self.year).filter(balance__lte=balance)[before : before + last - first]
        # Sorted here, or SQLite would walk a past year's whole list to have these in order.
        rows = self.filters.found().filter(player__in=page.values("player")).values_list(*_COLUMNS)
        return sorted((self._row(*values) for values in rows), key=lambda row: (row.rank, row.player))


class GroupRanking(Listing):
    """Takes each page's players from the group's roll."""

    def __init__(self, filters: Filters, members: Roll) -> None:
        super().__init__(_ranked(filters.group().filter(shown("player__")), filters.year), filters.year, members)
        self.filters, self.members, self.known_count = filters, members, len(members.shown)

    def __getitem__(self, part: slice) -> list[Row]:
        rows = self.filters.found().filter(player__in=self.members.players(part)).values_list(*_COLUMNS)
        return sorted((self._row(*values) for values in rows), key=lambda row: (-row.balance, row.player))


def _ranked(found: QuerySet[Any], year: dt.date | None) -> QuerySet[Any]:
    deceased = Player.objects.filter(died_on__isnull=False, died_on__lt=year or dt.date.max)
    return found.filter(balance__gte=SMALLEST).exclude(player__in=deceased).order_by("-balance", "player_id")


def rankings(filters: Filters) -> Listing:
    if not filters.narrows:
        return WholeRanking(filters)
    found = _ranked(filters.found(), filters.year)
    if not filters.is_group:
        return Listing(found, filters.year)
    group = replace(filters, q="", title=None)
    members = roll(group, _ranked(group.group(), group.year), _ranked(group.sifted(), group.year))
    return GroupRanking(group, members) if filters == group else Listing(found, filters.year, members)


def holders(filters: Filters, count: int | None = None) -> Listing:
    """Highest title first; within a title, in the order in which it was won."""
    listing = Listing(filters.found().filter(title__gt=0).order_by("-title", "title_since", "player_id"), filters.year)
    listing.known_count = count
    return listing


@until_next_change(most=64)
def holder_counts(filters: Filters) -> dict[int, int]:
    return dict(filters.found().filter(title__gt=0).values_list("title").annotate(Count("player")).order_by())


def newest() -> Listing:
    return Listing(Filters().found().filter(title__gt=0).order_by("-title_since", "-title", "player_id"))
