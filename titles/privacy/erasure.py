"""Erasure replaces a person by a stand-in. Their places and points stay, so nobody else's award moves."""

from collections.abc import Collection

from django.db.models import Q

from registry.accounts.details import index_names
from registry.core import clock, jobs
from registry.core.changes import Actor, change, log
from registry.intake.erased_ids import name_beside_id, store_erased
from registry.models import Account, Action, NameWord, Player, Question, Spelling
from registry.scoring.members import account_key
from registry.scoring.names import name_key
from registry.scoring.ranking import Member
from titles.editions.privacy import forget_in_editions
from titles.inbox.queries import empty
from titles.models import PrivateWbfNumber
from titles.privacy import traces
from titles.privacy.long_acts import forget_long_acts
from titles.privacy.plan import NAME, Plan
from titles.privacy.platforms import forget_at_platforms
from titles.privacy.results import follow_rulings
from titles.standings import feed


@change
def erase_player(
    actor: Actor, player: Player, *, reason: str, spare: Collection[str] = (), erase_too: Collection[str] = ()
) -> int:
    """Returns how many original files are deleted. `spare` and `erase_too` hold the keys ticked in the preview."""
    plan = Plan(player, spare, erase_too)
    found, records = plan.traces, Player.objects.filter(pk__in=plan.players)
    follow_rulings(plan.spellings, plan.is_their_name, found.events)
    store_erased({(at.pk, key): who for at, theirs in plan.stand_ins.items() for key, who in theirs.items()})
    store_erased({(at, name_beside_id(one.member)): Member("", "") for one, at in plan.beside_other_ids.items()})
    for spelling, new in plan.spellings.items():
        Spelling.objects.filter(pk=spelling.pk).update(player_ref=new.id, name=new.name, country="")
    for account in (one.account for one in plan.misnamed):
        _take_name_from(account, plan)
    forget_at_platforms(plan.accounts, plan.stand_ins)
    for account in plan.accounts:
        stand_in = plan.stand_ins[account.organiser][account.key]
        account.key, account.player_ref, account.name = account_key(stand_in), stand_in.id, stand_in.name
        account.name_key = account.country = ""
        account.save()
    records.update(name=NAME, country="", wbf_number="", hidden=True, erased=True)
    about_them = Q(account__in=plan.accounts) | Q(other__in=plan.accounts)
    Question.objects.filter(about_them, answer=Question.Answer.OPEN).delete()
    PrivateWbfNumber.objects.filter(player__in=records).delete()
    NameWord.objects.filter(player__in=records).delete()
    Action.objects.filter(verb="player.edited", subject_id__in=plan.players).update(details={})
    feed.note_players(plan.players)
    for query in plan.queries:
        empty(query)
    deleted = traces.remove(found)
    forget_in_editions(plan.players, found.mentions.anywhere)
    forget_long_acts(found.scrub)
    why = found.mentions.tied(found.scrub(reason))
    log(actor, "player.erased", player, f"Erased player {player.pk}", why, files_deleted=deleted)
    jobs.enqueue("erasure", f"{player.pk}:{clock.now()}", f"Finish the erasure of player {player.pk}")
    return deleted


def _take_name_from(account: Account, plan: Plan) -> None:
    """Someone else's account, beside whose id a result had the erased name. It may be called by that."""
    other = account.spellings.exclude(name="").order_by("pk").values_list("name", flat=True).first() or ""
    if plan.is_their_name(account.name):
        Account.objects.filter(pk=account.pk).update(name=other, name_key=name_key(other))
        Question.objects.filter(other=account, answer=Question.Answer.OPEN).delete()
    for record in Player.objects.filter(pk__in=(account.home_id, account.player_id)):
        if plan.is_their_name(record.name):
            Player.objects.filter(pk=record.pk).update(name=other or account.player_ref)
    index_names([account.player_id])
