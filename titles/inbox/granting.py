"""Granting an organiser's request runs the very service that the desk has for it."""

from collections.abc import Collection

from registry.core.changes import Actor, change
from registry.core.refusal import Refusal
from registry.models import Account, Request
from registry.scoring.members import typed_key
from titles.inbox.requests import settle
from titles.players.linking import link_players
from titles.players.services import set_hidden
from titles.privacy.erasure import erase_player
from titles.results.corrections import withdraw_posted
from titles.rosters.new_ids import go_by_new_id
from titles.rosters.taking import rename
from titles.standings import effects


def account_of(request: Request, key: str = "") -> Account | None:
    return request.organiser.accounts.filter(key=key or request.key).first()


@change
def grant_request(
    actor: Actor,
    request: Request,
    *,
    reason: str = "",
    message: str = "",
    spare: Collection[str] = (),
    erase_too: Collection[str] = (),
) -> None:
    settle(actor, request, Request.Status.GRANTED, reason, message)
    why = reason or f"{request.organiser} asked, in request {request.pk}."
    account = account_of(request)
    if request.submission:
        withdraw_posted(actor, request.submission, reason=message or "You asked for it to be withdrawn.")
    elif not request.key:
        effects.remark("They have been erased already.")
    elif account is None:
        raise Refusal("No result or roster has that id any longer. Decline it, and say so.")
    elif request.kind == Request.Kind.ERASE:
        erase_player(actor, account.player, reason=why, spare=spare, erase_too=erase_too)
    elif request.kind == Request.Kind.HIDE:
        set_hidden(actor, account.player, hidden=True, reason=why)
    elif request.kind == Request.Kind.RENAME:
        rename(request.organiser, [(account, request.wanted)])
    elif other := account_of(request, typed_key(request.wanted)):
        if other.player != account.player:
            link_players(actor, account.player, other=other.player, reason=why)
        go_by_new_id(account, other)
    else:
        raise Refusal("The new id no longer has an account.")
