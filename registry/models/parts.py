"""The parts of an event's result: its files, and the posted results that it takes."""

from collections.abc import Collection
from dataclasses import replace

from django.db import models
from django.db.models import Q

from registry.models.events import Event
from registry.models.results import Original, Submission
from registry.models.seats import WITH_TEXT, MemberRow, MemberRowQuerySet, Spelling
from registry.scoring.findings import Finding
from registry.scoring.packing import unpack_facts, unpack_findings
from registry.scoring.ranking import Ranking, stated_from


class EventPartQuerySet(models.QuerySet["EventPart"]):
    def live(self) -> "EventPartQuerySet":
        return self.filter(removed_at=None)

    def between(self, event: Event) -> set[int]:
        """The keys of the events that have taken this one's result as a part, or whose results it has taken."""
        taken = self.filter(Q(event=event) | Q(result__in=event.submissions.values("pk")), result__isnull=False)
        return {pk for pair in taken.values_list("event__id", "result__event__id") for pk in pair} - {event.pk}


class EventPart(models.Model):
    """One file or posted result among an event's parts. A replacement is a new row, so a version's parts stay."""

    event = models.ForeignKey(Event, models.PROTECT, related_name="parts")
    key = models.PositiveIntegerField()  # by which a plan knows it. Its replacement has the same
    label = models.CharField(max_length=200)
    # A posted result has no seats and no file here: they are that version's.
    result = models.ForeignKey(Submission, models.PROTECT, null=True, related_name="taken_as")
    original = models.ForeignKey(Original, models.PROTECT, null=True, related_name="parts")
    file_name = models.CharField(max_length=200, blank=True)
    options = models.JSONField(default=dict)  # the encoding and the columns that it was read with
    file_facts = models.JSONField()
    stated = models.JSONField(default=dict)
    entrants = models.PositiveIntegerField()
    packed_findings = models.TextField(default="[]")  # its reader's
    added_at = models.DateTimeField()
    added_by = models.CharField(max_length=200)
    removed_at = models.DateTimeField(null=True)  # or replaced

    objects = EventPartQuerySet.as_manager()

    class Meta:
        verbose_name = "part"
        constraints = [models.UniqueConstraint(fields=["event", "key"], condition=Q(removed_at=None), name="part_once")]

    def __str__(self) -> str:
        return self.label

    @property
    def facts(self) -> Ranking:
        """Its ranking, without the entrants."""
        return self.with_facts(Ranking(()))

    def with_facts(self, ranking: Ranking) -> Ranking:
        return stated_from(self.stated).over(replace(unpack_facts(self.file_facts), entrants=ranking.entrants))

    @property
    def findings(self) -> list[Finding]:
        return unpack_findings(self.packed_findings)

    @property
    def withdrawn(self) -> bool:
        """Whether it is a posted result that has been withdrawn. It then counts for nothing, until it comes back."""
        return self.result is not None and self.result.event.result != Event.Result.POSTED


class PartSeat(MemberRow):
    """One member of an entrant, as a part's file has them. It earns nothing, and no public page reads it."""

    source = models.ForeignKey(EventPart, models.PROTECT, related_name="seats", db_index=False)
    spelling = models.ForeignKey(Spelling, models.PROTECT, related_name="part_seats")

    objects = MemberRowQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["source", "entrant"], name="part_seat_in_order"),
            models.Index(fields=["source"], condition=WITH_TEXT, name="part_seat_with_text"),
        ]


def parts_of(versions: Collection[Submission]) -> dict[int, list[EventPart]]:
    """The parts that each version was made of, in its plan's order, by the version's key. None for a single file."""
    keys: dict[int, list[int]] = {one.pk: one.made_of["parts"] if one.made_of else [] for one in versions}
    rows = EventPart.objects.select_related("original", "result__event")
    found = rows.in_bulk({pk for theirs in keys.values() for pk in theirs})
    return {version: [found[pk] for pk in theirs] for version, theirs in keys.items()}
