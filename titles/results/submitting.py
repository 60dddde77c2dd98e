"""A result from its draft until the secretary decides: sending it, answering its questions, and closing it unposted."""

import datetime as dt
import hashlib
import io
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Max
from django.utils.translation import gettext as _

from registry.core import bulk, clock, jobs, originals
from registry.core.changes import Actor, change, log, one_at_a_time
from registry.core.refusal import Refusal
from registry.core.write_limit import writing
from registry.events.arrivals import log_arrival, received, set_arrival
from registry.intake.applying import case_of_version
from registry.intake.checklist import Assessment, reassess
from registry.intake.decisions import Choices, of_answer, store_decisions
from registry.intake.parts import examine_whole, in_force
from registry.intake.seats import store_seats, whole_sources
from registry.intake.upload import Upload, examine, examine_again, headings_digest
from registry.intake.waiting import show_waiting
from registry.models import Decision, Draft, Event, Organiser, RequestKey, Submission
from registry.models.decisions import answer_key, applying_to
from registry.models.people import Power
from registry.scoring.findings import Finding
from registry.scoring.packing import awards_digest, digest, in_any_order
from registry.scoring.questions import Answer, ResultQuestion, on_record
from registry.scoring.ranking import paid_awards
from registry.scoring.text import clean, quoted
from titles.ledger.posting import Version, event_columns, follow_in_parts, store_rows
from titles.results.approving import check_waiting, post_if_trusted


class Receipt(NamedTuple):
    """What the sender of a result gets back."""

    submission: Submission
    new: bool  # False if we already had this very result
    assessment: Assessment | None = None  # of a new one


@change
def submit_result(actor: Actor, upload: Upload, seen: str | None = None) -> Receipt:
    """Stores a waiting version, unless we have it. `seen` is the digest of the awards on the uploader's screen."""
    upload = examine_again(upload)  # under the lock, since another change may have got in first
    assessment = upload.assessment
    if assessment and seen not in (None, assessment.awards_digest):
        raise Refusal(_("The awards have changed since this page was shown. Please look at them again."))
    if assessment is None or assessment.errors:
        raise Refusal(_("The result has errors, so it was not submitted."), upload.findings, code="result-invalid")
    event = assessment.event
    if event and upload.made_of:  # submitting confirms the plan
        event.plan = upload.made_of["all"]["plan"]
        event.save(update_fields=["plan"])
    if event is None:
        facts = event_columns(assessment.scored.ranking, assessment.time_zone)
        event = Event.objects.create(organiser=upload.organiser, status=Event.Status.UNNOTIFIED, **facts)
    elif same := same_result(assessment):
        _came_earlier(actor, same, upload.arrived_at)
        note_parts(same, upload)
        return Receipt(same, new=False)
    store = originals.store_hash if upload.names_erased else originals.store
    original = None if upload.made_of else store(io.BytesIO(upload.data))
    submission = add_version(
        actor, event, Version.of(assessment, original=original, file_name=upload.file_name), upload.arrived_at
    )
    what = f"Sent version {submission.version} of {event.described}"
    log_arrival(actor, "result.submitted", submission, what, upload.arrived_at)
    assessment = _as_stored(assessment, submission)
    post_if_trusted(submission, assessment)
    return Receipt(submission, new=True, assessment=assessment)


def note_parts(same: Submission, upload: Upload) -> None:
    """Has a version that other parts give just as well name those. Only inside a change."""
    if upload.made_of:
        same.made_of = upload.made_of
        same.save(update_fields=["made_of"])


def _as_stored(assessment: Assessment, submission: Submission) -> Assessment:
    """A new file's assessment as that of its version, whose seats and decisions are not to be stored again."""
    source = assessment.case.source._replace(pk=submission.source_id)
    return replace(assessment, case=replace(assessment.case, source=source))


@change
def submit_with_key(actor: Actor, upload: Upload, key: str, options: str) -> Receipt:
    """Submits a result under a program's idempotency key, which finds the same submission again ever after.

    The key stands for the bytes and for `options`, a digest of what came beside them.
    """
    request = request_key(upload.organiser, key, upload.data, options)
    if request.submission:
        return Receipt(request.submission, new=False)
    receipt = submit_result(actor, upload)
    request.submission = receipt.submission
    request.save()
    return receipt


def request_key(organiser: Organiser, key: str, data: bytes, options: str) -> RequestKey:
    """The key's row, which is not saved yet unless this is a retry. Only inside a change."""
    new = RequestKey(digest=digest(organiser.pk, key), sha256=hashlib.sha256(data).hexdigest(), options=options)
    found = RequestKey.objects.filter(digest=new.digest).first() or new
    if found.sha256 != new.sha256:
        raise Refusal(_("That idempotency key was used for another result."), code="key-reused")
    if found.options not in ("", options):
        raise Refusal("That idempotency key was first sent with other options. Use a new key.", code="key-reused")
    return found


def _came_earlier(actor: Actor, same: Submission, arrived_at: dt.datetime | None) -> None:
    """Moves a waiting version's arrival back, if staff enter the very same result as having come earlier by e-mail."""
    if arrived_at and same.status == Submission.Status.WAITING and received(actor, arrived_at) < same.sent_at:
        set_arrival(
            actor, same, arrived_at, f"Entered an earlier copy of version {same.version} of {same.event.described}"
        )


def same_result(assessment: Assessment) -> Submission | None:
    """The version in force, if this differs from it in nothing but the order of its rows."""
    event = assessment.event
    latest = event and in_force(event)
    if not latest:
        return None
    if latest.status == Submission.Status.POSTED:
        paid, ranking = awards_digest(paid_awards(latest.placings), latest.end_date), latest.ranking
    else:
        # If the rankings are the same, so are the checklist's questions. A new file or an answer may settle a doubt.
        case = case_of_version(assessment.case.records, whole_sources([latest])[latest.pk], latest)
        waiting = Assessment.of(case, assessment.checked)
        if _asked(waiting) != _asked(assessment) or set(on_record(assessment.questions)) - set(waiting.changes):
            return None
        paid, ranking = waiting.awards_digest, waiting.in_file
    same = paid == assessment.awards_digest and in_any_order(ranking) == in_any_order(assessment.in_file)
    return latest if same else None


def _asked(assessment: Assessment) -> set[Finding]:
    return {finding for question in assessment.open_questions for finding in question.findings}


def add_version(actor: Actor, event: Event, new: Version, arrived_at: dt.datetime | None = None) -> Submission:
    """Stores a waiting version, in place of any that was waiting. Only inside a change."""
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
    """Sets the state of an event's result, unless it is posted: that stays, whatever becomes of a correction."""
    if event.result != Event.Result.POSTED:
        event.result = result
    event.save()


def _close(actor: Actor, submission: Submission, status: Submission.Status, left: Event.Result, why: str) -> None:
    """Takes a version out of the queue unposted, and stores it as it now stands. Its event's result is `left` so."""
    check_waiting(submission)
    assessment = reassess(submission)
    show_waiting(submission, assessment)
    submission.own_seats.all().delete()
    store_seats(submission.event.organiser, {(submission.source_id, submission.pk): assessment.seats()})
    submission.status, submission.reason = status, why
    submission.decided_at, submission.decided_by = clock.now(), actor.name
    submission.save()
    _set_result(submission.event, left)
    what = f"{status.capitalize()} version {submission.version} of {submission.event.described}"
    log(actor, f"result.{status}", submission, what, why, why)
    follow_in_parts([submission.event_id], f"closed-{submission.pk}")  # the posted version may be out of date


@change
def withdraw_result(actor: Actor, submission: Submission, *, reason: str = "") -> None:
    if submission.prepared and not actor.may(Power.APPROVE):
        message = _("This correction follows a change of one of its parts, so only the secretary can turn it down.")
        raise Refusal(message, code="secretary-decides")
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
    """Puts a copy of a closed version back in the queue, for when the decision was a slip."""
    event = closed.event
    if closed.status not in REOPENED or not event.live or event.submissions.waiting().exists():
        raise Refusal("This version cannot be reopened: it is not closed, its event is off, or another is waiting.")
    event.decisions.in_force().filter(verb=Decision.Verb.WITHDRAW).update(lifted_at=clock.now())
    submission = add_version(
        actor, event, Version.of(reassess(closed), original=closed.original, file_name=closed.file_name)
    )
    log(actor, "result.reopened", submission, f"Reopened version {closed.version} of {event.described}", reason)
    follow_in_parts([event.pk], f"reopened-{submission.pk}")
    return submission


DRAFTS_LAST = dt.timedelta(days=2)


def start_draft(
    user: User,
    organiser: Organiser | None,
    file_name: str,
    data: bytes,
    event: Event | None = None,
    batch: UUID | None = None,
    arrived_at: dt.datetime | None = None,
) -> Draft:
    """Holds a file for the preview. A draft is scratch work, so the action log does not follow it."""
    named = {"file_name": clean(file_name)[-200:], "data": data, "created_at": clock.now(), "arrived_at": arrived_at}
    with writing():
        return Draft.objects.create(user=user, organiser=organiser, event=event, batch=batch, **named)


def examine_draft(draft: Draft) -> Upload:
    assert draft.organiser
    choices = Choices.unpack(draft.choices)
    if draft.whole and draft.event:
        return examine_whole(draft.event, choices, draft.arrived_at)
    data = bytes(draft.data)
    return examine(draft.organiser, draft.file_name, data, draft.event, choices, arrived_at=draft.arrived_at)


def choose(draft: Draft, choices: Choices) -> None:
    """Stores what was chosen, beside whatever someone else has chosen since the draft was read."""
    with one_at_a_time() if draft.whole else writing():
        row = Draft.objects.filter(pk=draft.pk, submission=None)
        for now in row.values_list("choices", flat=True):
            choices = choices.merged(Choices.unpack(draft.choices), Choices.unpack(now)) if draft.whole else choices
        draft.choices = choices.pack()
        row.update(choices=draft.choices, event=draft.event)


@change
def remember_columns(actor: Actor, upload: Upload, columns: dict[str, str]) -> None:
    organiser = upload.organiser
    organiser.mappings.update_or_create(headings_digest=headings_digest(upload.reading), defaults={"columns": columns})
    log(actor, "organiser.mapped", organiser, f"Said how to read a table with {len(upload.reading.headings)} columns")


def submit_draft(actor: Actor, draft: Draft, seen: str) -> Receipt:
    """Submits a previewed file. A second click gets the first one's result."""
    upload = None if draft.whole else examine_draft(draft)  # outside the lock, since reading a file can take long
    with one_at_a_time():
        current = Draft.objects.defer("data").filter(pk=draft.pk).first()
        if current is None:
            raise Refusal(_("This preview has expired. Please upload the file again."))
        if current.submission:
            return Receipt(current.submission, new=False)
        receipt = submit_result(actor, upload or examine_draft(current), seen)
        Draft.objects.filter(pk=draft.pk).update(submission=receipt.submission, data=b"", choices={})
        return receipt


@jobs.planner
def forget_old_drafts() -> None:
    old = Draft.objects.filter(created_at__lt=clock.now() - DRAFTS_LAST).exclude(whole=True, submission=None)
    if old.exists():
        old.delete()


def chosen_answers(
    questions: Iterable[ResultQuestion], answers: Mapping[str, str]
) -> list[tuple[ResultQuestion, Answer]]:
    """Each question with the answer that is named for it. Refuses whatever is no answer to one of these."""
    by_key, found = {asked.key: asked for asked in questions}, []
    for key, value in answers.items():
        if key not in by_key:
            message = f"This result does not ask {quoted(key)}, or no longer does. Please look at it again."
            raise Refusal(message, code="question-unknown")
        if not (answer := next((one for one in by_key[key].answers if one.value == value), None)):
            raise Refusal(f"{quoted(value)} is none of the answers to {quoted(key)}.", code="answer-unknown")
        found.append((by_key[key], answer))
    return found


def store_answers(
    actor: Actor, version: Submission, answers: Iterable[tuple[ResultQuestion, Answer]], by_secretary: bool
) -> None:
    """Stores the answers, each in place of any earlier one. Only inside a change."""
    event, new = version.event, {asked.key: of_answer(asked, answer.value) for asked, answer in answers}
    earlier = applying_to(version.source_id, event.decisions.in_force().filter(verb="answer").with_people())
    if event.submissions.posted().exclude(source=version.source_id).exists():  # which still rests on its own answers
        earlier = [one for one in earlier if one.made_on_id == version.source_id]
    event.decisions.filter(pk__in=[one.pk for one in earlier if answer_key(one) in new]).update(lifted_at=clock.now())
    store_decisions(
        actor, event.organiser, [(event.pk, version.source_id, one) for one in new.values()], by_secretary=by_secretary
    )


def _answer(actor: Actor, submission: Submission, answers: Mapping[str, str], by_secretary: bool) -> None:
    check_waiting(submission)
    assessment = reassess(submission)
    new = [
        (asked, answer) for asked, answer in chosen_answers(assessment.questions, answers) if asked.chosen is not answer
    ]
    if not by_secretary and any(asked.key in assessment.ruled for asked, _ in new):
        raise Refusal("That question is the secretary's to answer.", code="secretary-answers")
    store_answers(actor, submission, new, by_secretary)
    for asked, answer in new:
        what = f"Answered a question about version {submission.version} of {submission.event.described}"
        log(actor, "result.answered", submission, what, f"{asked.message} {answer.label}.")


@change
def answer_at_the_desk(actor: Actor, submission: Submission, *, answers: Mapping[str, str]) -> None:
    """Stores the secretary's answers, which can overrule the organiser's. The result still has to be approved."""
    _answer(actor, submission, answers, by_secretary=True)


@change
def answer_as_organiser(actor: Actor, submission: Submission, *, answers: Mapping[str, str]) -> Assessment:
    """Stores the organiser's answers, and returns the new assessment. A trusted organiser's result may then post."""
    _answer(actor, submission, answers, by_secretary=False)
    assessment = reassess(submission)
    post_if_trusted(submission, assessment)
    return assessment
