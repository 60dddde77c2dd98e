"""The name and the country that a player is shown with, and the words that find them. Both follow their accounts."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from registry.core import bulk
from registry.models import Account, DetailSource, FormerId, NameWord, Spelling
from registry.scoring.members import typed_key
from registry.scoring.names import index_words

_SEEN, _ROSTER, _SECRETARY = DetailSource.SEEN.value, DetailSource.ROSTER.value, DetailSource.SECRETARY.value

_RECORDS = (
    "SELECT p.id, p.name, p.name_source, p.country, p.country_source, a.key, a.player_ref, h.id = p.id,"
    " h.same_id_at_id IS NOT NULL, a.name, a.name_source, h.name, h.name_source,"
    " a.country, a.country_source, h.country, h.country_source"
    " FROM registry_account a JOIN registry_player p ON p.id = a.player_id JOIN registry_player h ON h.id = a.home_id"
    " WHERE NOT p.erased AND {} ORDER BY a.id"
)


class _Detail(NamedTuple):
    """A name or a country, as one of a player's records has it."""

    text: str
    source: int
    own: bool  # the record is the player's own, and not one that is linked into it
    by_platform: bool  # nobody has chosen between the two records: an equal id linked them


def _details(own: bool, by_platform: bool, text: str, source: int, edited: str, editor: int | None) -> list[_Detail]:
    given = [(text, source), *([(edited, editor)] if editor else [])]
    return [_Detail(*one, own, by_platform) for one in given if one[0] and not (by_platform and one[1] == _SEEN)]


def _best(shown: str, details: list[_Detail]) -> str:
    """Their own, unless a roster has replaced that. An empty one is filled from another record."""

    def rank(one: _Detail) -> tuple[int, ...]:
        ruled, listed = one.source == _SECRETARY and one.by_platform, one.source == _ROSTER and one.text == shown
        return ruled, listed, one.source > _SEEN, one.own, one.source

    return max(details, key=rank).text if details else ""


def _name(shown: str, names: list[_Detail], ids: dict[str, str], former: set[str]) -> str:
    """A name that only repeats an id is none. Without any other they go by an id, and not by one that they gave up."""
    real = [one for one in names if typed_key(one.text) not in {*ids, *former}]
    current = {key: text for key, text in ids.items() if key not in former} or ids
    return _best(shown, real) or current.get(typed_key(shown)) or next(iter(current.values()), shown)


def show_details(player_ids: Collection[int]) -> set[int]:
    """Gives them what their accounts have, but for the secretary's edits. Returns those whose name it changed."""
    renamed = set()
    for chunk in bulk.chunks(player_ids):
        condition, parameters = bulk.among("a.player_id", chunk)
        records, former, changed = defaultdict(list), defaultdict(set), []
        for row in bulk.fetch(_RECORDS.format(condition), parameters):
            records[row[:5]].append(row[5:])
        for number, key in FormerId.objects.filter(account__player__in=chunk).values_list("account__player", "key"):
            former[number].add(key)
        for (number, name, name_source, country, country_source), rows in records.items():
            ids, names, countries = dict[str, str](), [], []
            for key, player_ref, own, by_platform, *given in sorted(rows, key=lambda row: not row[2]):
                if player_ref:
                    ids.setdefault(key, given[0] if typed_key(given[0]) == key else player_ref)
                names += _details(own, by_platform, *given[:4])
                countries += _details(own, by_platform, *given[4:])
            now = (
                name if name_source else _name(name, names, ids, former[number]),
                country if country_source else _best(country, countries),
            )
            if now != (name, country):
                changed.append((*now, number))
            if now[0] != name:
                renamed.add(number)
        bulk.execute_many("UPDATE registry_player SET name = %s, country = %s WHERE id = %s", changed)
    return renamed


def index_names(player_ids: Collection[int]) -> None:
    """Anyone finds a player by their name, their ids and their accounts' names. The desk also by any other spelling."""
    for chunk in bulk.chunks(player_ids):
        condition, parameters = bulk.among("player_id", chunk)
        bulk.execute(f"DELETE FROM registry_nameword WHERE {condition}", parameters)
        accounts = Account.objects.filter(player__in=chunk, player__erased=False)
        written = Spelling.objects.filter(account__in=accounts).values_list("account__player", "name")
        names: dict[tuple[int, str, str], bool] = {(number, name, ""): False for number, name in written}
        for number, shown, player_ref, name, source in accounts.values_list(
            "player", "player__name", "player_ref", "name", "name_source"
        ):
            names[number, name, ""] = source > _SEEN or names.get((number, name, ""), False)
            names[number, shown, ""] = names[number, "", player_ref] = True
        words: dict[tuple[str, int], bool] = {}
        for (number, name, player_ref), public in names.items():
            for word in index_words(name, player_ref):
                words[word, number] = public or words.get((word, number), False)
        bulk.insert(NameWord, ("word", "player_id", "public"), [(*key, public) for key, public in words.items()])


def index_spellings(spellings: Iterable[tuple[int, str, str]]) -> None:
    """Further ways in which accounts are written, for the desk: the account's key, the id and the name."""
    for some in bulk.chunks(spellings):
        accounts = Account.objects.filter(pk__in=[row[0] for row in some], player__erased=False)
        players = dict(accounts.values_list("pk", "player"))
        words = {(word, players[pk]) for pk, ref, name in some if pk in players for word in index_words(name, ref)}
        words -= set(NameWord.objects.filter(player__in=players.values()).values_list("word", "player"))
        bulk.insert(NameWord, ("word", "player_id", "public"), [(*key, False) for key in sorted(words)])


def refresh_details(player_ids: Collection[int]) -> None:
    """After any change of their accounts' ids, names or countries."""
    show_details(player_ids)
    index_names(player_ids)
