"""Changes to one player: their details, WBF number, hiding, adjustments, death and granted titles."""

import datetime as dt
from uuid import uuid4

from django.db.models import Exists, OuterRef, QuerySet

from registry.accounts.appearances import seats_of
from registry.accounts.details import index_names
from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Account, DetailSource, Player
from registry.scoring.dates import spelt
from registry.scoring.points import two_decimals
from titles.models import EditionLine, Entry, PrivateWbfNumber, Standing, TitleGrant
from titles.players.linking import family
from titles.rules.replay import Title
from titles.standings import effects, feed
from titles.standings.life_titles import store_grant
from titles.standings.refresh import count_balances, refresh_standings
from titles.years.services import depreciate_if_due


def refuse_erased_or_linked(player: Player) -> None:
    """Refuses a record that has been erased, or linked into another."""
    if player.erased:
        raise Refusal("This player has been erased.")
    if player.linked_into_id:
        raise Refusal(f"This player is linked into player {player.linked_into_id}. Make the change there.")


@change
def edit_player(actor: Actor, player: Player, *, name: str, country: str, wbf_number: str, reason: str) -> None:
    refuse_erased_or_linked(player)
    given = {"name": name, "country": country, "wbf_number": wbf_number}
    before = {field: getattr(player, field) for field, value in given.items() if getattr(player, field) != value}
    if not before:
        raise Refusal("Nothing was changed.")
    pinned = {f"{field}_source": DetailSource.SECRETARY for field in ("name", "country") if field in before}
    if "wbf_number" in before:
        if stays_private(player) or with_private_numbers().filter(wbf_number=wbf_number).exists():
            PrivateWbfNumber.objects.get_or_create(player=player)
        # The old one goes from any linked record too, or it would be filled in again.
        theirs = Player.objects.filter(pk__in=family(player), wbf_number=player.wbf_number)
        theirs.update(wbf_number="", wbf_number_linked=False)
    Player.objects.filter(pk=player.pk).update(**given, **pinned)
    index_names([player.pk])
    log(actor, "player.edited", player, f"Edited the details of player {player.pk}", reason, before=before)


def with_private_numbers() -> QuerySet[Player]:
    return Player.objects.exclude(private_wbf_number=None).exclude(wbf_number="")


def stays_private(player: Player) -> bool:
    """Whether a WBF number that they are given stays private. The promise was to the person, under any record."""
    return PrivateWbfNumber.objects.filter(player__in=family(player)).exists()


@change
def publish_wbf_numbers(actor: Actor, *, reason: str) -> int:
    """Makes the private numbers public, and returns how many. One that has changed since an edition leaves that."""
    if not PrivateWbfNumber.objects.exists():
        raise Refusal("No WBF number is private.")
    count = with_private_numbers().count()
    lines = EditionLine.objects.filter(player__in=PrivateWbfNumber.objects.values("player"))
    still_theirs = Account.objects.filter(home=OuterRef("player"), player__wbf_number=OuterRef("wbf_number"))
    lines.exclude(Exists(still_theirs)).update(wbf_number="")
    PrivateWbfNumber.objects.all().delete()
    log(actor, "players.numbers-published", None, f"Published the WBF numbers that were private: {count:,}", reason)
    return count


@change
def set_hidden(actor: Actor, player: Player, *, hidden: bool, reason: str) -> None:
    """Hides or shows a player. The hiding is their own if they are the actor, and otherwise the secretary's."""
    refuse_erased_or_linked(player)
    own = clock.now() if hidden and actor.player else None
    Player.objects.filter(pk__in=family(player)).update(hidden=hidden, self_hidden_at=own)
    feed.note_players([player.pk])
    what = f"Hid player {player.pk} from the public" if hidden else f"Showed player {player.pk} to the public again"
    log(actor, "player.hidden" if hidden else "player.shown", player, what, reason)


@change
def adjust(actor: Actor, player: Player, *, account: Account, amount: int, day: dt.date, reason: str) -> None:
    if account.player != player:
        raise Refusal("That account is not this player's.")
    if not amount or day > clock.today():
        raise Refusal("An adjustment needs some points, and a date that is not in the future.")
    if amount < 0 and not Standing.objects.filter(player=player).exists():
        raise Refusal("They have not earned, so they have no points to take.")
    depreciate_if_due()
    entry = account.entries.create(
        kind=Entry.Kind.ADJUSTMENT, amount=amount, counts_from=day, recorded_at=clock.now(), cause=f"j{uuid4().hex}"
    )
    refresh_standings([player.pk])
    if amount < 0:
        effects.remark("A balance is never negative: no more is taken than they had on that day.")
    what = f"Adjusted player {player.pk} by {two_decimals(amount)} points from {spelt(day)}"
    log(actor, "player.adjusted", player, what, reason, entry=entry.pk)


@change
def record_death(actor: Actor, player: Player, *, day: dt.date | None, reason: str) -> None:
    """Records a player's date of death. Without a `day`, it takes back a death that was recorded in error."""
    refuse_erased_or_linked(player)
    if day == player.died_on:
        raise Refusal("Nothing was changed.")
    if day and day > clock.today():
        raise Refusal("That date is in the future.")
    depreciate_if_due()
    Player.objects.filter(pk=player.pk).update(died_on=day)
    refresh_standings([player.pk])
    count_balances()
    later = seats_of(player.accounts.all()).filter(status="posted", end_date__gt=day or dt.date.max)
    if count := later.count():
        effects.remark(f"Posted results that name them and ended after that day: {count}. Check the date, and those.")
    what = (
        f"Recorded that player {player.pk} died on {spelt(day)}"
        if day
        else f"Took back the death of player {player.pk}"
    )
    log(actor, "player.died", player, what, reason)


@change
def grant_title(actor: Actor, player: Player, *, title: int, day: dt.date, reason: str) -> None:
    if not Title(title).for_life:
        raise Refusal("Only a life title can be granted: WOTP follows the balance.")
    if day > clock.today() + dt.timedelta(days=1):
        raise Refusal("A title cannot date from the future.")
    depreciate_if_due(day)
    store_grant(actor, player, Title(title), day, reason)


@change
def cancel_grant(actor: Actor, player: Player, *, grant: TitleGrant, reason: str) -> None:
    if grant.cancelled_at or grant.account.player != player:
        raise Refusal("That grant is not in force for this player.")
    depreciate_if_due()
    TitleGrant.objects.filter(pk=grant.pk).update(cancelled_at=clock.now())
    refresh_standings([player.pk])
    log(
        actor,
        "title.cancelled",
        player,
        f"Cancelled the grant of {Title(grant.title).name} to player {player.pk}",
        reason,
    )
