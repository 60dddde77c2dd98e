"""The row of a piece of background work."""

from django.db import models


class Job(models.Model):
    """Background work. The database holds it; the broker only wakes a worker."""

    class Status(models.TextChoices):
        WAITING = "waiting", "Waiting"
        RUNNING = "running", "Running"
        DONE = "done", "Done"
        FAILED = "failed", "Failed"  # by a fault, so it can be tried again
        REFUSED = "refused", "Refused"
        CANCELLED = "cancelled", "Called off"

    UNFINISHED = (Status.WAITING, Status.RUNNING)
    OPEN = (*UNFINISHED, Status.FAILED)  # it may yet be done

    kind = models.CharField(max_length=50)
    key = models.CharField(max_length=200)  # one job for each cause
    title = models.CharField("job", max_length=300)
    arguments = models.JSONField(default=dict)  # kept for ever, so they name no player
    # What someone typed for it, and what it showed them. It is dropped after a day or by an erasure. No backup has it.
    private = models.JSONField(null=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField("created")
    # While waiting, when to try; while running, when the worker's lease ends.
    due_at = models.DateTimeField()
    finished_at = models.DateTimeField("finished", null=True)
    outcome = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "key"], name="job_once")]
        indexes = [
            models.Index(fields=["status", "due_at"]),
            models.Index(fields=["finished_at"], condition=models.Q(private__isnull=False), name="job_private"),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def unfinished(self) -> bool:
        return self.status in self.UNFINISHED
