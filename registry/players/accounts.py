"""Accounts and their players, made and named in bulk."""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from registry.core import bulk
from registry.models import Account, NameWord, Organiser, Player, Question
from registry.scoring.countries import country_code
from registry.scoring.members import account_key, is_only_the_id
from registry.scoring.names import name_key, very_different
from registry.scoring.ranking import Member
from registry.scoring.spelling import index_words

# As `name_from`: later than any result, so none overwrites a roster's name, but earlier than the secretary's edit.
FROM_ROSTER = dt.date.max - dt.timedelta(days=1)


class Known(NamedTuple):
    account_id: int
    player_id: int


@dataclass(slots=True)
class _Latest:
    """The name and the country from the latest event that gave each."""

    player_ref: str
    name: tuple[dt.date, str] = (dt.date.min, "")
    country: tuple[dt.date, str] = (dt.date.min, "")


def open_accounts(organiser: Organiser, seen: Iterable[tuple[Member, dt.date]]) -> dict[str, Known]:
    """The account of each member, by key. New ones get a player of their own. Only inside a change."""
    return open_keyed(organiser, ((account_key(who), who.id, who.name, who.country, day) for who, day in seen))


def open_keyed(organiser: Organiser, seen: Iterable[tuple[str, str, str, str, dt.date]]) -> dict[str, Known]:
    latest: dict[str, _Latest] = {}
    for key, player_ref, name, country, day in seen:
        entry = latest.get(key) or latest.setdefault(key, _Latest(player_ref))
        if name and (day, name) > entry.name and not very_different(entry.name[1], name):
            entry.name = day, name
        if country and (code := country_code(country)):
            entry.country = max(entry.country, (day, code))
    known = _update_known(organiser, latest)
    known |= _create(organiser, {key: entry for key, entry in latest.items() if key not in known})
    return known


def create_accounts(organiser: Organiser, people: Iterable[tuple[str, str, str, str]]) -> dict[str, int]:
    """For keys, ids, names and countries that have none. A result that pays them will name them better."""
    new: dict[str, _Latest] = {}
    for key, player_ref, name, _ in people:
        entry = new.setdefault(key, _Latest(player_ref))
        entry.name = dt.date.min, entry.name[1] or name
    return {key: known.account_id for key, known in _create(organiser, new).items()}


def index_spellings(spellings: Iterable[tuple[int, str, str]]) -> None:
    """Further ways in which accounts are written: the account's key, the id and the name."""
    for some in bulk.chunks(spellings):
        players = dict(Account.objects.filter(pk__in=[row[0] for row in some]).values_list("pk", "player"))
        words = {(word, players[pk]) for pk, player_ref, name in some for word in index_words(name, player_ref)}
        NameWord.objects.bulk_create([NameWord(word=w, player_id=pk) for w, pk in words], ignore_conflicts=True)


def _update_known(organiser: Organiser, latest: dict[str, _Latest]) -> dict[str, Known]:
    condition, keys = bulk.among("a.key", list(latest))
    rows = bulk.fetch(
        "SELECT a.key, a.id, a.player_id, p.id, p.name, p.name_from, p.country, p.country_from"
        " FROM registry_account a JOIN registry_player p ON p.id = a.home_id"
        f" WHERE a.organiser_id = %s AND {condition}",
        [organiser.pk, *keys],
    )
    known, newer, renamed = {}, [], []
    confirmed: dict[tuple[str, dt.date], list[int]] = defaultdict(list)
    for key, account_id, player_id, home_id, name, name_from, country, country_from in rows:
        known[key] = Known(account_id, player_id)
        stored = (name_from or dt.date.min, name), (country_from or dt.date.min, country)
        best = max(stored[0], latest[key].name), max(stored[1], latest[key].country)
        # More likely a mistyped id than a new name. The upload warned of it, and the secretary can edit the name.
        if name_from and best[0][1] != name and very_different(name, best[0][1]):
            best = stored
        if best[0][1] != name and is_only_the_id(best[0][1], latest[key].player_ref):
            best = stored[0], best[1]
        if best != stored and (best[0][1], best[1][1]) == (name, country):
            for column, old, new in zip(("name_from", "country_from"), stored, best, strict=True):
                if new != old:
                    confirmed[column, new[0]].append(home_id)
        elif best != stored:
            newer.append((_day(best[0]), best[0][1], _day(best[1]), best[1][1], home_id))
        if best[0][1] != name:
            renamed.append((best[0][1], name_key(best[0][1]), account_id))
    # The usual case, kept apart because setting a country rewrites its index even if it is the same.
    for (column, day), players in confirmed.items():
        condition, numbers = bulk.among("id", players)
        bulk.execute(f"UPDATE registry_player SET {column} = %s WHERE {condition}", [day, *numbers])
    bulk.execute_many(
        "UPDATE registry_player SET name_from = %s, name = %s, country_from = %s, country = %s WHERE id = %s", newer
    )
    if renamed:
        bulk.execute_many("UPDATE registry_account SET name = %s, name_key = %s WHERE id = %s", renamed)
        changed = {account_id for *_, account_id in renamed}
        index_names({row.player_id for row in known.values() if row.account_id in changed})
        _ask_about_namesakes(organiser, {key for _, key, _ in renamed})
    return known


def _day(dated: tuple[dt.date, str]) -> dt.date | None:
    return None if dated[0] == dt.date.min else dated[0]


def _create(organiser: Organiser, new: dict[str, _Latest]) -> dict[str, Known]:
    for keys in bulk.chunks(new):
        for key, name, country in organiser.roster.filter(key__in=keys).values_list("key", "name", "country"):
            new[key].name = (FROM_ROSTER, name) if name else new[key].name
            new[key].country = (FROM_ROSTER, country) if country else new[key].country
    ids = map(Known, bulk.next_ids(Account, len(new)), bulk.next_ids(Player, len(new)))
    known = dict(zip(new, ids, strict=True))
    players, accounts, index = [], [], []
    for key, (account_id, number) in known.items():
        entry = new[key]
        name = entry.name[1]
        players.append((number, name or entry.player_ref, _day(entry.name), entry.country[1], _day(entry.country)))
        accounts.append((account_id, organiser.pk, key, entry.player_ref, name, name_key(name), number, number))
        index += [(word, number) for word in index_words(name, entry.player_ref)]
    bulk.insert(Player, ("id", "name", "name_from", "country", "country_from"), players)
    columns = ("id", "organiser_id", "key", "player_ref", "name", "name_key", "player_id", "home_id")
    bulk.insert(Account, columns, accounts)
    bulk.insert(NameWord, ("word", "player_id"), sorted(index))
    _ask_about_namesakes(organiser, {row[5] for row in accounts})
    return known


def search_words(*names: str) -> set[str]:
    return {word for name in names for word in index_words(name)}


def index_names(player_ids: Collection[int]) -> None:
    """A player is found by their name, and by their accounts' names and ids."""
    for chunk in bulk.chunks(player_ids):
        NameWord.objects.filter(player_id__in=chunk).delete()
        found: dict[int, set[str]] = defaultdict(set)
        accounts = Account.objects.filter(player_id__in=chunk)
        for number, player_ref, *names in accounts.values_list("player_id", "player_ref", "player__name", "name"):
            found[number] |= search_words(*names) | index_words("", player_ref)
        bulk.insert(NameWord, ("word", "player_id"), [(w, number) for number in found for w in found[number]])


def _ask_about_namesakes(organiser: Organiser, name_keys: set[str]) -> None:
    """Whichever of the two came first, the secretary is asked."""
    # Most organisers have no name-only account.
    if not name_keys - {""} or not organiser.accounts.filter(player_ref="").exists():
        return
    condition, keys = bulk.among("a.name_key", list(name_keys - {""}))
    pairs = bulk.fetch(
        # "+ 0" keeps SQLite on the index of names instead of the organiser's whole list.
        "SELECT a.id, b.id FROM registry_account a JOIN registry_account b ON b.name_key = a.name_key"
        f" WHERE {condition} AND a.player_ref = '' AND b.player_ref <> '' AND a.player_id <> b.player_id"
        " AND a.organiser_id + 0 = %s AND b.organiser_id + 0 = %s",
        [*keys, organiser.pk, organiser.pk],
    )
    Question.objects.bulk_create([Question(account_id=a, other_id=b) for a, b in pairs], ignore_conflicts=True)
