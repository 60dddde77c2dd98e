"""Sending a request, and each way of answering it.

No mail goes to a visitor until staff reply, since anyone can give any address. Granting an organiser's request runs the
very service that the desk has for that change.
"""

from collections.abc import Collection

from django.utils.translation import gettext as _

from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.desk import exports
from registry.mail.outbox import write_mail
from registry.models import Action, Installation, Organiser, Player, Request, Submission
from registry.organisers.requests import open_request
from registry.scoring.members import typed_key
from registry.web.senders import MOST_A_DAY, sent_lately
from titles.players.linking import link_players
from titles.players.services import set_hidden
from titles.privacy.erasure import empty_request, erase_player
from titles.results.corrections import withdraw_posted
from titles.rosters.new_ids import go_by_new_id
from titles.rosters.services import rename
from titles.standings import effects

MOST_OPEN = 1_000  # for each organiser

Kind, Status = Request.Kind, Request.Status


@change
def send_query(sender: str, player: Player | None = None, **written: str) -> Request:
    """Stores what a visitor wrote. A second click gets the query that the first one made."""
    recent, account = sent_lately(Request, sender), player.own_accounts.get() if player else None
    if earlier := recent.filter(status=Status.OPEN, account=account, **written).first():
        return earlier
    if recent.count() >= MOST_A_DAY:
        message = _("This was not sent: we take %(most)s messages a day from one connection. Please try tomorrow.")
        raise Refusal(message % {"most": MOST_A_DAY}, code="too-many")
    query = Request.objects.create(sender=sender, account=account, received_at=clock.now(), **written)
    log(Actor("A visitor"), "request.opened", query, f"Sent query {query.number}")
    return query


@change
def send_request(
    actor: Actor, organiser: Organiser, *, kind: str, player_ref: str, submission: Submission | None, reason: str
) -> tuple[Request, bool]:
    """Stores what an organiser asks through the API. Returns the request, and whether it is new."""
    account = organiser.accounts.filter(key=typed_key(player_ref)).exclude(player_ref="").first()
    if kind == Kind.WITHDRAW:
        if player_ref or not submission or submission.status != Submission.Status.POSTED:
            raise Refusal("Name one of your posted results, and no player.", code="request-invalid")
    elif submission or not account:
        raise Refusal("Name an id that is in one of your results or rosters, and no result.", code="id-unknown")
    request, new = open_request(actor, organiser, kind, player_ref, reason, account=account, submission=submission)
    if new and organiser.requests.filter(status=Status.OPEN).count() > MOST_OPEN:
        raise Refusal(f"You have {MOST_OPEN:,} requests waiting. Send more once some are answered.")
    return request, new


# Each act has one rule for the requests that it fits. The desk offers it by that rule, and the service checks it.


def can_decide(request: Request) -> bool:
    return request.waiting and not request.from_visitor


def can_close(request: Request) -> bool:
    return request.waiting and request.from_visitor


def is_readable_query(request: Request) -> bool:
    return request.from_visitor and not request.erased


def can_reopen(request: Request) -> bool:
    return is_readable_query(request) and not request.waiting


def _record(actor: Actor, request: Request, verb: str, what: str, why: str, message: str = "") -> Action:
    request.save()
    return log(actor, f"request.{verb}", request, what, why, message)


def _decide(actor: Actor, request: Request, status: Request.Status, why: str, answer: str) -> None:
    if not can_decide(request):
        raise Refusal("Only an organiser's request that is still waiting can be granted or declined.")
    request.status, request.answer = status, answer
    _record(actor, request, status, f"{status.label} request {request.pk}: {request.subject.lower()}", why, answer)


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
    """Does what an organiser asks. `spare` and `erase_too` are for an erasure."""
    _decide(actor, request, Status.GRANTED, reason, message)
    why, account = reason or f"{request.organiser} asked, in request {request.pk}.", request.account
    if request.submission:
        withdraw_posted(actor, request.submission, reason=message or "You asked for it to be withdrawn.")
    elif request.erased:
        effects.remark("They have been erased already.")
    elif account is None:
        raise Refusal("No result or roster has that id any longer. Decline it, and say so.")
    elif request.kind == Kind.ERASE:
        erase_player(actor, account.player, reason=why, spare=spare, erase_too=erase_too)
    elif request.kind == Kind.HIDE:
        set_hidden(actor, account.player, hidden=True, reason=why)
    elif request.kind == Kind.RENAME:
        rename(account.organiser, [(account, request.wanted)])
    elif other := request.new_account:
        if other.player != account.player:
            link_players(actor, account.player, other=other.player, reason=why)
        go_by_new_id(account, other)
    else:
        raise Refusal("The new id no longer has an account.")


@change
def decline_request(actor: Actor, request: Request, *, reason: str) -> None:
    _decide(actor, request, Status.DECLINED, reason, reason)


def _check_readable(query: Request) -> None:
    if not is_readable_query(query):
        raise Refusal("This has been erased, or is not a visitor's query.")


@change
def answer_query(actor: Actor, query: Request, *, reason: str, keep_open: bool = False) -> None:
    """Mails `reason` to the visitor. What they wrote is not quoted, or they could have us send any text to anyone."""
    _check_readable(query)
    query.status = Status.OPEN if keep_open else Status.ANSWERED
    action = _record(actor, query, "answered", f"Replied to query {query.number}", reason)
    context = {"query": query, "reply": reason}
    write_mail(f"{query.mail_key}{action.pk}", [query.email], f"your query, number {query.number}", "reply", context)


@change
def close_query(actor: Actor, query: Request, *, reason: str = "") -> None:
    if not can_close(query):
        raise Refusal("Only a visitor's query that is still waiting can be closed.")
    query.status = Status.CLOSED
    _record(actor, query, "closed", f"Closed query {query.number}", reason)


@change
def reopen_query(actor: Actor, query: Request, *, reason: str = "") -> None:
    if not can_reopen(query):
        raise Refusal("This is waiting already, has been erased, or is not a visitor's query.")
    query.status = Status.OPEN
    _record(actor, query, "reopened", f"Reopened query {query.number}", reason)


@change
def name_player(actor: Actor, query: Request, *, other: Player, reason: str = "") -> None:
    """Files a query with a player. From then on it is part of their export and erasure."""
    _check_readable(query)
    query.account = other.own_accounts.get()
    _record(actor, query, "matched", f"Said that query {query.number} is about player {other.pk}", reason)


@change
def erase_query(actor: Actor, query: Request, *, reason: str = "") -> None:
    _check_readable(query)
    empty_request(query)
    exports.forget_all()
    log(actor, "request.erased", query, f"Erased query {query.number}", reason)


@change
def set_contact(actor: Actor, installation: Installation, *, details: str) -> None:
    """Sets the office's address, which the contact page and the privacy notice show."""
    Installation.objects.update(contact=details)
    log(actor, "installation.contact", installation, "Changed the contact details", details)
