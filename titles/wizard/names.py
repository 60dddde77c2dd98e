"""Who held a user name at a given time, and the second player that a wrong rename can make of one person."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator

from django.db.models import Exists, OuterRef, QuerySet

from registry.core import bulk
from registry.core.refusal import Refusal
from registry.scoring.findings import Finding, warning
from registry.scoring.members import caseless
from registry.scoring.text import clean
from titles.wizard.models import Player, Seat, Tenure, really_held, stored_calendar


def holder_of(name: str) -> Player:
    """Whoever holds the name today."""
    tenure = Tenure.objects.filter(key=caseless(clean(name)), until=None).first()
    if tenure is None:
        raise Refusal(f"Nobody holds the name {name}.")
    return tenure.player


def holders(wanted: Iterable[tuple[str, dt.datetime]]) -> list[Tenure]:
    """Who held each name at each moment. A name that nobody held then makes a new player. Only inside a change."""
    keyed = [(caseless(name), name, moment) for name, moment in wanted]
    tenures: dict[str, list[Tenure]] = defaultdict(list)
    for keys in bulk.chunks({key for key, _, _ in keyed}):
        for tenure in really_held().filter(key__in=keys):
            tenures[tenure.key].append(tenure)
    found, new = [], []
    for key, name, moment in keyed:
        held = next((one for one in tenures[key] if one.covers(moment)), None)
        if held is None:
            # The new player gets the whole gap between the name's other holders.
            since = max((one.until for one in tenures[key] if one.until and one.until <= moment), default=None)
            until = min((one.since for one in tenures[key] if one.since and one.since > moment), default=None)
            held = Tenure(player=Player(name=name), name=name, key=key, since=since, until=until)
            tenures[key].append(held)
            new.append(held)
        found.append(held)
    for pk, tenure in zip(bulk.next_ids(Player, len(new)), new, strict=True):
        tenure.player.pk = pk  # so that a preview uses up no numbers
    Player.objects.bulk_create(tenure.player for tenure in new)
    Tenure.objects.bulk_create(new)
    return found


def namesakes(tenures: QuerySet[Tenure]) -> Iterator[tuple[Tenure, Tenure]]:
    """The `tenures` that have games and were ended by another player's rename, each with that rename.

    Mostly the two are one person, and the rename's day is wrong.
    """
    renamed = Tenure.objects.filter(player=OuterRef("player"), pk__gt=OuterRef("pk"))
    played = Seat.objects.filter(player=OuterRef("player")).exclude(counts=Seat.Counts.NOT)
    for earlier in tenures.filter(~Exists(renamed), Exists(played), until__isnull=False).order_by("key", "pk"):
        if later := _next_holder(earlier):
            yield earlier, later


def namesake_warnings(held: Tenure) -> Iterator[Finding]:
    """Why the new player who has `held` may be a known one after all."""
    if held.until and (later := _next_holder(held)) and (old := later.previous):
        yield warning(
            "name-taken-later",
            f"{old.name} is called {later.name} only from {stored_calendar().spelt(held.until)}, so the earlier games "
            "under that name make a second player. If they are one person, use Correct a rename on their page, and "
            f"give an earlier day, or write {old.name} in the file.",
        )
    if held.since and (earlier := really_held().filter(key=held.key, until=held.since).first()):
        yield warning(
            "name-given-up",
            f"The player who is now {earlier.player} gave up the name {earlier.name} on "
            f"{stored_calendar().spelt(held.since)}, so from then on it makes a new player, who starts from zero. "
            "If they are one person, check the name, or use Correct a rename on their page.",
        )


def _next_holder(held: Tenure) -> Tenure | None:
    return really_held().filter(key=held.key, since=held.until).first()
