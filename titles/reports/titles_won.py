"""Titles won and lost in a span. Life titles are dated in the standings; WOTP comes and goes, so it is replayed."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from registry.core import bulk
from titles.models import Entry, Standing, YearEnd
from titles.reports.spans import DAY, Span
from titles.rules.replay import TITLES, Position, Title
from titles.standings import histories
from titles.standings.schemes import applied_year_starts
from titles.standings.undated import brought_titles

WON, LOST, TAKEN_OVER = "Won", "Lost", "Taken over"


class TitleChange(NamedTuple):
    """A title that one player won, lost or brought with an opening balance, on one day."""

    day: dt.date
    player: int
    title: Title
    what: str


class TitleChanges(NamedTuple):
    changes: list[TitleChange]  # oldest first
    holders: Counter[Title]  # at the span's end, each under their highest title


def titles_won(span: Span) -> TitleChanges:
    """The span's changes of title, and the holders at its end. Call it inside a snapshot."""
    changes, holders = list[TitleChange](), Counter[Title]()
    masters_before = set()
    titled = Standing.objects.filter(title__gt=0)
    for standing in titled.filter(title__gt=Title.WOTP):
        dated = {title: getattr(standing, title.date_field) for title in TITLES if title.for_life}
        held = {title: day for title, day in dated.items() if day and day <= span.last}
        # One who holds WOBIM already, as by a ruling or from earlier records, does not go on to win WOBM.
        won = {title: on for title, on in held.items() if on <= held.get(Title.WOBIM, on)}
        changes += [TitleChange(on, standing.pk, title, WON) for title, on in won.items() if span.covers(on)]
        if held:
            holders[max(held)] += 1
            if min(held.values()) < span.first:
                masters_before.add(standing.pk)

    # Whoever held WOTP in the span has a title now, or had one at a later year's end, or had a fall since.
    falls, starts = _falls(span.first), applied_year_starts()
    at_year_ends = YearEnd.objects.filter(year_start__gte=span.first, title__gt=0)
    likely = {*titled.values_list("player", flat=True), *at_year_ends.values_list("player", flat=True), *falls}
    by_days: dict[frozenset[dt.date], list[int]] = defaultdict(list)
    for player in sorted(likely - masters_before):
        by_days[frozenset(filter(span.covers, [span.first, *starts, *falls.get(player, ())]))].append(player)
    for days, players in by_days.items():
        for some in bulk.chunks(players, histories.PLAYERS_AT_ONCE):
            stops = [*(day - DAY for day in sorted(days)), span.last]
            positions = histories.positions_on(some, starts, stops)
            changes += _wotp_changes(positions)
            holders[Title.WOTP] += sum(now.title == Title.WOTP for now in positions[span.last].values())
    return TitleChanges(sorted(_marking_taken_over(changes)), holders)


def _falls(since: dt.date) -> dict[int, list[dt.date]]:
    """The days, other than year starts, on which a player can have lost WOTP: points taken away, and death."""
    taken = Entry.objects.filter(submission=None, kind=Entry.Kind.ADJUSTMENT, amount__lt=0)
    falls = defaultdict(list)
    for player, day in [*taken.values_list("account__player", "counts_from"), *histories.deaths().items()]:
        if day >= since:
            falls[player].append(day)
    return falls


def _wotp_changes(positions: dict[dt.date, dict[int, Position]]) -> Iterator[TitleChange]:
    """Who won or lost WOTP, from the positions on some days. It is neither won nor lost by a life master.

    WOTP can be lost only on the morrow of one of those days, so nothing is missed between them.
    """
    for (eve, before), (_, after) in pairwise(positions.items()):
        for player, now in after.items():
            then = before.get(player)
            if now.wotp_on == (then.wotp_on if then else None):
                continue
            if then and then.title == Title.WOTP:
                yield TitleChange(eve + DAY, player, Title.WOTP, LOST)
            if now.wotp_on and all(now.wotp_on <= day for day in (now.wobm_on, now.wobim_on) if day):
                yield TitleChange(now.wotp_on, player, Title.WOTP, WON)


def _marking_taken_over(changes: list[TitleChange]) -> Iterator[TitleChange]:
    """Undated titles were not won but taken over, and a player brings only the highest."""
    undated, brought = brought_titles(change.player for change in changes), dict[tuple[int, dt.date], Title]()
    for change in changes:
        if change.what == WON and change.title <= undated.get(key := (change.player, change.day), Title.NONE):
            brought[key] = max(change.title, brought.get(key, Title.NONE))
        else:
            yield change
    yield from (TitleChange(day, player, title, TAKEN_OVER) for (player, day), title in brought.items())
