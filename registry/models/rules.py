import datetime as dt
from bisect import bisect_right

from django.db import models

from registry.scoring.dates import spelt
from registry.scoring.scale import Rounding, Rules

ROUNDINGS = [
    (Rounding.NEAREST.value, "To the nearest whole point, halves up"),
    (Rounding.UP.value, "Always up, to a whole point"),
    (Rounding.HUNDREDTHS.value, "To hundredths, halves up"),
]


class RuleChange(models.Model):
    """The settings for events that end on or after a date."""

    first_day = models.DateField("in force from", unique=True)
    twelve_joins_above = models.BooleanField("12 boards count with 13 to 17")
    eighteen_joins_above = models.BooleanField("18 boards count with 19 or more")
    rounding = models.CharField(max_length=12, choices=ROUNDINGS)

    class Meta:
        ordering = ["first_day"]

    def __str__(self) -> str:
        return f"Rules from {spelt(self.first_day)}"

    @property
    def rules(self) -> Rules:
        return Rules(self.twelve_joins_above, self.eighteen_joins_above, Rounding(self.rounding))


class RuleBook:
    """The rules for any date, from one query."""

    def __init__(self) -> None:
        self.changes = list(RuleChange.objects.all())
        self._days = [change.first_day for change in self.changes]
        self._rules = [Rules(), *(change.rules for change in self.changes)]

    def on(self, day: dt.date) -> Rules:
        return self._rules[bisect_right(self._days, day)]
