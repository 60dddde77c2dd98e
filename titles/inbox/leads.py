"""What helps to answer a query: whom it may be about, what they played, and the acts that fit."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import admin
from django.http import HttpRequest

from registry.accounts.duplicates import in_link_order
from registry.accounts.search import search
from registry.desk.cells import desk_url
from registry.models import Player, Query
from titles.players.linking import current
from titles.players.played import played_context

SHOWN = 10
# The slugs of the player's acts.
FITTING: dict[str, tuple[str, ...]] = {
    Query.Kind.MISSING: ("link", "adjust"),
    Query.Kind.DETAILS: ("edit",),
    Query.Kind.DUPLICATE: ("link",),
    Query.Kind.DEATH: ("died",),
    Query.Kind.HIDE: ("hide",),
    Query.Kind.ERASE: ("hide", "export", "erase"),
    Query.Kind.OTHER: ("export",),
}

Link = tuple[str, str]


class Leads:
    def __init__(self, request: HttpRequest, query: Query) -> None:
        self.request, self.query = request, query
        self.player = query.player and current(query.player)

    def links(self, row: Player | Query, slugs: tuple[str, ...], **initial: object) -> list[Link]:
        """Those that are on offer to this user. Each comes back to the query when it is done."""
        page: Any = admin.site.get_model_admin(type(row))
        given = urlencode({**initial, "reason": str(self.query), "then": desk_url(self.query)})
        return [(act.label, f"{url}?{given}") for act, url in page.buttons(self.request, row) if act.slug in slugs]

    def for_candidate(self, found: Player) -> list[Link]:
        if self.player:
            kept, linked = in_link_order(self.player, found)
            return [("Link them", url) for _, url in self.links(kept, ("link",), other=linked.pk)]
        chosen = [("It is this player", url) for _, url in self.links(self.query, ("player",), other=found.pk)]
        return chosen + self.links(found, FITTING[self.query.kind])

    def context(self) -> dict[str, Any]:
        query, player = self.query, self.player
        names = [query.other, query.about]
        if player and query.kind in (Query.Kind.MISSING, Query.Kind.DUPLICATE, Query.Kind.ERASE):
            names.append(player.name)  # they may have played under another id
        names = [name for name in dict.fromkeys(names) if name]
        players = [found for found in _players(names) if found != player]
        context: dict[str, Any] = {
            "player": player,
            "sought": names,
            "candidates": [(found, self.for_candidate(found)) for found in players[:SHOWN]],
            "more": len(players) > SHOWN,
        }
        if player:
            context["fitting"] = self.links(player, FITTING[query.kind])
            context |= played_context(self.request, player.accounts.all())
        elif len(players) == 1:
            context |= played_context(self.request, players[0].accounts.all())
        return context


def _players(names: list[str]) -> list[Player]:
    """Those who have earned come first."""
    groups = (Player.objects.filter(standing__isnull=False), Player.objects.all())
    numbers = [number for among in groups for name in names for number in search(name, among)]
    found = Player.objects.select_related("standing").prefetch_related("accounts__organiser").in_bulk(numbers)
    return list(dict.fromkeys(current(found[number]) for number in numbers if number in found))
