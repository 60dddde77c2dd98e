"""What the two passes of a bulk load share."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from registry.core.changes import COMMAND_LINE
from registry.intake.records import Records
from registry.intake.waiting import bring_up_to_date
from registry.models import Event, Submission
from registry.scoring.findings import Finding, error
from registry.scoring.ranking import Hints
from registry.scoring.result import Stated
from titles.ledger.posting import Checked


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
    versions = Submission.objects.filter(event__in=[event.pk for event in events]).light()
    held = list(versions.waiting().filter(sent_by=COMMAND_LINE.name))
    bring_up_to_date(held)
    for version in (*versions.posted().only("event", "awards_digest"), *held):
        found[version.event_id].add(version.awards_digest)
    return found


def relied_on(records: Records) -> object:
    """What the first pass takes for granted. If the site changes any of it meanwhile, the second must stop."""
    rules = [(change.first_day, change.rules) for change in records.rule_book.changes]
    erased = records.organiser.erased.count()
    return (
        rules,
        erased,
        records.bans,
        records.deaths,
        records.former_ids,
        records.latest_cut_off,
        records.organiser.cut_off,
    )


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
