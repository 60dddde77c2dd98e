"""Bans: spans of days in which a player's entrants are disqualified.

Every posting applies them, so making, lifting or moving one only scores the posted results again.
"""

import datetime as dt
from collections.abc import Collection, Iterable
from itertools import chain

from django.db.models import F, Q, QuerySet

from registry.accounts.appearances import seats_of
from registry.core import bulk, clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Account, Ban, Player, Submission
from registry.scoring.dates import spelt
from registry.templatetags.words import number_of
from titles.ledger.amendments import Amendment, in_batches, repost
from titles.results.corrections import check_span
from titles.standings import effects


def follow_bans(actor: Actor, accounts: QuerySet[Account], bans: Iterable[Ban], reason: str, message: str = "") -> int:
    """Corrects the accounts' posted results of those bans' dates, where that is due. Returns how many."""
    if not (spans := [Q(end_date__range=(ban.first_day, ban.last_day)) for ban in bans]):
        return 0
    seats = seats_of(accounts).filter(Q(*spans, _connector=Q.OR), status=Submission.Status.POSTED)
    keys = seats.order_by("spelling__account__organiser", "result").values_list("result", flat=True)
    posted = chain.from_iterable(in_batches(dict.fromkeys(keys), "Correcting the results"))
    return len(repost(actor, map(Amendment, posted), reason, "Applied the bans to", message))


def bans_by_account(players: Collection[int] | None = None) -> dict[int, set[Ban]]:
    """The bans in force that reach each account: of these players, or of all."""
    bans = Ban.objects.filter(lifted_at=None).annotate(reaches=F("account__player__accounts"))
    found: dict[int, set[Ban]] = {}
    for ban in bans if players is None else bans.filter(account__player__in=players):
        found.setdefault(ban.reaches, set()).add(ban)
    return found


def move_bans(actor: Actor, before: dict[int, set[Ban]], after: dict[int, set[Ban]], reason: str) -> None:
    """Corrects the posted results of each account that a ban has reached or left."""
    accounts = {pk for pk in {*before, *after} if before.get(pk) != after.get(pk)}
    bans = {ban for pk in accounts for ban in before.get(pk, set()) ^ after.get(pk, set())}
    count = sum(follow_bans(actor, Account.objects.filter(pk__in=some), bans, reason) for some in bulk.chunks(accounts))
    if accounts:
        effects.remark(f"A ban holds for all of a player's accounts. Posted results that this corrects: {count}.")


@change
def ban_player(
    actor: Actor, player: Player, *, first_day: dt.date, last_day: dt.date, reason: str, message: str = ""
) -> int:
    """Bans a player for a span. Returns the number of posted results that this corrects."""
    check_span(first_day, last_day)
    player = player.own_accounts.get().player  # they may have been linked into another meanwhile
    ban = player.own_accounts.get().bans.create(first_day=first_day, last_day=last_day)
    count = follow_bans(actor, player.accounts.all(), [ban], reason, message)
    effects.remark(f"Posted results that it corrects: {count}. It also holds for any later result of those dates.")
    what = f"Disqualified player {player.pk} from {number_of(count, 'event')}, {spelt(first_day)} to {spelt(last_day)}"
    log(actor, "player.disqualified", player, what, reason)
    return count


@change
def lift_ban(actor: Actor, player: Player, *, ban: Ban, reason: str, message: str = "") -> int:
    """Lifts one ban. An entrant that is also disqualified by another ban, or for one event, stays so."""
    if ban.lifted_at or ban.account.player != player:
        raise Refusal("That ban has been lifted already, or is not this player's.")
    ban.lifted_at = clock.now()
    ban.save()
    count = follow_bans(actor, player.accounts.all(), [ban], reason, message)
    effects.remark(f"Posted results that it corrects: {count}.")
    what = f"Lifted the ban of player {player.pk}, {spelt(ban.first_day)} to {spelt(ban.last_day)}"
    log(actor, "player.ban-lifted", player, what, reason)
    return count
