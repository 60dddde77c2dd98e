"""A trusted organiser's plain results post without waiting."""

from copy import copy
from typing import Any

from django.db import transaction
from django.dispatch import receiver

from registry.core.changes import SYSTEM
from registry.intake.waiting import LIFE_TITLE, why_it_waits
from registry.models import Submission
from registry.services.results import submitted
from titles.services.posting import approve_result
from titles.standings.effects import watching

REASON = "Posted without waiting, since the organiser is trusted."


@receiver(submitted)
def post_if_trusted(submission: Submission, **signal: Any) -> None:
    size = submission.event.organiser.trusted_from_size
    if size is None:
        return
    obstacle = why_it_waits(submission, size)
    if not obstacle:
        with transaction.atomic(), watching() as effects:
            approve_result(SYSTEM, copy(submission), reason=REASON)
            if effects.gives_life_title():
                obstacle = LIFE_TITLE
                transaction.set_rollback(True)
    if obstacle:
        Submission.objects.filter(pk=submission.pk).update(waits_because=obstacle)
