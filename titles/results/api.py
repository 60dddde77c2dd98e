"""Checking, submitting and following results."""

from typing import Any

from django.db.models import Q
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import File, Form, Header, Router, Status, UploadedFile

from registry.api.problems import answers
from registry.api.values import Day, Key, Page, PageNumber, Text, page_of
from registry.core.refusal import Refusal
from registry.events.api import Why
from registry.intake.decisions import Choices, choices_in
from registry.intake.matching import known_events
from registry.intake.upload import Upload, examine
from registry.models import Event, Submission
from registry.models.events import event_key
from registry.organisers.api_auth import OrganiserToken, actor_of, organiser_for
from registry.scoring import limits
from registry.scoring.awards import left_out
from registry.scoring.packing import digest
from registry.scoring.ranking import Stated, awards
from registry.scoring.text import clean
from titles.results import submitting as results
from titles.results.answers import answer_as_organiser
from titles.results.api_shapes import (
    AnswersIn,
    CheckOut,
    Facts,
    FileOptions,
    ListedResultOut,
    ResultIn,
    ResultOut,
    awards_out,
    questions_out,
    result_out,
)

router = Router(auth=OrganiserToken(), tags=["Organisers: results"])

SUBMITTED = answers({200: ResultOut, 201: ResultOut})
RetryKey: Any = Header(  # type: ignore[type-arg]
    None,
    alias="Idempotency-Key",
    description="A retry with the same key gets the first answer's result. Another request with it gets 409",
)


def _event(request: HttpRequest, facts: Facts) -> Event | None:
    if facts.notified and facts.unnotified:
        raise Refusal("Give either `notified` or `unnotified`, not both.", code="request-invalid")
    return get_object_or_404(organiser_for(request).events, pk=facts.notified) if facts.notified else None


def _from_json(request: HttpRequest, result: ResultIn) -> Upload:
    event, reading = _event(request, result), result.reading()
    choices = Choices(
        Stated(end_date=result.end_date, field_size=result.field_size),
        unnotified=result.unnotified,
        afresh=result.afresh,
    )
    return examine(organiser_for(request), "result.json", request.body, event, choices, lambda data, hints: reading)


def _from_file(request: HttpRequest, file: UploadedFile, options: FileOptions) -> Upload:
    stated = Stated(options.event or None, options.end_date, options.kind, options.boards, options.field_size)
    choices = Choices(stated, options.encoding, unnotified=options.unnotified, afresh=options.afresh)
    data = file.read(limits.FILE_BYTES + 1)
    return examine(organiser_for(request), clean(file.name or ""), data, _event(request, options), choices)


def _checked(upload: Upload) -> dict[str, Any]:
    valid = None if upload.errors else upload.assessment
    event = upload.event.pk if upload.event else None
    return {
        "valid": not upload.errors,
        "event": event,
        "findings": upload.findings,
        "questions": questions_out(valid),
        "awards": awards_out(awards(valid.scored.placings), upload.organiser.pk) if valid else [],
        "left_out": left_out(valid.in_file) if valid else [],
    }


def _submitted(request: HttpRequest, upload: Upload, key: str | None, options: str = "{}") -> Status[dict[str, Any]]:
    if key:
        submission, new = results.submit_with_key(actor_of(request), upload, key, digest(options))
    else:
        submission, new = results.submit_result(actor_of(request), upload)
    return Status(201 if new else 200, result_out(submission))


@router.post("/results/check", response=answers({200: CheckOut}))
def check_result(request: HttpRequest, result: ResultIn) -> dict[str, Any]:
    """See the awards and the findings. Nothing is kept."""
    return _checked(_from_json(request, result))


@router.post("/results/check-file", response=answers({200: CheckOut}))
def check_result_file(request: HttpRequest, file: File[UploadedFile], options: Form[FileOptions]) -> dict[str, Any]:
    """The same, for a file in any format that the site reads."""
    return _checked(_from_file(request, file, options))


@router.post("/results", response=SUBMITTED)
def submit_result(request: HttpRequest, result: ResultIn, key: Text | None = RetryKey) -> Status[dict[str, Any]]:
    """Submit a result. One that we already have is given back, with status 200, and never posted twice."""
    return _submitted(request, _from_json(request, result), key)


@router.post("/results/file", response=SUBMITTED)
def submit_result_file(
    request: HttpRequest, file: File[UploadedFile], options: Form[FileOptions], key: Text | None = RetryKey
) -> Status[dict[str, Any]]:
    """The same, for a file. The options supply or override what it says."""
    return _submitted(request, _from_file(request, file, options), key, options.model_dump_json(exclude_defaults=True))


@router.get("/results", response=answers({200: Page[ListedResultOut]}))
def list_results(
    request: HttpRequest,
    status: Submission.Status | None = None,
    event: Key | None = None,
    event_id: Text | None = None,
    first_day: Day | None = None,
    last_day: Day | None = None,
    page: PageNumber = 1,
) -> dict[str, Any]:
    """Every version of your results, oldest first. `event_id` is your own id, and the days are end dates."""
    wanted: dict[str, Any] = {"status": status, "event": event, "end_date__gte": first_day, "end_date__lte": last_day}
    own = Submission.objects.light().filter(event__organiser=organiser_for(request)).order_by("pk")
    if event_id:
        key = event_key(event_id, "", None, None)
        own = own.filter(Q(event__key=key) | Q(event__in=known_events(organiser_for(request), [key]).values()))
    return page_of(own.filter(**{name: value for name, value in wanted.items() if value}), page)


def _own(request: HttpRequest, pk: int) -> Submission:
    return get_object_or_404(Submission, pk=pk, event__organiser=organiser_for(request))


@router.get("/results/{id}", response=answers({200: ResultOut}))
def get_result(request: HttpRequest, id: Key) -> dict[str, Any]:
    return result_out(_own(request, id))


@router.post("/results/{id}/answers", response=answers({200: ResultOut}))
def answer_questions(request: HttpRequest, id: Key, given: AnswersIn) -> dict[str, Any]:
    """Answer questions about a waiting result, or change an answer. Each holds for later versions too."""
    submission = _own(request, id)
    on_record = choices_in(submission.event.decisions.in_force().with_people()).answers
    if submission.status == Submission.Status.WAITING or given.answers.items() - on_record.items():  # else a retry
        answer_as_organiser(actor_of(request), submission, answers=given.answers)
    return result_out(submission)


@router.post("/results/{id}/withdraw", response=answers({200: ResultOut}))
def withdraw_result(request: HttpRequest, id: Key, why: Why) -> dict[str, Any]:
    """Possible until the secretary has decided."""
    submission = _own(request, id)
    if submission.status != Submission.Status.WITHDRAWN:
        results.withdraw_result(actor_of(request), submission, reason=why.reason)
    return result_out(submission)
