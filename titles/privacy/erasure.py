"""Erasure replaces a person by a stand-in. Their places and points stay, so nobody else's award moves."""

import datetime as dt
from collections import defaultdict

from django.db.models import Q

from registry.core import clock, jobs
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.intake.masks import keyed_hash
from registry.models import Account, Action, Erased, Installation, NameWord, Organiser, Player, Question, Submission
from registry.players.accounts import open_accounts
from registry.players.appearances import naming
from registry.scoring import packing
from registry.scoring.awards import place_entrants
from registry.scoring.members import account_key, member
from registry.scoring.ranking import Member
from registry.scoring.scrubbing import Scrub, with_stand_ins
from titles.privacy import traces
from titles.services.linking import current, family
from titles.services.players import check_present
from titles.standings import effects

NAME = "Erased player"


@change
def erase_player(actor: Actor, player: Player, *, reason: str) -> int:
    """Returns how many original files are deleted."""
    check_present(player)
    asked = Question.objects.filter(Q(account__player=player) | Q(other__player=player), answer=Question.Answer.OPEN)
    if asked.exists():
        raise Refusal("A who-is-who question about this player is open. Answer it first: they may have two records.")
    emptied, namesakes = _namesakes(player)
    records = Player.objects.filter(pk__in=[number for one in (player, *emptied) for number in family(one)])
    edits = Action.objects.filter(verb="player.edited", subject_id__in=records)
    former = [action.details["before"].get("name", "") for action in edits]
    written = [Member("", name) for name in (*records.values_list("name", flat=True), *former)]
    by_organiser: dict[Organiser, list[Account]] = defaultdict(list)
    for account in Account.objects.filter(home__in=records).select_related("organiser"):
        by_organiser[account.organiser].append(account)
        written.append(Member(account.player_ref, account.name))
    keys = {organiser.pk: {account.key for account in accounts} for organiser, accounts in by_organiser.items()}
    versions: list[int] = []
    for organiser, accounts in by_organiser.items():
        versions += _erase_at(organiser, accounts, written)

    pinned = dict.fromkeys(("name_from", "country_from"), dt.date.max)
    records.update(name=NAME, country="", wbf_number="", hidden=True, erased=True, **pinned)
    NameWord.objects.filter(player__in=records).delete()
    edits.update(details={})
    scrub = Scrub(written)
    # Elsewhere only a full name that nobody else has can be taken to mean them.
    anywhere = Scrub([] if namesakes else [Member("", who.name) for who in written if len(who.name.split()) > 1])
    deleted = traces.remove(traces.Traces(scrub, anywhere, keys, versions, list(records.values_list("pk", flat=True))))
    log(actor, "player.erased", player, f"Erased player {player.pk}", scrub(reason), files_deleted=deleted)
    jobs.enqueue("erasure", f"{player.pk}:{clock.now()}", f"Finish the erasure of player {player.pk}")
    return deleted


@change
def erase_entrant(actor: Actor, *, organiser: Organiser, player_ref: str, name: str, reason: str) -> int:
    """For someone who is in stored rankings but never earned, and so has no player record."""
    who = member(player_ref, name)
    if known := organiser.accounts.filter(key=account_key(who)).first():
        raise Refusal(f"That is player {known.player_id}. Erase them from their own page.")
    if not next(naming(Submission.objects.filter(event__organiser=organiser), {account_key(who)}), None):
        raise Refusal("No stored ranking of that organiser has that id or, without an id, that name.")
    (opened,) = open_accounts(organiser, [(who, clock.today())]).values()
    return erase_player(actor, current(Player.objects.get(pk=opened.player_id)), reason=reason)


def _namesakes(player: Player) -> tuple[list[Player], list[Player]]:
    """Records of the same name without any points, which a mistyped id leaves behind, and those with some."""
    keys = player.accounts.exclude(name_key="").values("name_key")
    found = list(Player.objects.filter(accounts__name_key__in=keys).exclude(pk=player.pk).distinct())
    at_theirs = Player.objects.filter(accounts__organiser__in=player.accounts.values("organiser"))
    emptied = [other for other in found if not hasattr(other, "standing") and at_theirs.filter(pk=other.pk).exists()]
    for other in found:
        effects.remark(
            f"Player {other.pk} has the same name and no points, and is erased too."
            if other in emptied
            else f"Player {other.pk} has the same name, and stays. If that is the same person, link them first."
        )
    return emptied, [other for other in found if other not in emptied]


def _stand_in(account: Account, with_id: bool) -> Member:
    return Member(f"erased-{account.pk}", NAME) if with_id else Member("", f"{NAME} {account.pk}")


def _erase_at(organiser: Organiser, accounts: list[Account], written: list[Member]) -> list[int]:
    """Adds to `written` each spelling that it meets. Returns the versions that named them."""
    stand_ins = {account.key: _stand_in(account, bool(account.player_ref)) for account in accounts}
    remembered = set(stand_ins)
    # Their name on a row without an id is theirs too, unless it earned for an account of its own.
    for key in {account_key(Member("", who.name)) for who in written if who.name}:
        if not organiser.accounts.filter(key=key).exists():
            stand_ins[key] = Member("", f"{NAME} {accounts[0].pk}.{len(stand_ins)}")
    versions = []
    for version in naming(Submission.objects.filter(event__organiser=organiser), stand_ins):
        ranking, found = with_stand_ins(version.ranking, lambda who: stand_ins.get(account_key(who)))
        written += set(found) - set(written)
        remembered |= set(map(account_key, found))
        places, awards = packing.digests(place_entrants(ranking.entrants, version.scale), version.end_date)
        changed = {"packed_ranking": packing.pack_ranking(ranking), "places_digest": places, "awards_digest": awards}
        Submission.objects.filter(pk=version.pk).update(**changed)
        versions.append(version.pk)

    secret = Installation.get().erasure_key
    for key in remembered:
        named = {"organiser": organiser, "stand_in_id": stand_ins[key].id, "stand_in_name": stand_ins[key].name}
        Erased.objects.get_or_create(keyed_hash=keyed_hash(secret, organiser.pk, key), defaults=named)
    for account in accounts:
        stand_in = stand_ins[account.key]
        account.key, account.player_ref, account.name = account_key(stand_in), stand_in.id, stand_in.name
        account.name_key = ""
        account.save()
    return versions
