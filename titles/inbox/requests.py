"""What organisers ask of the secretary. Granting it is in `titles`."""

from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Organiser, Request, Submission
from registry.scoring.members import typed_key

MOST_OPEN = 1_000
_BY_ROSTER = (Request.Kind.RENAME, Request.Kind.LINK)


def open_request(
    actor: Actor,
    organiser: Organiser,
    kind: str,
    player_ref: str = "",
    wanted: str = "",
    submission: Submission | None = None,
    reason: str = "",
) -> Request:
    """The same one again gives the first. So does a roster that repeats what was declined. Only inside a change."""
    about = {"kind": kind, "key": player_ref and typed_key(player_ref), "wanted": wanted}
    standing = (Request.Status.OPEN, *([Request.Status.DECLINED] if kind in _BY_ROSTER else []))
    if earlier := organiser.requests.filter(**about, submission=submission, status__in=standing).first():
        return earlier
    request = organiser.requests.create(
        **about, player_ref=player_ref, submission=submission, reason=reason, received_at=clock.now()
    )
    log(actor, "request.opened", request, f"Sent request {request.pk}: {request.get_kind_display().lower()}")
    return request


@change
def send_request(
    actor: Actor, organiser: Organiser, *, kind: str, player_ref: str, submission: Submission | None, reason: str
) -> tuple[Request, bool]:
    """True if it is new."""
    if kind == Request.Kind.WITHDRAW:
        if player_ref or not submission or submission.status != Submission.Status.POSTED:
            raise Refusal("Name one of your posted results, and no player.", code="request-invalid")
    elif submission or not organiser.accounts.filter(key=typed_key(player_ref)).exists():
        raise Refusal("Name an id that is in one of your results or rosters, and no result.", code="id-unknown")
    before = organiser.requests.filter(status=Request.Status.OPEN).count()
    request = open_request(actor, organiser, kind, player_ref, submission=submission, reason=reason)
    new = organiser.requests.filter(status=Request.Status.OPEN).count() > before
    if new and before >= MOST_OPEN:
        raise Refusal(f"You have {MOST_OPEN:,} requests waiting. Send more once some are answered.")
    return request, new


def settle(actor: Actor, request: Request, status: Request.Status, why: str, answer: str) -> None:
    if request.status != Request.Status.OPEN:
        raise Refusal("This request has been answered, or replaced.")
    request.status, request.answer = status, answer
    request.save(update_fields=["status", "answer"])
    what = f"{status.capitalize()} request {request.pk}: {request.get_kind_display().lower()}"
    log(actor, f"request.{status}", request, what, why, answer)


@change
def decline_request(actor: Actor, request: Request, *, reason: str) -> None:
    settle(actor, request, Request.Status.DECLINED, reason, reason)
