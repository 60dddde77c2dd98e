from registry.core.changes import Actor, change, log, need_reason
from registry.core.refusal import Refusal
from registry.intake.assessment import HELD_FOR, Assessment, assess, distinct_keys, reassess
from registry.models import Event, Question, Submission
from registry.scoring.points import plain
from registry.services import events, results
from titles import standings
from titles.ledger import entries
from titles.openings.overlap import leave_out_counted
from titles.services.years import catch_up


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
    event, assessment = submission.event, reassess(submission)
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
        events.approve_event(actor, event)
    submission.to_everyone = everyone
    _post(actor, submission, assessment if everyone else _without_counted(submission, assessment), reason)


def _merely_late(assessment: Assessment) -> bool:
    return assessment.held and not assessment.correction and assessment.codes & HELD_FOR <= {"late", "unnotified"}


def _without_counted(submission: Submission, assessment: Assessment) -> Assessment:
    scored, organiser = assessment.scored, assessment.organiser
    ranking, changes = leave_out_counted(
        organiser, assessment.in_file, scored.scale, scored.ranking.end_date or submission.end_date
    )
    if ranking == assessment.in_file:
        return assessment
    changes = [*assessment.changes, *changes]
    return assess(organiser, ranking, assessment.read_findings, submission.event, submission.sent_at, changes)


def _post(actor: Actor, submission: Submission, assessment: Assessment, reason: str) -> None:
    event = submission.event
    for name, value in assessment.columns().items():
        setattr(submission, name, value)
    catch_up(submission.end_date)
    players: set[int]
    players, what = set(), f"Approved version {submission.version} of {events.described(event)}"
    if assessment.correction and (earlier := event.submissions.posted().light().first()):
        players = entries.reverse([earlier.pk])
        Submission.objects.filter(pk=earlier.pk).update(status=Submission.Status.CORRECTED)
        what += f" in place of version {earlier.version}"
    results.decide(actor, submission, Submission.Status.POSTED, reason)
    if event.notified_at is None:
        _follow_result(event, assessment)
    event.result, event.excused = (
        Event.Result.POSTED,
        event.excused or submission.late or submission.unnotified,
    )
    event.save()
    posting = entries.Posting(submission.pk, submission.end_date, entries.lines_of(assessment.scored.placings))
    standings.refresh(players | entries.post(event.organiser, [posting]))
    asked = Question.objects.filter(account__organiser=event.organiser, answer=Question.Answer.OPEN)
    if distinct := distinct_keys(assessment.changes):
        asked.filter(account__key__in=distinct).update(answer=Question.Answer.DIFFERENT)
    what += f": {plain(submission.points)} points to {len(posting.lines)} players"
    log(actor, "result.approved", submission, what, reason)


def _follow_result(event: Event, assessment: Assessment) -> None:
    """An event that was never notified is whatever its result says."""
    facts = results.event_columns(assessment.scored.ranking, event.time_zone)
    if event.event_id and not facts["event_id"]:
        del facts["event_id"], facts["key"]
    for name, value in facts.items():
        setattr(event, name, value)
    events.check_can_be_held(event)
