"""The desk's pages for events and series, with the acts that can post points or change them."""

from dataclasses import replace
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from registry.core.changes import Actor
from registry.desk.acts import Act, ActForm, MessageForm, NoteForm, TellOrganiserForm
from registry.desk.lists import ticked
from registry.events import desk
from registry.events.desk import ReopenForm, undecided
from registry.events.scale import event_scale, scale_context
from registry.models import Decision, Event, NamedTable, Series
from registry.models.people import Power
from registry.scoring.scale import SpecialTable
from titles.results.approving import approve_events, approve_notification
from titles.results.corrections import change_table, choose_table, lift_decision, proposed_table
from titles.results.decisions import about_event, described
from titles.standings import long_work
from titles.standings.previews import PreviewedAct


class ApproveEventForm(MessageForm, NoteForm):
    standard_table = forms.BooleanField(
        label="Approve it, but with the standard table",
        required=False,
        help_text="Then tell the organiser why.",
    )

    def set_up(self) -> None:
        if not self.subject.has_typed_table:
            del self.fields["standard_table"]


def _proposed_scale(notified: Event | Series) -> dict[str, Any]:
    places = proposed_table(notified)
    special = SpecialTable(tuple(places)) if places else None
    return scale_context(notified.kind, notified.boards, notified.first_day, special)


class LiftForm(TellOrganiserForm):
    decision = forms.ModelChoiceField(
        Decision.objects.none(),
        label="The decision",
        widget=forms.RadioSelect,
        error_messages={"invalid_choice": "That decision is no longer in force."},
    )

    def set_up(self) -> None:
        found = (one for one in described(self.subject.decisions.in_force()) if one.liftable)
        words = {one.decision.pk: f"{one} — {one.whose}" for one in found}
        field: Any = self.fields["decision"]
        field.label_from_instance = lambda decision: words[decision.pk]
        field.queryset = Decision.objects.filter(pk__in=words).order_by("pk")
        field.help_text = "" if words else "No decision about this event is in force."


LIFT = PreviewedAct(
    slug="lift",
    help="secretary/corrections#lift-a-decision-or-a-ban",
    label="Lift a decision",
    service=lift_decision,
    form=LiftForm,
    about="The result then counts as if it had never been made. A posted one is corrected at once, as a new version.",
    done="The decision is lifted.",
    offered=lambda _: False,  # each decision has its own button
    power=Power.CORRECT,
)


def _scores_many(form: ActForm) -> bool:
    return isinstance(form.subject, Series) and long_work.many_results(event__series=form.subject)


class ChooseTableForm(ReopenForm):
    table = forms.ModelChoiceField(
        NamedTable.objects.filter(retired=False).order_by("name"),
        required=False,
        empty_label="The standard table",
        help_text="It need not be allowed to the organiser.",
    )
    smallest_field = forms.IntegerField(
        label="Another smallest field",
        required=False,
        help_text="Leave this empty for the table's own. Lower it to pay a smaller field by the table, this once.",
    )

    def set_up(self) -> None:
        self.initial.setdefault("table", self.subject.named_table_id)


TABLE_ACTS = [
    PreviewedAct(
        slug="choose-table",
        help="secretary/tables#choose-a-table-for-one-event",
        label="Choose a table",
        service=choose_table,
        long=_scores_many,
        form=ChooseTableForm,
        about="A posted result is corrected at once. For a series, this is for all its events, past ones too.",
        done="The table is chosen. Posted results that were scored again: {result:,}.",
        offered=lambda notified: (
            notified.status not in (Event.Status.DECLINED, Event.Status.CANCELLED) and NamedTable.objects.exists()
        ),
        context=lambda notified: {"scale": event_scale(notified)},
    ),
    PreviewedAct(
        slug="approve-table",
        label="Approve the special table after all",
        service=partial(change_table, special=True),
        long=_scores_many,
        form=ReopenForm,
        done="The special table is approved. Posted results that were scored again: {result:,}.",
        offered=lambda notified: not notified.special_table and bool(proposed_table(notified)),
        context=lambda notified: {"scale": _proposed_scale(notified)},
    ),
    PreviewedAct(
        slug="withdraw-table",
        label="Go back to the standard table",
        service=partial(change_table, special=False),
        long=_scores_many,
        form=ReopenForm,
        done="The standard table counts. Posted results that were scored again: {result:,}.",
        offered=lambda notified: bool(notified.has_typed_table and proposed_table(notified)),
    ),
]


APPROVE_EVENT = Act(
    slug="approve",
    label="Approve the event",
    service=approve_notification,
    form=ApproveEventForm,
    done="The event is approved.",
    offered=undecided,
    at_once=lambda notified: not notified.has_typed_table,
    power=Power.APPROVE,
    secretary_only_if=lambda notified: notified.has_typed_table,
    tone="primary",
    context=lambda notified: {"scale": event_scale(notified), "described": notified},
)
APPROVE_SERIES = replace(APPROVE_EVENT, label="Approve the series", done="The series is approved, with all its events.")


class EventPage(desk.EventPage):
    acts = [APPROVE_EVENT, *desk.EventPage.acts, *TABLE_ACTS, LIFT]
    actions = ["approve_selected"]

    @admin.action(description="Approve the selected events", permissions=["approve"])
    def approve_selected(self, request: HttpRequest, selected: QuerySet[Event]) -> None:
        """Approves the ticked events. One with a special table is left for a decision of its own."""
        events = ticked(request, selected)[:1000]
        left = approve_events(Actor.of(request.user), events)
        for why in left.values():
            self.message_user(request, why, "warning")
        approved = len(events) - len(left)
        self.message_user(request, f"Events approved: {approved}.", "success" if approved else "info")

    def details(self, request: HttpRequest, row: Event) -> dict[str, Any]:
        return super().details(request, row) | about_event(request, row)


class SeriesPage(desk.SeriesPage):
    acts = [APPROVE_SERIES, *desk.SeriesPage.acts, *TABLE_ACTS]
