"""A waiting result is shown as things stand now. Its stored columns only say how they stood when it was sent."""

import datetime as dt
from collections.abc import Iterable

from registry.intake.checklist import Assessment, reassess_each
from registry.models import Event, EventPart, Seat, Spelling, Submission
from registry.models.results import Obstacle
from registry.scoring.members import account_key
from registry.scoring.questions import CONFIRMED
from registry.scoring.ranking import Role, paid_awards

MINUTES_A_BOARD = 2
_LONGEST = 7  # days that an event can last and still keep its players busy throughout


def bring_up_to_date(shown: Iterable[Submission]) -> None:
    """Sets the columns of the waiting ones among these instances as things stand now, and saves nothing."""
    waiting = {row.pk: row for row in shown if row.status == Submission.Status.WAITING}
    whole = Submission.objects.filter(pk__in=waiting).select_related("event__organiser")
    for version, assessment in reassess_each(list(whole)):
        waiting[version.pk].event = version.event
        _set_columns(waiting[version.pk], assessment)


def _set_columns(row: Submission, assessment: Assessment) -> None:
    columns = assessment.columns() | {"source_id": row.source_id}
    vars(row).update(columns, ranking=assessment.in_file, awards_digest=assessment.awards_digest)


def show_waiting(row: Submission, assessment: Assessment) -> None:
    """Sets the instance's columns from the assessment, with why it waits, and saves nothing."""
    _set_columns(row, assessment)
    if row.obstacle and (size := assessment.organiser.trusted_from_size):
        otherwise = Obstacle.LIFE_TITLE if row.obstacle == Obstacle.LIFE_TITLE else Obstacle.PAST
        found = why_it_waits(row, assessment.case.records.versions(assessment.event), size)
        row.obstacle, row.obstacle_value = found or (otherwise, None)
    else:
        row.obstacle, row.obstacle_value = "", None


def why_it_waits(
    submission: Submission, versions: Iterable[Submission], size: int
) -> tuple[Obstacle, int | None] | None:
    """The first thing that keeps a trusted organiser's result from posting by itself, with the number in its words."""
    event = submission.event
    obstacles = {
        Obstacle.QUESTION: submission.open_questions,
        Obstacle.CORRECTION: submission.correction,
        Obstacle.LATE: submission.late or submission.unnotified,
        Obstacle.WARNINGS: submission.warnings,
        Obstacle.CHANGED: any(change.code != CONFIRMED for change in submission.changes),
        Obstacle.REPEAT: submission.held,
        Obstacle.SPECIAL_TABLE: event.special_table,
        Obstacle.UNAPPROVED: event.status != Event.Status.APPROVED,
        Obstacle.RETURNED: any(version.status == "returned" for version in versions),
        Obstacle.RUSHED: _rushed(submission),
        Obstacle.OVERLAP: _overlaps(submission),
        Obstacle.SMALL_FIELD: any(count < size for count in submission.field_sizes.values()),
    }
    values = {Obstacle.RUSHED: MINUTES_A_BOARD, Obstacle.SMALL_FIELD: size}
    return next(((obstacle, values.get(obstacle)) for obstacle, applies in obstacles.items() if applies), None)


def _rushed(submission: Submission) -> bool:
    """Whether its event allows too little time for its boards."""
    start, end = submission.event.starts_at, submission.event.ends_at
    return bool(start and end and end - start < dt.timedelta(minutes=MINUTES_A_BOARD * submission.boards))


def _overlaps(submission: Submission) -> bool:
    """Whether most of its paid players were in another event at the time, under any account at any organiser."""
    event = submission.event
    if not (event.starts_at and event.ends_at):
        return False
    near = (event.end_date - dt.timedelta(days=_LONGEST), event.end_date + dt.timedelta(days=_LONGEST))
    meanwhile = Event.objects.filter(end_date__range=near, starts_at__lt=event.ends_at, ends_at__gt=event.starts_at)
    meanwhile = meanwhile.exclude(pk__in=[event.pk, *EventPart.objects.between(event)])
    others = Submission.objects.filter(event__in=meanwhile, status__in=("waiting", "posted"))
    if not (versions := list(others.values_list("pk", flat=True))):
        return False
    paid = {account_key(award.member) for award in paid_awards(submission.placings)}
    players = list(event.organiser.accounts.filter(key__in=paid).values_list("player", flat=True))
    theirs = list(Spelling.objects.filter(account__player__in=players).values_list("pk", flat=True))
    seats = Seat.objects.filter(spelling__in=theirs, role=Role.PLAYER).in_versions().filter(result__in=versions)
    busy = set(seats.values_list("spelling__account__player", flat=True))
    return 2 * sum(player in busy for player in players) > len(paid)
