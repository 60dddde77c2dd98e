"""When each year starts, and the changes of thresholds and depreciation that take effect then."""

from django.db import models

from registry.scoring.dates import spelt


class YearStart(models.Model):
    """The first day of a WBF year, on which balances are depreciated."""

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
        """The figures that this change sets, as `Scheme` takes them."""
        figures = {"lost_percent": self.lost_percent, "wotp": self.wotp, "wobm": self.wobm, "wobim": self.wobim}
        return {name: figure for name, figure in figures.items() if figure is not None}
