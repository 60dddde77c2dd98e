"""Whose site this is: the names and pictures on pages, mail, certificates and editions."""

from django.db import models
from django.urls import reverse

DEFAULT_NAME = "On-Line Bridge Points"


class Picture(models.Model):
    """A logo or a signature, as we encoded it. It never changes, and is deleted when nothing uses it."""

    key = models.CharField(max_length=32, primary_key=True)  # a hash of its bytes
    png = models.BinaryField()


class Owner(models.Model):
    """The owner's names and pictures. The installation has today's, and an edition those of its own day."""

    site_name = models.CharField("the site's name", max_length=80, blank=True, default="")
    issuer = models.CharField("the issuing body", max_length=150, blank=True, default="")
    signatory = models.CharField("the signatory's name", max_length=80, blank=True, default="")
    office = models.CharField("the signatory's office", max_length=100, blank=True, default="")
    logo = models.ForeignKey(Picture, models.PROTECT, null=True, related_name="+", db_index=False)
    signature = models.ForeignKey(Picture, models.PROTECT, null=True, related_name="+", db_index=False)

    class Meta:
        abstract = True

    @property
    def english_name(self) -> str:
        return self.site_name or DEFAULT_NAME

    @property
    def logo_url(self) -> str:
        key = self.serializable_value("logo")
        return reverse("logo", args=[key]) if key else ""

    def owner_values(self) -> dict[str, str | None]:
        """These fields' values, for another row to copy."""
        return {field.attname: getattr(self, field.attname) for field in Owner._meta.fields}
