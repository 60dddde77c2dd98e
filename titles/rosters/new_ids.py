"""An organiser's new id for a player. All else points at the account, so it holds as before. Only inside a change."""

from django.db import transaction
from django.db.models import Q

from registry.accounts.appearances import seats_of
from registry.accounts.details import refresh_details
from registry.core import clock
from registry.core.changes import Actor
from registry.core.refusal import Refusal
from registry.models import Account, Action, FormerId, Player, Question, Request, Spelling, Submission
from registry.scoring.members import is_only_the_id, typed_key
from registry.scoring.names import name_key
from titles.ledger.equal_ids import ask_about_new_id
from titles.ledger.links import families
from titles.models import PrivateWbfNumber
from titles.players.linking import bans_by_account, move_bans
from titles.standings import effects, feed


def has_earned(account: Account) -> bool:
    return account.entries.exists() or account.grants.exists()


def change_id(account: Account, old_key: str, new_id: str) -> None:
    organiser, old_id, key = account.organiser, old_key[1:], typed_key(new_id)
    spellings = list(account.spellings.all())
    renamed: list[Spelling | Account] = [*spellings, account]
    for one in renamed:
        one.player_ref, one.name = new_id, new_id if is_only_the_id(one.name, old_id) else one.name
    Spelling.objects.bulk_update(spellings, ["player_ref", "name"])
    account.key, account.name_key = key, name_key(account.name)
    account.save()
    FormerId.objects.create(account=account, key=old_key, until=clock.today(organiser.time_zone))
    organiser.requests.filter(key=old_key).update(key=key, player_ref=new_id)
    links = organiser.requests.filter(kind=Request.Kind.LINK)
    to_it = [pk for pk, wanted in links.values_list("pk", "wanted") if wanted and typed_key(wanted) == old_key]
    links.filter(pk__in=to_it).update(wanted=new_id)
    refresh_details([account.player_id])
    ask_about_new_id(account)
    feed.note_accounts("a.id = %s", [account.pk])


def go_by_new_id(old: Account, new: Account) -> None:
    """Where both ids keep their accounts, as one player's: the old user name is still not to be their name."""
    player = Player.objects.get(accounts=old)
    if is_only_the_id(player.name, old.player_ref) and not player.name_source:
        Player.objects.filter(pk=player.pk).update(name=new.player_ref)
        refresh_details([player.pk])


def _weight(account: Account) -> tuple[bool, bool]:
    """What would make its merging into another a link, which is for the secretary."""
    return has_earned(account), bool(account.player.died_on) or account.player.accounts.count() > 1


def merge(actor: Actor, old: Account, new: Account, new_id: str) -> bool:
    """Makes one account of the two. It does nothing, and returns False, where the secretary must decide."""
    (weight, gone), (_, kept) = sorted(((_weight(new), new), (_weight(old), old)), key=lambda pair: pair[0])
    between = Q(account=gone, other__player=kept.player_id) | Q(other=gone, account__player=kept.player_id)
    if any(weight) or Question.objects.filter(between, answer=Question.Answer.DIFFERENT).exists():
        return False
    if bans_by_account([kept.player_id, gone.player_id]) and not _bans_can_follow(actor, kept, gone, old.key, new_id):
        return False
    _merge(actor, kept.pk, gone.pk, old.key, new_id)
    return True


def _bans_can_follow(actor: Actor, kept: Account, gone: Account, old_key: str, new_id: str) -> bool:
    """Tried and rolled back: no roster takes a life title, or settles a doubt."""
    try:
        with transaction.atomic(), effects.unwatched(), effects.watching() as tried:
            _merge(actor, kept.pk, gone.pk, old_key, new_id)
            transaction.set_rollback(True)
    except Refusal:
        return False
    return not tried.lost_life_titles()


def _merge(actor: Actor, kept_pk: int, gone_pk: int, old_key: str, new_id: str) -> None:
    kept, gone = (Account.objects.select_related("player").get(pk=pk) for pk in (kept_pk, gone_pk))
    bans = bans_by_account([kept.player_id, gone.player_id])
    played = seats_of(Account.objects.filter(pk=gone.pk)).values("result")
    Submission.objects.posted().filter(pk__in=played).update(company="")  # the signs of farming look at them again
    for rows in (gone.spellings, gone.bans, gone.former_ids):
        rows.update(account=kept)
    kept.organiser.feed.filter(kind=feed.KIND, subject_id=gone.pk).update(subject_id=kept.pk)
    _move_signs(kept, gone)
    _move_questions(kept, gone)
    for detail in ("name", "country"):
        if getattr(gone, f"{detail}_source") > getattr(kept, f"{detail}_source") or not getattr(kept, detail):
            for column in (detail, f"{detail}_source", f"{detail}_from"):
                setattr(kept, column, getattr(gone, column))
    kept.shared |= gone.shared
    record = gone.player
    gone.delete()
    _move_record(kept.player, record)
    change_id(kept, old_key, new_id)
    # The results of both are now this account's, so only a ban that reached both has been applied to them all.
    bans[kept.pk] = bans.get(kept.pk, set()) & bans.pop(gone_pk, set())
    after = bans_by_account([kept.player_id])
    if after:
        move_bans(actor, bans, after, "The organiser changed the player's id.")


def _move_signs(kept: Account, gone: Account) -> None:
    for sign in gone.signs.filter(kind__in=kept.signs.values("kind")):
        same = kept.signs.get(kind=sign.kind)
        same.events, same.open = sorted({*same.events, *sign.events}), same.open or sign.open
        same.dismissed_events = sorted({*same.dismissed_events, *sign.dismissed_events})
        same.save()
        sign.delete()
    gone.signs.update(account=kept)


def _move_questions(kept: Account, gone: Account) -> None:
    """Of two about one pair, an answered one stays."""
    for question in Question.objects.filter(Q(account=gone) | Q(other=gone)):
        one, other = (kept if account == gone else account for account in (question.account, question.other))
        twins = Question.objects.filter(account=one, other=other)
        twins.filter(answer=Question.Answer.OPEN).delete()
        if one.player_id == other.player_id or twins.exists():
            question.delete()
        else:
            question.account, question.other = one, other
            question.save()


def _move_record(kept: Player, gone: Player) -> None:
    """`gone` has no account left. Their number was never public."""
    for detail in ("name", "country"):
        if getattr(gone, f"{detail}_source") and not getattr(kept, f"{detail}_source"):
            for column in (detail, f"{detail}_source"):
                setattr(kept, column, getattr(gone, column))
    kept.wbf_number = kept.wbf_number or gone.wbf_number
    kept.save()
    if PrivateWbfNumber.objects.filter(player=gone).delete()[0]:
        PrivateWbfNumber.objects.get_or_create(player=kept)
    if gone.hidden:
        Player.objects.filter(pk__in=families([kept.pk])).update(hidden=True)
        feed.note_players([kept.pk])
    gone.queries.update(player=kept)
    Action.objects.filter(subject_type=Player._meta.label_lower, subject_id=gone.pk).update(subject_id=kept.pk)
    gone.delete()
