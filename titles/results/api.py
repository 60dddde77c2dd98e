"""The API for checking, submitting and following results, and their shapes in JSON."""

import datetime as dt
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, Literal

from django.db.models import Q
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import File, Form, Header, Router, Schema, Status, UploadedFile
from pydantic import BaseModel, Field

from registry.api.problems import FindingOut, answers
from registry.api.values import Boards, Day, Key, Page, PageNumber, Strict, Text, Time, page_of
from registry.core import bulk
from registry.core.refusal import Refusal
from registry.events.api import Why
from registry.formats.finishing import finished
from registry.intake.checklist import Assessment, reassess
from registry.intake.decisions import Choices, choices_in
from registry.intake.matching import known_events
from registry.intake.upload import Upload, examine
from registry.intake.waiting import show_waiting
from registry.models import Account, Event, Submission
from registry.models.events import event_key
from registry.models.players import shown
from registry.organisers.tokens import OrganiserToken, actor_of, organiser_for
from registry.scoring import limits
from registry.scoring.awards import left_out
from registry.scoring.members import account_key, member, with_stated_role
from registry.scoring.packing import digest
from registry.scoring.plan import Method, Plan
from registry.scoring.points import plain
from registry.scoring.ranking import Award, Entrant, Kind, Member, Placing, Ranking, Reading, Role, Stated, awards
from registry.scoring.text import clean
from titles.results import submitting


class PlayerIn(Strict):
    id: Text = ""
    name: Text = ""
    country: Text = ""
    role: Literal["player", "robot", "fill-in", "absent"] = Field(
        "player", description="Only a player earns. `absent` played no board. If sent, it beats a name such as GIB"
    )

    def member(self) -> Member:
        who = member(self.id, self.name, self.country)
        return with_stated_role(who, Role(self.role)) if "role" in self.model_fields_set else who


class EntrantIn(Strict):
    place: Annotated[int, Field(ge=1, le=10**6)] | None = Field(None, description="Tied entrants share a number")
    players: list[PlayerIn] = Field(max_length=limits.MEMBERS)
    field: Literal["", "NS", "EW"] = ""
    team: Text = ""
    score: Text = ""
    disqualified: bool = False

    def entrant(self, number: int) -> Entrant:
        chosen = tuple([player.member() for player in self.players])
        return Entrant(self.place, chosen, f"entrant {number}", self.field, self.team, self.score, self.disqualified)


class Facts(BaseModel):
    notified: Key | None = Field(None, description="Our id for the event. Without it, the result is matched to one")
    unnotified: bool = Field(False, description="It is none of the notified events")
    afresh: bool = Field(False, description="Do not carry over what was stated or mended in the last version")
    event: Text = Field("", description="The event's name")
    end_date: Day | None = None
    kind: Kind | None = None
    boards: Boards | None = None
    field_size: int | None = Field(None, ge=1, le=limits.ENTRANTS, description="If only part of the field is listed")


class FileOptions(Facts):
    encoding: Text = ""


class ResultIn(Facts, Strict):
    event_id: Text = Field("", description="Your own id for the event")
    start_time: Time | None = None
    entrants: list[EntrantIn] = Field(max_length=limits.ENTRANTS, fail_fast=True)

    def reading(self) -> Reading:
        entrants = tuple(entrant.entrant(number) for number, entrant in enumerate(self.entrants, 1))
        start = dt.time.fromisoformat(self.start_time) if self.start_time else None
        ranking = Ranking(entrants, self.event, self.event_id, self.end_date, start, self.kind, self.boards)
        return finished(Reading(ranking, format="JSON"))


# Not a `Schema`, which looks each field up in Python: a result can have very many.
class AwardOut(BaseModel):
    field: str
    place: int | None
    player_id: str
    name: str
    points: str = Field(description="An exact decimal")
    player: int | None = Field(None, description="The player number. Null until they have earned, or if hidden")


class AnswerOut(BaseModel):
    value: str
    label: str
    awards: list[AwardOut] | None = Field(description="The paid ones. Null if the result is then not to be posted")


class QuestionOut(BaseModel):
    key: str
    code: str
    message: str
    where: str
    answers: list[AnswerOut] = Field(description="The likelier first")
    answer: str | None = Field(description="The value that was chosen. While it is null, the result earns nothing")
    for_secretary: bool = Field(description="Only the secretary can answer it, or change its answer")


class LeftOutOut(Schema):
    who: str
    reason: str
    where: str


class AnswersIn(Strict):
    answers: dict[Text, Text] = Field(min_length=1, description="Each question's key, and the value of an answer")


class PlanOut(Schema):
    method: Method
    best: int | None = Field(description="With the method `best`: how many results count")
    stages: list[list[int]] = Field(description="The parts' ids in order of play, with those of one stage together")

    @staticmethod
    def resolve_best(plan: Plan) -> int | None:
        return plan.best or None


class StepOut(BaseModel):
    part: int = Field(description="Its id")
    place: int | None
    score: str
    counted: bool = Field(description="False if this score is not among a player's best")


class NamedOut(BaseModel):
    id: str
    name: str


class EntrantOut(BaseModel):
    field: str
    place: int | None
    team: str
    players: list[NamedOut]
    score: str
    way: list[StepOut] = Field(description="Through each part that it was in")


class CombinedOut(Schema):
    plan: PlanOut
    entrants: list[EntrantOut]


_COMBINED: Any = Field(None, description="How a result in parts came about. Null for any other")


class CheckOut(Schema):
    valid: bool = Field(description="False if a finding is an error")
    event: int | None = Field(description="Our id for the event that it was matched to")
    findings: list[FindingOut]
    questions: list[QuestionOut]
    awards: list[AwardOut]
    left_out: list[LeftOutOut]
    combined: CombinedOut | None = _COMBINED


class ResultOut(Schema):
    id: int
    event: int
    version: int
    status: Submission.Status
    reason: str
    late: bool
    unnotified: bool
    waits_because: str
    findings: list[FindingOut]
    questions: list[QuestionOut] = Field(description="While the status is `waiting`")
    awards: list[AwardOut] = Field(description="They count only while the status is `posted`")
    left_out: list[LeftOutOut]
    combined: CombinedOut | None = _COMBINED


class ListedResultOut(Schema):
    id: int
    event: int = Field(validation_alias="event_id")
    version: int
    status: Submission.Status
    reason: str
    end_date: dt.date
    sent_at: dt.datetime


def awards_out(found: Sequence[Award], organiser_id: int) -> list[dict[str, Any]]:
    keys, written, numbers = [account_key(award.member) for award in found], cache(plain), dict[str, int]()
    for some in bulk.chunks(keys):
        public = Account.objects.filter(shown("player__"), organiser=organiser_id, key__in=some)
        numbers.update(public.values_list("key", "player"))
    return [
        {
            "field": at.entrant.field,
            "place": at.place,
            "player_id": who.id,
            "name": who.name,
            "points": written(points),
            "player": numbers.get(key),
        }
        for (who, at, points), key in zip(found, keys, strict=True)
    ]


def combined_out(plan: Plan, placings: Sequence[Placing]) -> dict[str, Any]:
    order = plan.order
    entrants = [
        {
            "field": at.entrant.field,
            "place": at.place,
            "team": at.entrant.team,
            "players": [{"id": who.id, "name": who.name} for who in at.entrant.members],
            "score": at.entrant.score,
            "way": [step._asdict() | {"part": order[step.part - 1]} for step in at.entrant.way],
        }
        for at in placings
    ]
    return {"plan": plan, "entrants": entrants}


def questions_out(assessment: Assessment) -> list[dict[str, Any]]:
    return [
        {
            **{name: getattr(asked, name) for name in ("key", "code", "message", "where")},
            "answers": [
                {"value": value, "label": label, "awards": paid and awards_out(paid, assessment.organiser.pk)}
                for value, label, paid in asked.answers
            ],
            "answer": asked.chosen and asked.chosen.value,
            "for_secretary": asked.key in assessment.ruled,
        }
        for asked in assessment.questions
    ]


def result_out(submission: Submission, assessment: Assessment | None = None) -> dict[str, Any]:
    """A waiting result is given as things stand now: by the `assessment`, if the request has just made one."""
    questions = []
    if submission.status == Submission.Status.WAITING:
        assessment = assessment or reassess(submission)
        show_waiting(submission, assessment)
        questions = questions_out(assessment)
    worked_out = {
        "event": submission.event_id,
        "questions": questions,
        "awards": awards_out(awards(submission.placings), submission.event.organiser_id),
        "left_out": left_out(submission.ranking),
        "combined": submission.plan and combined_out(submission.plan, submission.placings),
    }
    return {name: getattr(submission, name) for name in ResultOut.model_fields.keys() - worked_out} | worked_out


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


def check_out(upload: Upload, plan: Plan | None = None) -> dict[str, Any]:
    valid = None if upload.errors else upload.assessment
    event = upload.event.pk if upload.event else None
    return {
        "valid": not upload.errors,
        "event": event,
        "findings": upload.findings,
        "questions": questions_out(valid) if valid else [],
        "awards": awards_out(awards(valid.scored.placings), upload.organiser.pk) if valid else [],
        "left_out": left_out(valid.in_file) if valid else [],
        "combined": combined_out(plan, valid.scored.placings) if valid and plan else None,
    }


def _submitted(request: HttpRequest, upload: Upload, key: str | None, options: str = "{}") -> Status[dict[str, Any]]:
    if key:
        submission, new, assessment = submitting.submit_with_key(actor_of(request), upload, key, digest(options))
    else:
        submission, new, assessment = submitting.submit_result(actor_of(request), upload)
    return Status(201 if new else 200, result_out(submission, assessment))


@router.post("/results/check", response=answers({200: CheckOut}))
def check_result(request: HttpRequest, result: ResultIn) -> dict[str, Any]:
    """See the awards and the findings. Nothing is kept."""
    return check_out(_from_json(request, result))


@router.post("/results/check-file", response=answers({200: CheckOut}))
def check_result_file(request: HttpRequest, file: File[UploadedFile], options: Form[FileOptions]) -> dict[str, Any]:
    """See the awards and the findings of a file, in any format that the site reads. Nothing is kept."""
    return check_out(_from_file(request, file, options))


@router.post("/results", response=SUBMITTED)
def submit_result(request: HttpRequest, result: ResultIn, key: Text | None = RetryKey) -> Status[dict[str, Any]]:
    """Submit a result. One that we already have is given back, with status 200, and never posted twice."""
    return _submitted(request, _from_json(request, result), key)


@router.post("/results/file", response=SUBMITTED)
def submit_result_file(
    request: HttpRequest, file: File[UploadedFile], options: Form[FileOptions], key: Text | None = RetryKey
) -> Status[dict[str, Any]]:
    """Submit a result as a file. The options supply or override what it says."""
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
    if submission.status != Submission.Status.WAITING and given.answers.items() <= on_record.items():
        return result_out(submission)  # a retry
    return result_out(submission, submitting.answer_as_organiser(actor_of(request), submission, answers=given.answers))


@router.post("/results/{id}/withdraw", response=answers({200: ResultOut}))
def withdraw_result(request: HttpRequest, id: Key, why: Why) -> dict[str, Any]:
    """Possible until the secretary has decided."""
    submission = _own(request, id)
    if submission.status != Submission.Status.WITHDRAWN:
        submitting.withdraw_result(actor_of(request), submission, reason=why.reason)
    return result_out(submission)
