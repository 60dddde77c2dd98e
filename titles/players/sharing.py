"""Organisers that use one platform's ids, as clubs on BBO do. The same id at any of them is one player."""

from collections.abc import Iterable, Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet

from registry.core import bulk
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.intake.erased_ids import keyed_hash
from registry.models import Account, Erased, Installation, Organiser, Player, Question, Seat, Submission
from registry.scoring.members import is_only_the_id
from registry.scoring.names import very_different
from titles.ledger.links import IdHolder, Matched, link_matched, match, not_yet_shared, relink
from titles.players.bans import bans_by_account, move_bans
from titles.standings import effects

_NAMED = 10


@change
def share_ids(actor: Actor, organiser: Organiser, *, platform: str, others: Iterable[Organiser], reason: str) -> int:
    """Puts organisers on a platform, with any that are on it already, and links equal ids. Returns how many links."""
    sharing = Organiser.objects.filter(
        Q(pk__in=[one.pk for one in (organiser, *others)]) | Q(platform__iexact=platform)
    )
    for one in sharing.exclude(platform=""):
        if one.platform.casefold() != platform.casefold():
            raise Refusal(f"{one} already uses the ids of {one.platform}. Give that name, or undo that first.")
        platform = one.platform
    everyone, joining = list(sharing), list(sharing.filter(platform=""))
    if len(everyone) < 2 or not joining:
        raise Refusal("Tick the other organisers that use these ids." if joining else "They share these ids already.")
    sharing.update(platform=platform)
    bans = bans_by_account()
    matched = match(platform, not_yet_shared(_played(joining)), previewed=True)
    effects.remark(f"These will share the ids of {platform}: {', '.join(one.name for one in everyone)}.")
    effects.remark(f"Records that are linked into another with the same id: {len(matched.links):,}.")
    _point_out(matched, everyone)
    _link(matched)
    move_bans(actor, bans, bans_by_account(), reason)
    for one in joining:
        log(actor, "player.ids-shared", one, f"Ruled that {one} uses the ids of {platform}", reason)
    return len(matched.links)


@change
def stop_sharing(actor: Actor, organiser: Organiser, *, reason: str) -> int:
    """Takes back the links that its ids made, and none of the secretary's. Returns how many."""
    platform, others = organiser.platform, organiser.others_on_platform()
    if not platform:
        raise Refusal("It shares no platform's ids.")
    leaving, bans = [organiser, *(others if len(others) == 1 else ())], bans_by_account()
    by_id = Player.objects.filter(same_id_at__isnull=False)
    made = by_id.filter(Q(same_id_at__in=leaving) | Q(linked_into__own_accounts__organiser__in=leaving))
    links = [(pk, None, None) for pk in made.values_list("pk", flat=True)]
    Organiser.objects.filter(pk__in=[one.pk for one in leaving]).update(platform="")
    Account.objects.filter(organiser__in=leaving).update(shared=False)
    asked = Question.objects.filter(answer=Question.Answer.OPEN).exclude(account__player_ref="")
    asked.filter(Q(account__organiser__in=leaving) | Q(other__organiser__in=leaving)).delete()
    parted = relink(links)
    # Two of the others may have been linked through this one's record.
    staying = [
        row
        for some in bulk.chunks(parted)
        for row in Account.objects.filter(player__in=some, shared=True).values_list("pk", "key", "organiser__platform")
    ]
    again = match(platform, [row[:2] for row in staying if row[2] == platform], previewed=True)
    _link(again)
    move_bans(actor, bans, bans_by_account(), reason)
    count = len(links) - len(again.links)
    effects.remark(
        f"Links that are undone: {count:,}. Those that you made yourself stay. So does anyone's being hidden."
    )
    for one in leaving:
        log(actor, "player.ids-unshared", one, f"Ruled that {one} no longer shares the ids of {platform}", reason)
    return count


def _played(organisers: Sequence[Organiser]) -> QuerySet[Account]:
    """The organisers' accounts that a posted result or an opening balance names."""
    posted = Seat.objects.filter(spelling__account=OuterRef("pk"), source__versions__status__in=Submission.EVER_POSTED)
    return Account.objects.filter(Q(cut_off__isnull=False) | Exists(posted), organiser__in=organisers)


def _link(matched: Matched) -> None:
    link_matched(matched)
    earners = [other.player for _, other in matched.links if other.balance is not None]
    for some in bulk.chunks(earners):
        for absorbed, surviving in Account.objects.filter(home__in=some).values_list("home", "player"):
            effects.note_absorbed(absorbed, surviving)


def _tell(what: str, accounts: Sequence[int]) -> None:
    if accounts:
        named = Account.objects.filter(pk__in=accounts[:_NAMED]).select_related("organiser").order_by("pk")
        more = " and others" if len(accounts) > _NAMED else ""
        effects.remark(f"{what}: {len(accounts):,} ({', '.join(map(str, named))}{more}).")


def _named_apart(one: IdHolder, other: IdHolder) -> bool:
    return very_different(one.name, other.name) and not any(is_only_the_id(x.name, x.key[1:]) for x in (one, other))


def _point_out(matched: Matched, organisers: Sequence[Organiser]) -> None:
    opened = set(Account.objects.exclude(cut_off=None).values_list("player", flat=True))
    for what, pairs in {
        "Linked, though the names are wholly different. If they are many, these are not one platform's ids": [
            pair for pair in matched.links if _named_apart(*pair)
        ],
        "Hidden under one record, and now under all": [(a, b) for a, b in matched.links if a.hidden != b.hidden],
        "Deceased under one record, and now under all. Check any results that ended later": [
            (a, b) for a, b in matched.links if a.died_on != b.died_on
        ],
        "With an opening balance. Check that it does not already hold the other record's earlier points": [
            (a, b) for a, b in matched.links if opened & {a.player, b.player} and None not in (a.balance, b.balance)
        ],
        "Not linked, since they are marked as different people, or a question about them is open": matched.apart,
        "Not linked yet, since the records disagree. They will be under “Likely duplicates”": matched.asked,
    }.items():
        _tell(what, [other.account for _, other in pairs])
    _tell("Erased at one of these organisers, but still named at another. Erase them there too", _erased(organisers))


def _erased(organisers: Sequence[Organiser]) -> list[int]:
    """The keys of the organisers' accounts whose id has been erased at any one of those organisers."""
    hashes = dict(Erased.objects.filter(organiser__in=organisers).values_list("keyed_hash", "organiser"))
    secret, erased_at = Installation.get().erasure_key, set(hashes.values())
    accounts = Account.objects.filter(organiser__in=organisers).exclude(player_ref="").values_list("pk", "key")
    return [
        pk for pk, key in (accounts if hashes else ()) if any(keyed_hash(secret, at, key) in hashes for at in erased_at)
    ]
