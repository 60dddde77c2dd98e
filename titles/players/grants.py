import datetime as dt

from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Player
from registry.scoring.dates import spelt
from titles import standings
from titles.models import TitleGrant
from titles.players.linking import current
from titles.rules.replay import Title
from titles.years.services import catch_up


@change
def grant_title(actor: Actor, player: Player, *, title: int, day: dt.date, reason: str) -> None:
    if not Title(title).for_life:
        raise Refusal("Only a life title can be granted: WOTP follows the balance.")
    if day > clock.today() + dt.timedelta(days=1):
        raise Refusal("A title cannot date from the future.")
    catch_up(day)
    account = player.own_accounts.get()
    TitleGrant.objects.create(account=account, title=title, counts_from=day, recorded_at=clock.now(), reason=reason)
    standings.refresh([current(player).pk])
    log(actor, "title.granted", player, f"Granted {Title(title).name} to player {player.pk} from {spelt(day)}", reason)


@change
def cancel_grant(actor: Actor, player: Player, *, grant: TitleGrant, reason: str) -> None:
    if grant.cancelled_at or grant.account.player != player:
        raise Refusal("That grant is not in force for this player.")
    catch_up()
    TitleGrant.objects.filter(pk=grant.pk).update(cancelled_at=clock.now())
    standings.refresh([player.pk])
    log(
        actor,
        "title.cancelled",
        player,
        f"Cancelled the grant of {Title(grant.title).name} to player {player.pk}",
        reason,
    )
