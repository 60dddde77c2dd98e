"""The one row that holds the settings and the state of the whole site."""

from django.db import models

from registry.models.owner import Owner


class Installation(Owner):
    """The one row that describes this installation. A migration creates it."""

    demo = models.BooleanField(default=False)
    wizard_shown = models.BooleanField(default=True)
    swept_at = models.DateTimeField(null=True)  # when a worker last ran the sweep
    beat_at = models.DateTimeField(null=True)  # when the scheduler last asked for one
    require_codes = models.BooleanField(default=False)  # staff must sign in with TOTP
    mailed_through = models.BigIntegerField(default=0)  # the last logged action that organisers were told of
    # Kept with the data, not derived from the secret key: losing it would let erased names come back.
    erasure_key = models.CharField(max_length=64, blank=True)
    sign_figures = models.JSONField(default=dict)  # those that the secretary has changed
    contact = models.TextField(blank=True, default="")  # the office's details, for the public
    issuer_since = models.DateField(null=True)  # when the name of whoever issues certificates last changed
    verified_at = models.DateTimeField(null=True)
    differences = models.JSONField(default=list)  # the first few that the latest check found
    cursor_offset = models.BigIntegerField(default=0)  # random, and drawn again by each restore
    plain_cursors_through = models.BigIntegerField(default=0)  # feed items up to here have their key as their cursor

    class Meta:
        verbose_name_plural = "installation"

    def __str__(self) -> str:
        return "Settings and backups"

    @classmethod
    def get(cls) -> "Installation":
        return cls.objects.get(pk=1)


class NameAndLogo(Installation):
    """The installation, for the desk's page about its owner."""

    class Meta:
        proxy = True
        verbose_name_plural = "name and logo"

    def __str__(self) -> str:
        return "Name and logo"
