"""Gives an account its organiser's new id, merging it with any account that has that id. Only inside a change.

Results, points and bans point at the account, so they hold as before.
"""

from typing import Any

from django.db.models import Q, QuerySet

from registry.accounts.appearances import seats_of
from registry.accounts.chosen_names import hold_chosen_name
from registry.accounts.details import refresh_details
from registry.core import clock
from registry.core.changes import Actor, dry_run
from registry.core.refusal import Refusal
from registry.models import (
    Account,
    Action,
    Claim,
    ClaimLink,
    DetailSource,
    FormerId,
    Player,
    Question,
    Spelling,
    Submission,
)
from registry.scoring.members import is_only_the_id, typed_key
from registry.scoring.names import name_key
from titles.ledger.links import ask_about_new_id, families
from titles.models import PrivateWbfNumber, earning_accounts
from titles.players.bans import bans_by_account, move_bans
from titles.standings import effects, feed


def ever_earned(account: Account) -> bool:
    return earning_accounts().filter(pk=account.pk).exists()


def _with_key(rows: QuerySet[Any], key: str) -> QuerySet[Any]:
    """The rows whose `player_ref` is this id, in whatever case and with whatever leading zeros it was typed."""
    return rows.filter(pk__in=[pk for pk, typed in rows.values_list("pk", "player_ref") if typed_key(typed) == key])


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
    # What was vouched for or claimed under the old id is this person's, whoever gets that id next.
    _with_key(ClaimLink.objects.filter(organiser=organiser), old_key).update(player_ref=new_id)
    _with_key(organiser.requests.waiting_claims().filter(account=None), old_key).update(account=account)
    organiser.requests.filter(account=account, erased=False).update(player_ref=new_id)
    account.link_requests.filter(erased=False).update(wanted=new_id)
    refresh_details([account.player_id])
    ask_about_new_id(account)
    feed.note_accounts("a.id = %s", [account.pk])


def go_by_new_id(old: Account, new: Account) -> None:
    """Renames a player who is called by their old user name, where both ids keep their accounts."""
    player = Player.objects.get(accounts=old)
    if is_only_the_id(player.name, old.player_ref) and not player.name_source:
        Player.objects.filter(pk=player.pk).update(name=new.player_ref)
        refresh_details([player.pk])


def _reasons_to_ask(account: Account) -> tuple[bool, bool]:
    """The reasons that would make its merging into another a link, which is for the secretary."""
    return ever_earned(account), bool(account.player.died_on) or account.player.accounts.count() > 1


def _holder_in_doubt(*accounts: Account) -> bool:
    """Whether two sign-ins hold their players, or one does and a claim on either has been taken back."""
    theirs = Account.objects.filter(player__in=[account.player_id for account in accounts])
    claims = Claim.objects.filter(account__in=theirs)
    if holders := set(claims.held().values_list("sign_in")):
        return len(holders) > 1 or claims.taken_back().exists() or theirs.filter(claim_taken_back=True).exists()
    return False


def merge(actor: Actor, old: Account, new: Account, new_id: str) -> bool:
    """Makes one account of the two. It does nothing, and returns False, where the secretary must decide."""
    gone, staying = sorted((new, old), key=_reasons_to_ask)
    told_apart = Question.objects.between(gone.player, staying.player).filter(answer=Question.Answer.DIFFERENT)
    if any(_reasons_to_ask(gone)) or told_apart.exists() or _holder_in_doubt(gone, staying):
        return False
    banned = bans_by_account([staying.player_id, gone.player_id])
    if banned and not _bans_can_follow(actor, staying, gone, old.key, new_id):
        return False
    _merge(actor, staying.pk, gone.pk, old.key, new_id)
    return True


def _bans_can_follow(actor: Actor, staying: Account, gone: Account, old_key: str, new_id: str) -> bool:
    """Whether bans can follow a merge without taking a life title or settling a doubt. It tries, and rolls back."""
    try:
        with dry_run(), effects.unwatched(), effects.watching() as tried:
            _merge(actor, staying.pk, gone.pk, old_key, new_id)
    except Refusal:
        return False
    return not tried.lost_life_titles()


def _merge(actor: Actor, staying_pk: int, gone_pk: int, old_key: str, new_id: str) -> None:
    hold_chosen_name(actor, Account.objects.filter(pk=gone_pk), Player.objects.get(accounts=staying_pk))
    staying, gone = (Account.objects.select_related("player").get(pk=pk) for pk in (staying_pk, gone_pk))
    bans = bans_by_account([staying.player_id, gone.player_id])
    played = seats_of(Account.objects.filter(pk=gone.pk)).values("result")
    Submission.objects.posted().filter(pk__in=played).update(company="")  # the signs of farming look at them again
    if staying.claims.held().exists():  # then one sign-in has proved both
        gone.claims.held().delete()
    for rows in (gone.spellings, gone.bans, gone.claims, gone.former_ids, gone.requests):
        rows.update(account=staying)
    gone.link_requests.update(new_account=staying)
    staying.organiser.feed.filter(kind=feed.KIND, subject_id=gone.pk).update(subject_id=staying.pk)
    staying.claim_taken_back |= gone.claim_taken_back
    _move_signs(staying, gone)
    _move_questions(staying, gone)
    for detail in ("name", "country"):
        if getattr(staying, f"chosen_{detail}") is None:
            setattr(staying, f"chosen_{detail}", getattr(gone, f"chosen_{detail}"))
        if getattr(gone, f"{detail}_source") > getattr(staying, f"{detail}_source") or not getattr(staying, detail):
            for column in (detail, f"{detail}_source", f"{detail}_from"):
                setattr(staying, column, getattr(gone, column))
    staying.shared |= gone.shared
    record = gone.player
    gone.delete()
    _move_record(staying.player, record)
    change_id(staying, old_key, new_id)
    # The results of both are now this account's, so only a ban that reached both has been applied to them all.
    bans[staying.pk] = bans.get(staying.pk, set()) & bans.pop(gone_pk, set())
    after = bans_by_account([staying.player_id])
    if after:
        move_bans(actor, bans, after, "The organiser changed the player's id.")


def _move_signs(staying: Account, gone: Account) -> None:
    for sign in gone.signs.filter(kind__in=staying.signs.values("kind")):
        same = staying.signs.get(kind=sign.kind)
        same.events, same.open = sorted({*same.events, *sign.events}), same.open or sign.open
        same.dismissed_events = sorted({*same.dismissed_events, *sign.dismissed_events})
        same.save()
        sign.delete()
    gone.signs.update(account=staying)


def _move_questions(staying: Account, gone: Account) -> None:
    """Moves who-is-who questions to the account that stays. Of two about one pair, an answered one is left."""
    for question in Question.objects.filter(Q(account=gone) | Q(other=gone)):
        one, other = (staying if account == gone else account for account in (question.account, question.other))
        twins = Question.objects.filter(account=one, other=other)
        twins.filter(answer=Question.Answer.OPEN).delete()
        if one.player_id == other.player_id or twins.exists():
            question.delete()
        else:
            question.account, question.other = one, other
            question.save()


def _move_record(staying: Player, gone: Player) -> None:
    """Deletes a player who has no account left, and keeps what staff recorded. Their number was never public."""
    for detail in ("name", "country"):
        if getattr(gone, f"{detail}_source") == DetailSource.SECRETARY != getattr(staying, f"{detail}_source"):
            for column in (detail, f"{detail}_source"):
                setattr(staying, column, getattr(gone, column))
    staying.wbf_number = staying.wbf_number or gone.wbf_number
    staying.save()
    if PrivateWbfNumber.objects.filter(player=gone).delete()[0]:
        PrivateWbfNumber.objects.get_or_create(player=staying)
    if gone.hidden and not staying.hidden_by_secretary:
        Player.objects.filter(pk__in=families([staying.pk])).update(hidden=True, self_hidden_at=gone.self_hidden_at)
        feed.note_players([staying.pk])
    Action.objects.filter(subject_type=Player._meta.label_lower, subject_id=gone.pk).update(subject_id=staying.pk)
    Action.objects.filter(player=gone).update(player=staying)
    gone.delete()
