"""A load of past results."""

from django.db import models

from registry.models.jobs import Job
from registry.models.results import Submission, SubmissionQuerySet


class Load(models.Model):
    """Past results that were given together, at the desk or to `import_results`. They can be undone together."""

    code = models.CharField("organiser", max_length=20)  # the organiser may not exist until the first result is posted
    created_at = models.DateTimeField("begun")
    # At the desk, one job does every step. Its private part has the files' names, the answers and the preview.
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="load")
    whole = models.BooleanField(default=False)  # it came to its end, with nothing left to post

    class Meta:
        verbose_name = "load of past results"
        verbose_name_plural = "past results"

    def __str__(self) -> str:
        return f"Past results of {self.code}, load {self.pk}"

    def in_force(self) -> SubmissionQuerySet:
        """The posted and waiting versions that come from its files, however they have been amended since."""
        return Submission.objects.filter(source__load=self, status__in=("posted", "waiting"))

    @property
    def undone(self) -> bool:
        return self.withdrawals.filter(undone=None).exists()
