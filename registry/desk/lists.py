"""Filtering and paging the desk's lists."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from django.contrib import admin
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest


def choice_filter(title: str, name: str, options: dict[str, tuple[str, Callable[[Any], Any]]]) -> Any:
    """A list filter from `{value: (label, narrow the queryset)}`."""

    class Filter(admin.SimpleListFilter):
        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return [(value, label) for value, (label, _) in options.items()]

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> Any:
            return options[value][1](queryset) if (value := self.value()) in options else queryset

    Filter.title, Filter.parameter_name = title, name
    return Filter


def asks_too_much(request: HttpRequest) -> bool:
    """The admin passes any number in a filter to the database, which raises on one that it cannot hold."""
    return any(re.search(r"[\d_]{16}", text) for key, texts in request.GET.lists() if key != "q" for text in texts)


class AheadPaginator(Paginator[Any]):
    """Counts only a few pages past the one that is shown, so a list of millions opens as quickly as a short one."""

    most = 0

    @cached_property
    def count(self) -> int:
        found: Any = self.object_list
        return int(found.order_by().values("pk")[: self.most].count())


def ticked(request: HttpRequest, selected: QuerySet[Any]) -> QuerySet[Any]:
    """Also those that have left the list since it was shown, which the admin drops without a word."""
    if request.POST.get("select_across", "0") != "0":
        return selected.order_by("pk")
    return selected.model._default_manager.filter(pk__in=request.POST.getlist(ACTION_CHECKBOX_NAME)).order_by("pk")  # type: ignore[no-any-return]
