"""Deleting a player's sign-in, by their own wish or with their erasure."""

import re

from django.db.models import Q, QuerySet

from registry.core.changes import Actor, change, log
from registry.desk import exports
from registry.mail import outbox
from registry.models import Account, Claim, DeletedSignIn, Installation, Mail, PlayerSignIn, Request
from registry.models.requests import UNANSWERED
from registry.scoring.scrubbing import ERASED
from titles.privacy.erasure_list import save_list_at_commit, sign_in_hash
from titles.privacy.likely import links_to, mails_to
from titles.privacy.plan import Plan
from titles.standings import effects


def _sent_by(sign_in: PlayerSignIn) -> QuerySet[Request]:
    """With what came from its address while nobody was signed in."""
    return Request.objects.filter(Q(sign_in=sign_in) | Q(email__iexact=sign_in.email))


@change
def delete_sign_in(actor: Actor, sign_in: PlayerSignIn) -> None:
    """Removes the address and its claims, and closes what it has waiting. What it linked or set stays."""
    outbox.empty(mails_to(sign_in))
    address = re.compile(re.escape(sign_in.email), re.IGNORECASE)
    for request in _sent_by(sign_in):
        if request.status in UNANSWERED:
            request.status = Request.Status.CLOSED
            verb = "claim.closed" if request.kind == Request.Kind.CLAIM else "request.closed"  # the organiser is told
            log(actor, verb, request, f"Closed {str(request).lower()}, since its sender's sign-in is gone")
        request.email = ""
        for typed in ("text", "about", "other", "player_ref", "answer"):
            setattr(request, typed, address.sub(ERASED, getattr(request, typed)))
        request.save()
    exports.forget_all()
    Account.objects.filter(claims__in=sign_in.claims.taken_back()).update(claim_taken_back=True)
    DeletedSignIn.objects.create(keyed_hash=sign_in_hash(Installation.get().erasure_key, sign_in))
    log(actor, "player.sign-in-deleted", actor.player, f"Deleted sign-in {sign_in.pk}, with its claims")
    sign_in.delete()
    save_list_at_commit()


def erase_sign_ins(actor: Actor, plan: Plan) -> None:
    """Deletes the claims on the erased accounts, and each sign-in that has nothing else here.

    Their requests must have been emptied already.
    """
    links_to(plan.accounts).delete()
    Claim.objects.filter(account__in=plan.accounts).delete()
    for sign_in in plan.sign_ins:
        theirs, others = sign_in in plan.holders, ", ".join(str(one.pk) for one in sign_in.players())
        if not others and (theirs or not _sent_by(sign_in).filter(status__in=UNANSWERED).exists()):
            effects.warn(f"Deleted too: the sign-in {sign_in.email}, with all mail to it.")
            delete_sign_in(actor, sign_in)
            continue
        if theirs:
            effects.warn(
                f"This remains: the sign-in {sign_in.email}, since it also holds player {others}. "
                "If that is the same person, erase that record too."
            )
        naming = [mail.pk for mail in sign_in.mails.all() if plan.scrub(mail.body) != mail.body]
        outbox.empty(Mail.objects.filter(pk__in=naming))
