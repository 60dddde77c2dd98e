"""Everyone's standing, best first, for the `standings` command. Streams, so it fits in memory at any size."""

import datetime as dt
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from registry.core import bulk
from registry.models.players import account_label
from registry.scoring.points import two_decimals
from titles.models import YearStart
from titles.rules.replay import Title
from titles.standings import histories
from titles.standings.ranks import Ranks

# For many more, PostgreSQL leaves the index and reads all of a million players each time.
_NAMES_AT_ONCE = 1_000


class StandingsRow(NamedTuple):
    """One row of the output. Its fields are the headings."""

    rank: int | None
    player: int
    name: str
    country: str
    accounts: str
    balance: str
    title: str


def standings_lines(as_of: dt.date | None, progress: Callable[[str], None]) -> Iterator[StandingsRow]:
    with bulk.snapshot():
        by_balance: dict[int, array[int]] = defaultdict(lambda: array("q"))
        titles: dict[int, str] = {}
        deceased, unranked = histories.deaths(as_of), Counter[int]()
        for player, balance, title in _positions(as_of, progress):
            by_balance[balance].append(player)
            unranked[balance] += player in deceased
            if title:
                titles[player] = Title(title).letters
        balances = sorted(by_balance, reverse=True)
        rank = Ranks((balance, len(by_balance[balance]) - unranked[balance]) for balance in balances).rank
        in_order = ((player, balance) for balance in balances for player in sorted(by_balance[balance]))
        for chunk in bulk.chunks(in_order, _NAMES_AT_ONCE):
            people = _people([player for player, _ in chunk])
            for player, balance in chunk:
                yield StandingsRow(
                    None if player in deceased else rank(balance),
                    player,
                    *people[player],
                    two_decimals(balance),
                    titles.get(player, ""),
                )


def _positions(as_of: dt.date | None, progress: Callable[[str], None]) -> Iterator[tuple[int, int, int]]:
    year_starts = list(YearStart.objects.values_list("date", flat=True))
    for players in histories.every_player():
        if as_of is None:
            sql = "SELECT player_id, balance, title FROM titles_standing WHERE player_id BETWEEN %s AND %s"
            yield from bulk.fetch(sql, [players[0], players[-1]])
        else:
            for player, (position, _) in histories.replayed(players, year_starts, as_of).items():
                if position:
                    yield player, position.balance, position.title
        progress(f"Read {players[-1]:,} players.")


def _people(players: list[int]) -> dict[int, tuple[str, str, str]]:
    """Each player's name, country and accounts."""
    condition, parameters = bulk.among("p.id", players)
    people: dict[int, tuple[str, str, str]] = {}
    rows = bulk.fetch(
        "SELECT p.id, p.name, p.country, o.code, a.player_ref, a.name FROM registry_player p"
        " JOIN registry_account a ON a.player_id = p.id JOIN registry_organiser o ON o.id = a.organiser_id"
        f" WHERE {condition} ORDER BY a.id",
        parameters,
    )
    # By organiser's code. Sorted here, since a database's locale may pass over its hyphens.
    for player, name, country, *account in sorted(rows, key=lambda row: row[3]):
        earlier = f"{people[player][2]};" if player in people else ""
        people[player] = name, country, earlier + account_label(*account)
    return people
