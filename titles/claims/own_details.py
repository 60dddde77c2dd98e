"""What a player sets on their own record: their name, their country, and whether they are hidden."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from registry.accounts.chosen_names import ask_for_name, waiting_names
from registry.accounts.details import as_given, refresh_details, source_of
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Account, Claim, DetailSource, Player, PlayerSignIn, Request
from titles.players.services import set_hidden


def claims_on(sign_in: PlayerSignIn, player: Player) -> QuerySet[Claim]:
    """The claims by which a sign-in holds a player. It refuses if there are none."""
    claims = sign_in.claims.held().filter(account__player=player, account__player__erased=False).order_by("pk")
    if not claims:
        raise Refusal(_("This record is no longer one of yours."))
    return claims


def still_proved(request: Request, account: Account | None) -> tuple[PlayerSignIn, Player]:
    """The sender of a request, and the player of an account that it names. It refuses unless they still hold them."""
    if not (request.sign_in and account and request.sign_in.players().filter(accounts=account, erased=False).exists()):
        raise Refusal("The sender no longer holds this player, so it cannot be granted. Decline it.")
    return request.sign_in, Player.objects.get(accounts=account)


def _actor(sign_in: PlayerSignIn, player: Player) -> Actor:
    claims_on(sign_in, player)
    if player.died_on:
        raise Refusal(_("This player is marked as deceased, so only the secretary can change the record."))
    return Actor.of_player(sign_in, player)


def _choose(actor: Actor, sign_in: PlayerSignIn, player: Player, detail: str, text: str, reason: str = "") -> None:
    """Stores a choice on the proved accounts. What the organisers give is no choice, so it follows them again."""
    player.accounts.update(**{f"chosen_{detail}": None})
    if text != as_given(detail, player):
        player.accounts.filter(claims__in=claims_on(sign_in, player)).update(**{f"chosen_{detail}": text})
    refresh_details([player.pk])
    log(actor, "player.details-chosen", player, f"Set the {detail} of player {player.pk} as they chose", reason)


@change
def set_details(sign_in: PlayerSignIn, player: Player, **wanted: str) -> Request | None:
    """Sets the `name` and the `country`, or either. As for a roster, a title holder's name waits: that is returned."""
    actor, waiting = _actor(sign_in, player), None
    if wanted.get("name") == player.name and waiting_names(player).update(status=Request.Status.REPLACED):
        log(actor, "player.name-kept", player, f"Took back the request for a new name for player {player.pk}")
    for detail, text in wanted.items():
        if text == getattr(player, detail):
            continue
        if source_of(detail, player) == DetailSource.SECRETARY:
            raise Refusal(_("The secretary has set this, and that stays. Write in if it is wrong."))
        if detail == "country":
            _choose(actor, sign_in, player, detail, text)
        elif player.has_title:
            waiting = ask_for_name(actor, claims_on(sign_in, player)[0], text)
        else:
            waiting_names(player).update(status=Request.Status.REPLACED)
            _choose(actor, sign_in, player, detail, text)
    return waiting


@change
def grant_edit(actor: Actor, request: Request, *, reason: str) -> None:
    """Gives a title holder the name that they asked for. The caller marks the request as granted."""
    sign_in, player = still_proved(request, request.account)
    if source_of("name", player) == DetailSource.SECRETARY:
        raise Refusal("The secretary has set this player's name, and that stays. Edit their details, or decline this.")
    _choose(actor, sign_in, player, "name", request.wanted, reason)


@change
def hide_self(sign_in: PlayerSignIn, player: Player, *, hidden: bool) -> None:
    actor = _actor(sign_in, player)
    if player.hidden_by_secretary:
        raise Refusal(_("The secretary has hidden this record, so only the secretary can show it again."))
    if hidden != player.hidden:
        set_hidden(actor, player, hidden=hidden, reason="Their own choice.")


@change
def drop_choices(actor: Actor, claim: Claim, *, reason: str) -> None:
    """Drops what a sign-in set by a claim that has ended. Undo the claim's links first."""
    player = claim.account.player
    Account.objects.filter(pk=claim.account_id).update(chosen_name=None, chosen_country=None)
    refresh_details([player.pk])
    # A hiding from before the claim was someone else's. So may one be while anyone still holds the player.
    since_claim = player.self_hidden_at and player.self_hidden_at >= claim.proved_at
    if since_claim and not Claim.objects.held().filter(account__player=player).exists():
        set_hidden(actor, player, hidden=False, reason=reason)
