"""Taking a claim back, with what its sign-in did as that player."""

from django.db.models import Q
from django.utils.translation import gettext_lazy

from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.mail.outbox import write_to_player
from registry.models import Action, Claim, Player, Request
from registry.scoring.dates import spelt
from titles.players.linking import family, unlink_player
from titles.standings import effects


def described(claim: Claim) -> str:
    """A claim, for staff."""
    since, proof = spelt(claim.proved_at.date()), claim.get_proof_display()
    return f"{claim.sign_in.email}, by {claim.account}, since {since}. {proof}."


def _links_resting_on(claim: Claim, player: Player) -> list[Player]:
    """The records that are linked into the player on the strength of the claim, the latest first."""
    records = Player.objects.in_bulk(family(player))
    acts = Action.objects.filter(subject_type=Player._meta.label_lower, subject_id__in=records)
    # A record's latest act decides: the secretary may have undone a player's link, and made it again.
    latest = {}
    for act in acts.filter(verb__in=("player.linked", "player.unlinked", "player.joined")).order_by("pk"):
        latest[act.details.get("other")] = act
    resting = sorted(
        (act for act in latest.values() if claim.pk in act.details.get("claims", ())), key=lambda act: -act.pk
    )
    return [records[act.details["other"]] for act in resting if act.details["other"] in records]


@change
def take_back(actor: Actor, player: Player, *, claim: Claim, reason: str, message: str = "") -> None:
    """Ends a claim, and undoes the links that rest on it. The player is told the `message`."""
    if claim.ended_at or claim.account.player != player:
        raise Refusal("That claim is not in force for this player.")
    sign_in = claim.sign_in
    Claim.objects.filter(pk=claim.pk).update(ended_at=clock.now())
    effects.warn(f"This claim is taken back, and its holder is told by mail: {described(claim)}")
    for other in _links_resting_on(claim, player):
        effects.warn(f"Player {other.pk} is split off again from player {player.pk}: the link rested on that claim.")
        unlink_player(actor, player, other=other, reason=reason)
    claim.account.refresh_from_db()
    held = sign_in.players()
    if claim.account.player in held:
        effects.warn(f"{sign_in.email} still holds player {claim.account.player_id}, by another account.")
    no_longer = Q(account__isnull=False) & ~Q(account__player__in=held)
    no_longer |= Q(new_account__isnull=False) & ~Q(new_account__player__in=held)
    as_player = Q(proved=True) | Q(kind__in=(Request.Kind.JOIN, Request.Kind.EDIT, Request.Kind.ERASE))
    waiting = sign_in.requests.filter(no_longer, as_player, status=Request.Status.OPEN)
    for request in waiting.exclude(kind=Request.Kind.CLAIM):
        effects.remark(f"Request {request.pk} is closed: {request.get_kind_display().lower()}.")
        Request.objects.filter(pk=request.pk).update(status=Request.Status.CLOSED)
        log(actor, "request.closed", request, f"Closed request {request.pk}, since its claim was taken back")
    what = f"Took back a claim on player {claim.account.player_id} at {claim.account.organiser}"
    log(actor, "claim.taken-back", claim.account.player, what, reason, message, claim=claim.pk)
    subject, told = gettext_lazy("your claim has been taken back"), {"account": claim.account, "message": message}
    write_to_player(sign_in, f"me:taken-back:{claim.pk}", subject, "claim_taken_back", told)
