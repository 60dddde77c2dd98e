"""The API for an event in parts: its parts, the plan that combines them, and submitting the whole."""

import hashlib
from collections.abc import Callable
from functools import partial
from typing import Any

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import File, Form, Router, Schema, Status, UploadedFile
from pydantic import BaseModel, Field, model_validator

from registry.api.problems import FindingOut, answers
from registry.api.values import Boards, Day, Key, Name, Strict, Text
from registry.core.changes import one_at_a_time
from registry.core.refusal import Refusal
from registry.events.api import EventOut, own_events
from registry.formats.finishing import finished
from registry.intake.decisions import Choices
from registry.intake.parts import Whole, read_part
from registry.intake.upload import Upload
from registry.models import Event
from registry.organisers.tokens import OrganiserToken, actor_of, organiser_for
from registry.scoring import limits
from registry.scoring.packing import digest
from registry.scoring.plan import Method, Plan
from registry.scoring.ranking import Kind, Ranking, Reading, Stated
from registry.scoring.text import clean
from titles.results import parts
from titles.results.api import (
    SUBMITTED,
    AnswersIn,
    CheckOut,
    EntrantIn,
    PlanOut,
    RetryKey,
    check_out,
    result_out,
)
from titles.results.parts import Added
from titles.results.submitting import request_key


class UnnotifiedIn(Strict):
    name: Name
    end_date: Day
    kind: Kind = Field(description="A festival is `individual`")
    boards: Boards


class PartFacts(BaseModel):
    label: Text = Field("", description="Such as “Semi-final A”. A replaced part keeps its label without one")
    kind: Kind | None = None
    boards: Boards | None = Field(None, description="Of this part alone")


class PartFileOptions(PartFacts):
    encoding: Text = ""


class PartIn(PartFacts, Strict):
    entrants: list[EntrantIn] = Field(min_length=1, max_length=limits.ENTRANTS, fail_fast=True)


class PostedPartIn(Strict):
    event: Key = Field(description="Our id for another of your events, whose result is posted")


class PlanIn(Strict):
    method: Method
    best: int | None = Field(None, ge=1, le=9999, description="With the method `best`: how many results count")
    stages: list[list[Key]] | None = Field(
        None, description="Every part's id, in order of play, with those of one stage together. Ours, if left out"
    )

    @model_validator(mode="after")
    def _fits(self) -> "PlanIn":
        if (self.method is Method.BEST) != (self.best is not None):
            raise ValueError("`best` is needed with the method `best`, and goes with no other")
        return self


class WholeIn(Strict):
    afresh: bool = Field(False, description="Do not carry over what was stated or mended in the last version")


class Nothing(Strict):
    """Send `{}`."""


class PartOut(Schema):
    id: int = Field(description="Within its event. It stays when the part is replaced")
    label: str
    posted_event: int | None = Field(description="If it is a posted result: our id for that event")
    kind: Kind | None
    boards: int | None
    entrants: int


class OptionOut(Schema):
    value: str
    label: str


class PlanQuestionOut(Schema):
    key: str
    message: str
    answers: list[OptionOut] = Field(description="The first is used until one is chosen")
    answer: str | None = Field(description="While it is null, the whole can be submitted but earns nothing")


class PartsOut(Schema):
    event: int
    parts: list[PartOut] = Field(description="In order of play")
    plan: PlanOut | None = Field(description="Null while there are no parts")
    proposed_because: str = Field(description="Why we propose this plan. Empty once it is set")
    questions: list[PlanQuestionOut]
    findings: list[FindingOut] = Field(description="Of reading and combining the parts. A check gives the rest")
    unsent: bool = Field(description="The parts or the plan differ from the version that waits or is posted")


class AddedOut(PartsOut):
    part: int = Field(description="The id of the part that was sent")


def parts_out(event: Event) -> dict[str, Any]:
    whole = Whole(event)
    if not whole.parts:
        empty: dict[str, Any] = {"parts": [], "questions": [], "findings": []}
        return {"event": event.pk, "plan": None, "proposed_because": "", "unsent": False, **empty}
    return {
        "event": event.pk,
        "parts": [
            {
                "id": part.key,
                "label": part.label,
                "posted_event": part.result.event_id if part.result else None,
                "kind": part.facts.kind,
                "boards": part.facts.boards,
                "entrants": part.entrants,
            }
            for part in whole.parts
        ],
        "plan": whole.plan,
        "proposed_because": whole.reason,
        "questions": [
            {
                "key": asked.key,
                "message": asked.message,
                "answers": [{"value": value, "label": label} for value, label in asked.options],
                "answer": asked.answer,
            }
            for asked in whole.combined.questions
        ],
        "findings": list(whole.combined.findings),
        "unsent": whole.unsent,
    }


router = Router(auth=OrganiserToken(), tags=["Organisers: events in parts"])

ADDED, LISTED = answers({200: AddedOut, 201: AddedOut}), answers({200: PartsOut})


def _own(request: HttpRequest, pk: int) -> Event:
    return get_object_or_404(organiser_for(request).events, pk=pk)


def _from_json(request: HttpRequest, event: Event, sent: PartIn) -> Upload:
    entrants = tuple(entrant.entrant(number) for number, entrant in enumerate(sent.entrants, 1))
    reading = finished(Reading(Ranking(entrants, kind=sent.kind, boards=sent.boards), format="JSON"))
    return read_part(event, "part.json", request.body, reader=lambda data, hints: reading)


def _from_file(event: Event, file: UploadedFile, options: PartFileOptions) -> Upload:
    choices = Choices(Stated(kind=options.kind, boards=options.boards), options.encoding)
    return read_part(event, clean(file.name or ""), file.read(limits.FILE_BYTES + 1), choices)


def _once(
    request: HttpRequest, event: Event, key: str | None, data: bytes, options: BaseModel, store: Callable[[], Added]
) -> Status[dict[str, Any]]:
    """Stores a part and answers with the event's parts. A retry under an idempotency `key` stores nothing."""
    with one_at_a_time():
        row = request_key(event.organiser, key, data, digest(request.path, options.model_dump_json())) if key else None
        added = Added(row.part, new=False) if row and row.part else store()
        if row and not row.pk:
            row.part = added.part
            row.save()
    event.refresh_from_db()
    return Status(201 if added.new else 200, parts_out(event) | {"part": added.part.key})


def _add(request: HttpRequest, event: Event, upload: Upload, label: str) -> Added:
    """Refuses what may be a late retry, which would count a replaced part beside its replacement."""
    same = event.parts.filter(original__sha256=hashlib.sha256(upload.data).hexdigest())
    if not same.live().exists() and (now := event.parts.live().filter(key__in=same.values("key")).first()):
        message = f"That was part {now.key}, which has since been replaced. To go back to it, replace that part again."
        raise Refusal(message, code="part-replaced")
    return parts.add_part(actor_of(request), event, upload, label)


def _replace(request: HttpRequest, event: Event, part: int, upload: Upload, label: str) -> Added:
    return parts.replace_part(actor_of(request), get_object_or_404(event.parts.live(), key=part), upload, label)


@router.post("/unnotified-events", response=answers({200: EventOut}))
def name_unnotified_event(request: HttpRequest, event: UnnotifiedIn) -> Event:
    """Gives an id to an event that was not notified, so that it can take parts. Sent again, it gives the same one."""
    found = parts.event_for_parts(actor_of(request), organiser_for(request), **event.model_dump())
    return own_events(request).get(pk=found.pk)


@router.get("/events/{id}/parts", response=LISTED)
def list_parts(request: HttpRequest, id: Key) -> dict[str, Any]:
    """The event's parts, the plan that we propose or you have set, and its questions."""
    return parts_out(_own(request, id))


@router.post("/events/{id}/parts", response=ADDED)
def add_part(request: HttpRequest, id: Key, sent: PartIn, key: Text | None = RetryKey) -> Status[dict[str, Any]]:
    """Add a part. One that the event already has is given back, with status 200."""
    event = _own(request, id)
    upload = _from_json(request, event, sent)
    return _once(request, event, key, upload.data, Nothing(), lambda: _add(request, event, upload, sent.label))


@router.post("/events/{id}/parts/file", response=ADDED)
def add_part_file(
    request: HttpRequest, id: Key, file: File[UploadedFile], options: Form[PartFileOptions], key: Text | None = RetryKey
) -> Status[dict[str, Any]]:
    """Add a part as a file, in any format that the site reads."""
    event = _own(request, id)
    upload = _from_file(event, file, options)
    return _once(request, event, key, upload.data, options, lambda: _add(request, event, upload, options.label))


@router.post("/events/{id}/parts/posted", response=ADDED)
def add_posted_part(
    request: HttpRequest, id: Key, posted: PostedPartIn, key: Text | None = RetryKey
) -> Status[dict[str, Any]]:
    """Take another event's posted result as a part. The part follows that result's corrections."""
    event, other = _own(request, id), _own(request, posted.event)
    return _once(request, event, key, b"", posted, lambda: parts.add_result(actor_of(request), event, other))


@router.post("/events/{id}/parts/{part}/replace", response=ADDED)
def replace_part(
    request: HttpRequest, id: Key, part: Key, sent: PartIn, key: Text | None = RetryKey
) -> Status[dict[str, Any]]:
    """Replace a part. It counts once the whole is submitted again."""
    event = _own(request, id)
    upload = _from_json(request, event, sent)
    store = partial(_replace, request, event, part, upload, sent.label)
    return _once(request, event, key, upload.data, Nothing(), store)


@router.post("/events/{id}/parts/{part}/replace-file", response=ADDED)
def replace_part_file(
    request: HttpRequest,
    id: Key,
    part: Key,
    file: File[UploadedFile],
    options: Form[PartFileOptions],
    key: Text | None = RetryKey,
) -> Status[dict[str, Any]]:
    """Replace a part by a file. It counts once the whole is submitted again."""
    event = _own(request, id)
    upload = _from_file(event, file, options)
    store = partial(_replace, request, event, part, upload, options.label)
    return _once(request, event, key, upload.data, options, store)


@router.post("/events/{id}/parts/{part}/remove", response=LISTED)
def remove_part(request: HttpRequest, id: Key, part: Key, body: Nothing) -> dict[str, Any]:
    """Remove a part. Versions that were made with it keep it."""
    event = _own(request, id)
    removed = event.parts.filter(key=part).last()  # if this is a retry
    if not (found := event.parts.live().filter(key=part).first() or removed):
        raise Http404
    parts.remove_part(actor_of(request), found)
    return parts_out(_own(request, id))


@router.post("/events/{id}/plan", response=LISTED)
def set_plan(request: HttpRequest, id: Key, plan: PlanIn) -> dict[str, Any]:
    """Say how the parts are combined. Answers that were given stay."""
    event = _own(request, id)
    if not event.parts.live().exists():
        raise Refusal("Add a part before you set the plan.", code="plan-invalid")
    if plan.stages is None:
        chosen = Whole(event).proposal(plan.method, plan.best or 0).plan
    else:
        chosen = Plan(plan.method, tuple(map(tuple, plan.stages)), plan.best or 0)
    parts.set_plan(actor_of(request), event, chosen)
    return parts_out(_own(request, id))


@router.post("/events/{id}/plan/answers", response=LISTED)
def answer_plan_questions(request: HttpRequest, id: Key, given: AnswersIn) -> dict[str, Any]:
    """Answer questions about combining, or change an answer. It counts once the whole is submitted."""
    parts.answer_parts(actor_of(request), _own(request, id), given.answers)
    return parts_out(_own(request, id))


@router.post("/events/{id}/check", response=answers({200: CheckOut}))
def check_parts(request: HttpRequest, id: Key, whole: WholeIn) -> dict[str, Any]:
    """See the combined ranking, its awards and its findings. Nothing is kept."""
    found = Whole(_own(request, id))
    return check_out(found.upload(Choices(afresh=whole.afresh)), found.plan)


@router.post("/events/{id}/submit", response=SUBMITTED)
def submit_parts(request: HttpRequest, id: Key, whole: WholeIn, key: Text | None = RetryKey) -> Status[dict[str, Any]]:
    """Submit the whole, once its plan is set. A result that we already have is given back, with status 200."""
    event = _own(request, id)
    if event.plan is None and event.parts.live().count() > 1:  # a program may never have looked at our proposal
        raise Refusal("Set the plan first, which says how the parts are combined.", code="plan-not-set")
    submission, new, assessment = parts.submit_parts(actor_of(request), event, Choices(afresh=whole.afresh), key=key)
    return Status(201 if new else 200, result_out(submission, assessment))
