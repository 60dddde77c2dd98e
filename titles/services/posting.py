from typing import Any

from registry.core.changes import Actor, change, log, need_reason
from registry.core.refusal import Refusal
from registry.intake.assessment import HELD_FOR, Assessment, assess, reassess
from registry.models import Event, Submission
from registry.scoring.points import plain
from registry.scoring.ranking import Role
from registry.services import events, results
from titles.ledger.posting import Checked, post_results
from titles.openings.overlap import leave_out_counted

_TIMING = {"late", "unnotified"}


@change
def approve_result(
    actor: Actor,
    submission: Submission,
    *,
    seen: str | None = None,
    reason: str = "",
    shared_reason: str = "",
    everyone: bool = False,
) -> None:
    """`seen` is the digest of the awards that were on the secretary's screen.

    `shared_reason` was given for many results at once, so it counts only for one that is merely late or un-notified.
    An award that an opening balance covers is left out, unless it is to go to `everyone`.
    """
    results.check_waiting(submission)
    event = submission.event = Event.objects.select_related("organiser").get(pk=submission.event_id)
    assessment = reassess(submission)
    if assessment.errors:
        raise Refusal("This result cannot be approved as things stand.", assessment.errors)
    if seen is not None and seen not in (assessment.as_seen, assessment.awards_digest):
        raise Refusal("The awards have changed since this page was shown, or the posted ones have. Please look again.")
    if not reason and _merely_late(assessment):
        reason = shared_reason
    if assessment.held:
        need_reason(reason)
    if event.new_starts_at:
        raise Refusal("A move of this event is waiting. Decide on that first, on the event's page.")
    if event.status == Event.Status.NOTIFIED:
        if event.special_table:
            raise Refusal("The event's special table is not approved yet. Decide on the event first.")
        events.approve_alone(actor, event)
    if not everyone:
        assessment = _without_counted(submission, assessment)
    what = f"Approved version {submission.version} of {events.described(event)}"
    if assessment.correction:
        what += f" in place of version {event.submissions.posted().light().get().version}"
    columns = {"excused": event.excused or bool(assessment.codes & _TIMING), **_from_result(event, assessment)}
    result = Checked.of(assessment, columns, id=submission.pk, to_everyone=everyone)
    post_results(actor, event.organiser, [result], reason)
    submission.refresh_from_db(from_queryset=Submission.objects.select_related("event"))
    what += f": {plain(submission.points)} points to {len(result.lines)} players"
    log(actor, "result.approved", submission, what, reason, reason)


def _merely_late(assessment: Assessment) -> bool:
    return assessment.held and not assessment.correction and assessment.codes & HELD_FOR <= _TIMING


def _without_counted(submission: Submission, assessment: Assessment) -> Assessment:
    roles = {who.role for entrant in assessment.in_file.entrants for who in entrant.members}
    if "before-cut-off" not in assessment.codes and Role.COUNTED not in roles:
        return assessment
    day = assessment.scored.ranking.end_date or submission.end_date
    ranking, changes = leave_out_counted(assessment.organiser, assessment.in_file, assessment.scored.scale, day)
    if ranking == assessment.in_file:
        return assessment
    changes = [*assessment.changes, *changes]
    return assess(
        assessment.organiser, ranking, assessment.read_findings, submission.event, submission.sent_at, changes
    )


def _from_result(event: Event, assessment: Assessment) -> dict[str, Any]:
    """An event that was never notified is whatever its result says."""
    if event.notified_at:
        return {}
    columns = results.event_columns(assessment.scored.ranking, event.time_zone)
    if event.event_id and not columns["event_id"]:
        columns |= {"event_id": event.event_id, "key": event.key}
    events.check_can_be_held(Event(pk=event.pk, organiser=event.organiser, **columns))
    return columns
