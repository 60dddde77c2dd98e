"""The ranked players of a country or an organiser, in order, kept in this process.

Stored, they would treble the work of a year start. A posting moves only those whom the ledger's new entries name, so
a roll follows it by reading those again. After any other change of players it is read afresh.
"""

from bisect import bisect_left
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import QuerySet

from registry.core import bulk
from registry.core.cached import across_changes
from registry.models import Action
from titles.models import Entry
from titles.rules.scheme import SMALLEST

# Changes under these topics move a player only along with an entry of theirs. Leaving one out costs only time.
_BY_THE_LEDGER = frozenset(
    {"event", "series", "result", "results", "query", "sanction", "token", "person", "list", "note", "wizard"}
)
_MOST_FOLLOWED = 5_000
# A line is one number, small and quick to sort: the lowered balance, then the player in these bits.
_PLAYER_BITS = 40
_PLAYER = (1 << _PLAYER_BITS) - 1


class Mark(NamedTuple):
    """The last keys. Changes are made one at a time, so none is committed behind them."""

    action: int
    entry: int


@dataclass(frozen=True)
class Roll:
    mark: Mark
    shown: list[int]
    hidden: list[int]  # they keep their ranks

    def rank(self, balance: int) -> int | None:
        first = -balance << _PLAYER_BITS
        return bisect_left(self.shown, first) + bisect_left(self.hidden, first) + 1 if balance >= SMALLEST else None

    def players(self, part: slice) -> list[int]:
        return [line & _PLAYER for line in self.shown[part]]


@across_changes(most=64)
def _shelf(group: Hashable) -> dict[str, Roll]:
    return {}


def roll(group: Hashable, whole: QuerySet[Any], sifted: QuerySet[Any]) -> Roll:
    """Both queries give the group's ranked players: `whole` is quick for all of them, and `sifted` for a few."""
    # First, so that a change that is made meanwhile is followed the next time.
    last = "(SELECT COALESCE(MAX(id), 0) FROM {})"
    mark = Mark(*bulk.fetch(f"SELECT {last.format('registry_action')}, {last.format('titles_entry')}")[0])
    shelf = _shelf(group)
    known = shelf.get("roll")
    if known and known.mark == mark:
        return known
    if known and known.mark < mark and (moved := _moved_since(known.mark)) is not None:
        found = _merged(mark, known, moved, sifted.filter(player__in=moved))
    else:
        found = _merged(mark, Roll(mark, [], []), (), whole)
    shelf["roll"] = found
    return found


def _moved_since(mark: Mark) -> set[int] | None:
    """None if the ledger cannot tell, or they are too many."""
    verbs = Action.objects.filter(pk__gt=mark.action).values_list("verb", flat=True)[:_MOST_FOLLOWED]
    if len(verbs) == _MOST_FOLLOWED or any(verb.partition(".")[0] not in _BY_THE_LEDGER for verb in verbs):
        return None
    players = Entry.objects.filter(pk__gt=mark.entry).values_list("account__player", flat=True)[:_MOST_FOLLOWED]
    return None if len(players) == _MOST_FOLLOWED else set(players)


def _merged(mark: Mark, known: Roll, moved: Collection[int], read: QuerySet[Any]) -> Roll:
    shown, hidden = ([line for line in lines if line & _PLAYER not in moved] for lines in (known.shown, known.hidden))
    for player, balance, is_hidden in read.order_by().values_list("player_id", "balance", "player__hidden"):
        (hidden if is_hidden else shown).append(-balance << _PLAYER_BITS | player)
    return Roll(mark, sorted(shown), sorted(hidden))
