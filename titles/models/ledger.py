"""The ledger's entries, and the titles that are granted outside it."""

from django.db import models

from registry.models import Account, Submission
from registry.scoring.dates import spelt
from titles.rules.replay import Title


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
        indexes = [
            models.Index(fields=["account", "counts_from", "amount"], name="entry_for_replay"),
            models.Index(fields=["account"], condition=~models.Q(kind="award"), name="entry_not_an_award"),
        ]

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


def earning_accounts() -> models.QuerySet[Account]:
    """The accounts that have ever had points or a title. A player can also have others, through a link."""
    entries, grants = (model.objects.filter(account=models.OuterRef("pk")) for model in (Entry, TitleGrant))
    return Account.objects.filter(models.Exists(entries) | models.Exists(grants))
