"""Notifying, moving and cancelling events and series."""

import datetime as dt
from typing import Annotated, Any, Literal, get_args

from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Schema, Status
from pydantic import Field

from registry.api.problems import answers
from registry.api.values import (
    Boards,
    Day,
    Key,
    Moment,
    Name,
    Page,
    PageNumber,
    Points,
    Reason,
    Strict,
    Text,
    Time,
    page_of,
)
from registry.core.changes import one_at_a_time
from registry.events import descriptions, series, services
from registry.events.matching import with_ids
from registry.models import Event, NamedTable, Organiser, Series, Submission
from registry.organisers.tokens import OrganiserToken, actor_of, organiser_for
from registry.scoring import points
from registry.scoring.ranking import Kind

router = Router(auth=OrganiserToken(), tags=["Organisers: events"])

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS = get_args(Weekday)
# Not the enum itself: its name, "Status", would clash with a result's in the schema.
EventStatus = Annotated[str, Field(json_schema_extra={"enum": [*Event.Status.values]})]


class Described(Strict):
    description: str = Field("", max_length=descriptions.LONGEST_DESCRIPTION, description="Plain text, for the public")
    entry_url: str = Field("", max_length=descriptions.LONGEST_URL, description="Where players enter: http or https")

    def change(self, request: HttpRequest, notified: Event | Series) -> None:
        """Changes the fields that were sent."""
        with one_at_a_time():
            notified.refresh_from_db(fields=["description", "entry_url"])
            stored = {"description": notified.description, "entry_url": notified.entry_url}
            descriptions.describe(actor_of(request), notified, **stored | self.model_dump(exclude_unset=True))


class Notified(Described):
    name: Name
    kind: Kind
    boards: Boards
    special_table: list[Points] | None = Field(
        None, max_length=services.MOST_PLACES, description="From first place down"
    )
    table_id: Key | None = Field(None, description="A named table from `GET /tables`, in place of `special_table`")

    def arguments(self) -> dict[str, Any]:
        table = [points.parse(award) for award in self.special_table or ()]
        named = None if self.table_id is None else NamedTable.objects.filter(pk=self.table_id).first()
        if self.table_id is not None and named is None:
            raise services.TableNotAllowed
        given = {name: value for name, value in self if name != "table_id"}
        return given | {"kind": self.kind.value, "special_table": table or None, "named_table": named}


class Times(Strict):
    starts_at: Moment = Field(description="Without an offset, in the organiser's time zone")
    ends_at: Moment

    def times(self, organiser: Organiser) -> dict[str, dt.datetime]:
        given = {"starts_at": self.starts_at, "ends_at": self.ends_at}
        return {name: at.replace(tzinfo=at.tzinfo or organiser.zone).astimezone(dt.UTC) for name, at in given.items()}


class EventIn(Notified, Times):
    event_id: Text = Field("", description="Your own id for it")


class Why(Strict):
    reason: Reason = ""


class MoveIn(Times, Why):
    pass


class SeriesIn(Notified):
    weekdays: list[Weekday] = Field(list(WEEKDAYS), min_length=1, max_length=7)
    times: list[Time] = Field(min_length=1, max_length=288)
    minutes: int = Field(ge=1, le=series.MOST_MINUTES, description="How long each event lasts")
    first_day: Day
    last_day: Day


class EventOut(Schema):
    id: int
    name: str
    event_id: str = Field(description="Your own id for it, from its notification or else from its result")
    series_id: int | None
    description: str = Field(description="Its own. While it is empty, the public sees that of its series")
    entry_url: str = Field(description="Its own, likewise")
    kind: Kind
    boards: int
    table_name: str = Field(description="Empty unless it has a named table")
    starts_at: dt.datetime | None
    ends_at: dt.datetime | None
    end_date: dt.date
    deadline: dt.datetime = Field(description="The first moment at which a result is late")
    status: EventStatus
    reason: str
    result: Event.Result
    new_starts_at: dt.datetime | None = Field(description="Set while a move waits for the secretary")
    result_ids: list[int] = Field(description="Each version of its result, oldest first")

    @staticmethod
    def resolve_event_id(event: Any) -> str:
        return str(event.own_id)

    @staticmethod
    def resolve_reason(event: Event) -> str:
        return event.reason_in_full

    @staticmethod
    def resolve_result_ids(event: Event) -> list[int]:
        return sorted(version.pk for version in event.submissions.all())


class SeriesOut(Schema):
    id: int
    name: str
    description: str
    entry_url: str
    status: EventStatus
    reason: str
    first_day: dt.date
    last_day: dt.date
    event_count: int
    table_name: str = Field(description="Empty unless it has a named table")

    @staticmethod
    def resolve_event_count(found: Series) -> int:
        return found.events.count()


class TableOut(Schema):
    id: int
    name: str
    points: list[str] = Field(description="From first place down")
    smallest_field: int = Field(description="In entrants. A smaller field is paid by the standard table")

    @staticmethod
    def resolve_points(table: NamedTable) -> list[str]:
        return [points.two_decimals(award) for award in table.places]


def own_events(request: HttpRequest) -> QuerySet[Event]:
    versions: Any = Prefetch("submissions", Submission.objects.only("event"))
    return with_ids(organiser_for(request).events.prefetch_related(versions))


@router.post("/events", response=answers({200: EventOut, 201: EventOut}))
def notify_event(request: HttpRequest, event: EventIn) -> Status[Event]:
    """Notify an event. Sending the same one again gives it back, with status 200."""
    organiser = organiser_for(request)
    arguments: dict[str, Any] = event.arguments() | event.times(organiser)
    found, new = services.notify_event_once(actor_of(request), organiser, **arguments)
    return Status(201 if new else 200, own_events(request).get(pk=found.pk))


@router.get("/events", response=answers({200: Page[EventOut]}))
def list_events(
    request: HttpRequest, day: Day | None = None, series: Key | None = None, page: PageNumber = 1
) -> dict[str, Any]:
    """Your events, by end date. `day` is an end date."""
    wanted = {name: value for name, value in (("end_date", day), ("series", series)) if value}
    return page_of(own_events(request).filter(**wanted).order_by("end_date", "start_time", "pk"), page)


@router.get("/events/{id}", response=answers({200: EventOut}))
def get_event(request: HttpRequest, id: Key) -> Event:
    return get_object_or_404(own_events(request), pk=id)


@router.post("/events/{id}/move", response=answers({200: EventOut}))
def move_event(request: HttpRequest, id: Key, move: MoveIn) -> Event:
    """Once the event has started, the move needs a reason, and waits for the secretary."""
    event = get_object_or_404(own_events(request), pk=id)
    services.move_event(actor_of(request), event, reason=move.reason, **move.times(event.organiser))
    return event


@router.post("/events/{id}/describe", response=answers({200: EventOut}))
def describe_event(request: HttpRequest, id: Key, described: Described) -> Event:
    """Change the description or the link, with no new approval. One that is left out stays, and an empty one goes."""
    described.change(request, get_object_or_404(organiser_for(request).events, pk=id))
    return own_events(request).get(pk=id)


@router.post("/events/{id}/cancel", response=answers({200: EventOut}))
def cancel_event(request: HttpRequest, id: Key, why: Why) -> Event:
    event = get_object_or_404(own_events(request), pk=id)
    if event.status != Event.Status.CANCELLED:
        services.cancel_event(actor_of(request), event, reason=why.reason)
    return event


@router.post("/series", response=answers({200: SeriesOut, 201: SeriesOut}))
def notify_series(request: HttpRequest, notified: SeriesIn) -> Status[Series]:
    """Notify recurring events, at local times. Sending the same series again gives it back, with status 200."""
    arguments = notified.arguments() | {
        "weekdays": [WEEKDAYS.index(day) for day in notified.weekdays],
        "times": [dt.time.fromisoformat(time) for time in notified.times],
    }
    found, new = series.notify_series_once(actor_of(request), organiser_for(request), **arguments)
    return Status(201 if new else 200, found)


@router.get("/series/{id}", response=answers({200: SeriesOut}))
def get_series(request: HttpRequest, id: Key) -> Series:
    return get_object_or_404(organiser_for(request).series, pk=id)


@router.post("/series/{id}/describe", response=answers({200: SeriesOut}))
def describe_series(request: HttpRequest, id: Key, described: Described) -> Series:
    """The same for a series. Its events show these, unless they have their own."""
    described.change(request, get_object_or_404(organiser_for(request).series, pk=id))
    return organiser_for(request).series.get(pk=id)


@router.get("/tables", response=answers({200: Page[TableOut]}))
def list_tables(request: HttpRequest, page: PageNumber = 1) -> dict[str, Any]:
    """The named tables that the secretary has allowed you."""
    return page_of(organiser_for(request).named_tables.order_by("name"), page)
