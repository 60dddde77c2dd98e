"""Signs of farming, and spans of results that were withdrawn."""

from collections.abc import Sequence

from django.db import models

from registry.models.organisers import Organiser
from registry.models.players import Account
from registry.scoring.dates import spelt


class Sign(models.Model):
    """A reason for the secretary to look at an account. It is worked out again whenever results change."""

    class Kind(models.TextChoices):
        TOO_MANY_BOARDS = "too-many-boards", "Too many boards in a day"
        STREAK = "streak", "A streak of wins"
        QUICK_TITLE = "quick-title", "Many points very soon"
        CLOSED_CIRCLE = "closed-circle", "A closed circle"

    kind = models.CharField("sign", max_length=20, choices=Kind)
    account = models.ForeignKey(Account, models.PROTECT, related_name="signs")
    events = models.JSONField()  # the keys of those that show it; empty once corrections have taken it away
    dismissed_events = models.JSONField(default=list)
    open = models.BooleanField(default=True)
    opened_at = models.DateTimeField(null=True)  # earlier releases did not note it

    accounts: Sequence[Account] = ()  # of its whole case, once the desk has looked them up

    class Meta:
        verbose_name = "sign of farming"
        verbose_name_plural = "signs of farming"
        constraints = [models.UniqueConstraint(fields=["account", "kind"], name="sign_once")]

    def __str__(self) -> str:
        whose = f"{len(self.accounts):,} accounts" if len(self.accounts) > 1 else self.account
        return f"{self.get_kind_display()}: {whose}"


class Withdrawal(models.Model):
    """A span of an organiser's posted results, withdrawn together."""

    organiser = models.ForeignKey(Organiser, models.PROTECT, related_name="withdrawals")
    first_day = models.DateField()
    last_day = models.DateField()
    results = models.JSONField()  # the keys of the versions that were posted
    # How many are withdrawn, and how many restored once it is undone. Only earlier releases could stop half way.
    done = models.PositiveIntegerField(default=0)
    undone = models.PositiveIntegerField(null=True)
    load = models.ForeignKey("Load", models.PROTECT, null=True, related_name="withdrawals")  # if it undoes that

    class Meta:
        verbose_name = "withdrawn span"

    def __str__(self) -> str:
        return f"Results of {self.organiser}, {spelt(self.first_day)} to {spelt(self.last_day)}"

    @property
    def running(self) -> bool:
        return (self.done if self.undone is None else self.undone) < len(self.results)
