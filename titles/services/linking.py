"""One person's accounts become one player. The ledger points at accounts, so nothing in it is rewritten."""

from django.db.models import F, Q

from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Account, Player, Question
from registry.players.accounts import index_names
from titles import standings
from titles.services.years import catch_up
from titles.standings import effects


def family(player: Player) -> list[int]:
    """The player, and all who were linked into them, however deeply."""
    members, level = [], [player.pk]
    while level:
        members += level
        level = list(Player.objects.filter(linked_into__in=level).values_list("pk", flat=True))
    return members


def current(player: Player) -> Player:
    while player.linked_into:
        player = player.linked_into
    return player


def _regroup(moved: Player, to: Player, other: Player) -> None:
    catch_up()
    Account.objects.filter(home__in=family(moved)).update(player=to)
    index_names([to.pk, other.pk])
    standings.refresh([to.pk, other.pk])


@change
def link_players(actor: Actor, kept: Player, *, other: Player, reason: str) -> None:
    kept, other = current(kept), current(other)
    if kept == other:
        raise Refusal("Those are already one player.")
    if kept.erased or other.erased:
        raise Refusal("An erased player cannot be linked.")
    if kept.hidden != other.hidden:
        raise Refusal("One of them is hidden from the public and the other is not. Hide or show one first.")
    if Account.objects.filter(player__in=(kept, other)).exclude(cut_off=None).exists():
        effects.remark("One has an opening balance. Check that it does not already hold the other's earlier points.")
    other.linked_into = kept
    other.save()
    effects.note_absorbed(other.pk)
    _regroup(other, kept, other)
    settled = Question.objects.filter(account__player=kept, other__player=kept)
    settled.update(answer=Question.Answer.SAME)
    log(actor, "player.linked", kept, f"Linked player {other.pk} into player {kept.pk}", reason, other=other.pk)


@change
def unlink_player(actor: Actor, player: Player, *, other: Player, reason: str) -> None:
    """`other` gets back their number and the accounts that they brought, with all points since won on those."""
    if other == player or other.pk not in family(player):
        raise Refusal(f"Player {other.pk} is not linked into this player.")
    other.linked_into = None
    other.save()
    _regroup(other, other, current(player))
    apart = Question.objects.filter(answer=Question.Answer.SAME).exclude(account__player=F("other__player"))
    apart.update(answer=Question.Answer.DIFFERENT)
    log(actor, "player.unlinked", player, f"Unlinked player {other.pk} from player {player.pk}", reason, other=other.pk)


@change
def mark_different(actor: Actor, player: Player, *, other: Player, reason: str) -> None:
    """The two are then no longer suggested as duplicates."""
    player, other = current(player), current(other)
    if player == other:
        raise Refusal("Those are one player. Undo the link instead.")
    between = Q(account__player=player, other__player=other) | Q(account__player=other, other__player=player)
    if not Question.objects.filter(between).update(answer=Question.Answer.DIFFERENT):
        Question.objects.create(
            account=player.own_accounts.get(), other=other.own_accounts.get(), answer=Question.Answer.DIFFERENT
        )
    log(actor, "player.told-apart", player, f"Ruled that players {player.pk} and {other.pk} differ", reason)


@change
def answer_question(actor: Actor, question: Question, *, same: bool, reason: str) -> None:
    if question.answer != Question.Answer.OPEN:
        raise Refusal("This question has already been answered.")
    one, other = question.other.player, question.account.player
    if same:
        link_players(actor, one, other=other, reason=reason)
    question.answer = Question.Answer.SAME if same else Question.Answer.DIFFERENT
    question.save()
    what = f"Ruled that players {one.pk} and {other.pk} are {question.get_answer_display().lower()}"
    log(actor, "question.answered", question, what, reason)
