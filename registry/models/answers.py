from collections.abc import Mapping

from django.db import models

from registry.models.events import Event


class EventAnswer(models.Model):
    """The answer to a question about an event's result. It holds for every version that raises that question."""

    event = models.ForeignKey(Event, models.PROTECT, related_name="answers", db_index=False)
    key = models.CharField(max_length=60)  # the question's. It names nobody
    value = models.CharField(max_length=30)
    by_secretary = models.BooleanField(default=False)  # given at the desk, so the organiser cannot change it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["event", "key"], name="answer_once")]
        indexes = [models.Index(fields=["key"])]


def keep_answers(event: Event, answers: Mapping[str, str], by_secretary: bool) -> None:
    """Only inside a change."""
    for key, value in answers.items():
        event.answers.update_or_create(key=key, defaults={"value": value, "by_secretary": by_secretary})
