from typing import Any

from django import forms

from registry.core import clock
from registry.desk.acts import ActForm, MessageForm, NoteForm, ReasonForm
from registry.models import Suspension
from registry.organisers.services import current_sanction, suspension_in_words
from registry.web.fields import DayField, WebsiteField, time_zones


class DetailsForm(ActForm):
    name = forms.CharField(max_length=200)
    time_zone = forms.ChoiceField(choices=time_zones, help_text="End dates and deadlines are reckoned in this zone.")
    website = WebsiteField()

    def set_up(self) -> None:
        if self.subject:
            self.initial = {name: getattr(self.subject, name) for name in self.fields if hasattr(self.subject, name)}


class SpanForm(ActForm):
    first_day = DayField(initial=clock.today, help_text="The sanction must cover each event's end date.")
    last_day = DayField(required=False, help_text="Leave it empty for a sanction without an end.")


class SanctionForm(SpanForm, DetailsForm):
    code = forms.CharField(max_length=20, help_text="A few letters, such as BBO. It cannot be changed later.")
    field_order = ["name", "code"]


class SanctionDatesForm(SpanForm, ReasonForm):
    def set_up(self) -> None:
        if sanction := current_sanction(self.subject):
            self.initial = {"first_day": sanction.first_day, "last_day": sanction.last_day}


class RenewForm(SpanForm, MessageForm, NoteForm):
    pass


class FromDayForm(MessageForm, ReasonForm):
    day = DayField(label="From", help_text="It applies to events that end on or after this day.")

    def set_up(self) -> None:
        self.initial["day"] = clock.today(self.subject.time_zone)


class SuspensionForm(MessageForm, ReasonForm):
    """About the suspension that the link names, or else the latest."""

    suspension = forms.ModelChoiceField(Suspension.objects.none(), empty_label=None)

    def set_up(self) -> None:
        field: Any = self.fields["suspension"]
        field.queryset = self.subject.suspensions.all()
        field.label_from_instance = lambda one: f"The one {suspension_in_words(one)}"
        named = (one for one in field.queryset if str(one.pk) == self.initial.get("suspension"))
        if one := next(named, None) or field.queryset.last():
            self.initial = {"suspension": one.pk, "first_day": one.first_day, "lifted_from": one.lifted_from}


class SuspensionDatesForm(SuspensionForm):
    suspension = forms.ModelChoiceField(Suspension.objects.none(), widget=forms.HiddenInput)
    first_day = DayField(label="Suspended from", help_text="It applies to events that end on or after this day.")
    lifted_from = DayField(required=False, help_text="Empty this to undo a lifting. The suspension then goes on.")


class InviteForm(ActForm):
    email = forms.EmailField(label="Their e-mail address", max_length=150)


class TrustForm(ReasonForm):
    trusted = forms.BooleanField(label="Trust this organiser", required=False)
    size = forms.IntegerField(
        label="Smallest field", min_value=2, max_value=50_000, help_text="A result with fewer entrants waits for you."
    )
    events_a_day = forms.IntegerField(
        label="Events that are approved at once, each day",
        required=False,
        min_value=0,
        max_value=100_000,
        help_text="Leave it empty to approve each yourself. A series counts as one, and must not have more start times "
        "than this. Special tables, late notifications and moves of started events always wait.",
    )

    def set_up(self) -> None:
        size = self.subject.trusted_from_size
        self.initial = {"trusted": size is not None, "size": size or 8, "events_a_day": self.subject.events_a_day}
