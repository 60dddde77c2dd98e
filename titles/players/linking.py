"""Linking one person's records into one player, and undoing that.

The ledger points at accounts, so nothing in it is rewritten.
"""

from collections.abc import Sequence

from django.db.models import F, QuerySet

from registry.accounts.appearances import LATEST, seats_of
from registry.core import bulk
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Account, Claim, Player, Question, Submission
from registry.scoring.dates import spelt
from titles.ledger.links import families, relink
from titles.players.bans import bans_by_account, move_bans
from titles.results.festivals import follow_links
from titles.standings import effects

_DEATH_STAYS = "Link this player into that one instead, or mend the date of death."


def family(player: Player) -> list[int]:
    """The numbers of the player, and of all who were linked into them, however deeply."""
    return families([player.pk])


def current(player: Player) -> Player:
    """The player that this record's links end in."""
    while player.linked_into:
        player = player.linked_into
    return player


def results_of_both(one: QuerySet[Account], other: QuerySet[Account]) -> list[int]:
    """The keys of the results that name an account of each, latest first."""
    first, second = (seats_of(side).filter(status__in=LATEST).values_list("result", flat=True) for side in (one, other))
    in_second = set(second)
    return [result for result in dict.fromkeys(first) if result in in_second]


def store_links(actor: Actor, links: Sequence[tuple[int, int | None]], reason: str) -> None:
    """Links each player into the other, or into nobody. Bans and festivals follow. Only inside a change."""
    if links:
        before = bans_by_account()
        touched = relink([(player, into, None) for player, into in links])
        move_bans(actor, before, bans_by_account(), reason)
        for some in bulk.chunks(touched):
            follow_links(some)


def why_not_one(surviving: Player, other: Player, *, may_hide: bool) -> str:
    """What forbids a link, in words that follow the two players' numbers. `may_hide` lets it hide one who is shown."""
    if surviving.erased != other.erased:
        return "of whom one has been erased"
    if surviving.hidden != other.hidden and not may_hide:
        return "of whom only one is hidden from the public"
    if other.died_on not in (None, surviving.died_on):
        return "who died on different days" if surviving.died_on else "of whom only the second is marked as deceased"
    return ""


def _point_out(surviving: Player, other: Player) -> None:
    if Account.objects.filter(player__in=(surviving, other)).exclude(cut_off=None).exists():
        effects.remark("One has an opening balance. Check that it does not already hold the other's earlier points.")
    holders = Claim.objects.held().filter(account__player__in=(surviving, other)).values("sign_in").distinct()
    if holders.count() > 1:
        effects.warn("Different sign-ins hold the two. Each will hold the whole player, until you take a claim back.")
    if surviving.wbf_number and other.wbf_number not in ("", surviving.wbf_number):
        effects.remark(f"They have different WBF numbers. That of player {surviving.pk} is the one that stays.")
    if results := results_of_both(surviving.accounts.all(), other.accounts.all()):
        latest = Submission.objects.filter(pk__in=results[:1]).select_related("event").get()
        effects.warn(
            f"The two have played in one event: “{latest.event.name}” of {spelt(latest.end_date)}. Results that name "
            f"both: {len(results):,}. One person cannot be in a result twice, so check that they are not two people."
        )


def _tell_apart(one: Account, other: Account) -> None:
    if not Question.objects.between(one.player, other.player).update(answer=Question.Answer.DIFFERENT):
        one, other = sorted((one, other), key=lambda account: bool(account.player_ref))
        Question.objects.create(account=one, other=other, answer=Question.Answer.DIFFERENT)


@change
def link_players(actor: Actor, surviving: Player, *, other: Player, reason: str, may_hide: bool = False) -> None:
    surviving, other = current(surviving), current(other)
    if surviving == other:
        raise Refusal("Those are already one player.")
    if surviving.erased or other.erased:
        raise Refusal("An erased player cannot be linked.")
    if why := why_not_one(surviving, other, may_hide=may_hide):
        then = "Hide or show one first." if surviving.hidden != other.hidden and not may_hide else _DEATH_STAYS
        raise Refusal(f"These are players {surviving.pk} and {other.pk}, {why}. {then}")
    _point_out(surviving, other)
    effects.note_absorbed(other.pk, surviving.pk)
    store_links(actor, [(other.pk, surviving.pk)], reason)
    settled = Question.objects.filter(account__player=surviving, other__player=surviving)
    settled.update(answer=Question.Answer.SAME)
    log(
        actor,
        "player.linked",
        surviving,
        f"Linked player {other.pk} into player {surviving.pk}",
        reason,
        other=other.pk,
    )


@change
def unlink_player(actor: Actor, player: Player, *, other: Player, reason: str) -> None:
    """Undoes a link.

    `other` gets back their number and the accounts that they brought, with all points since won on those.
    """
    if other == player or other.pk not in family(player):
        raise Refusal(f"Player {other.pk} is not linked into this player.")
    store_links(actor, [(other.pk, None)], reason)
    theirs = Account.objects.filter(player=other, shared=True)
    if same_id := current(player).accounts.filter(shared=True, key__in=theirs.values("key")).first():
        _tell_apart(theirs.filter(key=same_id.key).earliest("pk"), same_id)  # or their equal ids would link them again
    apart = Question.objects.filter(answer=Question.Answer.SAME).exclude(account__player=F("other__player"))
    apart.update(answer=Question.Answer.DIFFERENT)
    log(actor, "player.unlinked", player, f"Unlinked player {other.pk} from player {player.pk}", reason, other=other.pk)


@change
def mark_different(actor: Actor, player: Player, *, other: Player, reason: str) -> None:
    """Records that they are two people, who are then no longer suggested as duplicates."""
    player, other = current(player), current(other)
    if player == other:
        raise Refusal("Those are one player. Undo the link instead.")
    _tell_apart(player.own_accounts.get(), other.own_accounts.get())
    log(actor, "player.told-apart", player, f"Ruled that players {player.pk} and {other.pk} differ", reason)


@change
def answer_question(actor: Actor, question: Question, *, same: bool, reason: str) -> None:
    if question.answer != Question.Answer.OPEN:
        raise Refusal("This question has already been answered.")
    # A number that is public stays. Of two such it is the one with an id, however much older the other is.
    one, other = sorted((question.other.player, question.account.player), key=lambda player: not player.has_earned)
    if same and one != other:
        link_players(actor, one, other=other, reason=reason)
    question.answer = Question.Answer.SAME if same else Question.Answer.DIFFERENT
    question.save()
    what = f"Ruled that players {one.pk} and {other.pk} are {question.get_answer_display().lower()}"
    log(actor, "question.answered", question, what, reason)
