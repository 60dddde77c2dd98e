"""The forms that narrow the public lists."""

import datetime as dt
from collections.abc import Callable, Iterable
from typing import Any, cast

from django import forms
from django.template.loader import render_to_string
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _

from registry.core.nations import nations
from registry.models import Organiser
from registry.templatetags.words import short_date
from titles.public.lists import Filters, countries_with_players
from titles.rules.replay import TITLES, Title
from titles.standings.schemes import applied_year_starts


def _organisers() -> list[tuple[str, Any]]:
    return [("", _("All organisers")), *Organiser.objects.order_by("name").values_list("code", "name")]


class OrganiserField(forms.TypedChoiceField):
    def __init__(self) -> None:
        super().__init__(label=_("Organiser"), required=False, choices=_organisers, empty_value=None, coerce=_by_code)


def _by_code(code: str) -> Organiser:
    return Organiser.objects.get(code=code)


class CountryField(forms.ChoiceField):
    """Accepts any country. A `FilterRow` offers only those that have players."""

    def __init__(self) -> None:
        super().__init__(label=_("Country"), required=False, choices=_countries)


def _countries() -> list[tuple[str, Any]]:
    return [("", _("All countries")), *nations().items()]


def _options(field: forms.BoundField, countries: Callable[[], Iterable[str]]) -> str:
    chosen, choices = str(field.value() or ""), cast(Iterable[tuple[Any, Any]], field.field.widget.choices)
    if isinstance(field.field, CountryField):
        offered = {"", chosen, *countries()}
        choices = (choice for choice in choices if choice[0] in offered)
    options = ((value, " selected" if str(value) == chosen else "", label) for value, label in choices)
    return format_html_join("", '<option value="{}"{}>{}</option>', options)


def _year_ends() -> list[tuple[str, Any]]:
    starts = reversed(applied_year_starts())
    return [("", _("Today")), *((day.isoformat(), short_date(day - dt.timedelta(days=1))) for day in starts)]


class FilterRow(forms.Form):
    """A row of filters above a list."""

    def in_use(self) -> bool:
        return any(self.data.get(name) for name in self.fields)

    def countries(self) -> Iterable[str]:
        """The countries to offer."""
        return countries_with_players()

    def html(self) -> str:
        fields = [(field, _options(field, self.countries) if field.widget_type == "select" else "") for field in self]
        return render_to_string("parts/filter_fields.html", {"fields": fields})


class FilterForm(FilterRow):
    q = forms.CharField(label=_("Name"), required=False, max_length=200, widget=forms.SearchInput)
    country = CountryField()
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
