"""Filtering and paging the desk's lists."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.utils import NotRelationField, get_fields_from_path
from django.contrib.admin.views.main import SEARCH_VAR, ChangeList, ChangeListSearchForm
from django.core.exceptions import FieldDoesNotExist
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

from registry.web.fields import DayField

_LONGEST_SEARCH = 200


def choice_filter(title: str, name: str, options: dict[str, tuple[str, Callable[[Any], Any]]]) -> Any:
    """A list filter from `{value: (label, narrow the queryset)}`."""

    class Filter(admin.SimpleListFilter):
        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return [(value, label) for value, (label, _) in options.items()]

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> Any:
            return options[value][1](queryset) if (value := self.value()) in options else queryset

    Filter.title, Filter.parameter_name = title, name
    return Filter


_BOUNDS = {"since": "gte", "until": "lte"}


class DaysForm(forms.Form):
    """The two fields of a `DaysFilter`."""

    since = DayField(label="From", required=False)
    until = DayField(label="To", required=False)

    def clean(self) -> None:
        since, until = map(self.cleaned_data.get, _BOUNDS)
        if since and until and until < since:
            self.add_error("until", "This is before the first day.")


class DaysFilter(admin.FieldListFilter):
    """A list's filter by a span of days, both included. Days that make no sense give an empty list and say why."""

    template = "desk/days_filter.html"

    def __init__(self, field: Any, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        super().__init__(field, request, *args, **kwargs)
        self.form = DaysForm(request.GET, label_suffix="")
        left_out = (*_BOUNDS, "p", "e")
        self.rest = [(name, value) for name, values in request.GET.lists() if name not in left_out for value in values]

    def expected_parameters(self) -> list[str | None]:
        return list(_BOUNDS)

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not self.form.is_valid():
            return queryset.none()
        given = {f"{self.field_path}__{_BOUNDS[name]}": day for name, day in self.form.cleaned_data.items() if day}
        return queryset.filter(**given)

    def choices(self, changelist: Any) -> Iterator[Any]:
        return iter(())


def asks_too_much(request: HttpRequest) -> bool:
    """Whether a filter in the address has a number so long that the database might raise on it."""
    return any(re.search(r"[\d_]{16}", text) for key, texts in request.GET.lists() if key != "q" for text in texts)


class _SearchForm(ChangeListSearchForm):
    def clean(self) -> dict[str, Any]:
        """Each word is a condition, and a database takes only so many. The box then shows what was searched for."""
        return {SEARCH_VAR: self.cleaned_data.get(SEARCH_VAR, "")[:_LONGEST_SEARCH]}


class DeskList(ChangeList):
    """The admin's list, without the searches and filters in an address that would make the database fail."""

    search_form_class = _SearchForm

    def get_filters(self, request: HttpRequest) -> Any:
        found = super().get_filters(request)
        if not all(map(self._names_a_record_or_choice, found[2])):  # those that no filter of the page has taken
            raise IncorrectLookupParameters
        return found

    def _names_a_record_or_choice(self, lookup: str) -> bool:
        try:
            field = get_fields_from_path(self.model, re.sub("(__id)?__exact$", "", lookup))[-1]
        except (FieldDoesNotExist, NotRelationField):
            return False
        return bool(field.is_relation or field.choices)


class AheadPaginator(Paginator[Any]):
    """Counts only a few pages past the one that is shown, so a list of millions opens as quickly as a short one."""

    most = 0

    @cached_property
    def count(self) -> int:
        found: Any = self.object_list
        return int(found.order_by().values("pk")[: self.most].count())


def ticked(request: HttpRequest, selected: QuerySet[Any]) -> QuerySet[Any]:
    """The ticked rows, with those that have left the list since it was shown, which the admin drops in silence."""
    if request.POST.get("select_across", "0") != "0":
        return selected.order_by("pk")
    return selected.model._default_manager.filter(pk__in=request.POST.getlist(ACTION_CHECKBOX_NAME)).order_by("pk")  # type: ignore[no-any-return]
