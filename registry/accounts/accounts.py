"""Accounts and their players, made and named in bulk."""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from registry.accounts.details import index_names, show_details
from registry.core import bulk
from registry.models import Account, DetailSource, NameWord, Organiser, Player, Question
from registry.scoring.countries import country_code
from registry.scoring.members import account_key, is_only_the_id
from registry.scoring.names import index_words, name_key, very_different
from registry.scoring.ranking import Member

_SEEN, _RESULT = DetailSource.SEEN.value, DetailSource.RESULT.value

Dated = tuple[dt.date, str]


class Known(NamedTuple):
    account_id: int
    player_id: int


@dataclass(slots=True)
class _Latest:
    """The name and the country from the latest event that gave each."""

    player_ref: str
    name: Dated | None = None
    country: Dated | None = None


def accounts_for(organiser: Organiser, keys: Collection[str]) -> QuerySet[Account]:
    """Its own, and those on its platform that they will be linked with. The one that would be paid comes last."""
    theirs = own = Q(organiser=organiser)
    if others := organiser.others_on_platform():
        settled = Exists(Account.objects.filter(own, key=OuterRef("key"), shared=True))
        theirs = Q(organiser__in=[organiser, *others]) & (own | Q(~settled, shared=True))
    return Account.objects.filter(theirs, key__in=keys).order_by("shared", "-pk")


def create_accounts(organiser: Organiser, people: Collection[tuple[str, str, str]]) -> dict[str, int]:
    """For keys that have none, each with its id and the name that was seen. Only inside a change."""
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


def open_accounts(organiser: Organiser, seen: Collection[tuple[Member, dt.date]]) -> dict[str, Known]:
    """For people who get points without a result, and so may have no account yet. Only inside a change."""
    new = {account_key(who): who for who, _ in seen}
    for keys in bulk.chunks(list(new)):
        for key in organiser.accounts.filter(key__in=keys).values_list("key", flat=True):
            del new[key]
    create_accounts(organiser, [(key, who.id, who.name) for key, who in new.items()])
    return name_earners(organiser, ((account_key(who), who.id, who.name, who.country, day) for who, day in seen))


def name_earners(organiser: Organiser, paid: Iterable[tuple[str, str, str, str, dt.date]]) -> dict[str, Known]:
    """Takes the name and the country of each key that is paid on a day. Returns their accounts."""
    latest: dict[str, _Latest] = {}
    for key, player_ref, name, country, day in paid:
        entry = latest.get(key) or latest.setdefault(key, _Latest(player_ref))
        if name and (not entry.name or ((day, name) > entry.name and not very_different(entry.name[1], name))):
            entry.name = day, name
        if country and (code := country_code(country)):
            entry.country = max(entry.country or (day, code), (day, code))
    condition, keys = bulk.among("key", list(latest))
    rows = bulk.fetch(
        "SELECT key, id, player_id, home_id, name, name_source, name_from, country, country_source, country_from"
        f" FROM registry_account WHERE organiser_id = %s AND {condition}",
        [organiser.pk, *keys],
    )
    known, renamed, moved, to_show, to_index, to_ask = {}, [], [], set(), set(), set()
    confirmed: dict[tuple[str, dt.date], list[int]] = defaultdict(list)
    for key, pk, player, home, name, name_source, name_from, country, country_source, country_from in rows:
        known[key], entry = Known(pk, player), latest[key]
        # A wholly different name is more likely a mistyped id. The upload warned of it, and the secretary can edit it.
        given = entry.name[1] if entry.name and name_source == _RESULT else name
        if given != name and very_different(name, given) and not is_only_the_id(given, entry.player_ref):
            continue
        if name_source == _SEEN and name and not entry.name:  # it may have stood beside a mistyped id
            renamed.append(("", "", pk))
            to_index.add(player)
        elif entry.name and _takes_name(name_source, (name_from, name), entry.name, entry.player_ref):
            confirmed["name", entry.name[0]].append(pk)
            if entry.name[1] != name:
                renamed.append((entry.name[1], name_key(entry.name[1]), pk))
            if entry.name[1] != name or (name_source == _SEEN and player != home):
                to_index.add(player)
            if entry.name[1] != name or name_source == _SEEN:
                to_show.add(player)
                to_ask.add(entry.name[1])
        if entry.country and _is_later(country_source, (country_from, country), entry.country):
            confirmed["country", entry.country[0]].append(pk)
            if entry.country[1] != country:
                moved.append((entry.country[1], pk))
                to_show.add(player)
    for (detail, day), accounts in confirmed.items():
        condition, keys = bulk.among("id", accounts)
        sql = f"UPDATE registry_account SET {detail}_source = %s, {detail}_from = %s WHERE {condition}"
        bulk.execute(sql, [_RESULT, day, *keys])
    bulk.execute_many("UPDATE registry_account SET name = %s, name_key = %s WHERE id = %s", renamed)
    bulk.execute_many("UPDATE registry_account SET country = %s WHERE id = %s", moved)
    index_names(to_index | show_details(to_show | to_index))
    ask_about_namesakes(organiser, set(map(name_key, to_ask)))
    return known


def _is_later(source: int, stored: Dated, given: Dated) -> bool:
    return source == _SEEN or (source == _RESULT and given > stored)


def _takes_name(source: int, stored: Dated, given: Dated, player_ref: str) -> bool:
    """A name that only repeats the id replaces none that they have earned under."""
    bare = source != _SEEN and stored[1] not in ("", given[1]) and is_only_the_id(given[1], player_ref)
    return _is_later(source, stored, given) and not bare


def ask_about_namesakes(organiser: Organiser, name_keys: set[str]) -> None:
    """About each name-only account that has earned, whether it or the one with an id came first."""
    # Most organisers have no name-only account.
    if not name_keys - {""} or not organiser.accounts.filter(player_ref="").exists():
        return
    condition, keys = bulk.among("a.name_key", list(name_keys - {""}))
    pairs = bulk.fetch(
        # "+ 0" keeps SQLite on the index of names instead of the organiser's whole list.
        "SELECT a.id, b.id FROM registry_account a JOIN registry_account b ON b.name_key = a.name_key"
        f" WHERE {condition} AND a.player_ref = '' AND a.name_source > %s AND b.player_ref <> ''"
        " AND a.player_id <> b.player_id AND a.organiser_id + 0 = %s AND b.organiser_id + 0 = %s",
        [*keys, _SEEN, organiser.pk, organiser.pk],
    )
    Question.objects.bulk_create([Question(account_id=a, other_id=b) for a, b in pairs], ignore_conflicts=True)
