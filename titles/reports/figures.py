"""Counts the posted results that end in a span, in one pass over their seats and their awards.

Only the version in force is read, and accounts lead to today's players, so corrections and links need no upkeep.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db.models import Sum

from registry.core import bulk
from registry.models import Seat, Spelling, Submission
from titles.models import Entry, Nation
from titles.reports.spans import Span

# Beside the countries' codes and the zones' numbers. Only those who earn are counted in a country.
NO_COUNTRY, NO_RECORD, NO_ZONE = "", "no record", "no zone"

_RESULTS_AT_ONCE = 1_000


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
    by_month: dict[dt.date, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for day, by, result in posted.values_list("end_date", "event__organiser", "pk").order_by("pk"):
        by_month[day.replace(day=1)][by].append(result)

    people, whole, months = _People(), _Tally(), {}
    organisers, countries = defaultdict[int, _Tally](_Tally), defaultdict[str, _Tally](_Tally)
    for month, by_organiser in by_month.items():
        of_month = _Tally()
        for by, results in by_organiser.items():
            for some in bulk.chunks(results, _RESULTS_AT_ONCE):
                of_month.results.update(some)
                organisers[by].results.update(some)
                for country, tally in _by_country(some, people).items():
                    for group in (of_month, organisers[by], countries[country]):
                        group.add(tally)
        months[month] = of_month.figures()
        whole.add(of_month)

    zone_of = {NO_COUNTRY: NO_COUNTRY, NO_RECORD: NO_RECORD, **dict(Nation.objects.values_list("code", "zone"))}
    zones = defaultdict[Any, _Tally](_Tally)
    for country, tally in countries.items():
        zones[zone_of.get(country, NO_ZONE)].add(tally)
    return Counted(whole.figures(), _figures(organisers), months, _figures(countries), _figures(zones))


def _figures(tallies: Mapping[Any, _Tally]) -> dict[Any, Figures]:
    return {key: tally.figures() for key, tally in tallies.items()}


class _People:
    """Which player each spelling stands for, and their country. Each is looked up once."""

    def __init__(self) -> None:
        self.player: dict[int, int] = {}
        self.country: dict[int, str] = {}

    def look_up(self, spellings: set[int]) -> None:
        columns = ("pk", "account__player", "account__player__country", "account__player__standing")
        for some in bulk.chunks(sorted(spellings.difference(self.player))):
            for pk, player, country, earned in Spelling.objects.filter(pk__in=some).values_list(*columns):
                self.player[pk], self.country[player] = player, country if earned else NO_RECORD


def _by_country(results: list[int], people: _People) -> dict[str, _Tally]:
    """Counts who played and who earned in these results, for each country."""
    sources = dict(Submission.objects.filter(pk__in=results).values_list("pk", "source"))
    seats = list(Seat.objects.played().of_versions(sources).values_list("result", "spelling"))
    people.look_up({spelling for _, spelling in seats})
    tallies = defaultdict[str, _Tally](_Tally)
    for result, spelling in seats:
        player = people.player[spelling]
        tally = tallies[people.country[player]]
        tally.results.add(result)
        tally.players.add(player)
    # A posted version has awards only: a reversal belongs to a version that is no longer posted.
    awards = Entry.objects.filter(submission__in=results)
    for player, points in awards.values_list("account__player").annotate(Sum("amount")).order_by():
        tally = tallies[people.country[player]]
        tally.earners.add(player)
        tally.points += points
    return tallies
