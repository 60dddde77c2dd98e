"""Whose name it was, and the new players that unknown names make."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from django.db.models import Exists, Max, OuterRef, QuerySet

from registry.core import bulk
from registry.scoring.findings import Finding, warning
from registry.scoring.members import caseless
from titles.wizard.models import Player, Tenure, calendar, really_held

_NEVER, _EVER = dt.datetime.min.replace(tzinfo=dt.UTC), dt.datetime.max.replace(tzinfo=dt.UTC)
Span = tuple[dt.datetime, dt.datetime, int]


def holders(wanted: Iterable[tuple[str, dt.datetime]]) -> list[int]:
    """Who held each name at each moment. A name that nobody held then gets a newcomer. Only inside a change."""
    keyed = [(caseless(name), name, moment) for name, moment in wanted]
    spans: dict[str, list[Span]] = defaultdict(list)
    for keys in bulk.chunks({key for key, _, _ in keyed}):
        for key, since, until, player in (
            really_held().filter(key__in=keys).values_list("key", "since", "until", "player_id")
        ):
            spans[key].append((since or _NEVER, until or _EVER, player))
    found: list[int] = []
    newcomers: list[tuple[str, str, dt.datetime | None, dt.datetime | None]] = []
    for key, name, moment in keyed:
        holder = next((player for since, until, player in spans[key] if since <= moment < until), None)
        if holder is None:
            since = max((until for _, until, _ in spans[key] if until <= moment), default=_NEVER)
            until = min((start for start, _, _ in spans[key] if start > moment), default=_EVER)
            holder = -len(newcomers) - 1  # stands for a key that is not made yet
            spans[key].append((since, until, holder))
            newcomers.append((name, key, None if since == _NEVER else since, None if until == _EVER else until))
        found.append(holder)
    new_ids = bulk.next_ids(Player, len(newcomers))
    numbered = [(pk, *newcomer) for pk, newcomer in zip(new_ids, newcomers, strict=True)]
    bulk.insert(Player, ("id", "name"), [row[:2] for row in numbered])
    bulk.insert(Tenure, ("player_id", "name", "key", "since", "until"), numbered)
    return [holder if holder > 0 else new_ids[-holder - 1] for holder in found]


def last_player() -> int:
    return Player.objects.aggregate(last=Max("pk"))["last"] or 0


@dataclass
class Newcomers:
    names: list[str] = field(default_factory=list)
    doubts: list[Finding] = field(default_factory=list)  # about those who may be known players after all

    def add_since(self, player: int) -> None:
        """`player` is what `last_player` gave before the change."""
        for held in sorted(Tenure.objects.filter(player__gt=player), key=lambda held: (held.key, held.pk)):
            self.names.append(held.name)
            self.doubts += _doubts(held)


def successor(held: Tenure) -> Tenure | None:
    """Whoever was renamed to this name when this holding of it ended."""
    return really_held().filter(key=held.key, since=held.until).first() if held.until else None


def overtaken() -> QuerySet[Tenure]:
    """Names that ended by another player's rename. Mostly the two are one person, and the rename's day is wrong."""
    later = Tenure.objects.filter(player=OuterRef("player"), pk__gt=OuterRef("pk"))
    return Tenure.objects.filter(~Exists(later), until__isnull=False).order_by("key", "pk")


def _doubts(held: Tenure) -> Iterator[Finding]:
    if held.until and (later := successor(held)) and (old := later.previous):
        yield warning(
            "name-taken-later",
            f"{old.name} is called {later.name} only from {calendar().spelt(held.until)}, so the earlier games under "
            "that name make a second player. If they are one person, use Correct a rename on their page, and give an "
            "earlier day.",
        )
    if held.since and (earlier := really_held().filter(key=held.key, until=held.since).first()):
        yield warning(
            "name-given-up",
            f"The player who is now {earlier.player} gave up the name {earlier.name} on "
            f"{calendar().spelt(held.since)}, so from then on it makes a new player, who starts from zero. "
            "If they are one person, check the name, or use Correct a rename on their page.",
        )
