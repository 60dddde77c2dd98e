"""Form fields with the browser's own pickers and sensible bounds, and forms that take local times."""

import datetime as dt
from enum import Enum
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from registry.scoring import dates, limits, points
from registry.scoring.text import clean


def _check_year(value: dt.date) -> None:
    if not dates.has_likely_year(value):
        raise ValidationError(_("Please check the year."))


class LineField(forms.CharField):
    """One line of text, cleaned as a file's is: an unseen character that was pasted in would spoil a match."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"max_length": limits.TEXT_LENGTH, **kwargs})

    def to_python(self, value: Any) -> str:
        return clean(super().to_python(value) or "")


class DayField(forms.DateField):
    widget = forms.DateInput(format="%Y-%m-%d", attrs={"type": "date"})
    default_validators = [_check_year]
    default_error_messages = {"invalid": _("Write the date as year-month-day, such as 2026-03-15.")}


class DayForm(forms.Form):
    """Reads `?on=`, by which a page shows another day."""

    on = DayField(required=False)

    def day(self) -> dt.date | None:
        return self.cleaned_data["on"] if self.is_valid() else None


class MonthField(DayField):
    """A month, given as its first day."""

    widget = forms.DateInput(format="%Y-%m", attrs={"type": "month", "placeholder": "2026-03"})
    input_formats = ["%Y-%m"]
    default_error_messages = {"invalid": _("Write the month as 2026-03.")}


class LocalTimeField(forms.DateTimeField):
    """A day and a time on the clock of the current time zone."""

    widget = forms.DateTimeInput(format="%Y-%m-%dT%H:%M", attrs={"type": "datetime-local"})
    default_validators = [_check_year]
    default_error_messages = {"invalid": _("Write it as year-month-day and time, such as 2026-03-15 19:30.")}
    meant: dt.datetime | None = None  # which one the user has chosen, where the time comes twice

    def to_python(self, value: Any) -> Any:
        try:
            return self.meant or super().to_python(value)
        except ValidationError as fault:
            if fault.code == "ambiguous_timezone":
                fault.message = _("The clocks skip that time on that night. Give the time after they go forward.")
            raise


class BoardsField(forms.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"label": _("Boards"), "min_value": 1, "max_value": limits.BOARDS, **kwargs})


class Readers(Enum):
    """Who reads what is typed into a field. It is said beside the field."""

    STAFF = _("Only staff read this, in the action log.")
    STAFF_AND_PLAYER = _("Staff read this in the action log. The player does only if they ask for all that we hold.")
    ORGANISER = _("The organiser reads this, in an e-mail and on their pages.")
    APPLICANT = _("The applicant reads this, in an e-mail.")
    SENDER = _("Whoever wrote in reads this, in an e-mail.")
    HOLDER = _("Whoever held the claim reads this, in an e-mail.")
    PUBLIC = _("Anyone can read this, on the contact page and in the privacy notice.")
    OFFICE = _("The secretary's office and your own colleagues can read this.")


class ReasonField(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 3})

    def __init__(self, readers: Readers = Readers.STAFF, **kwargs: Any) -> None:
        super().__init__(**{"label": _("Reason"), "max_length": 2000, **kwargs})
        self.advice = self.help_text or ("" if self.required else _("Optional."))
        self.declare(readers)

    def declare(self, readers: Readers) -> None:
        self.readers, self.help_text = readers, format_lazy("{} {}", self.advice, readers.value)


class WebsiteField(forms.URLField):
    # A browser's own field for addresses refuses one without "https://".
    widget = forms.TextInput(attrs={"inputmode": "url"})

    def __init__(self, **kwargs: Any) -> None:
        usual: dict[str, Any] = {"label": _("Website"), "max_length": 200, "help_text": _("Optional.")}
        super().__init__(required=False, assume_scheme="https", **usual | kwargs)


class PointsListField(forms.CharField):
    """Points for each place, as hundredths."""

    def clean(self, value: Any) -> list[int] | None:
        text = super().clean(value)
        # "7,5" could be seven and a half or two places, so a comma needs its space.
        parts = text.replace(", ", " ").replace(";", " ").rstrip(",").split()
        table = [points.parse(part) for part in parts]
        if None in table:
            message = _("“%(part)s” is not a number of points. Write them with spaces between: 20 14 10.5 8")
            raise ValidationError(message % {"part": parts[table.index(None)]})
        return [number for number in table if number is not None] or None


_REGIONS = ("Africa", "America", "Antarctica", "Arctic", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")


@cache
def time_zones() -> list[tuple[str, Any]]:
    names = sorted(name for name in available_timezones() if name.partition("/")[0] in _REGIONS)
    return [("", _("Choose…")), *((name, name.replace("_", " ")) for name in ["UTC", *names])]


class LocalTimesForm(forms.Form):
    """A form that asks which is meant, in a field "…_which", where a time comes twice as the clocks go back."""

    def full_clean(self) -> None:
        order: list[str] = []
        for name, field in list(self.fields.items()):
            order += [name, f"{name}_which"]
            if isinstance(field, LocalTimeField) and (both := _both_meanings(field, self.data.get(name))):
                self._ask(name, field, *both)
        self.order_fields(order)
        super().full_clean()

    def _ask(self, name: str, field: LocalTimeField, first: dt.datetime, second: dt.datetime) -> None:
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


def _both_meanings(field: LocalTimeField, typed: str | None) -> tuple[dt.datetime, dt.datetime] | None:
    try:
        field.to_python(typed)
    except ValidationError as fault:
        if fault.code == "ambiguous_timezone" and fault.params:
            local = fault.params["datetime"].replace(tzinfo=timezone.get_current_timezone())
            if local.utcoffset() > local.replace(fold=1).utcoffset():
                return local, local.replace(fold=1)
    return None
