from collections.abc import Iterator, Sequence
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string

from registry.accounts import search
from registry.core.changes import Actor
from registry.core.refusal import Refusal
from registry.desk.acts import Act, MessageForm, NoteForm, ReasonForm, TellOrganiserForm
from registry.desk.cells import link_to
from registry.desk.days import DaysFilter
from registry.desk.lists import choice_filter, ticked
from registry.desk.pages import Page
from registry.desk.site import HomeItem, Queue
from registry.events import moves
from registry.events import services as events
from registry.events.desk_arrivals import CORRECT_ARRIVAL
from registry.events.scale import event_scale
from registry.models import Event, Series
from registry.models.people import Power


class ApproveForm(MessageForm, NoteForm):
    standard_table = forms.BooleanField(
        label="Approve it, but with the standard table",
        required=False,
        help_text="Then tell the organiser why.",
    )

    def set_up(self) -> None:
        if not self.subject.special_table:
            del self.fields["standard_table"]


class ApproveMoveForm(MessageForm, NoteForm):
    seen = forms.CharField(widget=forms.HiddenInput)

    def set_up(self) -> None:
        self.initial["seen"] = self.subject.move_key


class ReopenForm(MessageForm, ReasonForm):
    pass


def has_table(event: Event | Series) -> bool:
    return bool(event.special_table)


def _moving(event: Event) -> bool:
    return event.live and event.new_starts_at is not None


def undecided(event: Event | Series) -> bool:
    return event.status == Event.Status.NOTIFIED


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
    section = "Work"
    order = 1
    list_display = ("name", "organiser", "end_date", "kind", "boards", "table", "state")
    list_filter = (NEEDS, ("end_date", DaysFilter), "organiser", "status", "result", "kind")
    list_select_related = ("organiser",)
    search_fields = ("name", "event_id")
    search_help_text = f"An event's name or id, or {search.HELP}."
    ordering = ("-end_date", "-pk")
    detail_template = "desk/event.html"
    actions = ["approve_selected"]
    acts: Sequence[Act] = [
        Act(
            slug="approve",
            label="Approve the event",
            service=events.approve_event,
            form=ApproveForm,
            done="The event is approved.",
            offered=undecided,
            power=Power.APPROVE,
            for_secretary=has_table,
            tone="primary",
            context=lambda event: {"scale": event_scale(event)},
        ),
        Act(
            slug="decline",
            label="Decline the event",
            service=events.decline_event,
            form=TellOrganiserForm,
            done="The event is declined.",
            offered=undecided,
            power=Power.APPROVE,
            tone="danger",
        ),
        Act(
            slug="approve-move",
            label="Approve the move",
            service=moves.approve_move,
            form=ApproveMoveForm,
            about="The deadline moves with the event.",
            done="The event is moved.",
            offered=_moving,
            power=Power.APPROVE,
            tone="primary",
            context=lambda event: {"event": event},
        ),
        Act(
            slug="decline-move",
            label="Decline the move",
            service=moves.decline_move,
            form=TellOrganiserForm,
            done="The event stays where it was.",
            offered=_moving,
            power=Power.APPROVE,
        ),
        Act(
            slug="cancel",
            label="Cancel the event",
            service=events.cancel_event,
            form=TellOrganiserForm,
            about="For an event that was not held. Its result is then no longer due.",
            done="The event is cancelled.",
            offered=lambda event: event.open and (event.overdue or not undecided(event)),
            power=Power.APPROVE,
        ),
        Act(
            slug="reopen",
            label="Reopen",
            service=events.reopen_event,
            form=ReopenForm,
            about="For an event that was declined or cancelled by mistake. Its deadline stays as it was.",
            done="The event is on again. Unless its series is approved, it waits for approval.",
            offered=lambda event: not event.live,
            power=Power.APPROVE,
        ),
        CORRECT_ARRIVAL,
    ]

    def of_players(self, text: str) -> Q:
        return Q(pk__in=search.seats_named(text).values("source__event"))

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup == "series" or super().lookup_allowed(lookup, value, request)

    @admin.action(description="Approve the selected events", permissions=["approve"])
    def approve_selected(self, request: HttpRequest, selected: QuerySet[Event]) -> None:
        """An event with a special table is left for a decision of its own."""
        approved, actor = 0, Actor.of(request.user)
        for event in ticked(request, selected)[:1000]:
            try:
                if event.special_table and undecided(event):
                    raise Refusal("It has a special table. Open it to decide on that.")
                events.approve_event(actor, event)
            except Refusal as refusal:
                self.message_user(request, f"“{event}” was not approved. {refusal}", "warning")
            else:
                approved += 1
        self.message_user(request, f"Events approved: {approved}.", "success" if approved else "info")

    def table(self, event: Event) -> str:
        return "Special" if event.special_table else "Standard"

    def state(self, event: Event) -> str:
        return render_to_string("parts/event_state.html", {"record": event})

    def facts(self, row: Event) -> Iterator[tuple[str, object]]:
        yield "Organiser", link_to(row.organiser)
        if undecided(row) and row.special_table:
            yield "Who decides", "Only the secretary can approve it, since it has a special table."
        yield "Series", row.series and link_to(row.series)

    def details(self, request: HttpRequest, row: Event) -> dict[str, Any]:
        return {"event": row, "scale": event_scale(row), "versions": row.submissions.light().order_by("-version")}

    def logged(self, row: Event) -> Q:
        versions = list(row.submissions.values_list("pk", flat=True))
        return super().logged(row) | Q(subject_type="registry.submission", subject_id__in=versions)

    def on_home(self) -> Iterator[HomeItem]:
        yield Queue("Events to approve", Event.objects.to_approve().count(), self.list_url(needs="approval"), 1)
        yield Queue("Overdue results", Event.objects.overdue().count(), self.list_url(needs="result"), 4, urgent=True)
        if moving := Event.objects.moving().count():
            yield Queue("Moves to approve", moving, self.list_url(needs="move"), 1)
