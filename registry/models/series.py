"""A series of recurring events."""

import datetime as dt

from django.db import models
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext as _

from registry.models.events import KINDS, Event
from registry.models.organisers import Organiser


class Series(models.Model):
    """One notification of many events. Each is an event of its own, with its own deadline."""

    organiser = models.ForeignKey(Organiser, models.PROTECT, related_name="series")
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=10, choices=KINDS)
    boards = models.PositiveSmallIntegerField()
    weekdays = models.JSONField()  # Monday is 0
    times = models.JSONField()  # such as "19:30", in `time_zone`
    minutes = models.PositiveIntegerField()
    time_zone = models.CharField(max_length=64)
    first_day = models.DateField()
    last_day = models.DateField()
    special_table = models.JSONField(null=True)
    proposed_table = models.JSONField(null=True)  # the special table that was approved or refused
    notified_at = models.DateTimeField()
    status = models.CharField(max_length=12, choices=Event.Status)
    reason = models.TextField(blank=True)
    chased_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "series"

    def __str__(self) -> str:
        return self.name

    @property
    def start_times(self) -> list[dt.time]:
        return [dt.time.fromisoformat(time) for time in self.times]

    @property
    def pattern(self) -> str:
        days = _("Every day") if len(self.weekdays) == 7 else ", ".join(str(WEEKDAYS[n]) for n in self.weekdays)
        return _("%(days)s, at %(times)s") % {"days": days, "times": ", ".join(self.times)}
