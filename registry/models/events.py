"""Events and series, and the queries that find the events which need something."""

import datetime as dt
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from django.db import models
from django.db.models import Count, F, Q
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _

from registry.core import clock
from registry.models.log import Action
from registry.models.organisers import Organiser
from registry.models.tables import WithTable
from registry.scoring.dates import last_day_on_time, spelt
from registry.scoring.members import caseless
from registry.scoring.names import words
from registry.scoring.packing import digest
from registry.scoring.ranking import Kind

KINDS = [(Kind.PAIRS.value, _("Pairs")), (Kind.INDIVIDUAL.value, _("Individual")), (Kind.TEAMS.value, _("Teams"))]


def event_key(event_id: str, name: str, end_date: dt.date | None, start_time: dt.time | None) -> str:
    """The key by which an event is known: a digest of its id or else of its name, end date and start time."""
    if event_id:
        return digest("id", caseless(event_id))
    if not name or not end_date:
        return ""
    return digest("name", " ".join(caseless(name).split()), end_date, f"{start_time:%H:%M}" if start_time else "")


def plain_name(name: str) -> str:
    """An event's name without case, accents or punctuation, as a search reads it. It is stored wherever the key is."""
    return " ".join(words(name))


# `is_late` and `Event.notified_in_time`, for lists.
SENT_LATE = Q(first_submitted_at__gte=F("deadline"))
NOT_NOTIFIED = Q(notified_at=None) | Q(notified_at__gt=F("starts_at"))


class EventQuerySet(models.QuerySet["Event"]):
    def live(self) -> "EventQuerySet":
        return self.exclude(status__in=(Event.Status.DECLINED, Event.Status.CANCELLED))

    def to_approve(self) -> "EventQuerySet":
        """The events that wait for approval, without those of a series, which is approved as a whole."""
        return self.filter(status=Event.Status.NOTIFIED, series=None)

    def moving(self) -> "EventQuerySet":
        return self.filter(new_starts_at__isnull=False).live()

    def awaiting_result(self) -> "EventQuerySet":
        # The first condition says nothing more than the second, but it is the one that the index has.
        return self.exclude(result=Event.Result.POSTED).filter(
            result__in=(Event.Result.AWAITED, Event.Result.RETURNED),
            status__in=(Event.Status.NOTIFIED, Event.Status.APPROVED),
        )

    def to_send(self) -> "EventQuerySet":
        """Events that have begun and have no result, or whose result was returned, even if they were never notified."""
        owed = Q(starts_at__lte=clock.now(), result=Event.Result.AWAITED) | Q(result=Event.Result.RETURNED)
        return self.live().exclude(result=Event.Result.POSTED).filter(owed).order_by("deadline", "pk")

    def overdue(self) -> "EventQuerySet":
        return self.awaiting_result().filter(deadline__lte=clock.now())

    def with_unsent_parts(self) -> "EventQuerySet":
        """Live events whose parts, or their plan, are not those of the version that waits or is posted."""
        parts: dict[int, set[int]] = {}
        for pk, part in self.live().filter(parts__isnull=False, parts__removed_at=None).values_list("pk", "parts"):
            parts.setdefault(pk, set()).add(part)
        versions = Event.objects.filter(pk__in=parts, submissions__status__in=("waiting", "posted"))
        # The waiting one comes last and counts, even if the posted one has been amended since.
        rows = versions.order_by("submissions__status").values_list("pk", "plan", "submissions__made_of")
        sent = {
            pk: (made["all"]["plan"], set(made["all"]["parts"])) == (plan, parts[pk]) if made else len(parts[pk]) == 1
            for pk, plan, made in rows
        }
        return self.filter(pk__in=[pk for pk in parts if not sent.get(pk)])

    def punctuality(self) -> dict[str, int]:
        """How many results came on time or late, are missing, or were not notified."""
        return self._timed().aggregate(**_punctuality_counts())

    def punctuality_by_organiser(self) -> dict[int, dict[str, int]]:
        records = self._timed().values("organiser").annotate(**_punctuality_counts())
        return {record.pop("organiser"): record for record in records}

    def _timed(self) -> "EventQuerySet":
        """Events whose timing is known, which leaves out those loaded in bulk, and those that only hold parts."""
        return self.live().exclude(Q(status=Event.Status.APPROVED) | Q(first_submitted_at=None), notified_at=None)


def _punctuality_counts() -> dict[str, Count]:
    # One that was returned for mending did come, and its first version stopped the clock.
    awaited = Q(result=Event.Result.AWAITED)
    return {
        "on_time": Count("pk", filter=~awaited & Q(first_submitted_at__lt=F("deadline"))),
        "late": Count("pk", filter=~awaited & SENT_LATE),
        "missing": Count("pk", filter=awaited & Q(deadline__lte=clock.now(), notified_at__isnull=False)),
        "unnotified": Count("pk", filter=NOT_NOTIFIED),
    }


class WithDescription(models.Model):
    """What an organiser tells players about an event or a series."""

    description = models.TextField(blank=True, default="", db_default="")
    entry_url = models.TextField("link to enter", blank=True, default="", db_default="")

    class Meta:
        abstract = True

    @property
    def has_description(self) -> bool:
        """Whether it has a description or a link of its own."""
        return bool(self.description or self.entry_url)


class Event(WithTable, WithDescription):
    """One tournament of an organiser's, whether it was notified or is known only from its result."""

    class Status(models.TextChoices):
        NOTIFIED = "notified", _("Waiting for approval")
        APPROVED = "approved", _("Approved")
        DECLINED = "declined", _("Declined")
        CANCELLED = "cancelled", _("Cancelled")
        UNNOTIFIED = "unnotified", _("Not notified")

    class Result(models.TextChoices):
        AWAITED = "awaited", _("Not sent yet")
        WAITING = "waiting", _("With the secretary")
        RETURNED = "returned", _("Returned for mending")
        REJECTED = "rejected", _("Rejected")
        POSTED = "posted", _("Posted")
        WITHDRAWN = "withdrawn", _("Withdrawn")

    organiser = models.ForeignKey(Organiser, models.PROTECT, related_name="events", db_index=False)
    key = models.CharField(max_length=32)
    name = models.CharField(max_length=200)
    plain_name = models.TextField(default="", db_default="")
    event_id = models.CharField("organiser's id", max_length=200, blank=True)
    kind = models.CharField(max_length=10, choices=KINDS)
    boards = models.PositiveSmallIntegerField()
    # The organiser's zone at the time: a later change of zone moves no deadline.
    time_zone = models.CharField(max_length=64)
    end_date = models.DateField()
    start_time = models.TimeField(null=True)
    deadline = models.DateTimeField()
    # Only a notified event has these three.
    starts_at = models.DateTimeField(null=True)
    ends_at = models.DateTimeField(null=True)
    notified_at = models.DateTimeField(null=True)
    # If staff stated `notified_at`, as the time at which the notification reached the office: their latest entry of it.
    entered = models.ForeignKey(Action, models.PROTECT, null=True, related_name="+", db_index=False)
    # A move that waits for the secretary.
    new_starts_at = models.DateTimeField(null=True)
    new_ends_at = models.DateTimeField(null=True)
    move_reason = models.TextField(blank=True)
    move_refusal = models.TextField(blank=True, default="")  # why the latest move was declined
    series = models.ForeignKey("Series", models.PROTECT, null=True, related_name="events", db_index=False)
    status = models.CharField(max_length=12, choices=Status)
    reason = models.TextField(blank=True)
    closed_with_series = models.BooleanField(default=False)  # declined or cancelled with it, so reopened with it
    result = models.CharField(max_length=12, choices=Result, default=Result.AWAITED)
    plan = models.JSONField(null=True)  # how its parts are combined, as it was last confirmed: see `Plan.packed`
    first_submitted_at = models.DateTimeField(null=True)  # stops the clock
    # The secretary has accepted it although late or not notified, or loaded it in bulk.
    excused = models.BooleanField(default=False)

    # The latest reminder that covered it: 1 before the deadline, 2 after.
    reminded = models.PositiveSmallIntegerField(default=0)

    objects = EventQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["key", "organiser"], condition=~Q(status__in=("declined", "cancelled")), name="event_once"
            )
        ]
        indexes = [
            models.Index(fields=["key"]),
            models.Index(fields=["organiser", "end_date"]),
            models.Index(fields=["end_date"]),
            models.Index(fields=["end_date"], condition=Q(status="notified"), name="event_to_approve"),
            models.Index(fields=["new_starts_at"], condition=Q(new_starts_at__isnull=False), name="event_moving"),
            models.Index(fields=["series"], condition=Q(series__isnull=False), name="event_in_series"),
            models.Index(fields=["named_table"], condition=Q(named_table__isnull=False), name="event_named_table"),
            models.Index(fields=["organiser", "deadline"], condition=~Q(result="posted"), name="event_unposted"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def first_day(self) -> dt.date:
        return self.starts_at.astimezone(ZoneInfo(self.time_zone)).date() if self.starts_at else self.end_date

    @property
    def when(self) -> str:
        """The event's first day and start time in words or, without a time, its end date."""
        return f"{spelt(self.first_day)} at {self.start_time:%H:%M}" if self.start_time else spelt(self.end_date)

    @property
    def described(self) -> str:
        return f"“{self.name}” of {self.when if self.series_id else spelt(self.end_date)}"

    @property
    def coming(self) -> bool:
        """Whether it has yet to end, by its notified times."""
        return self.open and self.ends_at is not None and self.ends_at > clock.now()

    @property
    def shown_description(self) -> str:
        return self.description or (self.series.description if self.series else "")

    @property
    def shown_entry_url(self) -> str:
        return self.entry_url or (self.series.entry_url if self.series else "")

    @property
    def entry_host(self) -> str:
        return urlsplit(self.shown_entry_url).hostname or ""

    @property
    def last_day_on_time(self) -> dt.date:
        return last_day_on_time(self.end_date)

    @property
    def live(self) -> bool:
        return self.status not in (self.Status.DECLINED, self.Status.CANCELLED)

    @property
    def overdue(self) -> bool:
        return self.open and self.notified_at is not None and self.deadline <= clock.now()

    @property
    def open(self) -> bool:
        """Whether it can still be cancelled or moved: it is live, and no result is with the secretary or decided."""
        return self.live and self.result in (self.Result.AWAITED, self.Result.RETURNED)

    @property
    def reason_in_full(self) -> str:
        declined = f"The move was declined: {self.move_refusal}" if self.move_refusal and self.live else ""
        return "\n".join(filter(None, (self.reason, declined)))

    @property
    def move_key(self) -> str:
        return digest(*(moment and moment.timestamp() for moment in (self.new_starts_at, self.new_ends_at)))

    @property
    def notified_in_time(self) -> bool:
        return bool(self.notified_at and self.starts_at and self.notified_at <= self.starts_at)


class Series(WithTable, WithDescription):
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
