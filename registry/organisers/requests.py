"""Opens an organiser's request. The API, a roster and posting all can; `titles.inbox` does the rest."""

from typing import Any

from registry.core import clock
from registry.core.changes import Actor, log
from registry.models import Account, Organiser, Request

_BY_ROSTER = (Request.Kind.RENAME, Request.Kind.LINK)


def open_request(
    actor: Actor, organiser: Organiser, kind: str, player_ref: str, text: str = "", **about: Any
) -> tuple[Request, bool]:
    """Opens an organiser's request. Returns it, and whether it is new. Only inside a change.

    `about` is a `submission`, or an `account` with any `wanted` name or id. A request that is waiting already is not
    made again, nor is one that was declined and that a roster repeats.
    """
    standing = [Request.Status.OPEN, Request.Status.DECLINED] if kind in _BY_ROSTER else [Request.Status.OPEN]
    if earlier := organiser.requests.filter(kind=kind, status__in=standing, **about).first():
        return earlier, False
    request = organiser.requests.create(kind=kind, player_ref=player_ref, text=text, received_at=clock.now(), **about)
    log(actor, "request.opened", request, f"Sent request {request.pk}: {request.subject.lower()}")
    return request, True


def ask_to_rename(actor: Actor, account: Account, name: str) -> Request:
    """Asks the secretary to give a title holder the name that a roster has for them."""
    kind = Request.Kind.RENAME
    return open_request(actor, account.organiser, kind, account.player_ref, account=account, wanted=name)[0]
