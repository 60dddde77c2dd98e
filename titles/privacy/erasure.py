"""Erasure replaces a person by a stand-in. Their places and points stay, so nobody else's award moves."""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection

from django.db.models import Q

from registry.core import clock, jobs
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.intake.masks import keep_erased
from registry.models import (
    Account,
    Action,
    Installation,
    NameWord,
    Organiser,
    Player,
    Question,
)
from registry.players.accounts import open_accounts
from registry.players.rewriting import rewrite
from registry.scoring.members import account_key
from registry.scoring.ranking import Member
from registry.scoring.scrubbing import Scrub
from registry.scoring.spelling import same_name
from titles.editions.privacy import forget_in_editions
from titles.privacy import traces
from titles.privacy.likely import Likely, entrant, spellings, taken, traces_of
from titles.privacy.platforms import forget_at_platforms
from titles.privacy.queries import forget_queries
from titles.services.linking import current, family
from titles.services.players import check_present
from titles.standings import effects, feed

NAME = "Erased player"


@change
def erase_player(actor: Actor, player: Player, *, reason: str, spare: Collection[str] = ()) -> int:
    """With every likely trace but those whose keys are in `spare`. Returns how many original files are deleted."""
    check_present(player)
    asked = Question.objects.filter(Q(account__player=player) | Q(other__player=player), answer=Question.Answer.OPEN)
    if asked.exists():
        raise Refusal("A who-is-who question about this player is open. Answer it first: they may have two records.")
    likely = traces_of(player)
    going = taken(likely, spare)
    staying = [one for one in likely if one not in going]
    _tell(going, staying)
    emptied = [one.player for one in going if one.player and not one.misnamed]
    records = Player.objects.filter(pk__in=[number for one in (player, *emptied) for number in family(one)])
    edits = Action.objects.filter(verb="player.edited", subject_id__in=records)
    written = [Member("", name) for name in spellings(player)]
    accounts = list(Account.objects.filter(home__in=records).select_related("organiser"))
    stand_ins: dict[Organiser, dict[str, Member]] = defaultdict(dict)
    for account in accounts:
        stand_ins[account.organiser][account.key] = _stand_in(str(account.pk), bool(account.player_ref))
        written.append(Member(account.player_ref, account.name))
    for number, one in enumerate(going, 1):
        if not one.misnamed:
            stand_in = _stand_in(f"{accounts[0].pk}.{number}", bool(one.who.id))
            stand_ins[one.organiser].setdefault(account_key(one.who), stand_in)
    versions = [pk for organiser, theirs in stand_ins.items() for pk in _erase_at(organiser, theirs, written)]
    versions += [pk for one in going if one.misnamed for pk in _unname(one, written)]
    keys = {one.organiser.pk: set[str]() for one in going} | {at.pk: set(theirs) for at, theirs in stand_ins.items()}
    forget_at_platforms(accounts, stand_ins, written)
    for account in accounts:
        stand_in = stand_ins[account.organiser][account.key]
        account.key, account.player_ref, account.name = account_key(stand_in), stand_in.id, stand_in.name
        account.name_key = ""
        account.save()
    pinned = dict.fromkeys(("name_from", "country_from"), dt.date.max)
    records.update(name=NAME, country="", wbf_number="", hidden=True, erased=True, **pinned)
    NameWord.objects.filter(player__in=records).delete()
    edits.update(details={})
    feed.note_players(list(records.values_list("pk", flat=True)))
    scrub = Scrub(written)
    # Elsewhere only a full name that nobody else has can be taken to mean them.
    anywhere = Scrub([] if staying else [Member("", who.name) for who in written if len(who.name.split()) > 1])
    deleted = traces.remove(traces.Traces(scrub, anywhere, keys, versions, list(records.values_list("pk", flat=True))))
    forget_queries(records.values_list("pk", flat=True), anywhere)
    forget_in_editions(list(records.values_list("pk", flat=True)), anywhere)
    log(actor, "player.erased", player, f"Erased player {player.pk}", scrub(reason), files_deleted=deleted)
    jobs.enqueue("erasure", f"{player.pk}:{clock.now()}", f"Finish the erasure of player {player.pk}")
    return deleted


@change
def erase_entrant(
    actor: Actor, *, organiser: Organiser, player_ref: str, name: str, reason: str, spare: Collection[str] = ()
) -> int:
    """For someone who is in stored rankings but never earned, and so has no player record."""
    who = entrant(organiser, player_ref, name)
    (opened,) = open_accounts(organiser, [(who, clock.today())]).values()
    return erase_player(actor, current(Player.objects.get(pk=opened.player_id)), reason=reason, spare=spare)


def _tell(going: list[Likely], staying: list[Likely]) -> None:
    """As warnings, so that a trace that turns up after the preview is not erased unseen."""
    for one in going:
        effects.warn(f"{'Only the name is erased' if one.misnamed else 'Erased too'}: {one}.")
    for one in staying:
        effects.warn(f"This remains: {one}. {one.stays_because or 'You have spared them.'}")
    if staying:
        effects.remark("Since someone else has the name, it also remains in reasons that are not about this player.")


def _stand_in(number: str, with_id: bool) -> Member:
    return Member(f"erased-{number}", NAME) if with_id else Member("", f"{NAME} {number}")


def _erase_at(organiser: Organiser, stand_ins: dict[str, Member], written: list[Member]) -> list[int]:
    """Adds to `written` each spelling that it meets. Returns the versions that named them."""
    changed = rewrite(organiser, stand_ins, lambda who: stand_ins.get(account_key(who)))
    written += {who for found in changed.values() for who in found} - set(written)
    secret = Installation.get().erasure_key
    for key, stand_in in stand_ins.items():
        keep_erased(secret, organiser, key, stand_in)
    return list(changed)


def _unname(trace: Likely, written: list[Member]) -> list[int]:
    def nameless(who: Member) -> Member | None:
        theirs = account_key(who) == account_key(trace.who) and any(same_name(who.name, one.name) for one in written)
        return Member(who.id, "") if theirs else None

    return list(rewrite(trace.organiser, [account_key(trace.who)], nameless))
