"""A list's filter by a span of days."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from registry.web.fields import DayField

_BOUNDS = {"since": "gte", "until": "lte"}


class DaysForm(forms.Form):
    since = DayField(label="From", required=False)
    until = DayField(label="To", required=False)

    def clean(self) -> None:
        since, until = map(self.cleaned_data.get, _BOUNDS)
        if since and until and until < since:
            self.add_error("until", "This is before the first day.")


class DaysFilter(admin.FieldListFilter):
    """Both days are included. Days that make no sense give an empty list and say why."""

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
