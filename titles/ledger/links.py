"""Moves accounts between players, however many. The ledger points at accounts, so nothing in it is rewritten.

Only inside a change. The caller makes bans follow.
"""

from collections.abc import Collection, Iterable
from typing import Any

from registry.accounts.details import refresh_details
from registry.core import bulk, progress
from registry.models import Account, Player
from titles import standings
from titles.models import PrivateWbfNumber
from titles.standings import feed
from titles.years.services import catch_up


def _players(columns: str, where: str, column: str, values: Iterable[int]) -> list[Any]:
    condition, parameters = bulk.among(column, list(values))
    return bulk.fetch(f"SELECT {columns} FROM registry_player WHERE {where} AND {condition}", parameters)


def families(players: Iterable[int]) -> list[int]:
    """The players, and all who were linked into them, however deeply."""
    members, level = dict[int, None](), list(players)
    while level:
        members |= dict.fromkeys(level)
        level = [pk for (pk,) in _players("id", "TRUE", "linked_into_id", level)]
    return list(members)


def _holders(players: Iterable[int]) -> dict[int, int]:
    """For each, the player that their links end in."""
    holder = {pk: pk for pk in players}
    while above := dict(_players("id, linked_into_id", "linked_into_id IS NOT NULL", "id", set(holder.values()))):
        holder = {pk: above.get(found, found) for pk, found in holder.items()}
    return holder


def relink(links: Collection[tuple[int, int | None, int | None]]) -> set[int]:
    """Each has a player, and their new `linked_into` and `same_id_at`. Returns all who gain or lose an account."""
    catch_up()
    sql = "UPDATE registry_player SET linked_into_id = %s, same_id_at_id = %s WHERE id = %s"
    bulk.execute_many(sql, [(into, at, pk) for pk, into, at in links])
    holder = _holders(families(link[0] for link in links))
    condition, homes = bulk.among("home_id", list(holder))
    accounts = bulk.fetch(f"SELECT id, player_id, home_id FROM registry_account WHERE {condition}", homes)
    moves = [(pk, old, holder[home]) for pk, old, home in accounts if old != holder[home]]
    bulk.execute_many("UPDATE registry_account SET player_id = %s WHERE id = %s", [(new, pk) for pk, _, new in moves])
    touched = {player for move in moves for player in move[1:]}
    for some in progress.through(list(bulk.chunks(sorted(touched))), "Linking"):
        _keep_hidden(some)
        fill_wbf_numbers(some)
        refresh_details(some)
    earned = {pk for (pk,) in _players("id", "id IN (SELECT player_id FROM titles_standing)", "id", touched)}
    # An account whose awards were all reversed has a number in the feed, though no standing.
    feed.note_accounts(*bulk.among("a.id", [move[0] for move in moves if earned.isdisjoint(move[1:])]))
    moves = [move for move in moves if earned.intersection(move[1:])]
    standings.refresh(player for move in moves for player in move[1:])
    # Their number changes, even if no balance does.
    feed.note_accounts(*bulk.among("a.id", [move[0] for move in moves]), told_before=True)
    return touched


def _keep_hidden(players: Collection[int]) -> None:
    """Whoever is hidden under one record is so under all. Only an erased player's stand-in is ever linked with them."""
    for flag in ("hidden", "erased"):
        if found := set(Account.objects.filter(player__in=players, **{f"home__{flag}": True}).values_list("player")):
            theirs = Player.objects.filter(own_accounts__player__in=[pk for (pk,) in found], **{flag: False})
            newly = list(theirs.filter(linked_into=None).values_list("pk", flat=True))
            theirs.update(**{flag: True})
            feed.note_players(newly)


def fill_wbf_numbers(players: Collection[int]) -> None:
    """One who has none gets that of a record that is linked into theirs, as private as it was."""
    Player.objects.filter(pk__in=players, wbf_number_linked=True).update(wbf_number="", wbf_number_linked=False)
    lacking = Account.objects.filter(player__in=players, player__wbf_number="")
    given = lacking.exclude(home__wbf_number="").filter(home__wbf_number_linked=False).order_by("-pk")
    for pk, number in dict(given.values_list("player", "home__wbf_number")).items():
        Player.objects.filter(pk=pk).update(wbf_number=number, wbf_number_linked=True)
        if PrivateWbfNumber.objects.filter(player__own_accounts__player=pk).exists():
            PrivateWbfNumber.objects.get_or_create(player_id=pk)
