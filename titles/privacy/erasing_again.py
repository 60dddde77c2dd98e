"""Applies a list of erasures to records that are older than it, as after a restore."""

from collections.abc import Callable
from uuid import uuid4

from django.db.models import Q

from registry.accounts.accounts import create_accounts
from registry.core.changes import Actor, change
from registry.intake.erased_ids import keyed_hash, name_beside_id
from registry.models import Account, Erased, Installation, Organiser, Player, PlayerSignIn, Question, Request
from registry.scoring.members import account_key
from registry.scoring.ranking import Member
from titles.players.linking import family, unlink_player
from titles.privacy import likely
from titles.privacy.erasure import empty_accounts, empty_request, erase_player
from titles.privacy.erasure_list import ErasureList, query_hash, sign_in_hash
from titles.privacy.sign_ins import delete_sign_in

_WHY = "The list of erasures shows that this was done after these records were saved."


@change
def erase_again(actor: Actor, listed: ErasureList) -> tuple[int, list[str]]:
    """Erases whoever is on the list and is still named. Returns how many players, queries and sign-ins, and warnings.

    The hash of an id is enough, but an id that two people have had also needs the account's number.
    """
    secret, count = Installation.get().erasure_key, 0
    hashes = listed.stand_ins.keys() | listed.passed_on
    organisers = set(Organiser.objects.values_list("pk", "code"))
    enough = {hashed for hashed, row in listed.stand_ins.items() if row[:2] in organisers} - listed.passed_on
    # Whoever has an id that these records know as erased has come by it since.
    enough -= set(Erased.objects.values_list("keyed_hash", flat=True))
    named = Account.objects.filter(player__erased=False).order_by("pk")
    suspects = (named if enough else named.filter(pk__in=listed.accounts)).only("organiser", "key")

    def is_listed(account: Account) -> bool:
        hashed = keyed_hash(secret, account.organiser_id, account.key)
        return hashed in (hashes if account.pk in listed.accounts else enough)

    def went_too(one: likely.LikelyAccount) -> bool:
        if one.misnamed:
            keys = (name_beside_id(spelling.member) for spelling in one.account.spellings.all())
            return any(keyed_hash(secret, one.account.organiser_id, key) in hashes for key in keys)
        return is_listed(one.account)

    requests = Request.objects.filter(erased=False).only("received_at")
    queries = {query.pk: query_hash(secret, query) in listed.queries for query in requests}
    spared = {f"query:{pk}" for pk, erased in queries.items() if not erased}
    # Asked again, since one erasure can take in other accounts, or change their keys.
    while due := [one.pk for one in suspects.iterator() if is_listed(one)]:
        for account in filter(None, (named.filter(pk=pk).first() for pk in due)):
            _undo_wrong_links(actor, account.player, is_listed)
            player = Player.objects.get(accounts=account)
            # It was answered before the erasure, and would now stop it.
            about_them = Q(account__player=player) | Q(other__player=player)
            Question.objects.filter(about_them, answer=Question.Answer.OPEN).delete()
            others = {one.key for one in likely.likely_accounts(player) if not went_too(one)}
            erase_player(actor, player, reason=_WHY, spare=spared | others)
            count += 1
    for query in Request.objects.filter(pk__in=[pk for pk, erased in queries.items() if erased], erased=False):
        empty_request(query)
        count += 1
    for sign_in in PlayerSignIn.objects.only("created_at") if listed.sign_ins else ():
        if sign_in_hash(secret, sign_in) in listed.sign_ins:
            delete_sign_in(actor, sign_in)
            count += 1
    return count, _store_stand_ins(listed, secret)


def _undo_wrong_links(actor: Actor, player: Player, is_listed: Callable[[Account], bool]) -> None:
    """An erasure takes a whole player, so a link between a listed account and another was undone before it."""
    erased = {account.home_id for account in player.accounts.all() if is_listed(account)}
    for record in Player.objects.filter(pk__in=family(player)).exclude(linked_into=None):
        record.refresh_from_db()  # a player's own link may have gone with an earlier one
        if record.linked_into_id and (record.pk in erased) != (record.linked_into_id in erased):
            unlink_player(actor, Player.objects.get(accounts__home=record), other=record, reason=_WHY)


def _store_stand_ins(listed: ErasureList, secret: str) -> list[str]:
    """Stores the hashes that these records lack, so that a result that is sent again gets a stand-in."""
    known = set(Erased.objects.values_list("keyed_hash", flat=True))
    if not (new := {hashed: row for hashed, row in listed.stand_ins.items() if hashed not in known}):
        return []
    organisers = {(one.pk, one.code): one for one in Organiser.objects.all()}
    warnings = [
        f"Someone was erased at {code}, an organiser that these records do not have. "
        "If its results are sent again, erase them again."
        for code in sorted({code for at, code, _, _ in new.values() if (at, code) not in organisers})
    ]
    for at, key, player in Account.objects.filter(player__erased=False).values_list("organiser", "key", "player"):
        if new.pop(keyed_hash(secret, at, key), None):
            warnings.append(f"Player {player} has an id or a name that was erased on another account. Check them.")
    wanted = {
        hashed: (organisers[at, code], Member(player_ref, name))
        for hashed, (at, code, player_ref, name) in new.items()
        if (at, code) in organisers
    }
    lacking = [
        (organiser, who)
        for organiser, who in dict.fromkeys(wanted.values())
        if who.name and not organiser.accounts.filter(key=account_key(who)).exists()
    ]
    opened = {(organiser, who): _open_stand_in(organiser, who) for organiser, who in lacking}
    for hashed, (organiser, who) in wanted.items():
        who = opened.get((organiser, who), who)
        Erased.objects.create(organiser=organiser, keyed_hash=hashed, stand_in_id=who.id, stand_in_name=who.name)
    return warnings


def _open_stand_in(organiser: Organiser, old: Member) -> Member:
    """Opens an erased account for someone whom these records never had. Their old number may be given out again."""
    (key,) = create_accounts(organiser, [(f"={uuid4()}", old.id, old.name)]).values()
    account = Account.objects.get(pk=key)
    empty_accounts([account], [account.player_id])
    return Member(account.player_ref, account.name)
