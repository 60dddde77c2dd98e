import datetime as dt
from uuid import uuid4

from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Account, Player
from registry.players.accounts import index_names
from registry.scoring.dates import spelt
from registry.scoring.points import two_decimals
from titles import standings
from titles.models import Entry
from titles.services.linking import family
from titles.services.years import catch_up
from titles.standings import effects


def check_present(player: Player) -> None:
    if player.erased:
        raise Refusal("This player has been erased.")
    if player.linked_into_id:
        raise Refusal(f"This player is linked into player {player.linked_into_id}. Make the change there.")


@change
def edit_player(actor: Actor, player: Player, *, name: str, country: str, wbf_number: str, reason: str) -> None:
    check_present(player)
    given = {"name": name, "country": country, "wbf_number": wbf_number}
    before = {field: getattr(player, field) for field, value in given.items() if getattr(player, field) != value}
    if not before:
        raise Refusal("Nothing was changed.")
    pinned = {f"{field}_from": dt.date.max for field in ("name", "country") if field in before}
    Player.objects.filter(pk=player.pk).update(**given, **pinned)
    index_names([player.pk])
    log(actor, "player.edited", player, f"Edited the details of player {player.pk}", reason, before=before)


@change
def set_hidden(actor: Actor, player: Player, *, hidden: bool, reason: str) -> None:
    check_present(player)
    Player.objects.filter(pk__in=family(player)).update(hidden=hidden)
    what = f"Hid player {player.pk} from the public" if hidden else f"Showed player {player.pk} to the public again"
    log(actor, "player.hidden" if hidden else "player.shown", player, what, reason)


@change
def adjust(actor: Actor, player: Player, *, account: Account, amount: int, day: dt.date, reason: str) -> None:
    if account.player != player:
        raise Refusal("That account is not this player's.")
    if not amount or day > clock.today():
        raise Refusal("An adjustment needs some points, and a date that is not in the future.")
    catch_up()
    entry = account.entries.create(
        kind=Entry.Kind.ADJUSTMENT, amount=amount, counts_from=day, recorded_at=clock.now(), cause=f"j{uuid4().hex}"
    )
    standings.refresh([player.pk])
    if amount < 0:
        effects.remark("A balance is never negative: no more is taken than they had on that day.")
    what = f"Adjusted player {player.pk} by {two_decimals(amount)} points from {spelt(day)}"
    log(actor, "player.adjusted", player, what, reason, entry=entry.pk)
