"""A result's way to the secretary, and back. Posting it is in `titles`."""

import datetime as dt
import hashlib
import io
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Max
from django.dispatch import Signal
from django.utils.translation import gettext as _

from registry.core import bulk, clock, originals
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.events.arrivals import log_arrival, received, set_arrival
from registry.events.services import described
from registry.intake.checklist import Assessment, reassess
from registry.intake.decisions import NewDecision, store_decisions
from registry.intake.matching import key_of
from registry.intake.seats import Seats, store_seats
from registry.intake.upload import Upload, examine_again
from registry.intake.waiting import bring_up_to_date, show_waiting
from registry.models import Decision, Event, Organiser, RequestKey, Submission
from registry.scoring import dates
from registry.scoring.packing import awards_digest, digest, in_any_order
from registry.scoring.questions import on_record
from registry.scoring.ranking import Ranking, paid_awards

# Sent inside the change, so that `titles` can post a trusted result without this package importing it.
submitted = Signal()


class Receipt(NamedTuple):
    submission: Submission
    new: bool  # False if we already had this very result


class Version(NamedTuple):
    """All that is stored of one version. Plain data, since a bulk load keeps it on disk between its passes."""

    columns: dict[str, Any]
    seats: Seats
    decisions: list[NewDecision]

    @classmethod
    def of(cls, assessment: Assessment, **columns: Any) -> "Version":
        return cls(assessment.columns() | columns, assessment.seats(), assessment.decisions())


def store_rows(actor: Actor, organiser: Organiser, versions: Sequence[tuple[int, int, Version]]) -> None:
    """The seats and the organiser's decisions of new versions, each after its event's key and its own."""
    store_seats(organiser, {(one.columns["source_id"] or pk, pk): one.seats for _, pk, one in versions})
    decisions = [(event, pk, decision) for event, pk, one in versions for decision in one.decisions]
    store_decisions(actor, organiser, decisions, by_secretary=False)


def event_columns(ranking: Ranking, time_zone: str) -> dict[str, Any]:
    """An event that is known only from its result."""
    assert ranking.end_date is not None
    return {
        "key": key_of(ranking),
        "name": ranking.event,
        "event_id": ranking.event_id,
        "kind": str(ranking.kind),
        "boards": ranking.boards,
        "time_zone": time_zone,
        "end_date": ranking.end_date,
        "start_time": ranking.start_time,
        "deadline": dates.deadline(ranking.end_date, time_zone),
    }


@change
def submit_result(actor: Actor, upload: Upload) -> Receipt:
    upload = examine_again(upload)  # under the lock, since another change may have got in first
    if (assessment := upload.assessment) is None or assessment.errors:
        raise Refusal(_("The result has errors, so it was not submitted."), upload.findings, code="result-invalid")
    event = assessment.event
    if event is None:
        facts = event_columns(assessment.scored.ranking, assessment.time_zone)
        event = Event.objects.create(organiser=upload.organiser, status=Event.Status.UNNOTIFIED, **facts)
    elif same := same_result(assessment):
        _came_earlier(actor, same, upload.arrived_at)
        return Receipt(same, new=False)
    original = (originals.note if upload.names_erased else originals.keep)(io.BytesIO(upload.data))
    submission = add_version(
        actor, event, Version.of(assessment, original=original, file_name=upload.file_name), upload.arrived_at
    )
    what = f"Sent version {submission.version} of {described(event)}"
    log_arrival(actor, "result.submitted", submission, what, upload.arrived_at)
    show_waiting(submission, assessment)
    submitted.send(Submission, submission=submission)
    submission.refresh_from_db()
    return Receipt(submission, new=True)


@change
def submit_with_key(actor: Actor, upload: Upload, key: str, options: str) -> Receipt:
    """A program's key finds the same submission again, whatever has happened to it since.

    It stands for the bytes and for `options`, a digest of what came beside them.
    """
    own_key, sha256 = digest(upload.organiser.pk, key), hashlib.sha256(upload.data).hexdigest()
    if earlier := RequestKey.objects.filter(digest=own_key).first():
        if earlier.sha256 != sha256:
            raise Refusal(_("That idempotency key was used for another result."), code="key-reused")
        if earlier.options not in ("", options):
            raise Refusal("That idempotency key was first sent with other options. Use a new key.", code="key-reused")
        return Receipt(earlier.submission, new=False)
    receipt = submit_result(actor, upload)
    RequestKey.objects.create(digest=own_key, sha256=sha256, options=options, submission=receipt.submission)
    return receipt


def _came_earlier(actor: Actor, same: Submission, arrived_at: dt.datetime | None) -> None:
    """The organiser may have uploaded, late, the very result that they had e-mailed in time."""
    if arrived_at and same.status == Submission.Status.WAITING and received(actor, arrived_at) < same.sent_at:
        set_arrival(
            actor, same, arrived_at, f"Entered an earlier copy of version {same.version} of {described(same.event)}"
        )


def same_result(assessment: Assessment) -> Submission | None:
    """The version in force, if this differs from it in nothing but the order of its rows."""
    event = assessment.event
    latest = event and (event.submissions.waiting().first() or event.submissions.posted().first())
    if not latest:
        return None
    bring_up_to_date([latest])
    if awards_digest(paid_awards(latest.placings), latest.end_date) != assessment.awards_digest:
        return None
    if latest.status == Submission.Status.WAITING and (latest.open_questions or assessment.questions):
        # A new file or an answer may settle a doubt, and change nothing else.
        asked = [finding for one in assessment.open_questions for finding in one.findings]
        if set(latest.open_questions) != set(asked) or set(on_record(assessment.questions)) - set(latest.changes):
            return None
    return latest if in_any_order(latest.ranking) == in_any_order(assessment.in_file) else None


def add_version(actor: Actor, event: Event, new: Version, arrived_at: dt.datetime | None = None) -> Submission:
    """The new version replaces one that was waiting. Only inside a change."""
    now, sent_at, (pk,) = clock.now(), received(actor, arrived_at), bulk.next_ids(Submission, 1)
    event.submissions.waiting().update(status=Submission.Status.REPLACED, decided_at=now, decided_by=actor.name)
    version = (event.submissions.aggregate(last=Max("version"))["last"] or 0) + 1
    own = {"pk": pk, "event": event, "version": version, "source_id": new.columns["source_id"] or pk}
    submission = Submission.objects.create(
        **new.columns | own, status=Submission.Status.WAITING, sent_at=sent_at, sent_by=actor.name
    )
    store_rows(actor, event.organiser, [(event.pk, pk, new)])
    event.first_submitted_at = min(event.first_submitted_at or sent_at, sent_at)
    _set_result(event, Event.Result.WAITING)
    return submission


def _set_result(event: Event, result: Event.Result) -> None:
    """A posted result stays in force, whatever becomes of a correction."""
    if event.result != Event.Result.POSTED:
        event.result = result
    event.save()


def check_waiting(submission: Submission) -> None:
    if submission.status != Submission.Status.WAITING:
        message = _("Version %(version)s is no longer waiting, so nothing was done. It is now: %(status)s.")
        status = submission.get_status_display().lower()
        raise Refusal(message % {"version": submission.version, "status": status}, code="not-waiting")


def decide(actor: Actor, submission: Submission, status: Submission.Status, reason: str) -> None:
    submission.status, submission.reason = status, reason
    submission.decided_at, submission.decided_by = clock.now(), actor.name
    submission.save()


def _close(actor: Actor, submission: Submission, status: Submission.Status, left: Event.Result, why: str) -> None:
    check_waiting(submission)
    assessment = reassess(submission)  # it is kept as it stood when it was decided
    show_waiting(submission, assessment)
    submission.own_seats.all().delete()
    store_seats(submission.event.organiser, {(submission.source_id, submission.pk): assessment.seats()})
    decide(actor, submission, status, why)
    _set_result(submission.event, left)
    what = f"{status.capitalize()} version {submission.version} of {described(submission.event)}"
    log(actor, f"result.{status}", submission, what, why, why)


@change
def withdraw_result(actor: Actor, submission: Submission, *, reason: str = "") -> None:
    _close(actor, submission, Submission.Status.WITHDRAWN, Event.Result.AWAITED, reason)


@change
def return_result(actor: Actor, submission: Submission, *, reason: str) -> None:
    _close(actor, submission, Submission.Status.RETURNED, Event.Result.RETURNED, reason)


@change
def reject_result(actor: Actor, submission: Submission, *, reason: str) -> None:
    _close(actor, submission, Submission.Status.REJECTED, Event.Result.REJECTED, reason)


REOPENED = (
    Submission.Status.WITHDRAWN,
    Submission.Status.RETURNED,
    Submission.Status.REJECTED,
    Submission.Status.REVERSED,
)


@change
def reopen_result(actor: Actor, closed: Submission, *, reason: str) -> Submission:
    """Puts a copy back in the queue, for when the decision was a slip."""
    event = closed.event
    if closed.status not in REOPENED or not event.live or event.submissions.waiting().exists():
        raise Refusal("This version cannot be reopened: it is not closed, its event is off, or another is waiting.")
    event.decisions.in_force().filter(verb=Decision.Verb.WITHDRAW).update(lifted_at=clock.now())
    submission = add_version(
        actor, event, Version.of(reassess(closed), original=closed.original, file_name=closed.file_name)
    )
    log(actor, "result.reopened", submission, f"Reopened version {closed.version} of {described(event)}", reason)
    return submission
