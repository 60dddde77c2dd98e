"""A trusted organiser's plain results post without waiting."""

from copy import copy
from typing import Any

from django.db import transaction
from django.dispatch import receiver

from registry.core.changes import SYSTEM
from registry.models import Event, Submission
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
                obstacle = "It would give someone a life title."
                transaction.set_rollback(True)
    if obstacle:
        Submission.objects.filter(pk=submission.pk).update(waits_because=obstacle)


def why_it_waits(submission: Submission, size: int) -> str:
    event = submission.event
    obstacles = {
        "It is a correction.": submission.correction,
        "It is late, or its event was not notified.": submission.late or submission.unnotified,
        "It has warnings.": submission.warnings,
        "It was changed in the preview.": submission.changes,
        "Its event has a special table.": event.special_table,
        "Its event is not approved yet.": event.status != Event.Status.APPROVED,
        "The secretary returned an earlier version.": event.submissions.filter(status="returned").exists(),
        f"It has a field of fewer than {size}.": any(placing.field_size < size for placing in submission.placings),
    }
    return next((text for text, applies in obstacles.items() if applies), "")
