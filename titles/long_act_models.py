import pickle
import uuid
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse

from registry.models import Job


class LongActQuerySet(models.QuerySet["LongAct"]):
    def waiting(self) -> "LongActQuerySet":
        return self.filter(state=LongAct.State.WAITING)

    def drop(self, because: str) -> int:
        """Those that are not done never will be."""
        undone = self.filter(state__in=(LongAct.State.WAITING, LongAct.State.ANSWERED))
        return undone.update(state=LongAct.State.DROPPED, dropped_because=because, data={}, packed_outcome=None)


class LongAct(models.Model):
    """A form that was sent at the desk and is too much work for a request, with what came of it. No backup has it."""

    class State(models.TextChoices):
        WAITING = "waiting"  # or under way
        ANSWERED = "answered"  # with a preview or a refusal
        DONE = "done"
        DROPPED = "dropped"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    key = models.CharField(max_length=32)  # the same for a second click
    page = models.CharField(max_length=100)  # by its model's label
    slug = models.CharField(max_length=50)
    subject_id = models.BigIntegerField(null=True)
    address = models.TextField()  # that the form was sent to
    data = models.JSONField()
    confirmed = models.BooleanField()  # or only a preview is wanted
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    dropped_because = models.CharField(max_length=200, blank=True)
    packed_outcome = models.BinaryField(null=True)

    objects = LongActQuerySet.as_manager()

    @property
    def url(self) -> str:
        return reverse("admin:registry_job_progress", args=[self.job_id])

    @property
    def outcome(self) -> Any:
        """Pickled, as in Django's cache: only our own job writes it, and no restore does."""
        return pickle.loads(self.packed_outcome) if self.packed_outcome else None
