import datetime as dt

from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Player
from titles import standings
from titles.models import TitleGrant
from titles.rules.replay import Title
from titles.standings.life_titles import store_grant
from titles.years.services import catch_up


@change
def grant_title(actor: Actor, player: Player, *, title: int, day: dt.date, reason: str) -> None:
    if not Title(title).for_life:
        raise Refusal("Only a life title can be granted: WOTP follows the balance.")
    if day > clock.today() + dt.timedelta(days=1):
        raise Refusal("A title cannot date from the future.")
    catch_up(day)
    store_grant(actor, player, Title(title), day, reason)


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
