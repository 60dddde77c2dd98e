"""The titles list and the rankings, narrowed by the reader's filters."""

import datetime as dt
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

from django.db.models import Count, Exists, F, OuterRef, QuerySet, Subquery

from registry.accounts.search import matching
from registry.core import bulk
from registry.core.cached import until_next_change
from registry.core.nations import nation
from registry.models import Organiser, Player
from registry.models.players import shown
from titles.models import Standing, YearEnd, earning_accounts
from titles.rules.replay import Title
from titles.rules.scheme import SMALLEST
from titles.standings.ranks import Ranks, overall_ranks, ranked
from titles.standings.undated import undated_among

_COLUMNS = ("player_id", "player__name", "player__country", "balance", "title", "title_since", "player__died_on")
_SHOWN = shown("player__", earned=True)


class PublicStanding(NamedTuple):
    """All that a public list may say about a player."""

    rank: int | None
    player: int
    name: str
    country: str
    balance: int  # zero while it is too small to rank
    title: Title
    title_since: dt.date | None
    undated: bool  # held by `title_since`, but won nobody knows when
    deceased: bool
    group_rank: int | None = None  # within the chosen country or organiser

    @property
    def country_name(self) -> str:
        return nation(self.country)


@dataclass(frozen=True)
class Filters:
    """What the reader has narrowed a list to. A country, an organiser or both make a group, with ranks of its own."""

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
    def whole_group(self) -> "Filters":
        return replace(self, q="", title=None)

    @property
    def last_day(self) -> dt.date | None:
        return self.year and self.year - dt.timedelta(days=1)

    @property
    def country_name(self) -> str:
        return nation(self.country)

    def group(self, by_members: bool = False) -> QuerySet[Any]:
        """The standings of the group, or of everyone. The hidden are among them, since they keep their ranks.

        `by_members` reads all of the group first, which suits a small one. Otherwise each player whom the rest of
        the query finds is asked whether they belong, which suits a short list or the top of a large group.
        """
        found = YearEnd.objects.filter(year_start=self.year) if self.year else Standing.objects.all()
        player = OuterRef("player_id")
        if self.country and by_members:
            found = found.filter(player__country=self.country)
        elif self.country:
            found = found.filter(Exists(Player.objects.filter(pk=player, country=self.country)))
        if self.organiser and by_members:
            found = found.filter(player_id__in=earning_accounts().filter(organiser=self.organiser).values("player"))
        elif self.organiser:
            # "+ 0" keeps SQLite on the player's accounts instead of the organiser's whole list.
            accounts = earning_accounts().alias(at=F("organiser_id") + 0).filter(player=player, at=self.organiser.pk)
            # Not EXISTS, which PostgreSQL would turn into a join with all of those accounts.
            found = found.alias(account_at=Subquery(accounts.values("pk")[:1])).filter(account_at__isnull=False)
        return found

    def found(self, by_members: bool = False) -> QuerySet[Any]:
        """The standings of the group that the list shows: the public ones that fit the search and the title."""
        found = self.group(by_members).filter(_SHOWN)
        if self.q:
            found = found.filter(matching(self.q, "player_id", public=True))
        return found.filter(title=self.title, title__gt=0) if self.title else found


class Listing:
    """A list of players that is fetched a slice at a time. Give its `length` if that is known.

    A list that shows no ranks is quicker without them: after a change, the lower ones must all be read again.
    """

    at_once = bulk.CHUNK

    def __init__(
        self, found: QuerySet[Any], year: dt.date | None = None, length: int | None = None, *, with_ranks: bool = True
    ) -> None:
        self.values, self.year, self.length = found.values_list(*_COLUMNS, named=True), year, length
        self.ranks = overall_ranks(year) if with_ranks else None

    def __len__(self) -> int:
        if self.length is None:
            self.length = self.values.count()
        return self.length

    def __getitem__(self, part: slice) -> list[PublicStanding]:
        return self.listed(self.values[part])

    def __iter__(self) -> Iterator[PublicStanding]:
        for rows in bulk.chunks(self.values.iterator(self.at_once), self.at_once):
            yield from self.listed(rows)

    def listed(self, rows: Iterable[Any]) -> list[PublicStanding]:
        rows, found = list(rows), []
        undated = undated_among((row.player_id, row.title, row.title_since) for row in rows)
        for player, name, country, balance, title, since, died_on in rows:
            deceased = died_on is not None and died_on < (self.year or dt.date.max)
            rank = self.ranks.rank(balance) if self.ranks and not deceased else None
            counted = balance if balance >= SMALLEST else 0
            found.append(
                PublicStanding(rank, player, name, country, counted, Title(title), since, player in undated, deceased)
            )
        return found


class NewTitles(Listing):
    """Title holders, without those whose title is undated. It reads only as far as it is asked."""

    at_once = 100

    def __iter__(self) -> Iterator[PublicStanding]:
        return (row for row in super().__iter__() if not row.undated)

    def __len__(self) -> int:
        if self.length is None:
            titles = list(self.values.order_by().values_list("player_id", "title", "title_since"))
            self.length = len(titles) - len(undated_among(titles))
        return self.length

    def __getitem__(self, part: slice) -> list[PublicStanding]:
        return list(islice(self, part.start, part.stop))


class WholeRanking(Listing):
    """Everyone's ranking. A hidden player keeps their rank, and leaves a gap in its page.

    A page starts at its balance instead of counting down from the top, so the last is as quick as the first.
    """

    def __init__(self, filters: Filters) -> None:
        self.everyone, self.overall = ranked(filters.group(), filters.year), overall_ranks(filters.year)
        super().__init__(self.everyone.filter(_SHOWN), filters.year, self.overall.players)

    def __getitem__(self, part: slice) -> list[PublicStanding]:
        first, last, _ = part.indices(len(self))
        if first >= last:
            return []
        balance, before = self.overall.locate(first)
        page = self.everyone.filter(balance__lte=balance)[before : before + last - first]
        # Sorted here, or SQLite would walk a past year's whole list to have these in order.
        found = self.values.filter(player__in=page.values("player")).order_by()
        return sorted(self.listed(found), key=lambda listed: (listed.rank, listed.player))


class NarrowedRanking(Listing):
    """The ranked players whom the filters find. A whole group's pages start at their balances, as everyone's do."""

    def __init__(self, filters: Filters) -> None:
        found = ranked(filters.found(_is_small_group(filters)), filters.year)
        self.public = None if filters.q or filters.title else _group_ranks(filters).public
        super().__init__(found, filters.year, self.public.players if self.public else _ranked_count(filters))

    def __getitem__(self, part: slice) -> list[PublicStanding]:
        if not self.public:
            return super().__getitem__(part)
        first, last, _ = part.indices(len(self))
        balance, before = self.public.locate(first)
        return self.listed(self.values.filter(balance__lte=balance)[before : before + max(last - first, 0)])


class GroupRanking(NarrowedRanking):
    """A country's or an organiser's ranking, with each player's rank within it."""

    def __init__(self, filters: Filters) -> None:
        super().__init__(filters)
        self.within = _group_ranks(filters.whole_group).everyone

    def __getitem__(self, part: slice) -> list[PublicStanding]:
        return [row._replace(group_rank=self.within.rank(row.balance)) for row in super().__getitem__(part)]


class _GroupRanks(NamedTuple):
    everyone: Ranks  # the hidden keep their ranks
    public: Ranks  # for finding a page


@until_next_change(most=16)
def _group_ranks(group: Filters) -> _GroupRanks:
    balances = ranked(group.group(by_members=True), group.year).order_by("-balance").values_list("balance")
    counts = list(balances.annotate(Count("player"), public=Count("player", filter=_SHOWN)))
    return _GroupRanks(Ranks(row[:2] for row in counts), Ranks(row[::2] for row in counts))


@until_next_change(most=64)
def _ranked_count(filters: Filters) -> int:
    return ranked(filters.found(by_members=not filters.q), filters.year).count()


def _is_small_group(filters: Filters) -> bool:
    """Whether it has under a tenth of all ranked players."""
    members = _group_ranks(filters.whole_group).everyone if filters.is_group else None
    return members is not None and 10 * members.players < overall_ranks(filters.year).players


def rankings(filters: Filters) -> Listing:
    """The players who have a rank, best first."""
    return NarrowedRanking(filters) if filters.narrows else WholeRanking(filters)


def holders(filters: Filters, length: int | None = None, *, with_ranks: bool = True) -> Listing:
    """The title holders: highest title first, and within a title in the order in which it was won."""
    found = filters.found().filter(title__gt=0).order_by("-title", "title_since", "player_id")
    return Listing(found, filters.year, length, with_ranks=with_ranks)


@until_next_change(most=64)
def holder_counts(filters: Filters) -> dict[int, int]:
    """How many hold each title."""
    return dict(filters.found().filter(title__gt=0).values_list("title").annotate(Count("player")).order_by())


def newest(filters: Filters | None = None) -> Listing:
    """The title holders, latest first. An undated title is not new."""
    found = (filters or Filters()).found().filter(title__gt=0)
    return NewTitles(found.order_by("-title_since", "-title", "player_id"), with_ranks=False)


def countries_with_players() -> set[str]:
    """The countries of the public players who have a standing."""
    # Raw, to take one step through the index for each country. DISTINCT would read every player.
    steps = """
        WITH RECURSIVE found (code) AS (
            SELECT CAST('' AS TEXT) UNION ALL SELECT (
                SELECT CAST(p.country AS TEXT) FROM registry_player p JOIN titles_standing s ON s.player_id = p.id
                WHERE p.country > code AND NOT p.hidden ORDER BY p.country LIMIT 1
            ) FROM found WHERE code IS NOT NULL
        ) SELECT code FROM found WHERE code > ''
    """
    return {code for (code,) in bulk.fetch(steps)}
