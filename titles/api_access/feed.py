"""The API for an organiser's feed: the secretary's decisions, and each change of its players' standings."""

import datetime as dt
from collections import defaultdict
from typing import Any, Literal

from django.http import HttpRequest
from ninja import Query, Router, Schema
from pydantic import Field

from registry.api.problems import answers
from registry.core.refusal import Refusal
from registry.events.matching import with_ids
from registry.models import Account, Event, FeedItem, Installation, Submission
from registry.organisers.feed import LARGEST, cursor_of, item_at
from registry.organisers.tokens import OrganiserToken, organiser_for
from registry.scoring.points import two_decimals
from titles.rules.replay import Title

router = Router(auth=OrganiserToken(), tags=["Organisers: changes"])
AT_ONCE = 500
After: Any = Query(0, ge=0, le=LARGEST, description="From the last answer. Leave it out to begin")  # type: ignore[type-arg]


class ChangeOut(Schema):
    cursor: int
    at: dt.datetime
    kind: str = Field(description="Such as `event.approved`, `result.posted`, `request.granted` or `account.standing`")
    message: str = Field("", description="What the secretary told you")
    event: int | None = None
    event_id: str | None = Field(None, description="Your own id for the event")
    series: int | None = None
    result: int | None = None
    request: int | None = None
    claim: int | None = None
    account: int | None = Field(None, description="Our key for the account. It stays when your id changes")
    player_id: str | None = Field(None, description="Your id for the account, as it is today")
    player: int | None = Field(
        None, description="This and the next two are null for one who is hidden, erased or has not earned"
    )
    balance: str | None = Field(None, description="An exact decimal, even where it is too small to rank")
    title: Literal["", "WOTP", "WOBM", "WOBIM"] | None = None


class ChangesOut(Schema):
    items: list[ChangeOut]
    cursor: int = Field(description="Store it together with what you made of the items")
    more: bool


@router.get("/changes", response=answers({200: ChangesOut}), exclude_unset=True)
def list_changes(request: HttpRequest, cursor: int = After) -> dict[str, Any]:
    """What has happened after `cursor`, in order and without gaps."""
    organiser, installation = organiser_for(request), Installation.get()
    last = item_at(cursor, organiser, installation) if cursor else None
    if cursor and not last:
        raise Refusal("We never gave that cursor, or a backup has been restored. Begin again.", code="cursor-unknown")
    items = list(
        organiser.feed.filter(pk__gt=last.pk if last else 0).select_related("action").order_by("pk")[: AT_ONCE + 1]
    )
    shown = _described(items[:AT_ONCE], installation)
    return {"items": shown, "cursor": shown[-1]["cursor"] if shown else cursor, "more": len(items) > AT_ONCE}


def _described(items: list[FeedItem], installation: Installation) -> list[dict[str, Any]]:
    subjects: dict[str, set[int]] = defaultdict(set)
    for item in items:
        subjects[item.kind.partition(".")[0]].add(item.subject_id)
    results = Submission.objects.only("event", "reason").in_bulk(subjects["result"])
    events = Event.objects.filter(pk__in={*subjects["event"], *(one.event_id for one in results.values())})
    ids = dict(with_ids(events).values_list("pk", "own_id"))  # type: ignore[misc]
    accounts = Account.objects.select_related("player").in_bulk(subjects["account"])
    described = []
    for item in items:
        subject, pk = item.kind.partition(".")[0], item.subject_id
        change: dict[str, Any] = {
            "cursor": cursor_of(item, installation),
            "at": item.at,
            "kind": item.kind,
            subject: pk,
        }
        if subject == "account":
            change |= _standing(item, accounts[pk])
        elif subject != "claim":  # whose message is for the player
            posted = results[pk].reason if item.kind == "result.posted" else ""
            change["message"] = item.action.message if item.action else posted
        if subject in ("event", "result"):
            event = results[pk].event_id if subject == "result" else pk
            change |= {"event": event, "event_id": ids[event]}
        described.append(change)
    return described


def _standing(item: FeedItem, account: Account) -> dict[str, Any]:
    """The standing that a feed item tells of. It is blank for a player who is hidden now, even in an older item."""
    told = {"player": item.player, "balance": two_decimals(item.balance or 0), "title": Title(item.title or 0).letters}
    return {"player_id": account.player_ref} | (
        dict.fromkeys(told) if account.player.hidden or not item.player else told
    )
