import datetime as dt
from functools import lru_cache
from typing import Any

from django import forms
from django.template.loader import render_to_string
from django.utils.formats import date_format
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from registry.core import bulk
from registry.core.changes import latest_change
from registry.models import Organiser
from registry.scoring.countries import COUNTRIES
from titles.public.lists import Filters
from titles.rules.replay import TITLES, Title
from titles.standings.histories import applied_year_starts


def _organisers() -> list[tuple[str, Any]]:
    return [("", _("All organisers")), *bulk.fetch("SELECT code, name FROM registry_organiser ORDER BY name")]


class OrganiserField(forms.TypedChoiceField):
    def __init__(self) -> None:
        super().__init__(label=_("Organiser"), required=False, choices=_organisers, empty_value=None, coerce=_by_code)


def _by_code(code: str) -> Organiser:
    return Organiser.objects.get(code=code)


_COUNTRIES = [("", _("All countries")), *sorted(COUNTRIES.items(), key=lambda item: item[1])]


def _year_ends() -> list[tuple[str, Any]]:
    starts = reversed(applied_year_starts())
    return [("", _("Today")), *((day.isoformat(), date_format(day - dt.timedelta(days=1))) for day in starts)]


class Filtering(forms.Form):
    def in_use(self) -> bool:
        return any(self.data.get(name) for name in self.fields)

    def html(self) -> str:
        """Drawing the countries takes longer than the rest of a page, so each state of the form is drawn once."""
        typed = tuple((name, str(self.data[name])[:250]) for name in self.fields if name in self.data)
        return _drawn(type(self), typed, latest_change(), get_language())


@lru_cache(maxsize=256)
def _drawn(form_class: type[forms.Form], typed: tuple[tuple[str, str], ...], *depends_on: object) -> str:
    return render_to_string("parts/filter_fields.html", {"form": form_class(dict(typed))})


class FilterForm(Filtering):
    q = forms.CharField(label=_("Name"), required=False, max_length=200, widget=forms.SearchInput)
    # As a function, or each form would copy the list.
    country = forms.ChoiceField(label=_("Country"), required=False, choices=lambda: _COUNTRIES)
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
        choices=lambda: [("", _("All titles")), *((title.name, title.name) for title in reversed(TITLES))],
    )
