"""The API for an organiser's own players, by its own ids: looking up their standings, and sending its roster."""

import datetime as dt
from typing import Any, Literal

from django.conf import settings
from django.http import HttpRequest
from ninja import File, Router, Schema, UploadedFile
from pydantic import Field

from registry.api.problems import FindingOut, answers
from registry.api.values import Name, Strict, Text
from registry.models import Account
from registry.models.players import shown
from registry.organisers.tokens import OrganiserToken, actor_of, organiser_for
from registry.scoring import limits
from registry.scoring.members import typed_key
from registry.scoring.points import two_decimals
from titles.models import Standing
from titles.rosters.reader import MOST_ROWS, RosterLine
from titles.rosters.services import TakenRoster, take_roster, take_roster_file
from titles.rules.outlook import outlook
from titles.standings.ranks import Ranks, overall_ranks
from titles.standings.schemes import Schemes

router = Router(auth=OrganiserToken(), tags=["Organisers: players"])
Letters = Literal["", "WOTP", "WOBM", "WOBIM"]


class Ids(Strict):
    ids: list[Text] = Field(max_length=500)


class AccountOut(Schema):
    id: str = Field(description="As you sent it")
    player: int | None = Field(None, description="Null, like the rest, for one who has never earned or is hidden")
    name: str | None = None
    balance: str | None = Field(None, description="An exact decimal, even where it is too small to rank")
    rank: int | None = None
    title: Letters | None = None
    next_title: Letters | None = None
    to_next_title: str | None = Field(None, description="The points that are still needed")
    to_keep_wotp: str | None = Field(
        None, description="Needed before the next year start. Null unless the title is WOTP"
    )
    statement: str | None = Field(None, description="The address of the public statement")


class AccountsOut(Schema):
    items: list[AccountOut]


@router.post("/accounts/lookup", response=answers({200: AccountsOut}))
def look_up_accounts(request: HttpRequest, wanted: Ids) -> dict[str, Any]:
    """Up to 500 of your own ids. It changes nothing."""
    own = organiser_for(request).accounts.filter(shown("player__"), key__in=list(map(typed_key, wanted.ids)))
    found, ranks = {account.key: account for account in own.select_related("player__standing")}, overall_ranks()
    schemes = Schemes()
    return {"items": [{"id": text} | _standing(found.get(typed_key(text)), ranks, schemes) for text in wanted.ids]}


def _standing(account: Account | None, ranks: Ranks, schemes: Schemes) -> dict[str, Any]:
    if account is None:
        return {}
    player = account.player
    standing = player.standing if player.has_earned else Standing(balance=0, title=0)
    told = {"player": player.pk, "name": player.name, "statement": settings.SITE_URL + player.get_absolute_url()}
    told |= {"balance": two_decimals(standing.balance), "title": standing.held.letters}
    if player.died_on:
        return told
    coming = outlook(standing.balance, standing.held, schemes.this_year, schemes.next_year)
    return told | {
        "rank": ranks.rank(standing.balance),
        "next_title": coming.next_title and coming.next_title.letters,
        "to_next_title": coming.next_title and two_decimals(coming.to_next_title),
        "to_keep_wotp": None if coming.to_keep_wotp is None else two_decimals(coming.to_keep_wotp),
    }


class RosterRow(Strict):
    id: Name
    name: Text = ""
    country: Text = ""
    old_id: Text = Field("", description="The id that this player had until now")


class RosterIn(Strict):
    players: list[RosterRow] = Field(max_length=MOST_ROWS, fail_fast=True)


class RequestOut(Schema):
    id: int
    kind: Literal["hide", "erase", "withdraw", "rename", "link"]
    player_id: str = Field(validation_alias="player_ref")
    result: int | None = Field(validation_alias="submission_id")
    status: Literal["open", "granted", "declined", "replaced"]
    answer: str
    received_at: dt.datetime


class RosterOut(Schema):
    players: int
    changes: int = Field(description="To those who have earned. The others are kept for when they do")
    requests: list[RequestOut] = Field(description="What is for the secretary to decide")
    findings: list[FindingOut]


def _taken(taken: TakenRoster) -> dict[str, Any]:
    return {"players": taken.rows, "changes": len(taken.changes), "requests": taken.waiting, "findings": taken.findings}


@router.post("/roster", response=answers({200: RosterOut}))
def send_roster(request: HttpRequest, roster: RosterIn) -> dict[str, Any]:
    """Names and countries for past and future results, and changed ids. Sending it again changes nothing more."""
    rows = [RosterLine(f"player {number}", **dict(player)) for number, player in enumerate(roster.players, 1)]
    return _taken(take_roster(actor_of(request), organiser_for(request), rows))


@router.post("/roster/file", response=answers({200: RosterOut}))
def send_roster_file(request: HttpRequest, file: File[UploadedFile]) -> dict[str, Any]:
    """The same, for a table in any format that the site reads."""
    return _taken(take_roster_file(actor_of(request), organiser_for(request), data=file.read(limits.FILE_BYTES + 1)))
