"""What `post_results` would do to the standings, by reading alone. A test holds the two equal."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from registry.accounts.accounts import accounts_for
from registry.core import bulk, clock
from registry.models import Organiser, Submission
from titles.ledger.posting import Checked
from titles.models import Entry
from titles.rules.replay import History, Title
from titles.standings import effects, histories
from titles.years.services import caught_up


def foresee_results(postings: Iterable[tuple[Organiser, Sequence[Checked]]]) -> None:
    """Notes the effects, as posting them would."""
    more: dict[int, Counter[dt.date]] = defaultdict(Counter)
    newcomers: dict[tuple[int, str], int] = defaultdict(count(histories.last_player() + 1).__next__)
    last_day = dt.date.min
    for organiser, results in postings:
        for player, day, amount in (*_reversals(results), *_awards(organiser, results, newcomers)):
            more[player][day] += amount
        last_day = max(last_day, *(result.submission["end_date"] for result in results))
    _note(more, last_day)


def foresee_lost_titles(withdrawn: Iterable[int]) -> list[effects.LostTitle]:
    """The life titles that would go with the posted results that have these keys."""
    more: dict[int, Counter[dt.date]] = defaultdict(Counter)
    for some in bulk.chunks(withdrawn):
        for player, day, amount in _taken_back(some, account__player__standing__title__gte=Title.WOBM):
            more[player][day] += amount
    with effects.unwatched(), effects.watching() as foreseen:
        _note(more, clock.today())
    return foreseen.lost_life_titles()


def _note(more: dict[int, Counter[dt.date]], last_day: dt.date) -> None:
    moved = sorted(player for player, days in more.items() if any(days.values()))
    starts, nothing = caught_up(last_day), History(None, [])
    for players in bulk.chunks(moved, histories.PLAYERS_AT_ONCE):
        before, after = histories.replayed(players, starts), histories.replayed(players, starts, more=more)
        for player in players:
            effects.note(player, before.get(player, nothing).position, after[player].position)


def _reversals(results: Sequence[Checked]) -> Iterator[tuple[int, dt.date, int]]:
    corrections = [result.event_pk for result in results if result.submission["correction"]]
    earlier = list(Submission.objects.filter(event__in=corrections).posted().values_list("pk", flat=True))
    return _taken_back(earlier)


def _taken_back(posted: Sequence[int], **only: int) -> Iterator[tuple[int, dt.date, int]]:
    awards = Entry.objects.filter(submission__in=posted, kind=Entry.Kind.AWARD, **only)
    for player, day, amount in awards.values_list("account__player", "counts_from", "amount"):
        yield player, day, -amount


def _awards(
    organiser: Organiser, results: Sequence[Checked], newcomers: dict[tuple[int, str], int]
) -> Iterator[tuple[int, dt.date, int]]:
    known: dict[str, int] = {}
    for keys in bulk.chunks({line[0] for result in results for line in result.lines}):
        known.update(accounts_for(organiser, keys).values_list("key", "player"))
    for result in results:
        for key, player_ref, name, _country, points, *_ in result.lines:
            if key not in known:
                known[key] = newcomers[organiser.pk, key]
                effects.name_newcomer(known[key], name or player_ref)
            yield known[key], result.submission["end_date"], points
