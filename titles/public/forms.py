"""The forms that narrow the public lists."""

import datetime as dt
from typing import Any

from django import forms
from django.template.loader import render_to_string
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from registry.core.nations import nations
from registry.models import Organiser
from titles.public.lists import Filters
from titles.rules.replay import TITLES, Title
from titles.standings.schemes import applied_year_starts


def _organisers() -> list[tuple[str, Any]]:
    return [("", _("All organisers")), *Organiser.objects.order_by("name").values_list("code", "name")]


class OrganiserField(forms.TypedChoiceField):
    def __init__(self) -> None:
        super().__init__(label=_("Organiser"), required=False, choices=_organisers, empty_value=None, coerce=_by_code)


def _by_code(code: str) -> Organiser:
    return Organiser.objects.get(code=code)


def _countries() -> list[tuple[str, Any]]:
    return [("", _("All countries")), *nations().items()]


def _year_ends() -> list[tuple[str, Any]]:
    starts = reversed(applied_year_starts())
    return [("", _("Today")), *((day.isoformat(), date_format(day - dt.timedelta(days=1))) for day in starts)]


class FilterRow(forms.Form):
    """A row of filters above a list."""

    def in_use(self) -> bool:
        return any(self.data.get(name) for name in self.fields)

    def html(self) -> str:
        return render_to_string("parts/filter_fields.html", {"form": self})


class FilterForm(FilterRow):
    q = forms.CharField(label=_("Name"), required=False, max_length=200, widget=forms.SearchInput)
    country = forms.ChoiceField(label=_("Country"), required=False, choices=_countries)
    organiser = OrganiserField()
    year = forms.TypedChoiceField(
        label=_("As it stood"), required=False, choices=_year_ends, coerce=dt.date.fromisoformat
    )

    def filters(self) -> Filters:
        """The chosen filters. One that makes no sense is left out, and the form says so."""
        self.is_valid()
        given: dict[str, Any] = {name: value for name, value in self.cleaned_data.items() if value}
        return Filters(**given)


class TitleFilterForm(FilterForm):
    title = forms.TypedChoiceField(
        label=_("Title"),
        required=False,
        coerce=lambda letters: Title[letters],
        choices=lambda: [("", _("All titles")), *((title.name, title.name) for title in reversed(TITLES))],
    )
