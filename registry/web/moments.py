"""Forms that take local times, even on the nights when the clocks change."""

import datetime as dt
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from registry.core import clock
from registry.core.refusal import Refusal
from registry.events.arrivals import check_past
from registry.web.fields import MomentField


class MomentsForm(forms.Form):
    """Where a time comes twice, it asks which is meant, in a field named after the time's with "_which"."""

    def full_clean(self) -> None:
        order: list[str] = []
        for name, field in list(self.fields.items()):
            order += [name, f"{name}_which"]
            if isinstance(field, MomentField) and (both := _both(field, self.data.get(name))):
                self._ask(name, field, *both)
        self.order_fields(order)
        super().full_clean()

    def _ask(self, name: str, field: MomentField, first: dt.datetime, second: dt.datetime) -> None:
        moments = {moment.astimezone(dt.UTC).isoformat(): moment for moment in (first, second)}
        texts = (_("The first, before the clocks go back"), _("The second, after the clocks go back"))
        which = f"{name}_which"
        self.fields[which] = forms.ChoiceField(
            label=_("%(field)s: %(time)s comes twice that night. Which is it?")
            % {"field": field.label, "time": f"{first:%H:%M}"},
            choices=list(zip(moments, texts, strict=True)),
            widget=forms.RadioSelect,
            error_messages=dict.fromkeys(("required", "invalid_choice"), _("Please say which.")),
        )
        field.meant = moments.get(self.data.get(which, ""), first).astimezone(dt.UTC)

    def clean(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if not name.endswith("_which")}


class ArrivalForm(MomentsForm):
    arrived_at = MomentField(label=gettext_lazy("When did it reach the office?"))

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


def _both(field: MomentField, typed: str | None) -> tuple[dt.datetime, dt.datetime] | None:
    try:
        field.to_python(typed)
    except ValidationError as fault:
        if fault.code == "ambiguous_timezone" and fault.params:
            local = fault.params["datetime"].replace(tzinfo=timezone.get_current_timezone())
            if local.utcoffset() > local.replace(fold=1).utcoffset():
                return local, local.replace(fold=1)
    return None
