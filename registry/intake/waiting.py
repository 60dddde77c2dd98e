"""A waiting result is shown as things stand now. Its stored columns only say how they stood when it was sent."""

import datetime as dt
from collections.abc import Iterable

from registry.core import bulk
from registry.intake.assessment import Assessment, reassess
from registry.intake.records import Records
from registry.models import Appearance, Event, Submission
from registry.scoring.awards import paid_awards
from registry.scoring.members import account_key
from registry.scoring.questions import CONFIRMED
from registry.scoring.ranking import Role

MINUTES_A_BOARD = 2
_LONGEST = 7  # days that an event can last and still keep its players busy throughout
LIFE_TITLE = "When it was sent, it would have given someone a life title."
_NO_LONGER = "Nothing stands in its way now, but only a result that is ready when it is sent posts by itself."


def bring_up_to_date(shown: Iterable[Submission]) -> None:
    """Changes the waiting ones among these instances, and saves nothing."""
    waiting = {row.pk: row for row in shown if row.status == Submission.Status.WAITING}
    records: dict[int, Records] = {}
    for whole in Submission.objects.filter(pk__in=waiting).select_related("event__organiser").iterator(20):
        row, organiser = waiting[whole.pk], whole.event.organiser
        if organiser.pk not in records:
            records[organiser.pk] = Records(organiser)
            records[organiser.pk].look_up_events(one.event_id for one in waiting.values())
        show_waiting(row, reassess(whole, records[organiser.pk]))


def show_waiting(row: Submission, assessment: Assessment) -> None:
    """Sets the instance's columns from the assessment, and saves nothing."""
    vars(row).update(assessment.columns())
    vars(row).pop("ranking", None)
    if row.waits_because and (size := assessment.organiser.trusted_from_size):
        otherwise = LIFE_TITLE if "life title" in row.waits_because else _NO_LONGER
        row.waits_because = why_it_waits(row, size) or otherwise
    else:
        row.waits_because = ""


def why_it_waits(submission: Submission, size: int) -> str:
    """Why the result of a trusted organiser does not post by itself."""
    event = submission.event
    obstacles = {
        "It has a question that nobody has answered.": submission.open_questions,
        "It is a correction.": submission.correction,
        "It is late, or its event was not notified.": submission.late or submission.unnotified,
        "It has warnings.": submission.warnings,
        "It was changed in the preview.": any(change.code != CONFIRMED for change in submission.changes),
        "It may repeat another result.": submission.held,
        "Its event has a special table.": event.special_table,
        "Its event is not approved yet.": event.status != Event.Status.APPROVED,
        "The secretary returned an earlier version.": event.submissions.filter(status="returned").exists(),
        f"Its event allows under {MINUTES_A_BOARD} minutes a board.": _rushed(submission),
        "Most of its paid players were in another event at the same time.": _overlaps(submission),
        f"It has a field of fewer than {size}.": any(placing.field_size < size for placing in submission.placings),
    }
    return next((text for text, applies in obstacles.items() if applies), "")


def _rushed(submission: Submission) -> bool:
    start, end = submission.event.starts_at, submission.event.ends_at
    return bool(start and end and end - start < dt.timedelta(minutes=MINUTES_A_BOARD * submission.boards))


def _overlaps(submission: Submission) -> bool:
    """Under any of their accounts, at any organiser."""
    event = submission.event
    if not (event.starts_at and event.ends_at):
        return False
    near = (event.end_date - dt.timedelta(days=_LONGEST), event.end_date + dt.timedelta(days=_LONGEST))
    meanwhile = Event.objects.filter(end_date__range=near, starts_at__lt=event.ends_at, ends_at__gt=event.starts_at)
    others = Submission.objects.filter(event__in=meanwhile.exclude(pk=event.pk), status__in=("waiting", "posted"))
    rows = Appearance.objects.filter(submission__in=others, role=Role.PLAYER)
    if not (there := set(rows.values_list("participant__organiser", "participant__key"))):
        return False
    paid = {account_key(award.member) for award in paid_awards(submission.placings)}
    busy = {key for key in paid if (event.organiser_id, key) in there}
    for keys in bulk.chunks(paid - busy):
        linked = event.organiser.accounts.filter(key__in=keys)
        accounts = linked.values_list("key", "player__accounts__organiser", "player__accounts__key")
        busy |= {key for key, organiser, other in accounts if (organiser, other) in there}
    return 2 * len(busy) > len(paid)
