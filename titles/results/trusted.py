"""A trusted organiser's plain results post without waiting."""

from copy import copy
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver

from registry.core.changes import SYSTEM
from registry.events import trust
from registry.intake.checklist import reassess
from registry.intake.waiting import bring_up_to_date, why_it_waits
from registry.models import Event, Organiser, Submission
from registry.models.results import Obstacle
from titles.results.approving import approve_result
from titles.results.submitting import submitted
from titles.standings.effects import watching

REASON = "Posted without waiting, since the organiser is trusted."


@receiver(submitted)
def post_if_trusted(submission: Submission, **signal: Any) -> None:
    size = submission.event.organiser.trusted_from_size
    if size is None:
        return
    obstacle = why_it_waits(submission, submission.event.submissions.light(), size)
    if not obstacle:
        with transaction.atomic(), watching() as effects:
            approve_result(SYSTEM, copy(submission), reason=REASON)
            if effects.gives_life_title():
                obstacle = Obstacle.LIFE_TITLE, None
                transaction.set_rollback(True)
    if obstacle:
        Submission.objects.filter(pk=submission.pk).update(obstacle=obstacle[0], obstacle_value=obstacle[1])


@receiver(trust.approved)
def post_what_waited(organiser: Organiser, events: QuerySet[Event], **signal: Any) -> None:
    """Only where trust covers events, so that the secretary's approval does no more than they are used to."""
    waiting = Submission.objects.filter(event__in=events).waiting().exclude(obstacle="")
    for pk in list(waiting.values_list("pk", flat=True)) if organiser.events_a_day else ():
        submission = Submission.objects.get(pk=pk)
        bring_up_to_date([submission])
        if not (submission.event.new_starts_at or reassess(submission).errors):
            post_if_trusted(submission)
