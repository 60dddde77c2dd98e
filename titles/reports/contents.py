"""What a report says, for the page and the workbook alike."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from registry.core import bulk, clock
from registry.core.cached import until_next_change
from registry.models import Event, Organiser, Player
from registry.scoring.countries import COUNTRIES
from titles.models import Zone
from titles.reports import figures, spans
from titles.reports.figures import NO_COUNTRY, NO_RECORD, NO_ZONE, Counted, Figures
from titles.reports.spans import Span
from titles.reports.titles_won import LOST, TAKEN_OVER, WON, TitleChange, TitleChanges, titles_won
from titles.rules.replay import TITLES, Title

T = TypeVar("T")

# How the figures are counted, as the page and the workbook say it.
NOTES = {
    "Figures": "These are the posted results that end in the span, as they stand after any correction. A player "
    "counts once, however many events and linked accounts they have. An earner won points in the span. Robots, "
    "fill-ins, unnamed guests and those who were listed but did not play are left out. Points are as awarded, before "
    "depreciation, and without adjustments and opening balances.",
    "Organisers": "Someone who played at two organisers counts at each, and once in all if their accounts are linked.",
    "Months": "Someone who played in two months counts in each, and once in all.",
    "Countries": "A player counts under the country now on their record. Only those who have earned at some time "
    "have a record. An event counts for each country that had a player in it.",
    "Zones": "Each nation counts under the zone that it is in today. An event counts for each zone that had a player "
    "in it.",
    "On time": "Of the results that were sent or are overdue, posted or not. A late result stays late when it is "
    "accepted. Results that were loaded in bulk are left out, since their timing is not known. The share is rounded "
    "down.",
    "Titles": "Only WOTP can be lost: at a year start, by an adjustment or by death. It is not counted as won or lost "
    "for those who already have a life title. A title that a correction took away counts as never won, and one that "
    "came with an opening balance as taken over. Holders are counted at the span's end, each under their highest "
    "title only.",
}
_UNPLACED = {NO_ZONE: "Nations in no zone", NO_COUNTRY: "No country given", NO_RECORD: "Never earned: country not kept"}

# A page is followed by its workbook or by the year before, and each counts two spans.
_count, _titles_won = until_next_change(8)(figures.count), until_next_change(8)(titles_won)


class Comparison(NamedTuple, Generic[T]):
    """A line of a report: something's figures in the span, and in the span before."""

    name: str
    now: T
    before: T


class MonthFigures(NamedTuple):
    """One month's line in a report."""

    days: Span
    name: str
    now: Figures


class Punctuality(NamedTuple):
    """How many results came on time, came late, or are missing."""

    on_time: int = 0
    late: int = 0
    missing: int = 0

    @property
    def percent(self) -> int | None:
        """The share that came on time. It is rounded down, so that only a clean record is 100."""
        return 100 * self.on_time // sum(self) if any(self) else None


class TitleFigures(NamedTuple):
    """For one title: how many won it, lost it or brought it with an opening balance in a span, and how many hold it."""

    won: int
    lost: int
    taken_over: int
    holders: int


@dataclass(frozen=True)
class Contents:
    """A whole report."""

    span: Span
    before: Span
    organiser: Organiser | None  # whose own part it is
    whole: Comparison[Figures]
    organisers: list[Comparison[Figures]]
    months: list[MonthFigures]
    months_before: list[MonthFigures]
    countries: list[Comparison[Figures]]
    zones: list[Comparison[Figures]]
    on_time: list[Comparison[Punctuality]]
    # Empty in an organiser's part: a title is made of points from every organiser.
    titles: list[tuple[Title, TitleFigures, TitleFigures]]  # in the span, and in the span before
    title_changes: list[TitleChange]

    @property
    def unfinished(self) -> bool:
        return self.span.last >= clock.today()

    @property
    def any_taken_over(self) -> bool:
        return any(now.taken_over for _, now, _ in self.titles)


def contents(span: Span, before: Span, organiser: Organiser | None = None) -> Contents:
    only = organiser.pk if organiser else None
    with bulk.snapshot():
        now, then = _count(span, only), _count(before, only)
        timed, timed_before = _punctuality(span, organiser), _punctuality(before, organiser)
        names = dict(Organiser.objects.order_by("name", "code").values_list("pk", "name"))
        won = [] if organiser else [_titles_won(span), _titles_won(before)]
    active = {*now.organisers, *then.organisers}
    codes = {*now.countries, *then.countries} - set(_UNPLACED)
    nations = {code: COUNTRIES.get(code, code) for code in codes}
    return Contents(
        span,
        before,
        organiser,
        whole=Comparison("In all", now.whole, then.whole),
        organisers=_most_first(_compared({pk: names[pk] for pk in active}, now.organisers, then.organisers)),
        months=_months(span, now),
        months_before=_months(before, then),
        countries=_most_first(_compared(nations, now.countries, then.countries))
        + _unplaced(now.countries, then.countries),
        zones=_compared(dict(Zone.choices), now.zones, then.zones) + _unplaced(now.zones, then.zones),
        on_time=[
            Comparison(name, timed.get(pk, Punctuality()), timed_before.get(pk, Punctuality()))
            for pk, name in names.items()
            if pk in now.organisers or any(timed.get(pk, ())) or any(timed_before.get(pk, ()))
        ],
        titles=[(title, _of_title(title, won[0]), _of_title(title, won[1])) for title in TITLES if won],
        title_changes=won[0].changes if won else [],
    )


def _compared(
    names: Mapping[Any, str], now: Mapping[Any, Figures], then: Mapping[Any, Figures]
) -> list[Comparison[Figures]]:
    return [Comparison(name, now.get(key, Figures()), then.get(key, Figures())) for key, name in names.items()]


def _unplaced(now: Mapping[Any, Figures], then: Mapping[Any, Figures]) -> list[Comparison[Figures]]:
    return _compared({key: name for key, name in _UNPLACED.items() if key in now or key in then}, now, then)


def _most_first(lines: Iterable[Comparison[Figures]]) -> list[Comparison[Figures]]:
    return sorted(lines, key=lambda line: (-line.now.points, -line.now.players, line.name))


def _months(span: Span, counted: Counted) -> list[MonthFigures]:
    """The span's months, without those to come, or whole years of nothing before the first result."""
    found = [
        MonthFigures(month, spans.month_name(month), counted.months.get(month.first.replace(day=1), Figures()))
        for month in spans.months(span)
    ]
    found = [month for month in found if month.now.events or month.days.first <= clock.today()]
    empty = next((number for number, month in enumerate(found) if month.now.events), len(found))
    return found[empty:] if empty > 12 else found


def _punctuality(span: Span, organiser: Organiser | None) -> dict[int, Punctuality]:
    events = (organiser.events if organiser else Event.objects).filter(end_date__range=span)
    found = events.punctuality_by_organiser()
    return {pk: Punctuality(*(record[name] for name in Punctuality._fields)) for pk, record in found.items()}


def _of_title(title: Title, won: TitleChanges) -> TitleFigures:
    how = Counter(change.what for change in won.changes if change.title == title)
    return TitleFigures(how[WON], how[LOST], how[TAKEN_OVER], won.holders[title])


def with_names(changes: Sequence[TitleChange]) -> Iterator[tuple[TitleChange, str, str]]:
    """Each change with its player's name and country. A report leaves the office, so a hidden player has neither."""
    for some in bulk.chunks(changes):
        players = Player.objects.in_bulk({change.player for change in some})
        for change in some:
            player = players[change.player]
            yield (change, "A hidden player", "") if player.hidden else (change, player.name, player.country_name)
