"""A ban is a row that every posting applies. Making, lifting or moving one only scores the posted results again."""

import datetime as dt
from collections.abc import Iterable
from itertools import chain

from django.db.models import Q, QuerySet

from registry.accounts.appearances import seats_of
from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Account, Ban, Player, Submission
from registry.scoring.dates import spelt
from registry.templatetags.words import number_of
from titles.ledger.amendments import Amendment, repost
from titles.ledger.batches import in_batches
from titles.results.corrections import check_span
from titles.standings import effects


def follow_bans(actor: Actor, accounts: QuerySet[Account], bans: Iterable[Ban], reason: str, message: str = "") -> int:
    """Corrects the accounts' posted results of those bans' dates, where that is due. Returns how many."""
    if not (spans := [Q(end_date__range=(ban.first_day, ban.last_day)) for ban in bans]):
        return 0
    seats = seats_of(accounts).filter(Q(*spans, _connector=Q.OR), status=Submission.Status.POSTED)
    keys = seats.order_by("spelling__account__organiser", "result").values_list("result", flat=True)
    posted = chain.from_iterable(in_batches(dict.fromkeys(keys, 0), "Correcting the results"))
    return len(repost(actor, map(Amendment, posted), reason, "Applied the bans to", message))


@change
def ban_player(
    actor: Actor, player: Player, *, first_day: dt.date, last_day: dt.date, reason: str, message: str = ""
) -> int:
    """Returns the number of posted results that it corrects."""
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
    """An entrant that is also disqualified by another ban, or for one event, stays so."""
    if ban.lifted_at or ban.account.player != player:
        raise Refusal("That ban has been lifted already, or is not this player's.")
    ban.lifted_at = clock.now()
    ban.save()
    count = follow_bans(actor, player.accounts.all(), [ban], reason, message)
    effects.remark(f"Posted results that it corrects: {count}.")
    what = f"Lifted the ban of player {player.pk}, {spelt(ban.first_day)} to {spelt(ban.last_day)}"
    log(actor, "player.ban-lifted", player, what, reason)
    return count
