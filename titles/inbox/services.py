"""Sending a request, and each way of answering it.

No mail goes to a visitor until staff reply, since anyone can give any address. Granting a request runs the
very service that the desk has for that change.
"""

from collections.abc import Collection, Iterable

from django.utils import translation
from django.utils.translation import gettext as _

from registry.core import clock, jobs
from registry.core.changes import SYSTEM, Actor, change, log, one_at_a_time
from registry.core.refusal import Refusal
from registry.desk import exports
from registry.mail import outbox
from registry.models import Action, Installation, Mail, Organiser, Player, PlayerSignIn, Request, Submission
from registry.models.requests import FROM_PLAYER
from registry.organisers.requests import open_request
from registry.scoring.members import typed_key
from registry.scoring.packing import digest
from registry.web.senders import MOST_A_DAY, sent_lately
from titles.claims.own_details import grant_edit, still_proved
from titles.claims.own_links import grant_join
from titles.claims.services import decline_claim, grant_claim
from titles.inbox.drafts import draft
from titles.inbox.players import tell_answer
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
def send_query(
    sender: str, player: Player | None = None, sign_in: PlayerSignIn | None = None, /, **written: str
) -> Request:
    """Stores what someone wrote. A second click gets the query that the first one made.

    It is proved if their sign-in holds the player. One that then asks only for erasure is a request, and no query.
    """
    claim = sign_in.claims.held().filter(account__player=player).order_by("pk").first() if sign_in else None
    account = claim.account if claim else player and player.own_accounts.get()
    fields = {"account": account, "sign_in": sign_in, "proved": bool(claim), **written}
    recent, actor = sent_lately(Request, sender), Actor("A visitor")
    if sign_in:
        fields["email"], actor = sign_in.email, Actor.of_player(sign_in, player if claim else None)
    if earlier := (sign_in.requests if sign_in else recent).filter(status=Status.OPEN, **fields).first():
        return earlier
    if recent.count() >= MOST_A_DAY:
        message = _("This was not sent: we take %(most)s messages a day from one connection. Please try tomorrow.")
        raise Refusal(message % {"most": MOST_A_DAY}, code="too-many")
    query = Request.objects.create(sender=sender, received_at=clock.now(), **fields)
    log(actor, "request.opened", query, f"Sent {str(query).lower()}")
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
    if new and organiser.requests.filter(~FROM_PLAYER, status=Status.OPEN).count() > MOST_OPEN:
        raise Refusal(f"You have {MOST_OPEN:,} requests waiting. Send more once some are answered.")
    return request, new


# Each act has one rule for the requests that it fits. The desk offers it by that rule, and the service checks it.


def can_decide(request: Request) -> bool:
    return request.waiting and not request.is_query


def can_close(request: Request) -> bool:
    return request.waiting and request.is_query


def is_readable_query(request: Request) -> bool:
    return request.is_query and not request.erased


def can_reopen(request: Request) -> bool:
    return is_readable_query(request) and not request.waiting


def _record(actor: Actor, request: Request, verb: str, what: str, why: str, message: str = "") -> Action:
    request.save()
    return log(actor, f"request.{verb}", request, what, why, message)


def _decide(actor: Actor, request: Request, status: Request.Status, why: str, answer: str) -> None:
    if not can_decide(request):
        raise Refusal("Only a request that is still waiting can be granted or declined.")
    request.status, request.answer = status, answer
    what = f"{status.label} request {request.pk}: {request.subject.lower()}"
    _record(actor, request, status, what, why, "" if request.from_player else answer)
    tell_answer(request)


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
    """Does what an organiser or a player asks. `spare` and `erase_too` are for an erasure."""
    if request.kind == Kind.CLAIM:
        grant_claim(actor, request, reason=reason, message=message)
        return
    _decide(actor, request, Status.GRANTED, reason, message)
    why, account = reason or f"{request.organiser or 'The player'} asked, in request {request.pk}.", request.account
    if request.from_player:
        still_proved(request, account)
    if request.submission:
        withdraw_posted(actor, request.submission, reason=message or "You asked for it to be withdrawn.")
    elif request.erased:
        effects.remark("They have been erased already.")
    elif account is None:
        raise Refusal("No result or roster has that id any longer. Decline it, and say so.")
    elif request.kind == Kind.ERASE:
        erase_player(actor, account.player, reason=why, spare=spare, erase_too=erase_too)
    elif request.kind == Kind.JOIN:
        grant_join(actor, request, reason=why)
    elif request.kind == Kind.EDIT:
        grant_edit(actor, request, reason=why)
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
    if request.kind == Kind.CLAIM:
        decline_claim(actor, request, reason=reason)
    else:
        _decide(actor, request, Status.DECLINED, reason, reason)


def _check_readable(query: Request) -> None:
    if not is_readable_query(query):
        raise Refusal("This has been erased, or is not a visitor's query.")


@change
def answer_query(
    actor: Actor, query: Request, *, reason: str, keep_open: bool = False, email: str = "", seen: str = ""
) -> None:
    """Mails `reason` to the visitor. What they wrote is not quoted, or they could have us send any text to anyone.

    `email` corrects their address. `seen` is the digest of the draft that the page showed.
    """
    _check_readable(query)
    if seen and seen != digest(draft(query).text):
        raise Refusal("Nothing was sent: something has changed since this reply was drafted. Please read it again.")
    if not (email or query.email):
        raise Refusal(f"Nothing was sent: {query} has no address, since its sender has deleted their sign-in.")
    corrected = bool(email) and email != query.email
    if query.reply and (corrected or outbox.progress_of(query.reply).failed):
        outbox.call_off(query.reply, "Another reply took its place.")
    query.status, query.email = Status.OPEN if keep_open else Status.ANSWERED, email or query.email
    what = f"Replied to query {query.number}{', at a corrected address' if corrected else ''}"
    key = f"{query.mail_key}{_record(actor, query, 'answered', what, reason).pk}"
    with translation.override(query.language):
        subject = _("your query, number %(number)s") % {"number": query.number}
        outbox.write_mail(key, [query.email], subject, "reply", {"query": query, "reply": reason})
    query.reply = Mail.objects.get(key=key)
    query.save()


def can_mark_bounced(query: Request) -> bool:
    return bool(is_readable_query(query) and query.reply and query.reply.sent_at)


@change
def mark_bounced(actor: Actor, query: Request, *, reason: str = "") -> None:
    if not (can_mark_bounced(query) and query.reply):
        raise Refusal("The latest reply to this query has not been sent, or has been marked already.")
    outbox.mark_bounced(query.reply, reason)
    _reopen_unanswered(actor, query, reason)


def _reopen_unanswered(actor: Actor, query: Request, why: str = "") -> None:
    query.status = Status.OPEN
    _record(actor, query, "bounced", f"Reopened query {query.number}, since its reply did not arrive", why)


@jobs.planner
def reopen_unanswered() -> None:
    """Puts back in the queue each query whose latest reply the mail server refused, or was given up."""
    unsent = Request.objects.filter(status=Status.ANSWERED, erased=False, reply__isnull=False, reply__sent_at=None)

    def failed() -> list[Request]:
        return [one for one in unsent.select_related("reply") if one.reply and outbox.progress_of(one.reply).failed]

    if failed():  # most sweeps need no lock
        with one_at_a_time():
            for query in failed():
                _reopen_unanswered(SYSTEM, query)


@change
def close_query(actor: Actor, query: Request, *, reason: str = "", spam: bool = False) -> None:
    if not can_close(query):
        raise Refusal("Only a visitor's query that is still waiting can be closed.")
    query.status = Status.SPAM if spam else Status.CLOSED
    _record(actor, query, "closed", f"Closed query {query.number}{' as spam' if spam else ''}", reason)


@change
def reopen_query(actor: Actor, query: Request, *, reason: str = "") -> None:
    if not can_reopen(query):
        raise Refusal("This is waiting already, has been erased, or is not a visitor's query.")
    query.status = Status.OPEN
    _record(actor, query, "reopened", f"Reopened query {query.number}", reason)


@change
def answer_queries(actor: Actor, *, queries: Iterable[Request], reason: str) -> int:
    """Sends one reply to each of these queries, and returns how many. All of them must still be waiting."""
    queries = list(Request.objects.filter(pk__in=[query.pk for query in queries]).order_by("pk"))
    for query in queries:
        if not can_close(query):
            raise Refusal(f"Nothing was sent: {query} is not a visitor's query that is still waiting. Untick it.")
        answer_query(actor, query, reason=reason)
    return len(queries)


@change
def name_player(actor: Actor, query: Request, *, other: Player, reason: str = "") -> None:
    """Files a query with a player. From then on it is part of their export and erasure."""
    _check_readable(query)
    if query.player != other:
        query.account, query.proved = other.own_accounts.get(), False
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
