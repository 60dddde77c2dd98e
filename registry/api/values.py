"""The values that requests are made of, and the pages in which lists are answered."""

import datetime as dt
from typing import Annotated, Any, Generic, TypeVar

from ninja import Schema
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from registry.scoring import dates, limits, points
from registry.scoring.text import clean


class Strict(BaseModel):
    """A misspelt field is an error, never something that we silently leave out."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


def _not_empty(text: str) -> str:
    if not text:
        raise ValueError("it must not be empty")
    return text


def _in_range(day: dt.date) -> dt.date:
    if not dates.has_likely_year(day):
        raise ValueError("please check the year")
    return day


def _points(text: str) -> str:
    if points.parse(text) is None:
        raise ValueError("points are a number with at most two decimals")
    return text


Text = Annotated[str, StringConstraints(max_length=limits.TEXT_LENGTH), AfterValidator(clean)]
Name = Annotated[Text, AfterValidator(_not_empty), Field(json_schema_extra={"minLength": 1})]
Reason = Annotated[str, StringConstraints(max_length=2000), AfterValidator(clean)]
Boards = Annotated[int, Field(ge=1, le=limits.BOARDS)]
Key = Annotated[int, Field(ge=1, le=10**15)]
Day = Annotated[dt.date, AfterValidator(_in_range)]
Moment = Annotated[dt.datetime, AfterValidator(_in_range)]
Points = Annotated[str, StringConstraints(max_length=12), AfterValidator(_points)]
Time = Annotated[str, Field(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$", examples=["19:30"])]


T = TypeVar("T")


PER_PAGE = 100


PageNumber = Annotated[int, Field(ge=1, le=10**9)]


class Page(Schema, Generic[T]):
    count: int
    page: int
    pages: int
    items: list[T]


def page_of(rows: Any, page: int) -> dict[str, Any]:
    """One page of `rows`, which is a queryset or anything else with a length that can be sliced."""
    count = rows.count() if hasattr(rows, "query") else len(rows)
    items = list(rows[(page - 1) * PER_PAGE : page * PER_PAGE]) if (page - 1) * PER_PAGE < count else []
    return {"count": count, "page": page, "pages": max(1, -(-count // PER_PAGE)), "items": items}
