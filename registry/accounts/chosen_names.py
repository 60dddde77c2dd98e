"""A title holder's own new name waits for the secretary, however it would reach them. Only inside a change."""

from django.db.models import QuerySet

from registry.core import clock
from registry.core.changes import Actor, log
from registry.models import Account, Claim, Player, Request


def waiting_names(player: Player) -> QuerySet[Request]:
    return Request.objects.filter(kind=Request.Kind.EDIT, status=Request.Status.OPEN, account__player=player)


def ask_as_player(actor: Actor, claim: Claim, kind: Request.Kind, **about: object) -> Request:
    """Opens a request about an account that its sender has proved."""
    sender = {"sign_in": claim.sign_in, "language": claim.sign_in.language, "proved": True}
    request = Request.objects.create(kind=kind, account=claim.account, received_at=clock.now(), **sender, **about)
    log(actor, "request.opened", request, f"Sent request {request.pk}: {Request.Kind(kind).label.lower()}")
    return request


def ask_for_name(actor: Actor, claim: Claim, name: str) -> Request:
    """Asks the secretary for a new name, in place of any other that waits."""
    waiting = waiting_names(claim.account.player)
    waiting.exclude(wanted=name).update(status=Request.Status.REPLACED)
    return waiting.first() or ask_as_player(actor, claim, Request.Kind.EDIT, wanted=name)


def hold_chosen_name(actor: Actor, joining: QuerySet[Account], holder: Player) -> None:
    """Turns a name that was set on these accounts into a request, before they join a title holder of another name."""
    named = joining.exclude(chosen_name=None).exclude(chosen_name=holder.name)
    if holder.has_title:
        for claim in Claim.objects.held().filter(account__in=named)[:1]:
            if not waiting_names(holder).exists():
                ask_for_name(actor, claim, claim.account.chosen_name or "")
        named.update(chosen_name=None)
