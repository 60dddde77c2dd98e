"""Counts the posted results that end in a span, in one pass over their seats and their awards.

Only the version in force is read, and accounts lead to today's players, so corrections and links need no upkeep.
"""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from registry.core import bulk
from registry.models import Seat, Spelling, Submission
from titles.models import Nation
from titles.reports.spans import Span

# Beside the countries' codes and the zones' numbers. Only those who earn are counted in a country.
NO_COUNTRY, NO_RECORD, NO_ZONE = "", "no record", "no zone"

_RESULTS_AT_ONCE = 1_000


class Figures(NamedTuple):
    events: int = 0
    players: int = 0
    earners: int = 0
    points: int = 0  # hundredths


class Counted(NamedTuple):
    whole: Figures
    organisers: dict[int, Figures]
    months: dict[dt.date, Figures]  # by the first of the month
    # Their events are those in which one of their players played.
    countries: dict[str, Figures]
    zones: dict[int | str, Figures]


@dataclass
class _Tally:
    events: int = 0
    players: set[int] = field(default_factory=set)
    earners: set[int] = field(default_factory=set)
    points: int = 0

    def add(self, events: int, players: Iterable[int], earned: Mapping[int, int]) -> None:
        self.events += events
        self.players.update(players)
        self.earners.update(earned)
        self.points += sum(earned.values())

    def figures(self) -> Figures:
        return Figures(self.events, len(self.players), len(self.earners), self.points)


def _fetch(sql: str, column: str, keys: list[int]) -> list[tuple[Any, ...]]:
    condition, parameters = bulk.among(column, keys)
    return bulk.fetch(sql.format(condition), parameters)


class _People:
    """Which player each spelling stands for, and their country. Each is looked up once."""

    def __init__(self) -> None:
        self.who: dict[int, int] = {}
        self.country: dict[int, str] = {}

    def meet(self, spellings: set[int]) -> None:
        columns = ("pk", "account__player", "account__player__country", "account__player__standing")
        for some in bulk.chunks(sorted(spellings.difference(self.who))):
            for pk, player, country, earned in Spelling.objects.filter(pk__in=some).values_list(*columns):
                self.who[pk], self.country[player] = player, country if earned else NO_RECORD


class _Count:
    def __init__(self) -> None:
        self.people, self.month = _People(), _Tally()
        self.organisers: dict[int, _Tally] = defaultdict(_Tally)
        self.earned, self.events_of_country, self.events_of_zone = Counter[int](), Counter[str](), Counter[int | str]()
        self.zones: dict[str, int | str] = defaultdict(lambda: NO_ZONE, {NO_COUNTRY: NO_COUNTRY, NO_RECORD: NO_RECORD})
        self.zones.update(Nation.objects.values_list("code", "zone"))

    def add(self, organiser: int, results: list[int]) -> None:
        sources = dict(Submission.objects.filter(pk__in=results).values_list("pk", "source"))
        seats = list(Seat.objects.played().of_versions(sources).values_list("result", "spelling"))
        spellings = {spelling for _, spelling in seats}
        self.people.meet(spellings)
        # A posted version has awards only: a reversal belongs to a version that is no longer posted.
        sql = (
            "SELECT a.player_id, CAST(SUM(e.amount) AS BIGINT) FROM titles_entry e"
            " JOIN registry_account a ON a.id = e.account_id WHERE {} GROUP BY a.player_id"
        )
        earned: dict[int, int] = dict(_fetch(sql, "e.submission_id", results))
        self.earned.update(earned)
        who, country_of = self.people.who, self.people.country
        players = {who[spelling] for spelling in spellings}
        present = {(result, country_of[who[spelling]]) for result, spelling in seats}
        for tally in (self.month, self.organisers[organiser]):
            tally.add(len(results), players, earned)
        self.events_of_country.update(country for _, country in present)
        self.events_of_zone.update(zone for _, zone in {(result, self.zones[country]) for result, country in present})

    def finish(self, months: dict[dt.date, Figures]) -> Counted:
        country_of = self.people.country
        players, earners, points = Counter(country_of.values()), Counter[str](), Counter[str]()
        for player, amount in self.earned.items():
            earners[country_of[player]] += 1
            points[country_of[player]] += amount

        def of(events: int, countries: list[str]) -> Figures:
            return Figures(events, *(sum(count[code] for code in countries) for count in (players, earners, points)))

        return Counted(
            of(sum(month.events for month in months.values()), list(players)),
            {organiser: tally.figures() for organiser, tally in self.organisers.items()},
            months,
            {code: of(events, [code]) for code, events in self.events_of_country.items()},
            {
                zone: of(events, [code for code in players if self.zones[code] == zone])
                for zone, events in self.events_of_zone.items()
            },
        )


def count(span: Span, organiser: int | None = None) -> Counted:
    """Of one organiser's results, or of all. Only inside a snapshot."""
    posted = Submission.objects.posted().filter(end_date__range=span)
    if organiser is not None:
        posted = posted.filter(event__organiser=organiser)
    found = posted.values_list("end_date", "event__organiser", "pk")
    results = sorted((day.replace(day=1), by, pk) for day, by, pk in found)
    counting, months = _Count(), {}
    for month, of_month in groupby(results, lambda result: result[0]):
        counting.month = _Tally()
        for by, theirs in groupby(of_month, lambda result: result[1]):
            for some in bulk.chunks((pk for *_, pk in theirs), _RESULTS_AT_ONCE):
                counting.add(by, some)
        months[month] = counting.month.figures()
    return counting.finish(months)
