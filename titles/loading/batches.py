"""What the two passes of a bulk load share."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from registry.core.changes import COMMAND_LINE
from registry.models import Event, Submission
from registry.scoring.findings import Finding, error
from registry.scoring.ranking import Hints
from registry.scoring.result import Stated
from titles.ledger.entries import Line


class Checked(NamedTuple):
    event_pk: int | None  # if it is already on record
    event: dict[str, Any]
    submission: dict[str, Any]
    lines: list[Line]
    held: bool  # it waits at the desk: an opening balance or a ban covers its date


class Batch(NamedTuple):
    path: Path
    sha256: str
    events: list[Checked]


@dataclass
class Request:
    code: str
    paths: Sequence[Path]
    stated: Stated
    hints: Hints
    replace: bool = False
    keep_files: bool = True  # not in a dry run, since files cannot be rolled back
    report: Callable[[str, list[Finding]], None] = lambda about, findings: None
    progress: Callable[[str], None] = lambda message: None
    keep_titles: bool = False


def digests_on_record(events: Sequence[Event]) -> dict[int, set[str]]:
    """The awards of each event that a repeated load skips: those posted, and those that an earlier load left held."""
    found: dict[int, set[str]] = defaultdict(set)
    versions = Submission.objects.filter(event__in=[event.pk for event in events])
    for event, status, by, digest in versions.values_list("event_id", "status", "sent_by", "awards_digest"):
        if status == Submission.Status.POSTED or (status == Submission.Status.WAITING and by == COMMAND_LINE.name):
            found[int(event)].add(digest)
    return found


def conflict(event: Event | None, may_replace: bool) -> Finding | None:
    """Why a result that differs from what is on record cannot be loaded."""
    if event is None or may_replace:
        return None
    if event.result == Event.Result.POSTED:
        message = "This event is already posted with a different result. Give --replace to correct it."
    elif event.result not in (Event.Result.AWAITED, Event.Result.RETURNED):
        message = f"This event's result is {event.get_result_display().lower()}. Give --replace to post this one."
    else:
        return None
    return error("already-posted", message)
