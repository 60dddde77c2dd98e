from django.db import models
from django.db.models import Q

from registry.models import Account, Player, Submission
from registry.scoring.dates import spelt
from titles import long_act_models as _desk  # noqa: F401
from titles.editions import models as _editions  # noqa: F401 - Django finds models by importing this module
from titles.reports import models as _report  # noqa: F401
from titles.rules.replay import Title
from titles.rules.scheme import SMALLEST


class EntryQuerySet(models.QuerySet["Entry"]):
    def with_results(self) -> "EntryQuerySet":
        heavy = ("packed_findings", "packed_read_findings")
        return self.select_related("submission__event__organiser").defer(*(f"submission__{name}" for name in heavy))


class Entry(models.Model):
    """A fact in the ledger. Triggers in the database refuse to change or delete one."""

    class Kind(models.TextChoices):
        AWARD = "award"
        REVERSAL = "reversal"
        ADJUSTMENT = "adjustment"
        OPENING = "opening", "Opening balance"

    account = models.ForeignKey(Account, models.PROTECT, related_name="entries", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    amount = models.BigIntegerField()  # hundredths
    counts_from = models.DateField()
    recorded_at = models.DateTimeField("recorded")
    cause = models.CharField(max_length=64, unique=True)
    submission = models.ForeignKey(Submission, models.PROTECT, null=True, related_name="entries")
    # With the submission's scale, these give an award's calculation.
    field = models.CharField(max_length=2, blank=True)
    place = models.PositiveIntegerField(null=True)
    tied = models.PositiveIntegerField(null=True)
    field_size = models.PositiveIntegerField(null=True)

    objects = EntryQuerySet.as_manager()

    class Meta:
        verbose_name = "ledger entry"
        verbose_name_plural = "ledger"
        indexes = [models.Index(fields=["account", "counts_from", "amount"], name="entry_for_replay")]

    def __str__(self) -> str:
        return f"Ledger entry {self.pk}"


class TitleGrant(models.Model):
    """A life title held by a ruling, or taken over from older records."""

    account = models.ForeignKey(Account, models.PROTECT, related_name="grants")
    title = models.PositiveSmallIntegerField()
    counts_from = models.DateField()
    recorded_at = models.DateTimeField()
    taken_over = models.BooleanField(default=False)
    reason = models.TextField()
    cancelled_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{Title(self.title).name} from {spelt(self.counts_from)}"


class YearStart(models.Model):
    date = models.DateField("first day", unique=True)
    # Empty until the day has come and the standings are depreciated.
    applied_at = models.DateTimeField("applied", null=True)

    class Meta:
        ordering = ["date"]

    def __str__(self) -> str:
        return f"Year starting {spelt(self.date)}"


class SchemeChange(models.Model):
    """New thresholds, a new rate of depreciation, or both, from the first year start on or after a date."""

    first_day = models.DateField("from", unique=True)
    # Empty where the figure stays as it was. The thresholds change together, so that they stay in order.
    lost_percent = models.PositiveSmallIntegerField(null=True)
    wotp = models.BigIntegerField(null=True)
    wobm = models.BigIntegerField(null=True)
    wobim = models.BigIntegerField(null=True)

    class Meta:
        ordering = ["first_day"]
        verbose_name = "change of titles or depreciation"
        verbose_name_plural = "titles and depreciation"

    def __str__(self) -> str:
        return f"Titles and depreciation from {spelt(self.first_day)}"

    @property
    def figures(self) -> dict[str, int]:
        """Those that it changes, as `Scheme` takes them."""
        figures = {"lost_percent": self.lost_percent, "wotp": self.wotp, "wobm": self.wobm, "wobim": self.wobim}
        return {name: figure for name, figure in figures.items() if figure is not None}


# The rest is derived: `titles.rules.replay` defines it, and `verify` checks it.


class Standing(models.Model):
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
        indexes = [models.Index(fields=["year_start", "-balance", "player"], name="year_end_by_balance")]


class Rung(models.Model):
    """How many ranked players have each balance. Ranks follow from it, so no rank is ever stale."""

    balance = models.BigIntegerField(primary_key=True)
    players = models.IntegerField()


class PrivateWbfNumber(models.Model):
    """A player whose WBF number was entered as "not published". It is in no download until the secretary says so."""

    player = models.OneToOneField(Player, models.PROTECT, primary_key=True, related_name="private_wbf_number")


def earning_accounts() -> models.QuerySet[Account]:
    """Those that have ever had points or a title. A link can give a player one that only unpaid results name."""
    entries, grants = (model.objects.filter(account=models.OuterRef("pk")) for model in (Entry, TitleGrant))
    return Account.objects.filter(models.Exists(entries) | models.Exists(grants))
