"""Makes the accounts, players and spellings of everyone whom a result names. Only inside a change.

A load makes a million of these, so the rows are written as plain tuples.
"""

import datetime as dt
from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, QuerySet

from registry.accounts.details import AccountAndPlayer, index_spellings, name_earners
from registry.accounts.duplicates import ask_about_namesakes
from registry.core import bulk
from registry.models import Account, NameWord, Organiser, Player, Spelling
from registry.scoring.members import account_key
from registry.scoring.names import index_words, name_key
from registry.scoring.ranking import Member, Role

# The account's key, or none for a robot or a guest; then the id, the name and the country as a result has them.
Written = tuple[str, str, str, str]


def accounts_for(organiser: Organiser, keys: Collection[str]) -> QuerySet[Account]:
    """The organiser's accounts with these keys, and those on its platform that they will be linked with.

    Of two with one key, the one that would be paid comes last.
    """
    theirs = own = Q(organiser=organiser)
    if others := organiser.others_on_platform():
        settled = Exists(Account.objects.filter(own, key=OuterRef("key"), shared=True))
        theirs = Q(organiser__in=[organiser, *others]) & (own | Q(~settled, shared=True))
    return Account.objects.filter(theirs, key__in=keys).order_by("shared", "-pk")


def create_accounts(organiser: Organiser, people: Collection[tuple[str, str, str]]) -> dict[str, int]:
    """Makes an account and a player for each new key, id and name. Returns the accounts' primary keys, by key."""
    keys, numbers = bulk.next_ids(Account, len(people)), bulk.next_ids(Player, len(people))
    players, accounts, index = [], [], []
    for (key, player_ref, name), pk, number in zip(people, keys, numbers, strict=True):
        players.append((number, name or player_ref))
        accounts.append((pk, organiser.pk, key, player_ref, name, name_key(name), number, number))
        index += [(word, number) for word in index_words(name, player_ref)]
    bulk.insert(Player, ("id", "name"), players)
    columns = ("id", "organiser_id", "key", "player_ref", "name", "name_key", "player_id", "home_id")
    bulk.insert(Account, columns, accounts)
    bulk.insert(NameWord, ("word", "player_id"), sorted(index))
    ask_about_namesakes(organiser, {row[5] for row in accounts})
    return {row[2]: row[0] for row in accounts}


def open_accounts(organiser: Organiser, seen: Collection[tuple[Member, dt.date]]) -> dict[str, AccountAndPlayer]:
    """Finds or makes the accounts of people who get points on a day without a result, and names them."""
    new = {account_key(who): who for who, _ in seen}
    for keys in bulk.chunks(list(new)):
        for key in organiser.accounts.filter(key__in=keys).values_list("key", flat=True):
            del new[key]
    create_accounts(organiser, [(key, who.id, who.name) for key, who in new.items()])
    return name_earners(organiser, ((account_key(who), who.id, who.name, who.country, day) for who, day in seen))


def written(who: Member) -> Written:
    nobody = (who.role is Role.ROBOT or (who.role is Role.UNNAMED and not who.id)) and not who.doubts
    return "" if nobody else account_key(who), who.id, who.name, who.country


def spellings_of(organiser: Organiser, people: Collection[Written]) -> dict[Written, int]:
    """The primary key of the `Spelling` of each of these people. New spellings are made, with their accounts."""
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
