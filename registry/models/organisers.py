"""Organisers, with their sanctions and suspensions, and applications for a sanction."""

from zoneinfo import ZoneInfo

from django.db import models
from django.db.models import F, Q


class Organiser(models.Model):
    """A club, federation or platform that runs events and sends their results."""

    code = models.CharField(max_length=20, unique=True)
    name = models.CharField(max_length=200)
    time_zone = models.CharField(max_length=64)
    website = models.URLField(blank=True)
    # Set for a trusted organiser: its plain results post without waiting, in fields of at least this size.
    trusted_from_size = models.PositiveIntegerField(null=True)
    # How many of its standard events and series are approved at once in a day.
    events_a_day = models.PositiveIntegerField(null=True)
    has_feed = models.BooleanField(default=False)  # from its first API token on
    cut_off = models.DateField(null=True)  # the latest of its accounts' opening balances
    platform = models.CharField(max_length=100, blank=True)  # those on the same one use the same ids

    class Meta:
        ordering = ["code"]

    def __str__(self) -> str:
        return self.name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def others_on_platform(self) -> list["Organiser"]:
        return list(Organiser.objects.filter(platform=self.platform).exclude(pk=self.pk)) if self.platform else []


class Sanction(models.Model):
    """A span of days in which an organiser's events may award points."""

    organiser = models.ForeignKey(Organiser, models.PROTECT, related_name="sanctions")
    first_day = models.DateField()
    last_day = models.DateField(null=True)
    revoked_from = models.DateField(null=True)
    # Made by a bulk load for a new organiser: it stretches to the dates of later loads.
    from_import = models.BooleanField(default=False)

    class Meta:
        ordering = ["first_day"]
        constraints = [models.CheckConstraint(condition=Q(last_day__gte=F("first_day")), name="sanction_in_order")]

    def __str__(self) -> str:
        return f"Sanction of {self.organiser}"


class Suspension(models.Model):
    """A span of days in which an organiser's sanction does not hold."""

    organiser = models.ForeignKey(Organiser, models.PROTECT, related_name="suspensions")
    first_day = models.DateField()
    lifted_from = models.DateField(null=True)

    class Meta:
        ordering = ["first_day"]


class Application(models.Model):
    """A body that asks to be sanctioned."""

    class Status(models.TextChoices):
        WAITING = "waiting", "Waiting"
        APPROVED = "approved", "Sanctioned"
        DECLINED = "declined", "Declined"

    name = models.CharField(max_length=200)
    website = models.URLField(blank=True)
    time_zone = models.CharField(max_length=64)
    contact = models.CharField(max_length=150)
    email = models.EmailField("e-mail address")
    about = models.TextField()
    received_at = models.DateTimeField("received")
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    organiser = models.ForeignKey(Organiser, models.PROTECT, null=True, related_name="+")
    sender = models.CharField(max_length=32, blank=True)  # as a query's

    def __str__(self) -> str:
        return f"Application of {self.name}"
