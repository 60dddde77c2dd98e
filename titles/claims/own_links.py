"""A player links the records that they have proved, at once or when the secretary agrees."""

from dataclasses import dataclass

from django.db.models import F, Max, Q, QuerySet
from django.utils.translation import gettext as _

from registry.accounts.chosen_names import ask_as_player, waiting_names
from registry.core.changes import Actor, change, dry_run
from registry.core.refusal import Refusal
from registry.models import Action, Claim, OwnLink, Player, PlayerSignIn, Question, Request, Submission
from titles.claims.own_details import claims_on, still_proved
from titles.ledger.links import families
from titles.models import Entry
from titles.players.bans import bans_by_account
from titles.players.linking import current, family, link_players, results_of_both, unlink_player
from titles.rules.replay import TITLES
from titles.standings import effects
from titles.years.services import depreciate_if_due

WHY = "They proved that both are theirs."


@dataclass
class Foreseen:
    """What a link would come to."""

    surviving: Player
    other: Player
    waits: list[str]  # the reasons why it is for the secretary
    linked: Player | None = None  # the one player; not worked out if a ban or a death is involved
    name_waits: str = ""


def _in_order(*players: Player) -> list[Player]:
    """The one who keeps their number comes first. A death must not be lost, and a number that is public stays."""

    def seniority(player: Player) -> tuple[int, ...]:
        title = player.standing.title if player.has_earned else 0
        in_ledger = player.accounts.filter(entries__isnull=False).exists()
        return bool(player.died_on), title, player.has_earned or in_ledger, not player.hidden, -player.pk

    return sorted(players, key=seniority, reverse=True)


def requests_to_link(one: Player, other: Player) -> QuerySet[Request]:
    either = Q(account__player=one, new_account__player=other) | Q(account__player=other, new_account__player=one)
    return Request.objects.filter(either)


def _kept_apart(one: Player, other: Player) -> bool:
    """Whether staff have told apart, unlinked or declined to link any records of the two."""
    first, second = family(one), family(other)
    split = Q(subject_id__in=first, details__other__in=second) | Q(subject_id__in=second, details__other__in=first)
    return (
        Question.objects.between(one, other).filter(answer=Question.Answer.DIFFERENT).exists()
        or Action.objects.filter(split, verb="player.unlinked").exists()
        or requests_to_link(one, other).filter(status=Request.Status.DECLINED).exists()
    )


def _may_count_twice(opened: Player, other: Player) -> bool:
    """Whether the one's opening balance may already hold points that the other has been awarded."""
    cut_off = opened.accounts.aggregate(day=Max("cut_off"))["day"]
    awards = Entry.objects.filter(account__player=other, submission__status=Submission.Status.POSTED)
    return bool(cut_off) and awards.filter(counts_from__lt=cut_off).exists()


def _life_titles(*players: Player) -> dict[int, object]:
    """The day on which each life title was first won by any of them."""
    standings = [player.standing for player in players if player.has_earned]
    days = {title: [day for one in standings if (day := getattr(one, title.date_field))] for title in TITLES}
    return {title: min(won) for title, won in days.items() if title.for_life and won}


def _basis(sign_in: PlayerSignIn, player: Player) -> QuerySet[Claim]:
    """The claims that a link of this player rests on: not those that reach them only by another link of their own."""
    claims = claims_on(sign_in, player)
    brought = families(OwnLink.objects.filter(player__in=family(player)).values_list("player", flat=True))
    return claims.exclude(account__home__in=brought) or claims


def _link(actor: Actor, sign_in: PlayerSignIn, surviving: Player, other: Player, reason: str) -> None:
    basis = [claim for side in (surviving, other) for claim in _basis(sign_in, side)]
    OwnLink.objects.bulk_create(OwnLink(player=other, claim=claim, account_id=claim.account_id) for claim in basis)
    link_players(actor, surviving, other=other, reason=reason, may_hide=True)


@change
def foresee_link(sign_in: PlayerSignIn, one: Player, other: Player) -> Foreseen:
    """Tries the link and rolls it back. Each check is of whole players, so linking two at a time avoids none."""
    for player in (one, other):
        claims_on(sign_in, player)
    depreciate_if_due()
    surviving, other = _in_order(*Player.objects.filter(pk__in=(one.pk, other.pk)).select_related("standing"))
    seen = Foreseen(surviving, other, [])
    if results_of_both(surviving.accounts.all(), other.accounts.all()):
        seen.waits.append(_("The two have played in one event."))
    if _kept_apart(surviving, other):
        seen.waits.append(_("The secretary has kept these records apart before."))
    if _may_count_twice(surviving, other) or _may_count_twice(other, surviving):
        seen.waits.append(_("Points that one brought from earlier records may already include the other's."))
    if len({surviving.wbf_number, other.wbf_number} - {""}) > 1:
        seen.waits.append(_("The two have different WBF numbers."))
    if surviving.hidden_by_secretary != other.hidden_by_secretary:
        seen.waits.append(_("The secretary has hidden one of them, and the link would hide both."))
    if surviving.died_on:
        seen.waits.append(_("One of them is marked as deceased."))
    elif bans_by_account([surviving.pk, other.pk]):
        seen.waits.append(_("A disqualification of one would also hold for the other."))
    else:
        with dry_run(), effects.unwatched():
            _link(Actor.of_player(sign_in, surviving), sign_in, surviving, other, WHY)
            seen.linked = Player.objects.select_related("standing").get(pk=surviving.pk)
            seen.name_waits = waiting_names(surviving).values_list("wanted", flat=True).last() or ""
        before, after = _life_titles(surviving, other), _life_titles(seen.linked)
        if after.keys() - before.keys():
            seen.waits.append(_("The link gives a title for life."))
        elif after != before:
            seen.waits.append(_("The link changes a title for life, or the day on which it was won."))
    return seen


@change
def link_own(sign_in: PlayerSignIn, one: Player, other: Player) -> Request | None:
    """Links two of a sign-in's players, or returns the request in which that waits for the secretary."""
    if current(one) == current(other):  # a second click
        return None
    seen = foresee_link(sign_in, one, other)
    actor, open_ones = Actor.of_player(sign_in, seen.surviving), Q(kind=Request.Kind.JOIN, status=Request.Status.OPEN)
    if seen.waits:
        first, second = (claims_on(sign_in, player)[0] for player in (seen.surviving, seen.other))
        asked = requests_to_link(one, other).filter(open_ones, sign_in=sign_in).first()
        return asked or ask_as_player(actor, first, Request.Kind.JOIN, new_account=second.account)
    _link(actor, sign_in, seen.surviving, seen.other, WHY)
    sign_in.requests.filter(open_ones, account__player=F("new_account__player")).update(status=Request.Status.CLOSED)
    return None


@change
def grant_join(actor: Actor, request: Request, *, reason: str) -> None:
    """Makes the link that a player asked for. It still rests on their claims. The caller marks the request."""
    (sign_in, one), (_same, other) = (still_proved(request, side) for side in (request.account, request.new_account))
    if one == other:
        effects.remark("They are one player already.")
        return
    seen = foresee_link(sign_in, one, other)
    for why in seen.waits:
        effects.remark(why)
    _link(actor, sign_in, seen.surviving, seen.other, reason)


@change
def undo_links(actor: Actor, claim: Claim, *, reason: str) -> None:
    """Undoes the links that rest on a claim. One that staff have undone, and made again themselves, does not."""
    while linked := Player.objects.filter(own_links__claim=claim).order_by("-own_links").first():
        if linked.erased:
            raise Refusal("This player has been erased, so their links stay.")
        unlink_player(actor, current(linked), other=linked, reason=reason)
