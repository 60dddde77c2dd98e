"""The read-only API, open to anyone."""

import datetime as dt
from typing import Any, Literal

from django.http import Http404, HttpRequest
from ninja import Query, Router, Schema
from pydantic import Field

from registry.api.problems import answers
from registry.api.values import Day, Key, Page, PageNumber, Text, page_of
from registry.core.refusal import Refusal
from registry.scoring.findings import error
from titles.models import Standing
from titles.public import lists
from titles.public.forms import TitleFilterForm
from titles.public.open_data import FIELDS
from titles.public.players import public_player

router = Router(tags=["Open data"])


class StandingOut(Schema):
    rank: int | None = Field(description="Among all players. None while the balance is too small to rank")
    player: int
    name: str
    country: str
    balance: str = Field(description="An exact decimal; 0.00 while it is too small to rank")
    title: Literal["", "WOTP", "WOBM", "WOBIM"]
    title_since: dt.date | None = Field(description="The day on which the title was won, if that is known")
    title_held_by: dt.date | None = Field(description="If it is not: the day on which the title was taken over")


class Wanted(Schema):
    q: Text = Field("", description="Words of a name, a user name, or a player number")
    country: Text = Field("", description="A three-letter code, such as POL")
    organiser: Text = Field("", description="An organiser's code")
    title: Literal["", "WOTP", "WOBM", "WOBIM"] = ""
    year: Day | None = Field(None, description="A past year start, for the list as it stood on its eve")
    page: PageNumber = 1

    def filters(self) -> lists.Filters:
        form = TitleFilterForm({name: str(value or "") for name, value in dict(self).items()})
        if not form.is_valid():
            found = [
                error("field-invalid", " ".join(map(str, why)), f"query.{name}") for name, why in form.errors.items()
            ]
            raise Refusal("A filter is not one that we know.", found, code="request-invalid")
        return form.filters()


def _out(row: lists.PublicStanding) -> dict[str, Any]:
    values = {name: field(row) for name, field in FIELDS.items()}
    return values | {"balance": str(values["balance"])}


def _page(listing: lists.Listing, number: int) -> dict[str, Any]:
    page = page_of(listing, number)
    return page | {"items": [_out(row) for row in page["items"]]}


@router.get("/titles", response=answers({200: Page[StandingOut]}))
def list_titles(request: HttpRequest, wanted: Query[Wanted]) -> dict[str, Any]:
    """Title holders, under their highest title, in the order in which they won it."""
    return _page(lists.holders(wanted.filters()), wanted.page)


@router.get("/rankings", response=answers({200: Page[StandingOut]}))
def list_rankings(request: HttpRequest, wanted: Query[Wanted]) -> dict[str, Any]:
    """Everyone who has a rank, best first. A page is short by any players who are hidden."""
    return _page(lists.rankings(wanted.filters()), wanted.page)


@router.get("/players/{number}", response=answers({200: StandingOut}))
def get_player(request: HttpRequest, number: Key) -> dict[str, Any]:
    """The number of a player who was linked into another gives that other."""
    for row in lists.Listing(Standing.objects.filter(player=public_player(number)))[:1]:
        return _out(row)
    raise Http404
