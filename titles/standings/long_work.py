"""Which changes of points and titles are too much work for a request. An act's `long` asks these."""

import datetime as dt

from django.db.models import Q

from registry.accounts.appearances import seats_of
from registry.core import clock
from registry.models import Account, Ban, Player, Submission
from titles.standings import histories

RESULTS_IN_A_REQUEST = 100
ACCOUNTS_IN_A_REQUEST = 5_000


def many_results(**conditions: object) -> bool:
    return Submission.objects.posted().filter(**conditions)[RESULTS_IN_A_REQUEST:].exists()


def many_accounts(**conditions: object) -> bool:
    return Account.objects.filter(**conditions)[ACCOUNTS_IN_A_REQUEST:].exists()


def many_players() -> bool:
    return histories.last_player() > histories.PLAYERS_AT_ONCE


def many_results_of(players: list[Player], *spans: tuple[dt.date, dt.date]) -> bool:
    """Whether the players have many posted results that end in these spans."""
    within = Q(*(Q(end_date__range=span) for span in spans), _connector=Q.OR)
    seats = seats_of(Account.objects.filter(player__in=players)).filter(within, status=Submission.Status.POSTED)
    return bool(spans) and seats.count() > RESULTS_IN_A_REQUEST


def bans_reach_many(*players: Player) -> bool:
    """Whether the players' bans cover many of their results. Bans follow a link, and its undoing."""
    bans = Ban.objects.filter(account__player__in=players, lifted_at=None)
    return many_results_of(list(players), *bans.values_list("first_day", "last_day"))


def replays_many(*days: dt.date) -> bool:
    """Whether a change of the years or their rules on these days replays many. It does unless all lie ahead."""
    return min(days) <= clock.today() and many_players()
