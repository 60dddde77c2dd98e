"""The desk's pages for events and series. `titles.results.desk_events` adds the acts that can post or change points."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from django import forms
from django.db import models
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.html import format_html

from registry.accounts import search
from registry.desk.acts import (
    Act,
    ActPage,
    MessageForm,
    NeededReasonForm,
    NoteForm,
    ReasonForm,
    TellOrganiserForm,
    always,
)
from registry.desk.cells import badge, link_to
from registry.desk.inbox import Line, Queue
from registry.desk.lists import DaysFilter, choice_filter
from registry.desk.pages import Page
from registry.desk.site import HomeItem
from registry.events import series, services
from registry.events.arrivals import correct_arrival
from registry.events.descriptions import remove_description
from registry.events.forms import ArrivalForm
from registry.events.scale import event_scale
from registry.events.tables import table_label
from registry.models import Action, Event, Series
from registry.models.people import Power


class ApproveMoveForm(MessageForm, NoteForm):
    seen = forms.CharField(widget=forms.HiddenInput)

    def set_up(self) -> None:
        self.initial["seen"] = self.subject.move_key


class ReopenForm(MessageForm, ReasonForm):
    pass


class CorrectArrivalForm(ArrivalForm, NeededReasonForm):
    def set_up(self) -> None:
        row = self.subject
        self.initial["arrived_at"] = row.notified_at if isinstance(row, Event) else row.sent_at


class _InOrganisersTime(Act):
    """An act whose times are in the event's zone, as they were when staff first entered them."""

    def respond(self, request: HttpRequest, page: ActPage, subject: models.Model | None) -> HttpResponse:
        event: Any = getattr(subject, "event", subject)
        with timezone.override(event.time_zone):
            return super().respond(request, page, subject)


CORRECT_ARRIVAL = _InOrganisersTime(
    slug="arrival",
    help="secretary/acting#correct-a-time-of-arrival",
    label="Correct the time of arrival",
    service=correct_arrival,
    form=CorrectArrivalForm,
    about="Whether it was in time follows from this. Posted points stay: if their result turns out to be late or not "
    "notified, your reason accepts it.",
    done="The time of arrival is corrected.",
    offered=lambda row: row.entered_id is not None,
    power=Power.APPROVE,
)

REMOVE_DESCRIPTION = Act(
    slug="remove-description",
    help="secretary/approving#remove-a-description-or-a-link",
    label="Remove the description and link",
    service=remove_description,
    form=TellOrganiserForm,
    about="They leave the public pages at once. The organiser can write others.",
    done="The description and the link are removed.",
    offered=lambda row: row.has_description,
    power=Power.APPROVE,
)


def _moving(event: Event) -> bool:
    return event.live and event.new_starts_at is not None


def undecided(event: Event | Series) -> bool:
    return event.status == Event.Status.NOTIFIED


def _line(row: Event | Series) -> Line:
    when = row.when if isinstance(row, Event) else row.pattern
    return Line(row, f"{row.organiser.code} · {when} · {row.get_kind_display()}, {row.boards} boards")


def _line_to_approve(row: Event | Series) -> Line:
    line = _line(row)
    if row.has_description:  # whoever approves from the list must see what that publishes
        line = line._replace(note=" · ".join(filter(None, (str(line.note), row.description, row.entry_url))))
    if row.has_typed_table:
        return line._replace(note=format_html("{} {}", line.note, badge("late", "A special table")))
    if isinstance(row, Series):
        return line
    if not row.notified_in_time:
        return line._replace(note=format_html("{} {}", line.note, badge("late", "Notified late")), tick="event")
    return line._replace(tick="event", routine=not _moving(row))


def _to_approve(label: str, found: QuerySet[Any], url: str, kind: str) -> Queue:
    typed = Q(special_table__isnull=False, named_table=None)
    return Queue(
        label,
        found,
        url,
        1,
        kind=kind,
        since="notified_at",
        line=_line_to_approve,
        power=Power.APPROVE,
        secretary_only=typed,
    )


NEEDS = choice_filter(
    "what it needs",
    "needs",
    {
        "approval": ("Approval", lambda found: found.to_approve()),
        "move": ("Approval of a move", lambda found: found.moving()),
        "result": ("An overdue result", lambda found: found.overdue()),
    },
)


class EventPage(Page[Event]):
    help = "secretary/approving#approve-an-event"
    section = "Work"
    order = 1
    list_display = ("name", "organiser", "end_date", "kind", "boards", "table", "state")
    list_filter = (NEEDS, ("end_date", DaysFilter), "organiser", "status", "result", "kind")
    list_select_related = ("organiser",)
    search_fields = ("name", "event_id")
    search_help_text = f"An event's name or id, or {search.HELP}."
    ordering = ("-end_date", "-pk")
    detail_template = "desk/event.html"
    acts: Sequence[Act] = [
        Act(
            slug="decline",
            label="Decline the event",
            service=services.decline_event,
            form=TellOrganiserForm,
            done="The event is declined.",
            offered=undecided,
            power=Power.APPROVE,
            tone="danger",
        ),
        Act(
            slug="approve-move",
            label="Approve the move",
            service=services.approve_move,
            form=ApproveMoveForm,
            about="The deadline moves with the event.",
            done="The event is moved.",
            offered=_moving,
            at_once=always,
            power=Power.APPROVE,
            tone="primary",
            context=lambda event: {"event": event},
        ),
        Act(
            slug="decline-move",
            label="Decline the move",
            service=services.decline_move,
            form=TellOrganiserForm,
            done="The event stays where it was.",
            offered=_moving,
            power=Power.APPROVE,
        ),
        Act(
            slug="cancel",
            help="secretary/approving#close-an-event-that-was-never-held",
            label="Cancel the event",
            service=services.cancel_event,
            form=TellOrganiserForm,
            about="For an event that was not held. Its result is then no longer due.",
            done="The event is cancelled.",
            offered=lambda event: event.open and (event.overdue or not undecided(event)),
            power=Power.APPROVE,
        ),
        Act(
            slug="reopen",
            help="secretary/approving#change-your-mind",
            label="Reopen",
            service=services.reopen_event,
            form=ReopenForm,
            about="For an event that was declined or cancelled by mistake. Its deadline stays as it was.",
            done="The event is on again. Unless its series is approved, it waits for approval.",
            offered=lambda event: not event.live,
            power=Power.APPROVE,
        ),
        CORRECT_ARRIVAL,
        REMOVE_DESCRIPTION,
    ]

    def of_players(self, text: str) -> Q:
        return Q(pk__in=search.seats_named(text).values("source__event"))

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup in ("series", "named_table") or super().lookup_allowed(lookup, value, request)

    def table(self, event: Event) -> str:
        return table_label(event)

    def state(self, event: Event) -> str:
        return render_to_string("parts/event_state.html", {"record": event})

    def facts(self, row: Event) -> Iterator[tuple[str, object]]:
        yield "Organiser", link_to(row.organiser)
        if undecided(row) and row.has_typed_table:
            yield "Who decides", "Only the secretary can approve it, since it has a special table."
        yield "Series", row.series and link_to(row.series)

    def details(self, request: HttpRequest, row: Event) -> dict[str, Any]:
        return {"event": row, "scale": event_scale(row), "versions": row.submissions.light().order_by("-version")}

    def logged(self, row: Event) -> Q:
        versions = list(row.submissions.values_list("pk", flat=True))
        return super().logged(row) | Q(subject_type="registry.submission", subject_id__in=versions)

    def on_home(self) -> Iterator[HomeItem]:
        events, url = Event.objects.select_related("organiser"), self.list_url
        log = Action.objects.filter(subject_type="registry.event", subject_id=OuterRef("pk"))
        asked = Subquery(log.filter(verb="event.move-asked").order_by("-pk").values("at")[:1])
        queue = partial(Queue, power=Power.APPROVE, line=_line)
        yield _to_approve("Events to approve", events.to_approve(), url(needs="approval"), "Event")
        yield queue("Moves to approve", events.moving(), url(needs="move"), 1, kind="Move", since=asked)
        yield queue("Overdue results", events.overdue(), url(needs="result"), 4, True, "Overdue result", "deadline")


class SeriesPage(Page[Series]):
    help = "secretary/approving#approve-an-event"
    list_title = "Series of events"
    section = "Work"
    order = 1
    about = "Recurring events. A series is approved once; each of its events has its own deadline."
    list_display = ("name", "organiser", "pattern", "first_day", "last_day", "state")
    list_filter = ("status", "organiser")
    list_select_related = ("organiser",)
    search_fields = ("name",)
    ordering = ("-pk",)
    detail_template = "desk/series.html"
    acts: Sequence[Act] = [
        Act(
            slug="decline",
            label="Decline the series",
            service=series.decline_series,
            form=TellOrganiserForm,
            done="The series is declined.",
            offered=undecided,
            power=Power.APPROVE,
            tone="danger",
        ),
        Act(
            slug="reopen",
            help="secretary/approving#change-your-mind",
            label="Reopen",
            service=series.reopen_series,
            form=ReopenForm,
            about="For a series that was declined or cancelled by mistake. Its deadlines stay as they were.",
            done="The series waits for approval again.",
            offered=lambda row: row.status in (Event.Status.DECLINED, Event.Status.CANCELLED),
            power=Power.APPROVE,
        ),
        REMOVE_DESCRIPTION,
    ]

    def state(self, row: Series) -> str:
        return badge(row.status, row.get_status_display())

    def facts(self, row: Series) -> Iterator[tuple[str, object]]:
        yield "Organiser", link_to(row.organiser)

    def details(self, request: HttpRequest, row: Series) -> dict[str, Any]:
        return {"series": row, "scale": event_scale(row)}

    def on_home(self) -> Iterator[HomeItem]:
        found = Series.objects.filter(status=Event.Status.NOTIFIED).select_related("organiser")
        yield _to_approve("Series to approve", found, self.list_url(status__exact="notified"), "Series")
