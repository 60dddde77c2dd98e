"""Erasure replaces a person by a stand-in. Their places and points stay, so nobody else's award moves."""

import datetime as dt
from collections.abc import Collection
from functools import partial

from registry.players.rewriting import rewrite

from registry.core import clock, jobs
from registry.core.changes import Actor, change, log
from registry.intake.masks import keep_erased
from registry.models import (
    Action,
    Installation,
    NameWord,
    Organiser,
    Player,
)
from registry.players.accounts import open_accounts
from registry.scoring.members import account_key
from registry.scoring.ranking import Member
from registry.services.queries import empty
from titles.editions.privacy import forget_in_editions
from titles.models import PrivateWbfNumber
from titles.privacy import traces
from titles.privacy.likely import entrant
from titles.privacy.long_acts import forget_long_acts
from titles.privacy.plan import NAME, Plan
from titles.privacy.platforms import forget_at_platforms
from titles.services.linking import current
from titles.standings import feed


def foresee_erasure(
    actor: Actor, player: Player, *, reason: str, spare: Collection[str] = (), erase_too: Collection[str] = ()
) -> int:
    """What `erase_player` would say and return. It only reads, and unpacks no stored ranking."""
    return traces.count_files(Plan(player, spare, erase_too).traces())


@change
def erase_player(
    actor: Actor, player: Player, *, reason: str, spare: Collection[str] = (), erase_too: Collection[str] = ()
) -> int:
    """Returns how many original files are deleted. `spare` and `erase_too` hold the keys ticked in the preview."""
    plan = Plan(player, spare, erase_too)
    records, met = Player.objects.filter(pk__in=plan.players), set[Member]()
    for organiser, theirs in plan.stand_ins.items():
        met |= _erase_at(organiser, theirs)
    for one in plan.misnamed:
        rewrite(one.organiser, [account_key(one.who)], partial(plan.nameless, one))
    forget_at_platforms(plan.accounts, plan.stand_ins)
    for account in plan.accounts:
        stand_in = plan.stand_ins[account.organiser][account.key]
        account.key, account.player_ref, account.name = account_key(stand_in), stand_in.id, stand_in.name
        account.name_key = ""
        account.save()
    pinned = dict.fromkeys(("name_from", "country_from"), dt.date.max)
    records.update(name=NAME, country="", wbf_number="", hidden=True, erased=True, **pinned)
    PrivateWbfNumber.objects.filter(player__in=records).delete()
    NameWord.objects.filter(player__in=records).delete()
    Action.objects.filter(verb="player.edited", subject_id__in=plan.players).update(details={})
    feed.note_players(plan.players)
    for query in plan.queries:
        empty(query)
    found = plan.traces(met)
    deleted = traces.remove(found)
    forget_in_editions(plan.players, found.mentions.anywhere)
    forget_long_acts(found.scrub)
    why = found.mentions.tied(found.scrub(reason))
    log(actor, "player.erased", player, f"Erased player {player.pk}", why, files_deleted=deleted)
    jobs.enqueue("erasure", f"{player.pk}:{clock.now()}", f"Finish the erasure of player {player.pk}")
    return deleted


@change
def erase_entrant(
    actor: Actor,
    *,
    organiser: Organiser,
    player_ref: str,
    name: str,
    reason: str,
    spare: Collection[str] = (),
    erase_too: Collection[str] = (),
) -> int:
    """For someone who is in stored rankings but never earned, and so has no player record."""
    who = entrant(organiser, player_ref, name)
    (opened,) = open_accounts(organiser, [(who, clock.today())]).values()
    return erase_player(
        actor, current(Player.objects.get(pk=opened.player_id)), reason=reason, spare=spare, erase_too=erase_too
    )


def _erase_at(organiser: Organiser, stand_ins: dict[str, Member]) -> set[Member]:
    """Returns each spelling that it meets."""
    changed = rewrite(organiser, stand_ins, lambda who: stand_ins.get(account_key(who)))
    secret = Installation.get().erasure_key
    for key, stand_in in stand_ins.items():
        keep_erased(secret, organiser, key, stand_in)
    return {who for found in changed.values() for who in found}
