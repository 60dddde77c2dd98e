"""Names and countries: an account's come from its results, a player's from their accounts, and search from both."""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from registry.accounts.duplicates import ask_about_namesakes
from registry.core import bulk
from registry.models import Account, DetailSource, FormerId, NameWord, Organiser, Player, Spelling
from registry.scoring.countries import country_code
from registry.scoring.members import is_only_the_id, typed_key
from registry.scoring.names import index_words, name_key, very_different

# Plain numbers, which the database's driver takes as they are.
_SEEN, _RESULT = DetailSource.SEEN.value, DetailSource.RESULT.value

DETAILS = ("name", "country")
_COLUMNS = [*DETAILS, "name_source", "country_source"]
_SHOWN = attrgetter(*_COLUMNS)

Dated = tuple[dt.date, str]


class AccountAndPlayer(NamedTuple):
    """The primary keys of an account and of its player."""

    account_id: int
    player_id: int


@dataclass(slots=True)
class _Latest:
    """The name and the country from the latest event that gave each."""

    player_ref: str
    name: Dated | None = None
    country: Dated | None = None


def _latest(paid: Iterable[tuple[str, str, str, str, dt.date]]) -> dict[str, _Latest]:
    latest: dict[str, _Latest] = {}
    for key, player_ref, name, country, day in paid:
        entry = latest.setdefault(key, _Latest(player_ref))
        if name and (not entry.name or ((day, name) > entry.name and not very_different(entry.name[1], name))):
            entry.name = day, name
        if country and (code := country_code(country)):
            entry.country = max(entry.country or (day, code), (day, code))
    return latest


def name_earners(
    organiser: Organiser, paid: Iterable[tuple[str, str, str, str, dt.date]]
) -> dict[str, AccountAndPlayer]:
    """Gives accounts the names and countries under which they are paid, and returns them by key. Part of posting.

    Each of `paid` is a key, an id, a name, a country and the day of the award.
    """
    latest = _latest(paid)
    condition, keys = bulk.among("key", list(latest))
    rows = bulk.fetch(
        "SELECT key, id, player_id, home_id, name, name_source, name_from, country, country_source, country_from"
        f" FROM registry_account WHERE organiser_id = %s AND {condition}",
        [organiser.pk, *keys],
    )
    known, renamed, moved, to_show, to_index, to_ask = {}, [], [], set(), set(), set()
    confirmed: dict[tuple[str, dt.date], list[int]] = defaultdict(list)
    for key, pk, player, home, name, name_source, name_from, country, country_source, country_from in rows:
        known[key], entry = AccountAndPlayer(pk, player), latest[key]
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
    """Whether a result's name or country replaces the one that is stored."""
    return source == _SEEN or (source == _RESULT and given > stored)


def _takes_name(source: int, stored: Dated, given: Dated, player_ref: str) -> bool:
    """Whether a result's name replaces the stored one. A bare id replaces no name that the account has earned under."""
    bare = source != _SEEN and stored[1] not in ("", given[1]) and is_only_the_id(given[1], player_ref)
    return _is_later(source, stored, given) and not bare


def refresh_details(player_ids: Collection[int]) -> None:
    """Brings players up to date with their accounts. Call it after any change of those accounts' ids or details."""
    show_details(player_ids)
    index_names(player_ids)


def show_details(player_ids: Collection[int]) -> set[int]:
    """Gives players their accounts' names and countries, but for the secretary's edits. Returns who was renamed."""
    renamed = set()
    for chunk in bulk.chunks(player_ids):
        changed = []
        for player, theirs, former in _with_accounts(chunk):
            before = _SHOWN(player)
            for detail in DETAILS:
                if getattr(player, f"{detail}_source") != DetailSource.SECRETARY:
                    chosen = _chosen(detail, player, theirs)
                    setattr(player, detail, _given(detail, player, theirs, former) if chosen is None else chosen)
                    setattr(player, f"{detail}_source", None if chosen is None else DetailSource.PLAYER.value)
            if player.name != before[0]:
                renamed.add(player.pk)
            if _SHOWN(player) != before:
                changed.append(player)
        save_all(Player, changed, _COLUMNS)
    return renamed


def _with_accounts(player_ids: Collection[int]) -> Iterator[tuple[Player, list[Account], set[str]]]:
    """Each player who is not erased, with their accounts, their own first, and the keys of their former ids."""
    accounts, former = defaultdict(list), defaultdict(set)
    found = Account.objects.filter(player__in=player_ids, player__erased=False).select_related("player", "home")
    for account in found.order_by("pk"):
        accounts[account.player].append(account)
    for number, key in FormerId.objects.filter(account__player__in=player_ids).values_list("account__player", "key"):
        former[number].add(key)
    for player, theirs in accounts.items():
        yield player, sorted(theirs, key=lambda account: account.home_id != account.player_id), former[player.pk]


def _given(detail: str, player: Player, accounts: list[Account], former: set[str]) -> str:
    return _best_name(player, accounts, former) if detail == "name" else _best(detail, player, accounts)


def as_given(detail: str, player: Player) -> str:
    """The "name" or the "country" that a player would have if they had set none."""
    return next(_given(detail, *found) for found in _with_accounts([player.pk]))


def _edit_holds(detail: str, record: Player) -> bool:
    """Whether the secretary edited this linked record, and did not choose between the two by making the link."""
    edited = getattr(record, f"{detail}_source") == DetailSource.SECRETARY
    return edited and (record.same_id_at_id is not None or record.own_links.exists())


def _chosen(detail: str, player: Player, accounts: list[Account]) -> str | None:
    """What the player has set, unless the secretary has. Of two records' choices, the one that is shown stays."""
    choices = [text for account in accounts if (text := getattr(account, f"chosen_{detail}")) is not None]
    if not choices or any(_edit_holds(detail, account.home) for account in accounts):
        return None
    return str(max(choices, key=lambda text: text == getattr(player, detail)))


def source_of(detail: str, player: Player) -> DetailSource | None:
    """Where the "name" or the "country" that is shown came from, if from anywhere."""
    if source := getattr(player, f"{detail}_source"):
        return DetailSource(source)
    accounts, text = player.accounts.select_related("home"), getattr(player, detail)
    if any(_edit_holds(detail, account.home) for account in accounts):
        return DetailSource.SECRETARY
    sources = [getattr(account, f"{detail}_source") for account in accounts if getattr(account, detail) == text]
    return DetailSource(max(sources)) if text and sources else None


def save_all(model: type[Any], rows: Collection[Any], fields: list[str]) -> None:
    """Saves these fields of rows that exist. `bulk_update` took eight times as long."""
    model.objects.bulk_create(rows, update_conflicts=True, unique_fields=["pk"], update_fields=fields)


def _best_name(player: Player, accounts: list[Account], former: set[str]) -> str:
    """The name to show for a player: the best of their accounts' names or else an id, preferring one still in use."""
    ids: dict[str, str] = {}
    for account in accounts:
        if account.player_ref:
            ids.setdefault(account.key, account.name if typed_key(account.name) == account.key else account.player_ref)
    current = {key: text for key, text in ids.items() if key not in former} or ids
    by_id = current.get(typed_key(player.name)) or next(iter(current.values()), player.name)
    return _best("name", player, accounts, {*ids, *former}) or by_id


def _best(detail: str, player: Player, accounts: list[Account], ids: Collection[str] = ()) -> str:
    """The "name" or the "country" of their own record, unless a roster has replaced it. A linked one fills a gap."""
    ranked = []
    for account in accounts:
        own = account.home_id == player.pk
        by_platform = account.home.same_id_at_id is not None  # an equal id linked it, so nobody chose between the two
        for record in (account, account.home):
            text, source = getattr(record, detail), getattr(record, f"{detail}_source")
            if not text or source in (None, DetailSource.PLAYER):
                continue
            if (by_platform and source == _SEEN) or (ids and typed_key(text) in ids):
                continue
            edited = source == DetailSource.SECRETARY and _edit_holds(detail, account.home)
            from_roster = source == DetailSource.ROSTER and text == getattr(player, detail)
            ranked.append(((edited, from_roster, source > _SEEN, own, source), text))
    return max(ranked, key=itemgetter(0))[1] if ranked else ""


def index_names(player_ids: Collection[int]) -> None:
    """Writes the players' words for search afresh.

    Anyone finds a player by their name, their ids and their accounts' names. The desk also by any other spelling.
    """
    for chunk in bulk.chunks(player_ids):
        NameWord.objects.filter(player__in=chunk).delete()
        accounts = Account.objects.filter(player__in=chunk, player__erased=False)
        spelt = set(Spelling.objects.filter(account__in=accounts).values_list("account__player", "name"))
        public = set()
        columns = ("player", "player__name", "player_ref", "name", "name_source")
        for number, shown, player_ref, name, source in accounts.values_list(*columns):
            public |= {(number, shown, ""), (number, "", player_ref)}
            if source > _SEEN:
                public.add((number, name, ""))
            spelt.add((number, name))
        private = {(number, name, "") for number, name in spelt} - public
        words = dict.fromkeys(_words(private), False) | dict.fromkeys(_words(public), True)
        # Posting comes here too, and `bulk_create` took four times as long.
        bulk.insert(NameWord, ("word", "player_id", "public"), [(*key, words[key]) for key in sorted(words)])


def index_spellings(spellings: Iterable[tuple[int, str, str]]) -> None:
    """Adds words by which only the desk finds a player. Each spelling is an account's primary key, an id and a name."""
    for some in bulk.chunks(spellings):
        accounts = Account.objects.filter(pk__in=[row[0] for row in some], player__erased=False)
        players = dict(accounts.values_list("pk", "player"))
        words = _words((players[pk], name, player_ref) for pk, player_ref, name in some if pk in players)
        words -= set(NameWord.objects.filter(player__in=players.values()).values_list("word", "player"))
        bulk.insert(NameWord, ("word", "player_id", "public"), [(*key, False) for key in sorted(words)])


def _words(names: Iterable[tuple[int, str, str]]) -> set[tuple[str, int]]:
    return {(word, number) for number, name, player_ref in names for word in index_words(name, player_ref)}
