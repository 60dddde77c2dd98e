"""What a platform that works through the API needs: its feed, its idempotency keys and its former ids."""

from django.db import models

from registry.models.log import Action
from registry.models.organisers import Organiser
from registry.models.players import Account
from registry.models.results import Submission


class FeedItem(models.Model):
    """One item in an organiser's feed. Changes are made one at a time, so keys are in the order of their commits."""

    # The logged actions that are items too. Not a result's posting or withdrawal: one action can stand for many.
    DECISIONS = (
        "event.approved", "event.declined", "event.cancelled", "event.reopened", "event.table-changed",
        "event.move-approved", "event.move-declined", "event.description-removed", "series.description-removed",
        "series.approved", "series.declined", "series.cancelled", "series.reopened", "series.table-changed",
        "result.returned", "result.rejected", "result.reopened",
        "request.opened", "request.granted", "request.declined",
        "claim.asked", "claim.granted", "claim.declined", "claim.closed",
    )  # fmt: skip

    organiser = models.ForeignKey(Organiser, models.PROTECT, related_name="feed", db_index=False)
    at = models.DateTimeField()
    kind = models.CharField(max_length=50)  # such as "result.posted"; its first part names the subject's table
    subject_id = models.BigIntegerField()
    action = models.ForeignKey(Action, models.PROTECT, null=True, related_name="+", db_index=False)
    # Of an account, as they then were.
    player = models.BigIntegerField(null=True)
    balance = models.BigIntegerField(null=True)
    title = models.PositiveSmallIntegerField(null=True)

    class Meta:
        indexes = [models.Index(fields=["organiser", "id"])]


class RequestKey(models.Model):
    """A program's idempotency key, with what it first came with and the result or the part that it got."""

    digest = models.CharField(max_length=32, unique=True)  # of the organiser and the key
    sha256 = models.CharField(max_length=64)  # of the file or the JSON
    options = models.CharField(max_length=32, blank=True)  # a digest; blank if they were not recorded
    submission = models.ForeignKey(Submission, models.PROTECT, null=True, related_name="+", db_index=False)
    part = models.ForeignKey("EventPart", models.PROTECT, null=True, related_name="+", db_index=False)


class FormerId(models.Model):
    """An id that an account used to have. It holds for events that ended by `until`; later it may be someone else's."""

    account = models.ForeignKey(Account, models.PROTECT, related_name="former_ids")
    key = models.TextField(db_index=True)
    until = models.DateField()
