"""What the ledger adds up to. All of it is derived: `titles.rules.replay` defines it, and `verify` checks it."""

from django.db import models
from django.db.models import Q

from registry.models import Player
from titles.rules.replay import Title
from titles.rules.scheme import SMALLEST


class Standing(models.Model):
    """A player's balance and titles today."""

    player = models.OneToOneField(Player, models.PROTECT, primary_key=True, related_name="standing")
    balance = models.BigIntegerField()
    title = models.PositiveSmallIntegerField()
    title_since = models.DateField(null=True)
    wotp_on = models.DateField(null=True)
    wobm_on = models.DateField(null=True)
    wobim_on = models.DateField(null=True)
    last_day = models.DateField()

    class Meta:
        indexes = [
            models.Index(fields=["-balance", "player"], name="standing_by_balance"),
            models.Index(
                fields=["-title", "title_since", "player"], condition=Q(title__gt=0), name="standing_by_title"
            ),
        ]

    @property
    def held(self) -> Title:
        return Title(self.title)

    @property
    def ranked(self) -> bool:
        return self.balance >= SMALLEST


class YearEnd(models.Model):
    """What a player had on the eve of a year start, and what was carried over."""

    pk = models.CompositePrimaryKey("player_id", "year_start")
    player = models.ForeignKey(Player, models.PROTECT, related_name="year_ends", db_index=False)
    year_start = models.DateField()
    balance = models.BigIntegerField()
    carried = models.BigIntegerField()
    title = models.PositiveSmallIntegerField()
    title_since = models.DateField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["year_start", "-balance", "player"], name="year_end_by_balance"),
            models.Index(
                fields=["year_start", "-title", "title_since", "player"],
                condition=Q(title__gt=0),
                name="year_end_by_title",
            ),
        ]


class BalanceCount(models.Model):
    """How many ranked players have each balance. Ranks follow from it, so no rank is ever stale."""

    balance = models.BigIntegerField(primary_key=True)
    players = models.IntegerField()
