"""Counts the posted results that end in a span, in one pass over their seats and their awards.

Only the version in force is read, and accounts lead to today's players, so corrections and links need no upkeep.
SQL lists each result's people, and sets count them: `COUNT(DISTINCT)` took longer for one grouping than this for all.
"""

import datetime as dt
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from django.db.models import Aggregate, BooleanField, Exists, JSONField, Max, Model, OuterRef
from django.db.models.expressions import RawSQL

from registry.core import bulk
from registry.core.cached import until_next_change
from registry.models import Account, Player, Seat, Spelling, Submission
from titles.models import Entry, Nation
from titles.reports.spans import Span

# Beside the countries' codes and the zones' numbers. Only those who earn are counted in a country.
NO_COUNTRY, NO_RECORD, NO_ZONE = "", "no record", "no zone"

_RESULTS_AT_ONCE = 1_000

T = TypeVar("T")


class Figures(NamedTuple):
    """What a report counts for a span, or for one group within it."""

    events: int = 0
    players: int = 0
    earners: int = 0
    points: int = 0  # hundredths


class Counted(NamedTuple):
    """A span's figures, in all and by group."""

    whole: Figures
    organisers: dict[int, Figures]
    months: dict[dt.date, Figures]  # by the first of the month
    # Their events are those in which one of their players played.
    countries: dict[str, Figures]
    zones: dict[int | str, Figures]


class _Result(NamedTuple):
    pk: int
    source: int
    has_own_seats: bool  # few have: the rest need only their file's


@dataclass
class _Tally:
    """The results and players that are counted so far in one group, such as a month or a country."""

    results: set[int] = field(default_factory=set)
    players: set[int] = field(default_factory=set)
    earners: set[int] = field(default_factory=set)
    points: int = 0

    def add(self, other: "_Tally") -> None:
        self.results |= other.results
        self.players |= other.players
        self.earners |= other.earners
        self.points += other.points

    def figures(self) -> Figures:
        return Figures(len(self.results), len(self.players), len(self.earners), self.points)


def count(span: Span, organiser: int | None = None) -> Counted:
    """The figures of one organiser's results, or of all. Call it inside a snapshot."""
    posted = Submission.objects.posted().filter(end_date__range=span)
    if organiser is not None:
        posted = posted.filter(event__organiser=organiser)
    own_seats = Exists(Seat.objects.filter(version=OuterRef("pk")))
    by_month: dict[dt.date, dict[int, list[_Result]]] = defaultdict(lambda: defaultdict(list))
    columns = ("end_date", "event__organiser", "pk", "source", own_seats)
    for day, by, *result in posted.values_list(*columns).order_by("pk"):
        by_month[day.replace(day=1)][by].append(_Result(*result))

    people, whole, months = _people(organiser), _Tally(), {}
    organisers, countries = defaultdict[int, _Tally](_Tally), defaultdict[str, _Tally](_Tally)
    for month, by_organiser in by_month.items():
        of_month = _Tally()
        for by, results in by_organiser.items():
            for some in bulk.chunks(results, _RESULTS_AT_ONCE):
                tally = _tally(some, people, countries)
                of_month.add(tally)
                organisers[by].add(tally)
        months[month] = of_month.figures()
    for tally in organisers.values():
        whole.add(tally)
    for player in whole.players:
        countries[people.country_by_player[player]].players.add(player)
    for tally in countries.values():
        tally.earners = tally.players & whole.earners

    zone_of = {NO_COUNTRY: NO_COUNTRY, NO_RECORD: NO_RECORD, **dict(Nation.objects.values_list("code", "zone"))}
    zones = defaultdict[Any, _Tally](_Tally)
    for country, tally in countries.items():
        zones[zone_of.get(country, NO_ZONE)].add(tally)
    return Counted(whole.figures(), _figures(organisers), months, _figures(countries), _figures(zones))


def _figures(tallies: Mapping[Any, _Tally]) -> dict[Any, Figures]:
    return {key: tally.figures() for key, tally in tallies.items()}


class _People(NamedTuple):
    """Whom each spelling and each account stands for. In lists by key, which are read far faster than dicts."""

    by_spelling: list[int]
    by_account: list[int]
    country_by_spelling: list[str]
    country_by_player: list[str]


def _by_key(model: type[Model], blank: T) -> list[T]:
    return [blank] * (model._default_manager.aggregate(last=Max("pk", default=0))["last"] + 1)


@until_next_change(1)  # a report counts two spans
def _people(organiser: int | None) -> _People:
    people = _People(
        by_spelling=_by_key(Spelling, 0),
        by_account=_by_key(Account, 0),
        country_by_spelling=_by_key(Spelling, NO_RECORD),
        country_by_player=_by_key(Player, NO_RECORD),
    )
    accounts = Account.objects.all() if organiser is None else Account.objects.filter(organiser=organiser)
    columns = ("pk", "spellings", "player", "player__country", "player__standing")
    for account, spelling, player, country, earned in accounts.values_list(*columns).order_by().iterator():
        people.by_account[account] = player
        people.country_by_player[player] = country = sys.intern(country) if earned else NO_RECORD
        if spelling:
            people.by_spelling[spelling], people.country_by_spelling[spelling] = player, country
    return people


class _Listed(Aggregate):
    """A group's values as one list, which is read far faster than a row for each."""

    function = "JSON_GROUP_ARRAY"
    output_field = JSONField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="TO_JSON(ARRAY_AGG(%(expressions)s))::text")


def _among(column: str, keys: Iterable[int]) -> RawSQL:
    """As `__in`, which took half as long over its keys as the database over the rows."""
    return RawSQL(*bulk.among(column, list(keys)), output_field=BooleanField())


def _seated(results: list[_Result]) -> dict[int, list[int]]:
    """The spellings of those who played in each of these results."""
    played, listed = Seat.objects.played(), _Listed("spelling")
    as_read = {one.pk: one.source for one in results if not one.has_own_seats}
    in_files = played.filter(_among("source_id", as_read.values()), version=None)
    by_source = dict(in_files.values_list("source").annotate(spellings=listed))
    seated = {pk: by_source.get(source, []) for pk, source in as_read.items()}
    if amended := {one.pk: one.source for one in results if one.has_own_seats}:
        seated.update(played.of_versions(amended).values_list("result").annotate(spellings=listed))
    return seated


def _tally(results: list[_Result], people: _People, countries: defaultdict[str, _Tally]) -> _Tally:
    """Counts who played and who earned in these results, and adds their events and points to the `countries`."""
    tally = _Tally({one.pk for one in results})
    for result, spellings in _seated(results).items():
        tally.players.update(map(people.by_spelling.__getitem__, spellings))
        for country in set(map(people.country_by_spelling.__getitem__, spellings)):
            countries[country].results.add(result)
    # A posted version has awards only: a reversal belongs to a version that is no longer posted.
    awards = Entry.objects.filter(_among("submission_id", tally.results))
    listed = awards.aggregate(accounts=_Listed("account"), amounts=_Listed("amount"))
    earners, amounts = [people.by_account[account] for account in listed["accounts"] or ()], listed["amounts"] or ()
    for player, amount in zip(earners, amounts, strict=True):
        countries[people.country_by_player[player]].points += amount
    tally.earners, tally.points = set(earners), sum(amounts)
    return tally
