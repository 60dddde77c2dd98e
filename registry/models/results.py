"""The versions of an event's result, their uploaded files, drafts, and remembered columns."""

import uuid
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from registry.models.events import KINDS, Event
from registry.models.log import Action
from registry.models.organisers import Organiser
from registry.models.seats import Seat
from registry.scoring.awards import place_entrants
from registry.scoring.findings import Finding, Level
from registry.scoring.mends import ChangeNote, unpack_changes
from registry.scoring.packing import unpack_facts, unpack_findings, unpack_scale
from registry.scoring.plan import Plan, plan_from
from registry.scoring.ranking import Entrant, Placing, Ranking, stated_from
from registry.scoring.scale import Scale


def version_name(event: str, version: int) -> str:
    return f"{event}, version {version}"


class Original(models.Model):
    """An uploaded file. Its bytes are in the uploads folder, under their hash."""

    sha256 = models.CharField(max_length=64, unique=True)
    size = models.PositiveBigIntegerField()
    # How many it holds, or 0 if that is not known. A load may store only some of them.
    events = models.PositiveIntegerField(default=1)
    options = models.JSONField(null=True)  # the `Hints` that a load read it with, so that an erasure can too
    deleted_at = models.DateTimeField(null=True)


class Obstacle(models.TextChoices):
    """Why a trusted organiser's result did not post by itself."""

    QUESTION = "question", "It has a question that nobody has answered."
    CORRECTION = "correction", "It is a correction."
    LATE = "late", "It is late, or its event was not notified."
    WARNINGS = "warnings", "It has warnings."
    CHANGED = "changed", "It was changed in the preview."
    REPEAT = "repeat", "It may repeat another result."
    SPECIAL_TABLE = "special-table", "Its event has a special table."
    UNAPPROVED = "unapproved", "Its event is not approved yet."
    RETURNED = "returned", "The secretary returned an earlier version."
    RUSHED = "rushed", "Its event allows under {} minutes a board."
    OVERLAP = "overlap", "Most of its paid players were in another event at the same time."
    SMALL_FIELD = "small-field", "It has a field of fewer than {}."
    LIFE_TITLE = "life-title", "When it was sent, it would have given someone a life title."
    PAST = "past", "Nothing stands in its way now, but only a result that is ready when it is sent posts by itself."


class SubmissionQuerySet(models.QuerySet["Submission"]):
    def light(self) -> "SubmissionQuerySet":
        return self.defer("packed_findings", "packed_read_findings")

    def waiting(self) -> "SubmissionQuerySet":
        return self.filter(status=Submission.Status.WAITING)

    def posted(self) -> "SubmissionQuerySet":
        return self.filter(status=Submission.Status.POSTED)


class Submission(models.Model):
    """One version of an event's result."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("With the secretary")
        POSTED = "posted", _("Posted")
        RETURNED = "returned", _("Returned for mending")
        REJECTED = "rejected", _("Rejected")
        WITHDRAWN = "withdrawn", _("Withdrawn")
        REPLACED = "replaced", _("Replaced by a later version")
        CORRECTED = "corrected", _("Posted, then corrected")
        REVERSED = "reversed", _("Posted, then withdrawn")

    event = models.ForeignKey(Event, models.PROTECT, related_name="submissions", db_index=False)
    version = models.PositiveIntegerField()
    status = models.CharField(max_length=12, choices=Status)
    sent_at = models.DateTimeField("received")
    sent_by = models.CharField(max_length=200)
    # If staff stated `sent_at`, as the time at which the file reached the office: their latest entry of it.
    entered = models.ForeignKey(Action, models.PROTECT, null=True, related_name="+", db_index=False)
    decided_at = models.DateTimeField("decided", null=True)
    decided_by = models.CharField(max_length=200, blank=True)
    reason = models.TextField(blank=True)

    original = models.ForeignKey(Original, models.PROTECT, null=True, related_name="submissions")
    file_name = models.CharField(max_length=200, blank=True)
    # The event as the file names it, which may differ from its notified name.
    file_key = models.CharField(max_length=32, blank=True)
    # The version under which its file's seats are stored: itself, unless it was made from an earlier one.
    source = models.ForeignKey("self", models.PROTECT, related_name="versions")
    # For a result in parts: its "plan", and the keys of its "parts" in that order. See `Whole.made_of`.
    made_of = models.JSONField(null=True)
    places_digest = models.CharField(max_length=32)
    file_facts = models.JSONField()  # as `Source.file_facts` gives them
    stated = models.JSONField(default=dict)  # the facts that stand instead of the file's
    field_sizes = models.JSONField()  # by field
    # The entrants that decisions took out of the file's ranking (-1) or put into it (1), each with field and place.
    shifts = models.JSONField(default=list)

    # What counts, once the file is completed from the notified event.
    end_date = models.DateField()
    kind = models.CharField(max_length=10, choices=KINDS)
    boards = models.PositiveSmallIntegerField()
    entrants = models.PositiveIntegerField()
    points = models.PositiveBigIntegerField()  # hundredths, over all players
    warnings = models.PositiveIntegerField()
    late = models.BooleanField(default=False)
    unnotified = models.BooleanField("not notified", default=False)
    correction = models.BooleanField(default=False)
    to_everyone = models.BooleanField(default=False)  # also to those whose opening balance covers its date
    by_staff = models.BooleanField(default=False)  # made at the desk from the version before
    loaded = models.BooleanField(default=False)  # in bulk
    # Only the version that the load stored has it. Ask the `source` of any other.
    load = models.ForeignKey("Load", models.PROTECT, null=True, related_name="submissions")
    held = models.BooleanField("needs a reason", default=False)

    # Equal for results with exactly the same accounts. It is set while the signs of farming count this version.
    company = models.CharField(max_length=32, blank=True, default="")
    obstacle = models.CharField(max_length=20, blank=True, default="")  # an `Obstacle`
    obstacle_value = models.PositiveIntegerField(null=True)  # the number in its words

    packed_changes = models.TextField(default="[]")  # only for showing: the decisions are rows
    packed_scale = models.TextField()
    packed_findings = models.TextField()
    packed_read_findings = models.TextField()

    objects = SubmissionQuerySet.as_manager()
    EVER_POSTED = (Status.POSTED, Status.CORRECTED, Status.REVERSED)
    awards_digest = ""  # of a waiting version, once it has been brought up to date

    class Meta:
        verbose_name = "result"
        constraints = [
            models.UniqueConstraint(fields=["event", "version"], name="version_once"),
            models.UniqueConstraint(
                fields=["event", "status"], condition=Q(status__in=("waiting", "posted")), name="one_in_force"
            ),
        ]
        indexes = [
            # Only the few that wait: SQLite would take an index of every status for a quick way to the posted ones.
            models.Index(fields=["id"], condition=Q(status="waiting"), name="result_waiting"),
            models.Index(fields=["file_key"]),
            models.Index(fields=["places_digest"]),
        ]

    def __str__(self) -> str:
        return version_name(self.event.name, self.version)

    def refresh_from_db(self, *args: Any, **kwargs: Any) -> None:
        """Also drops the cached `ranking`: an erasure or a change of id may have changed who is in it."""
        vars(self).pop("ranking", None)
        super().refresh_from_db(*args, **kwargs)

    @property
    def facts(self) -> Ranking:
        """The version's `ranking`, without the entrants."""
        return stated_from(self.stated).over(unpack_facts(self.file_facts))

    @property
    def plan(self) -> Plan | None:
        """How its parts were combined. None if it is one file."""
        return plan_from(self.made_of["plan"]) if self.made_of else None

    @property
    def prepared(self) -> bool:
        """Whether nobody sent it: it follows a change of a posted result that is one of its parts."""
        return bool(self.made_of and self.made_of.get("prepared"))

    @cached_property
    def ranking(self) -> Ranking:
        """The ranking as it counts in this version, with the decisions that it was made under."""
        return rankings_of([self])[self.pk]

    def entrant(self, number: int) -> Entrant | None:
        """The entrant at this position in the file, as it counts in this version."""
        seats = Seat.objects.filter(source=self.source_id, entrant=number)
        found = (one for version in (self.pk, None) for one in seats.filter(version=version).entrants())
        return next((one.entrant for one in found), None)

    def place_of(self, seat: Any) -> int | None:
        """The place of a seat, or of a row with its columns, after any moving up. None unless its entrant is ranked."""
        if not (seat.ranked and seat.rank and seat.place):
            return None
        return int(seat.rank) + sum(
            by for field, place, by in self.shifts if field == seat.field and place < seat.place
        )

    @property
    def was_posted(self) -> bool:
        return self.status in self.EVER_POSTED

    @property
    def waits_because(self) -> str:
        return Obstacle(self.obstacle).label.format(self.obstacle_value) if self.obstacle else ""

    @property
    def scale(self) -> Scale:
        return unpack_scale(self.packed_scale)

    @property
    def findings(self) -> list[Finding]:
        return unpack_findings(self.packed_findings)

    @property
    def open_questions(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.level is Level.QUESTION]

    @property
    def changes(self) -> list[ChangeNote]:
        """What a person changed, beside what the file or the earlier version had."""
        return unpack_changes(self.packed_changes)

    @property
    def placings(self) -> list[Placing]:
        return place_entrants(self.ranking.entrants, self.scale)


def rankings_of(versions: Collection[Submission]) -> dict[int, Ranking]:
    """Each version's ranking, by the version's key. No two of the versions may share a source."""
    entrants: dict[int, dict[int, Entrant]] = {version.source_id: {} for version in versions}
    for seats in (Seat.objects.as_read(entrants), Seat.objects.filter(version__in=[one.pk for one in versions])):
        for source, number, _rank, entrant in seats.entrants():
            entrants[source][number] = entrant
    return {
        one.pk: stated_from(one.stated).over(
            replace(unpack_facts(one.file_facts), entrants=tuple(entrants[one.source_id].values()))
        )
        for one in versions
    }


class Draft(models.Model):
    """A file that is being previewed. It counts for nothing until it is submitted."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    organiser = models.ForeignKey(Organiser, models.CASCADE, null=True)  # none for a file at the desk
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    event = models.ForeignKey(Event, models.CASCADE, null=True)
    # Set on submitting, so that a second click finds the result.
    submission = models.ForeignKey(Submission, models.CASCADE, null=True)
    part = models.ForeignKey("EventPart", models.CASCADE, null=True)  # likewise, once it has become a part
    batch = models.UUIDField(null=True, db_index=True)  # shared by files that were dropped together
    created_at = models.DateTimeField()
    arrived_at = models.DateTimeField(null=True)  # as staff stated it, who upload for the organiser
    file_name = models.CharField(max_length=200)
    whole = models.BooleanField(default=False)  # it has no file: it stands for its event's parts, and does not expire
    choices = models.JSONField(default=dict)
    data = models.BinaryField()


class ColumnMapping(models.Model):
    """How an organiser's own headings are read, remembered from the first time."""

    organiser = models.ForeignKey(Organiser, models.PROTECT, related_name="mappings")
    headings_digest = models.CharField(max_length=32)
    columns = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organiser", "headings_digest"], name="mapping_once")]
