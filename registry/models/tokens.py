"""API tokens."""

from django.db import models

from registry.models.people import Person


class Token(models.Model):
    """A key to the API. It acts for its owner, and only its hash is kept."""

    owner = models.ForeignKey(Person, models.PROTECT, related_name="tokens")
    name = models.CharField(max_length=100)
    token_hash = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4)
    created_at = models.DateTimeField("created")
    revoked_at = models.DateTimeField("revoked", null=True)
    used_at = models.DateTimeField("last used", null=True)  # to the minute

    class Meta:
        verbose_name = "API token"
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.name} (…{self.ending})"
