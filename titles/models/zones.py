"""The WBF's zones, and the nations in them."""

from django.db import models

from registry.scoring.countries import COUNTRIES


class Zone(models.IntegerChoices):
    EUROPE = 1, "Zone 1: Europe"
    NORTH_AMERICA = 2, "Zone 2: North America"
    SOUTH_AMERICA = 3, "Zone 3: South America"
    ASIA_AND_MIDDLE_EAST = 4, "Zone 4: Asia and the Middle East"
    CENTRAL_AMERICA = 5, "Zone 5: Central America and the Caribbean"
    ASIA_PACIFIC = 6, "Zone 6: Asia Pacific"
    SOUTH_PACIFIC = 7, "Zone 7: South Pacific"
    AFRICA = 8, "Zone 8: Africa"


class Nation(models.Model):
    """The zone that a nation is in. One that is in none has no row."""

    code = models.CharField(max_length=3, unique=True)
    zone = models.PositiveSmallIntegerField(choices=Zone)

    class Meta:
        verbose_name_plural = "zones"

    def __str__(self) -> str:
        return COUNTRIES.get(self.code, self.code)


class Report(Nation):
    """A proxy model for the report's page.

    Nothing of a report is stored, but the desk files each page under a model.
    """

    class Meta:
        proxy = True
        verbose_name_plural = "report"
