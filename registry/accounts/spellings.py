"""The spelling and the account of everyone whom a result names, made in bulk."""

from collections.abc import Collection

from registry.accounts.accounts import create_accounts
from registry.accounts.details import index_spellings
from registry.core import bulk
from registry.models import Organiser, Spelling
from registry.scoring.members import account_key
from registry.scoring.ranking import Member, Role

# The account's key, or none for a robot or a guest; then the id, the name and the country as a result has them.
Written = tuple[str, str, str, str]


def written(who: Member) -> Written:
    nobody = (who.role is Role.ROBOT or (who.role is Role.UNNAMED and not who.id)) and not who.doubts
    return "" if nobody else account_key(who), who.id, who.name, who.country


def spellings_of(organiser: Organiser, people: Collection[Written]) -> dict[Written, int]:
    """Their keys. Any that are new are made, with their accounts. Only inside a change."""
    known: dict[Written, int] = {}
    accounts: dict[str, int | None] = {"": None}
    if keys := list({who[0] for who in people} - {""}):
        condition, parameters = bulk.among("a.key", keys)
        for key, account, pk, *as_written in bulk.fetch(
            "SELECT a.key, a.id, s.id, s.player_ref, s.name, s.country FROM registry_account a"
            f" LEFT JOIN registry_spelling s ON s.account_id = a.id WHERE a.organiser_id = %s AND {condition}",
            [organiser.pk, *parameters],
        ):
            accounts[key], known[key, *as_written] = account, pk
    for names in bulk.chunks({who[2] for who in people if not who[0]}):
        nobody = Spelling.objects.filter(account=None, name__in=names)
        known |= {("", *row[1:]): row[0] for row in nobody.values_list("pk", "player_ref", "name", "country")}
    unknown = [who for who in people if who not in known]
    first: dict[str, Written] = {}
    for who in unknown:
        if who[0] not in accounts and (who[0] not in first or not first[who[0]][2]):
            first[who[0]] = who
    accounts |= create_accounts(organiser, [who[:3] for who in first.values()])
    new = dict(zip(unknown, bulk.next_ids(Spelling, len(unknown)), strict=True))
    rows = [(pk, accounts[who[0]], *who[1:]) for who, pk in new.items()]
    bulk.insert(Spelling, ("id", "account_id", "player_ref", "name", "country"), rows)
    indexed = {who[:3] for who in first.values()}
    index_spellings([(pk, *who[1:3]) for who in unknown if who[:3] not in indexed and (pk := accounts[who[0]])])
    return known | new
