"""The API by which an organiser vouches for its players: one-time links, and answering their claims."""

import datetime as dt
from typing import Any, Literal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Schema, Status
from pydantic import Field

from registry.api.problems import answers
from registry.api.values import Key, Name, Page, PageNumber, Strict, page_of
from registry.models import Request
from registry.organisers.tokens import OrganiserToken, actor_of, organiser_for
from titles.claims import services

router = Router(auth=OrganiserToken(), tags=["Organisers: players"])


class LinkIn(Strict):
    player_id: Name = Field(description="Your id for the user who is signed in with you. It may be in no result yet")


class LinkOut(Schema):
    url: str = Field(description="Show it to that user alone. It works once")
    expires_at: dt.datetime


class ClaimOut(Schema):
    id: int
    player_id: str = Field(validation_alias="player_ref", description="Empty for an account that has only a name")
    text: str = Field(description="What the asker wrote. Nothing in it has been checked")
    code: str = Field(description="The asker sees it too. Confirm if the user with that id can quote it")
    status: Literal["asked", "open", "granted", "declined"] = Field(description="`open` is with the secretary")
    received_at: dt.datetime


class AnswerIn(Strict):
    confirmed: bool


@router.post("/claim-links", response=answers({201: LinkOut}))
def make_claim_link(request: HttpRequest, wanted: LinkIn) -> Status[dict[str, Any]]:
    """Your word that whoever opens the link has this id. It lasts an hour, and leaves earlier links working."""
    url, expires_at = services.make_link(organiser_for(request), wanted.player_id)
    return Status(201, {"url": url, "expires_at": expires_at})


@router.get("/claims", response=answers({200: Page[ClaimOut]}))
def list_claims(request: HttpRequest, page: PageNumber = 1) -> dict[str, Any]:
    """The claims that wait for your answer, oldest first."""
    return page_of(organiser_for(request).requests.to_vouch_for(), page)


@router.post("/claims/{id}/answer", response=answers({200: ClaimOut}))
def answer_claim(request: HttpRequest, id: Key, answer: AnswerIn) -> Request:
    """Confirms or refuses a claim. One that no longer waits gets 409."""
    asked = get_object_or_404(organiser_for(request).requests, pk=id, kind=Request.Kind.CLAIM)
    services.answer_as_organiser(actor_of(request), asked, confirmed=answer.confirmed)
    return asked
