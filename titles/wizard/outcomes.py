"""What a change has done to Wizard's players, for its preview and its message.

Awards and players are only ever added, so a change's own are those after the last that it found.
"""

from collections.abc import Mapping
from typing import NamedTuple

from django.db.models import Max, Q, Sum

from registry.scoring.findings import Finding
from titles.wizard.models import Award, Player, Tenure
from titles.wizard.names import namesake_warnings
from titles.wizard.rules import level


class MPChange(NamedTuple):
    """One player's MP before and after a change."""

    name: str
    before: int
    after: int

    @property
    def levels(self) -> tuple[str, str]:
        return level(self.before), level(self.after)


class WizardOutcome(NamedTuple):
    """What a change has done: a sentence, whose MP moved, who is new, and any warnings."""

    summary: str
    changes: list[MPChange]
    new_players: list[str]
    warnings: list[Finding]


class Baseline:
    """The last award and player before a change. Make one as it begins, and ask it afterwards what was added."""

    def __init__(self) -> None:
        self._award = Award.objects.aggregate(last=Max("pk", default=0))["last"]
        self._player = Player.objects.aggregate(last=Max("pk", default=0))["last"]

    def outcome(self, summary: str, labels: Mapping[int, str] | None = None) -> WizardOutcome:
        """What the change has done. `labels` stand in for the names of some players, to tell namesakes apart."""
        return WizardOutcome(summary, self._changes(labels or {}), *self.new_players())

    def new_players(self) -> tuple[list[str], list[Finding]]:
        """The new players' names, and warnings about those who may be known players after all."""
        new = sorted(Tenure.objects.filter(player__gt=self._player), key=lambda held: (held.key, held.pk))
        return [held.name for held in new], [found for held in new for found in namesake_warnings(held)]

    def _changes(self, labels: Mapping[int, str]) -> list[MPChange]:
        """Each player whose MP have changed. Changes of level come first, since a long preview is cut short."""
        awarded = Award.objects.filter(pk__gt=self._award).values("player")
        players = Award.objects.filter(player__in=awarded).values_list("player", "player__name")
        sums = players.annotate(before=Sum("mp", filter=Q(pk__lte=self._award), default=0), after=Sum("mp"))
        changes = [MPChange(labels.get(pk, name), before, after) for pk, name, before, after in sums if before != after]
        return sorted(changes, key=lambda c: (c.levels[0] == c.levels[1], -abs(c.after - c.before), c.name))
