"""How a sign-in comes to hold an account: by its organiser's one-time link, or by asking.

A claim that waits is a `Request`, which is `proved` once the organiser has vouched for it.
"""

import datetime as dt
import secrets
from collections.abc import Iterator

from django.conf import settings
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from registry.accounts.accounts import create_accounts
from registry.core import clock, jobs
from registry.core.changes import SYSTEM, Actor, change, log, one_at_a_time
from registry.core.refusal import Refusal
from registry.core.write_limit import writing
from registry.intake.erased_ids import ErasedIds
from registry.mail.outbox import people_of, write_mail, write_to_player
from registry.models import Account, Claim, ClaimLink, Organiser, OwnLink, PlayerSignIn, Request
from registry.organisers.sanctions import SanctionHistory
from registry.scoring.members import member, typed_key
from registry.scoring.ranking import Member, Role
from registry.signin.people import hash_token
from titles.claims.taking_back import described, take_back
from titles.standings import effects

Status = Request.Status
ORGANISER_HAS = dt.timedelta(days=7)  # to answer, before the secretary is asked
MOST_WAITING, MOST_A_DAY = 5, 10  # for each sign-in


def may_vouch(organiser: Organiser) -> bool:
    return SanctionHistory(organiser).state(clock.today(organiser.time_zone)) not in ("suspended", "revoked")


def _check_may_vouch(organiser: Organiser) -> None:
    if not may_vouch(organiser):
        message = _("%(organiser)s cannot vouch for players at present.") % {"organiser": organiser}
        raise Refusal(message, code="no-sanction")


def account_with(organiser: Organiser, player_ref: str) -> Account | None:
    """The account that has the id today. An id that was given up may be someone else's by now."""
    return organiser.accounts.filter(key=typed_key(player_ref), player__erased=False).exclude(player_ref="").first()


def _usable_id(organiser: Organiser, player_ref: str) -> str:
    """The id as its account has it, or as a new account would."""
    if account := account_with(organiser, player_ref):
        return account.player_ref
    who = member(player_ref, "")
    if not who.id or who.role is not Role.PLAYER:
        raise Refusal(_("That is not the id of a person."), code="id-invalid")
    if ErasedIds(organiser).stand_in(Member(who.id, "")) or organiser.accounts.filter(key=typed_key(who.id)).exists():
        raise Refusal(_("The player with that id has been erased."), code="id-erased")
    return who.id


def _open_account(organiser: Organiser, player_ref: str) -> Account:
    player_ref = _usable_id(organiser, player_ref)
    if not account_with(organiser, player_ref):
        create_accounts(organiser, [(typed_key(player_ref), player_ref, "")])
    return organiser.accounts.get(key=typed_key(player_ref))


def _reach(account: Account) -> QuerySet[Account]:
    """The accounts of its player, and of any who will become one with them by its id on a shared platform."""
    same_id = Account.objects.filter(organiser__in=account.organiser.others_on_platform(), key=account.key)
    to_join = same_id.exclude(player_ref="").filter(Q(shared=False) if account.shared else Q())
    return Account.objects.filter(player__in=[account.player_id, *to_join.values_list("player", flat=True)])


def _claims_on(account: Account) -> QuerySet[Claim]:
    return Claim.objects.filter(account__in=_reach(account)).order_by("pk")


def _rivals(sign_in: PlayerSignIn, account: Account) -> QuerySet[Claim]:
    return _claims_on(account).exclude(sign_in=sign_in).filter(ended_at=None)


def _for_secretary(sign_in: PlayerSignIn, account: Account) -> str:
    """Why the organiser's word is not enough. Empty if it is."""
    if _rivals(sign_in, account).exists():
        return "Another sign-in holds this player."
    if account.player.died_on:
        return "This player is marked as deceased."
    own = _claims_on(account).filter(sign_in=sign_in)
    if own.filter(ended_at=None).exists():
        return ""
    if own.exists():
        return "A claim of this sign-in on this player has been taken back before."
    if _reach(account).filter(claim_taken_back=True).exists():
        return "A claim on this player has been taken back before, from a sign-in that has since been deleted."
    return ""


def _hold(actor: Actor | None, sign_in: PlayerSignIn, account: Account, proof: Claim.Proof) -> Claim:
    """Gives the sign-in the account. Without an `actor`, it is the player's own act."""
    proved = {"proof": proof, "proved_at": clock.now()}
    claim, new = sign_in.claims.get_or_create(account=account, ended_at=None, defaults=proved)
    if new:
        # The links of a sign-in that was deleted now rest on this claim, or deleting would save them from a take-back.
        OwnLink.objects.filter(account=account, claim=None).update(claim=claim)
        actor = actor or Actor.of_player(sign_in, account.player)
        what = f"Proved an account of player {account.player_id} at {account.organiser}: {proof.label.lower()}"
        log(actor, "claim.proved", account.player, what, claim=claim.pk)
    return claim


def make_link(
    organiser: Organiser, player_ref: str, lasts: dt.timedelta = dt.timedelta(hours=1)
) -> tuple[str, dt.datetime]:
    """A one-time link, and when it expires. It is one row and no logged change, so it empties no page's cache."""
    _check_may_vouch(organiser)
    token, expires = secrets.token_urlsafe(24), clock.now() + lasts
    link = ClaimLink(organiser=organiser, token_hash=hash_token(token), expires_at=expires)
    link.player_ref = _usable_id(organiser, player_ref)
    with writing():
        link.save()
    return settings.SITE_URL + reverse("me:claim-link", args=[token]), expires


def find_link(token: str) -> ClaimLink | None:
    return ClaimLink.objects.filter(token_hash=hash_token(token), expires_at__gt=clock.now()).first()


@change
def use_link(sign_in: PlayerSignIn, token: str) -> Claim | Request:
    """Returns the claim, or the request if that waits for the secretary."""
    if not (link := find_link(token)):
        raise Refusal(_("This link has been used, or has expired."))
    organiser = link.organiser
    _check_may_vouch(organiser)
    account = _open_account(organiser, link.player_ref)
    link.delete()
    asked = _asked_before(sign_in, organiser, account.player_ref, account)
    if _for_secretary(sign_in, account) and not sign_in.claims.held().filter(account=account).exists():
        asked = asked or _open(sign_in, organiser, account.player_ref, account, about=account.player_ref)
        _vouch(Actor.of_player(sign_in), asked, account, "by a one-time link")
        return asked
    claim = _hold(None, sign_in, account, Claim.Proof.LINK)
    if asked:
        _end(Actor.of_player(sign_in, account.player), asked, Status.CLOSED, "Closed", ", which a link has proved")
    return claim


def _asked_before(
    sign_in: PlayerSignIn, organiser: Organiser, player_ref: str, account: Account | None
) -> Request | None:
    for asked in sign_in.requests.waiting_claims().filter(organiser=organiser):
        if asked.account == account if asked.account else typed_key(asked.player_ref) == typed_key(player_ref):
            return asked
    return None


def _open(
    sign_in: PlayerSignIn, organiser: Organiser, player_ref: str, account: Account | None, **words: str
) -> Request:
    if sign_in.requests.waiting_claims().count() >= MOST_WAITING:
        raise Refusal(
            _("You have %(most)s claims waiting. Withdraw one, or wait for an answer.") % {"most": MOST_WAITING}
        )
    today = sign_in.requests.filter(kind=Request.Kind.CLAIM, received_at__gt=clock.now() - dt.timedelta(days=1))
    if today.count() >= MOST_A_DAY:
        raise Refusal(_("We take %(most)s claims a day from one sign-in. Please try tomorrow.") % {"most": MOST_A_DAY})
    answerable = people_of(organiser) and may_vouch(organiser) and not (account and _for_secretary(sign_in, account))
    asked = sign_in.requests.create(
        kind=Request.Kind.CLAIM,
        status=Status.ASKED if answerable else Status.OPEN,
        received_at=clock.now(),
        organiser=organiser,
        account=account,
        player_ref=player_ref,
        language=sign_in.language,
        **words,
    )
    log(Actor.of_player(sign_in), "claim.asked", asked, f"Sent request {asked.pk}: claim an account")
    if account:
        _tell_holders(sign_in, account)
    return asked


def _tell_holders(sign_in: PlayerSignIn, account: Account) -> None:
    """Tells whoever holds the player that someone else asks: once in a week, however many do."""
    for claim in _rivals(sign_in, account):
        player, subject = claim.account.player, gettext_lazy("someone else has claimed your record")
        key = f"me:contested:{claim.sign_in_id}:{player.pk}:{clock.today():%G-%V}"
        write_to_player(claim.sign_in, key, subject, "claim_contested", {"player": player})


@change
def ask(
    sign_in: PlayerSignIn, organiser: Organiser, *, text: str, player_ref: str = "", account: Account | None = None
) -> Request:
    """Asks for an id, which need not exist, or for a statement's account, whose id the asker is not shown."""
    about = account.player.name if account else player_ref
    account = account or account_with(organiser, player_ref)
    if account and sign_in.players().filter(pk=account.player_id).exists():
        raise Refusal(_("You hold this record already."))
    player_ref = account.player_ref if account else player_ref
    # By what they typed, or a repeat would tell them whose statement an id leads to.
    earlier = sign_in.requests.waiting_claims().filter(organiser=organiser, about=about, account=account).first()
    asked = earlier or _open(sign_in, organiser, player_ref, account, about=about, text=text)
    if not earlier and may_vouch(organiser):
        # One mail a day, unless they have answered the claim that the last one was about.
        first = organiser.requests.to_vouch_for()[0]
        key, context = f"claims:{first.pk}:{clock.today()}", {"organiser": organiser, "days": ORGANISER_HAS.days}
        write_mail(key, people_of(organiser), "a player asks you to confirm their account", "claims", context)
    return asked


def _still_waiting(asked: Request) -> tuple[PlayerSignIn, Organiser]:
    if not (Request.objects.waiting_claims().filter(pk=asked.pk).exists() and asked.sign_in and asked.organiser):
        raise Refusal(_("This claim is no longer waiting."), code="not-waiting")
    return asked.sign_in, asked.organiser


def _end(
    actor: Actor, asked: Request, status: Request.Status, verb: str, more: str = "", why: str = "", answer: str = ""
) -> None:
    asked.status, asked.answer = status, answer
    asked.save()
    log(actor, f"claim.{status}", asked, f"{verb} request {asked.pk}, a claim of an account{more}", why, answer)
    if status != Status.CLOSED and asked.sign_in:
        subject = gettext_lazy("the answer to your claim")
        write_to_player(asked.sign_in, f"me:claim:{asked.pk}", subject, "claim_answered", {"asked": asked})


def _vouch(actor: Actor, asked: Request, account: Account, how: str) -> None:
    """Records the organiser's word on a claim that the secretary must decide."""
    asked.status, asked.proved, asked.account = Status.OPEN, True, account
    asked.save()
    log(actor, "claim.vouched", asked, f"{account.organiser} vouched for request {asked.pk}, {how}")
    _tell_holders(_still_waiting(asked)[0], account)


@change
def withdraw(sign_in: PlayerSignIn, asked: Request) -> None:
    if _still_waiting(asked)[0] == sign_in:
        _end(Actor.of_player(sign_in), asked, Status.CLOSED, "Withdrew")


@change
def answer_as_organiser(actor: Actor, asked: Request, *, confirmed: bool) -> None:
    """The organiser can answer until the secretary has."""
    sign_in, organiser = _still_waiting(asked)
    _check_may_vouch(organiser)
    if not confirmed:
        _end(actor, asked, Status.DECLINED, "Refused")
        return
    account = asked.account = asked.account or _open_account(organiser, asked.player_ref)
    if not _for_secretary(sign_in, account):
        asked.proved = True
        _hold(actor, sign_in, account, Claim.Proof.ORGANISER)
        _end(actor, asked, Status.GRANTED, "Confirmed")
    elif not asked.proved:
        _vouch(actor, asked, account, "by confirming it")


@change
def grant_claim(actor: Actor, request: Request, *, reason: str = "", message: str = "") -> None:
    """The secretary's yes. Whoever else holds the player loses them, as when a claim is taken back."""
    sign_in, organiser = _still_waiting(request)
    account = request.account = request.account or _open_account(organiser, request.player_ref)
    if not request.proved:
        effects.warn(f"{organiser} has not vouched for this claim. Grant it only if you know who is asking.")
    # The claim on this very id goes first: undoing its links may leave the holder their other accounts.
    while rival := min(_rivals(sign_in, account), key=lambda one: one.account.key != account.key, default=None):
        take_back(actor, rival.account.player, claim=rival, reason=reason or f"Request {request.pk} was granted.")
        account.refresh_from_db()
    _hold(actor, sign_in, account, Claim.Proof.SECRETARY)
    _reach(account).update(claim_taken_back=False)
    effects.remark(
        f"{sign_in.email} will hold player {account.player_id}, with all their accounts, and is told by mail."
    )
    _end(actor, request, Status.GRANTED, "Granted", why=reason, answer=message)


@change
def decline_claim(actor: Actor, request: Request, *, reason: str) -> None:
    _still_waiting(request)
    _end(actor, request, Status.DECLINED, "Declined", why=reason, answer=reason)


def claim_facts(request: Request) -> Iterator[tuple[str, object]]:
    """What staff should know of a claim that waits."""
    if not (request.sign_in and request.organiser and request.status in (Status.ASKED, Status.OPEN)):
        return
    account = request.account or account_with(request.organiser, request.player_ref)
    yield "The organiser", "Has vouched for it" if request.proved else "Has not answered"
    yield "Code that the asker sees", request.code
    if account is None:
        yield "Mind", "No result or roster has this id."
    elif why := _for_secretary(request.sign_in, account):
        yield "Why it waits", why
        yield from (("Claimed by", described(claim)) for claim in _rivals(request.sign_in, account))


@jobs.planner
def pass_on_and_tidy() -> None:
    """Gives the secretary the claims that their organiser has left unanswered, and deletes expired links."""
    late = Request.objects.waiting_claims().filter(status=Status.ASKED, received_at__lte=clock.now() - ORGANISER_HAS)
    # An hour late, so that a busy platform costs one write an hour, and not one at each sweep.
    expired = ClaimLink.objects.filter(expires_at__lte=clock.now() - dt.timedelta(hours=1))
    if late.exists() or expired.exists():
        with one_at_a_time():
            ClaimLink.objects.filter(expires_at__lte=clock.now()).delete()
            for asked in late:
                Request.objects.filter(pk=asked.pk).update(status=Status.OPEN)
                log(SYSTEM, "claim.passed-on", asked, f"Passed request {asked.pk} on to the secretary, unanswered")
