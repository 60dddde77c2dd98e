"""Changes of the scale of points, and the rules that they give for any date."""

import datetime as dt
from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from registry.scoring.dates import spelt
from registry.scoring.scale import BandStart, Rounding, Rules

ROUNDINGS = [
    (Rounding.NEAREST.value, _("To the nearest whole point, halves up")),
    (Rounding.UP.value, _("Always up, to a whole point")),
    (Rounding.HUNDREDTHS.value, _("To hundredths, halves up")),
]


class RuleChange(models.Model):
    """What changes in the scale, for events that end on or after a date.

    An empty column leaves that figure as it was, so a change that is entered late carries on past later ones.
    """

    first_day = models.DateField("in force from", unique=True)
    twelve_joins_above = models.BooleanField("12 boards count with 13 to 17", null=True)
    eighteen_joins_above = models.BooleanField("18 boards count with 19 or more", null=True)
    rounding = models.CharField(max_length=12, choices=ROUNDINGS, blank=True)
    percentages = models.JSONField(null=True)
    pairs_bands = models.JSONField(null=True)  # [[fewest boards, first place], ...]
    teams_bands = models.JSONField(null=True)

    class Meta:
        ordering = ["first_day"]
        verbose_name = "change of the scale"
        verbose_name_plural = "scale of points"

    def __str__(self) -> str:
        return f"The scale from {spelt(self.first_day)}"

    @property
    def figures(self) -> dict[str, Any]:
        """The figures that this change sets, as `Rules` takes them."""
        figures = {
            "twelve_joins_above": self.twelve_joins_above,
            "eighteen_joins_above": self.eighteen_joins_above,
            "rounding": Rounding(self.rounding) if self.rounding else None,
            "percentages": self.percentages and tuple(self.percentages),
            "pairs_bands": self.pairs_bands and tuple(map(BandStart._make, self.pairs_bands)),
            "teams_bands": self.teams_bands and tuple(map(BandStart._make, self.teams_bands)),
        }
        return {name: figure for name, figure in figures.items() if figure is not None}

    @property
    def rules(self) -> Rules:
        """The whole rules that are in force from this change's first day."""
        return replace(RuleBook().on(self.first_day), **self.figures)


class RuleBook:
    """The rules for any date, from one query."""

    def __init__(self) -> None:
        self.changes = list(RuleChange.objects.all())
        self._days = [change.first_day for change in self.changes]
        self._rules = list(accumulate(self.changes, lambda rules, new: replace(rules, **new.figures), initial=Rules()))

    def on(self, day: dt.date) -> Rules:
        return self._rules[bisect_right(self._days, day)]
