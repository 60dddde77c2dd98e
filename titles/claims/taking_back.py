"""Taking a claim back, with what its sign-in did as that player."""

from django.db.models import Q
from django.utils.translation import gettext_lazy

from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.mail.outbox import write_to_player
from registry.models import Claim, Player, PlayerSignIn, Request
from registry.scoring.dates import spelt
from titles.claims.own_details import drop_choices
from titles.claims.own_links import undo_links
from titles.standings import effects


def described(claim: Claim) -> str:
    """A claim, for staff."""
    since, proof = spelt(claim.proved_at.date()), claim.get_proof_display()
    return f"{claim.sign_in.email}, by {claim.account}, since {since}. {proof}."


def _close_requests(actor: Actor, sign_in: PlayerSignIn) -> None:
    """Closes what the sign-in asked as the holder of a player whom it no longer holds."""
    held = sign_in.players()
    no_longer = Q(account__isnull=False) & ~Q(account__player__in=held)
    no_longer |= Q(new_account__isnull=False) & ~Q(new_account__player__in=held)
    waiting = sign_in.requests.filter(no_longer, proved=True, status=Request.Status.OPEN)
    for request in waiting.exclude(kind=Request.Kind.CLAIM):
        effects.remark(f"{request} is closed: {request.get_kind_display().lower()}.")
        Request.objects.filter(pk=request.pk).update(status=Request.Status.CLOSED)
        log(actor, "request.closed", request, f"Closed {str(request).lower()}, since its claim was taken back")


def _point_out(before: Player, after: Player) -> None:
    if (before.name, before.country) != (after.name, after.country):
        was, now = (f"{one.name} ({one.country_name or 'no country'})" for one in (before, after))
        effects.warn(f"Player {after.pk} goes back from {was} to {now}.")
    if before.hidden and not after.hidden:
        effects.warn(f"Player {after.pk}, whom that holder hid, is shown to the public again.")
    elif after.hidden:
        effects.remark(f"Player {after.pk} stays hidden.")


@change
def take_back(actor: Actor, player: Player, *, claim: Claim, reason: str, message: str = "") -> None:
    """Ends a claim, and undoes the links and the choices that rest on it. The holder is told the `message`."""
    if claim.ended_at or claim.account.player != player:
        raise Refusal("That claim is not in force for this player.")
    Claim.objects.filter(pk=claim.pk).update(ended_at=clock.now())
    effects.warn(f"This claim is taken back, and its holder is told by mail: {described(claim)}")
    for link in claim.own_links.order_by("pk"):
        effects.warn(f"Player {link.player_id} is split off from player {player.pk}: the link rested on that claim.")
    undo_links(actor, claim, reason=reason)
    claim.account.refresh_from_db()
    sign_in, before = claim.sign_in, Player.objects.get(accounts=claim.account_id)
    _close_requests(actor, sign_in)
    drop_choices(actor, claim, reason=reason)
    after = Player.objects.get(pk=before.pk)
    _point_out(before, after)
    if after in sign_in.players():
        effects.warn(f"{sign_in.email} still holds player {after.pk} by another claim, and what they set by it stays.")
    what = f"Took back a claim on player {after.pk} at {claim.account.organiser}"
    log(actor, "claim.taken-back", after, what, reason, message, claim=claim.pk)
    subject, told = gettext_lazy("your claim has been taken back"), {"account": claim.account, "message": message}
    write_to_player(sign_in, f"me:taken-back:{claim.pk}", subject, "claim_taken_back", told)
