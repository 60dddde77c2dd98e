"""The forms that choose a race, and a federation's month."""

from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from registry.web.fields import MonthField
from titles.public.forms import FilterForm
from titles.races.periods import Period, Periods, month_of


class RaceForm(FilterForm):
    """A month or a year, and perhaps a country. It shows the field of only one kind of period."""

    q = organiser = None  # type: ignore[assignment]
    month = MonthField(label=_("Month"), required=False)
    year = forms.TypedChoiceField(
        label=_("Year"),
        required=False,
        empty_value=None,
        error_messages={"invalid_choice": _("No year starts on %(value)s. Choose a year from the list.")},
    )
    field_order = ["month", "year", "country"]

    def __init__(self, data: QueryDict, periods: Periods) -> None:
        this_year = periods.this_year
        given = {name: value for name, value in data.items() if value}
        super().__init__(given if "month" in given else this_year.query | given)
        self.this_year, self.asked = this_year, given
        # A year that is still to come is not offered, but can be asked for.
        years = {year.query["year"]: year for year in reversed(periods.years)}
        years = {key: year for key, year in years.items() if year.first <= this_year.first or key == given.get("year")}
        field: Any = self.fields["year"]
        field.choices, field.coerce = [(key, str(year)) for key, year in years.items()], years.__getitem__
        if "month" not in given:
            del self.fields["month"]
        if "month" in given or "year" not in self.data:
            del self.fields["year"]

    def clean(self) -> None:
        if "month" in self.asked and "year" in self.asked:
            raise forms.ValidationError(_("Ask for a month or for a year, not for both."))

    def in_use(self) -> bool:
        return any(name in self.asked for name in self.fields)

    def period(self) -> Period:
        month = self.cleaned_data.get("month")
        return month_of(month) if month else self.cleaned_data.get("year") or self.this_year


class MonthForm(forms.Form):
    month = MonthField(label=_("Month"), error_messages={"required": _("Write the month as 2026-03.")})

    def clean_month(self) -> Period:
        month = month_of(self.cleaned_data["month"])
        if not month.has_begun:
            raise forms.ValidationError(_("That month has not begun."))
        return month
