"""A result as JSON, coming in and going out."""

import datetime as dt
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, Literal

from django.db.models import BooleanField
from django.db.models.expressions import RawSQL
from ninja import Schema
from pydantic import BaseModel, Field

from registry.api.problems import FindingOut
from registry.api.values import Boards, Day, Key, Strict, Text, Time
from registry.core import bulk
from registry.formats.finishing import finished
from registry.intake.checklist import Assessment, reassess
from registry.intake.waiting import show_waiting
from registry.models import Account, Submission
from registry.models.players import shown
from registry.scoring import limits
from registry.scoring.awards import left_out
from registry.scoring.members import account_key, member, with_stated_role
from registry.scoring.points import plain
from registry.scoring.ranking import Award, Entrant, Kind, Member, Ranking, Reading, Role, awards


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


class CheckOut(Schema):
    valid: bool = Field(description="False if a finding is an error")
    event: int | None = Field(description="Our id for the event that it was matched to")
    findings: list[FindingOut]
    questions: list[QuestionOut]
    awards: list[AwardOut]
    left_out: list[LeftOutOut]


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


class ListedResultOut(Schema):
    id: int
    event: int = Field(validation_alias="event_id")
    version: int
    status: Submission.Status
    reason: str
    end_date: dt.date
    sent_at: dt.datetime


def awards_out(found: Sequence[Award], organiser_id: int = 0) -> list[dict[str, Any]]:
    numbers = dict[str, int]()
    keys, written = [account_key(award.member) for award in found], cache(plain)
    if organiser_id and keys:
        listed = RawSQL(*bulk.among("registry_account.key", keys), output_field=BooleanField())
        own = Account.objects.filter(shown("player__"), listed, organiser=organiser_id)
        numbers.update(own.values_list("key", "player"))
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


def questions_out(assessment: Assessment | None) -> list[dict[str, Any]]:
    if assessment is None:
        return []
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


def result_out(submission: Submission) -> dict[str, Any]:
    assessment = reassess(submission) if submission.status == Submission.Status.WAITING else None
    if assessment:
        show_waiting(submission, assessment)
    worked_out = {
        "event": submission.event_id,
        "questions": questions_out(assessment),
        "awards": awards_out(awards(submission.placings), submission.event.organiser_id),
        "left_out": left_out(submission.ranking),
    }
    return {name: getattr(submission, name) for name in ResultOut.model_fields.keys() - worked_out} | worked_out
