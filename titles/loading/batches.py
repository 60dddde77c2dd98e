"""What the two passes of a bulk load share."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from django.db.models import Count, Q

from registry.intake.records import Records
from registry.intake.waiting import bring_up_to_date
from registry.models import Decision, Event, Submission
from registry.models.results import rankings_of
from registry.scoring.awards import place_entrants
from registry.scoring.findings import Finding, error
from registry.scoring.packing import outcome_digest
from registry.scoring.ranking import Hints
from registry.scoring.result import Stated
from titles.ledger.posting import Checked
from titles.standings.life_titles import Choice


class Batch(NamedTuple):
    path: Path
    sha256: str
    events: list[Checked]
    outcomes: list[str]  # the digest of each


@dataclass
class Request:
    code: str
    paths: Sequence[Path]
    stated: Stated
    hints: Hints
    replace: bool = False
    dry_run: bool = False  # the caller rolls it back, so it keeps no file, and only warns of a probable mistake
    report: Callable[[str, list[Finding]], None] = lambda about, findings: None
    progress: Callable[[str], None] = lambda message: None
    titles: Choice = Choice.NOT_MADE
    no_year_starts: bool = False
    new_organiser: bool = False


def digests_on_record(events: Sequence[Event]) -> dict[int, dict[str, bool]]:
    """The awards of each event that a repeated load leaves alone, and whether an earlier load has left them held."""
    found: dict[int, dict[str, bool]] = defaultdict(dict)
    versions = Submission.objects.filter(event__in=[event.pk for event in events]).light()
    posted, held = list(versions.posted()), list(versions.waiting().filter(loaded=True))
    bring_up_to_date(held)
    rankings = rankings_of(posted) | {version.pk: version.ranking for version in held}
    for version in (*posted, *held):
        outcome = outcome_digest(place_entrants(rankings[version.pk].entrants, version.scale), version.end_date)
        found[version.event_id][outcome] = version.status == Submission.Status.WAITING
    return found


def relied_on(records: Records) -> object:
    """What the first pass takes for granted. If the site changes any of it meanwhile, the second must stop."""
    rules = [(change.first_day, change.rules) for change in records.rule_book.changes]
    erased = records.organiser.erased.count()
    rulings = Decision.objects.filter(event__organiser=records.organiser.pk, by_secretary=True)
    return (
        rulings.aggregate(Count("pk"), lifted=Count("lifted_at", filter=~Q(verb=Decision.Verb.WITHDRAW))),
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
