"""The values that requests are made of."""

import datetime as dt
from typing import Annotated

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
    if not dates.EARLIEST.year <= day.year < dates.LATEST.year:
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
