"""The published editions of the official list, and their lines."""

from django.db import models
from django.urls import reverse

from registry.models import Player
from registry.models.owner import Owner
from titles.rules.replay import Title


class Edition(Owner):
    """One published, numbered copy of the official list of title holders."""

    number = models.PositiveIntegerField(primary_key=True)
    published_on = models.DateField("published")
    as_of = models.DateField("the list as it stood on")
    year_end = models.BooleanField("at the end of a year")
    # The thresholds of its own day, in hundredths.
    wotp = models.BigIntegerField()
    wobm = models.BigIntegerField()
    wobim = models.BigIntegerField()

    class Meta:
        ordering = ["-number"]

    def __str__(self) -> str:
        return f"Edition {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("edition", args=[self.number])

    @property
    def previous(self) -> int:
        """The number of the edition before. Zero for the first."""
        return self.number - 1

    def withheld(self) -> int:
        """How many of its holders are hidden or erased."""
        return self.lines.holders().withheld().count()

    def threshold(self, title: Title) -> int:
        return (0, self.wotp, self.wobm, self.wobim)[title]


_WITHHELD = models.Q(player__hidden=True) | models.Q(name="")


class EditionLineQuerySet(models.QuerySet["EditionLine"]):
    def public(self) -> "EditionLineQuerySet":
        """The lines that the public may see: those of players who are not hidden or erased.

        Linked players are hidden and erased together, so a line's own player tells for all of them. A line stays even
        if that player has no standing today, as after a link or a reversal.
        """
        return self.exclude(_WITHHELD)

    def withheld(self) -> "EditionLineQuerySet":
        return self.filter(_WITHHELD)

    def holders(self) -> "EditionLineQuerySet":
        return self.filter(title__gt=0)


class EditionLine(models.Model):
    """A holder as the edition found them, or, without a title, one who is gone since the edition before.

    It is written to again only to take out what must not be public: by erasure, and when WBF numbers are published.
    """

    pk = models.CompositePrimaryKey("edition_id", "position")
    edition = models.ForeignKey(Edition, models.PROTECT, related_name="lines", db_index=False)
    position = models.PositiveIntegerField()
    player = models.ForeignKey(Player, models.PROTECT, related_name="+")
    name = models.CharField(max_length=200, blank=True)  # empty once it is erased
    country = models.CharField(max_length=3, blank=True)
    wbf_number = models.CharField("WBF number", max_length=30, blank=True)
    title = models.PositiveSmallIntegerField()
    title_since = models.DateField(null=True)
    undated = models.BooleanField(default=False)  # held by that day, but won nobody knows when
    balance = models.BigIntegerField(null=True)
    deceased = models.BooleanField()
    # In the edition before, through the links of that day. The first edition has none to compare with.
    title_before = models.PositiveSmallIntegerField(null=True)

    objects = EditionLineQuerySet.as_manager()

    class Meta:
        ordering = ["edition_id", "position"]
