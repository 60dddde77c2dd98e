from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from registry.formats.countries import COUNTRIES
from titles.public.lists import Filters
from titles.replay import TITLES, Title


class FilterForm(forms.Form):
    q = forms.CharField(label=_("Name"), required=False, max_length=200, widget=forms.SearchInput)
    country = forms.ChoiceField(
        label=_("Country"),
        required=False,
        choices=[("", _("All countries")), *sorted(COUNTRIES.items(), key=lambda item: item[1])],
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
