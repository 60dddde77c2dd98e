"""The API through which an organiser sends its requests. The answers come in its feed."""

from typing import Literal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from pydantic import Field

from registry.api.problems import answers
from registry.api.values import Key, Reason, Strict, Text
from registry.models import Request, Submission
from registry.models.requests import FROM_PLAYER
from registry.organisers.tokens import OrganiserToken, actor_of, organiser_for
from titles.inbox.services import send_request
from titles.rosters.api import RequestOut

router = Router(auth=OrganiserToken(), tags=["Organisers: players"])


class RequestIn(Strict):
    kind: Literal["hide", "erase", "withdraw"]
    player_id: Text = Field("", description="Your id for the player to hide or erase")
    result: Key | None = Field(None, description="Our id for the posted result to withdraw")
    reason: Reason = Field(min_length=1)


@router.post("/requests", response=answers({200: RequestOut, 201: RequestOut}))
def make_request(request: HttpRequest, asked: RequestIn) -> Status[Request]:
    """The answer comes in the feed. One that is waiting already is given back, with status 200."""
    actor, organiser = actor_of(request), organiser_for(request)
    result = get_object_or_404(Submission, pk=asked.result, event__organiser=organiser) if asked.result else None
    found, new = send_request(
        actor, organiser, kind=asked.kind, player_ref=asked.player_id, submission=result, reason=asked.reason
    )
    return Status(201 if new else 200, found)


@router.get("/requests/{id}", response=answers({200: RequestOut}))
def get_request(request: HttpRequest, id: Key) -> Request:
    return get_object_or_404(organiser_for(request).requests.exclude(FROM_PLAYER), pk=id)
