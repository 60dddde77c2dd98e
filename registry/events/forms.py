"""The organisers' forms for events and series, and what staff add when they act for one."""

import datetime as dt
import re
from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _

from registry.core import clock
from registry.core.refusal import Refusal
from registry.events.arrivals import check_past
from registry.events.descriptions import LONGEST_DESCRIPTION, LONGEST_URL
from registry.events.series import MOST_MINUTES
from registry.events.services import ANOTHER_EVENT
from registry.models import Event, NamedTable, Organiser
from registry.models.events import KINDS
from registry.web.fields import (
    BoardsField,
    DayField,
    LineField,
    LocalTimeField,
    LocalTimesForm,
    PointsListField,
    Readers,
    ReasonField,
    WebsiteField,
)


class TableForm(forms.Form):
    """What decides an event's table of points."""

    kind = forms.ChoiceField(label=_("Kind"), choices=KINDS)
    boards = BoardsField(help_text=_("The most that any entrant plays. For teams, the total over all matches."))
    named_table = forms.ModelChoiceField(
        NamedTable.objects.none(),
        label=_("Pick a named table"),
        required=False,
        empty_label=_("None"),
        help_text=_("The secretary has allowed you these, so they need no fresh approval."),
        error_messages={"invalid_choice": _("That table is no longer allowed to you. Please pick again.")},
    )
    special_table = PointsListField(
        label=_("Propose another table"),
        required=False,
        max_length=10_000,
        help_text=_(
            "Leave this empty for the table above. Otherwise give the points from first place down, "
            "such as 30 24 18 12 6. It counts only once the secretary approves it."
        ),
    )

    def __init__(self, organiser: Organiser, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["named_table"]
        field.queryset = organiser.named_tables.order_by("name")


class DescriptionForm(forms.Form):
    description = forms.CharField(
        label=_("Description"),
        required=False,
        max_length=LONGEST_DESCRIPTION,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text=_("Optional. Anyone can read this: say who may play, and what it costs. It is shown as plain text."),
    )
    entry_url = WebsiteField(label=_("Link to enter"), max_length=LONGEST_URL)


class NotifyForm(TableForm, DescriptionForm, LocalTimesForm):
    name = LineField(label=_("Name of the event"))
    starts_at = LocalTimeField(label=_("Start"))
    ends_at = LocalTimeField(label=_("End"))
    event_id = LineField(
        label=_("Your own id for it"),
        required=False,
        help_text=_("Optional. A result file that carries this id finds its event by itself."),
    )


class NoteToOfficeForm(forms.Form):
    reason = ReasonField(Readers.OFFICE, required=False)


class MoveForm(LocalTimesForm):
    starts_at = LocalTimeField(label=_("New start"))
    ends_at = LocalTimeField(label=_("New end"))
    reason = ReasonField(Readers.OFFICE, required=False, help_text=_("Needed if the event has started."))


class SeriesForm(TableForm, DescriptionForm):
    name = LineField(label=_("Name of the events"))
    weekdays = forms.TypedMultipleChoiceField(
        label=_("Days"), choices=WEEKDAYS, coerce=int, initial=list(WEEKDAYS), widget=forms.CheckboxSelectMultiple
    )
    times = forms.CharField(
        label=_("Start times"), max_length=2000, help_text=_("One or more, such as 10:00 14:30 19:00.")
    )
    minutes = forms.IntegerField(label=_("Length of each, in minutes"), min_value=1, max_value=MOST_MINUTES)
    first_day = DayField(label=_("First day"))
    last_day = DayField(label=_("Last day"))

    def clean_times(self) -> list[dt.time]:
        times = []
        for part in re.findall(r"[^\s,;]+", self.cleaned_data["times"]):
            if not (match := re.fullmatch(r"([01]?[0-9]|2[0-3])[:.]([0-5][0-9])", part)):
                raise forms.ValidationError(_("“%(part)s” is not a time such as 19:30.") % {"part": part})
            times.append(dt.time(int(match[1]), int(match[2])))
        return times


class ArrivalForm(LocalTimesForm):
    arrived_at = LocalTimeField(label=_("When did it reach the office?"))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["arrived_at"].help_text = _(
            "This decides whether it was in time. Give it in %(zone)s time, where it is now %(now)s."
        ) % {"zone": timezone.get_current_timezone_name(), "now": f"{timezone.localtime(clock.now()):%H:%M}"}

    def clean_arrived_at(self) -> dt.datetime:
        arrived_at: dt.datetime = self.cleaned_data["arrived_at"]
        try:
            check_past(arrived_at)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return arrived_at


class StaffNotifyForm(NotifyForm, ArrivalForm):
    result_of = forms.IntegerField(label=_("Which event is it?"), required=False, widget=forms.RadioSelect)

    def ask_which(self, events: Iterable[Event]) -> None:
        """Offers the events that are known only from their results."""
        choices = [(event.pk, f"{event.name}, {event.when} ({event.get_result_display().lower()})") for event in events]
        self.fields["result_of"].widget.choices = [*choices, (ANOTHER_EVENT, _("Another event, with no result yet"))]
