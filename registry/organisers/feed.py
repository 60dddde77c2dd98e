"""Writes an organiser's feed of changes, in the transaction of each change."""

from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models.signals import post_save
from django.dispatch import receiver

from registry.core import bulk, clock
from registry.models import Action, FeedItem, Organiser

# A result's posting and withdrawal are not among these: one action can stand for many.
LOGGED = (
    "event.approved", "event.declined", "event.cancelled", "event.reopened", "event.table-changed",
    "event.move-approved", "event.move-declined",
    "series.approved", "series.declined", "series.cancelled", "series.reopened", "series.table-changed",
    "result.returned", "result.rejected", "result.reopened",
    "request.opened", "request.granted", "request.declined",
)  # fmt: skip


def now() -> Any:
    """For SQL."""
    return connection.ops.adapt_datetimefield_value(clock.now())


@receiver(post_save, sender=Action)
def note_decision(instance: Action, created: bool, **signal: Any) -> None:
    if (
        created
        and instance.verb in LOGGED
        and Organiser.objects.filter(pk=instance.organiser_id or 0, has_feed=True).exists()
    ):
        own = {"organiser_id": instance.organiser_id, "subject_id": instance.subject_id}
        FeedItem.objects.create(at=instance.at, kind=instance.verb, action=instance, **own)


def note_results(kind: str, results: Sequence[int]) -> None:
    condition, parameters = bulk.among("s.id", results)
    bulk.execute(
        "INSERT INTO registry_feeditem (organiser_id, at, kind, subject_id) SELECT o.id, %s, %s, s.id"
        " FROM registry_submission s JOIN registry_event e ON e.id = s.event_id"
        f" JOIN registry_organiser o ON o.id = e.organiser_id WHERE o.has_feed AND {condition} ORDER BY s.id",
        [now(), kind, *parameters],
    )
