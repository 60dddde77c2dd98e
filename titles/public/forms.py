import datetime as dt
from typing import Any

from django import forms
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from registry.formats.countries import COUNTRIES
from registry.models import Organiser
from titles.facts import applied_year_starts
from titles.public.lists import Filters
from titles.replay import TITLES, Title


class OrganiserField(forms.ModelChoiceField[Organiser]):
    def __init__(self) -> None:
        labels: dict[str, Any] = {"label": _("Organiser"), "empty_label": _("All organisers")}
        super().__init__(Organiser.objects.order_by("name"), to_field_name="code", required=False, **labels)


def _year_ends() -> list[tuple[str, Any]]:
    starts = reversed(applied_year_starts())
    return [("", _("Today")), *((day.isoformat(), date_format(day - dt.timedelta(days=1))) for day in starts)]


class FilterForm(forms.Form):
    q = forms.CharField(label=_("Name"), required=False, max_length=200, widget=forms.SearchInput)
    country = forms.ChoiceField(
        label=_("Country"),
        required=False,
        choices=[("", _("All countries")), *sorted(COUNTRIES.items(), key=lambda item: item[1])],
    )
    organiser = OrganiserField()
    year = forms.TypedChoiceField(
        label=_("As it stood"), required=False, choices=_year_ends, coerce=dt.date.fromisoformat
    )

    def filters(self) -> Filters:
        """A filter that makes no sense is left out, and the form says so."""
        self.is_valid()
        given: dict[str, Any] = {name: value for name, value in self.cleaned_data.items() if value}
        return Filters(**given)


class TitleFilterForm(FilterForm):
    title = forms.TypedChoiceField(
        label=_("Title"),
        required=False,
        coerce=lambda letters: Title[letters],
        choices=[("", _("All titles")), *((title.name, title.name) for title in reversed(TITLES))],
    )
