"""A desk page lists and shows one kind of record. It changes nothing except through its acts."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Any, TypeVar
from urllib.parse import urlencode

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.db import models
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path, reverse
from django.utils.text import capfirst

from registry.desk import exports
from registry.desk.acts import Act, came_from, onward
from registry.desk.cells import desk_url
from registry.desk.lists import AheadPaginator, DeskList, asks_too_much
from registry.desk.site import HomeItem, folder
from registry.models import Action
from registry.models.log import with_actors
from registry.models.people import Power
from registry.web.access import powers, require
from registry.web.spreadsheets import Rows
from registry.web.submitting import AlreadyDone

M = TypeVar("M", bound=models.Model)


class Page(admin.ModelAdmin[M]):
    """The desk's list and record pages for one model.

    A subject subclasses it, and `wbfpoints/desk.py` lists it. `section` and `order` place it in the menu.
    """

    help: str  # what Help opens: a page of docs/, and perhaps a heading, as in "secretary/staff#roles"
    section = "System"
    order = 0
    folded_into: type[models.Model] | None = None  # its list is then a tab of that page, and not in the menu
    about = ""
    exported_too: Sequence[str] = ()  # columns that only the export has
    sees = Power.SEE
    acts: Sequence[Act] = ()  # on one record
    list_acts: Sequence[Act] = ()  # on none, such as adding one
    detail_template = "desk/detail.html"
    change_list_template = "desk/list.html"
    list_per_page = 100
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    actions_on_top = True

    def has_view_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return self.sees in powers(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False

    def on_home(self) -> Iterable[HomeItem]:
        return ()

    def facts(self, row: M) -> Iterable[tuple[str, object]]:
        """Labels and values for the top of a record's page. Empty values are left out."""
        return ()

    def as_shown(self, rows: Iterable[M]) -> None:
        """Sets on the instances what is worked out each time they are listed or exported."""

    def exported_rows(self, found: models.QuerySet[M]) -> Rows:
        return exports.cells_as_listed(self, found)

    def details(self, request: HttpRequest, row: M) -> dict[str, Any]:
        """More context for `detail_template`."""
        return {}

    def logged(self, row: M) -> Q:
        return Q(subject_type=self.opts.label_lower, subject_id=row.pk)

    def url_name(self, name: str) -> str:
        return f"{self.opts.app_label}_{self.opts.model_name}_{name}"

    @property
    def list_title(self) -> str:
        return str(capfirst(self.opts.verbose_name_plural))

    @property
    def list_name(self) -> str:
        return self.url_name("list" if self.folded_into else "changelist")

    @cached_property
    def addresses(self) -> tuple[str, str]:
        """That of its list, and the start of its records'. Kept, since the menu asks every page at each request."""
        return reverse(f"admin:{self.list_name}"), reverse("admin:index") + folder(self.model)

    def own_url(self) -> str:
        """The start of its records' addresses, wherever its list is shown."""
        return self.addresses[1]

    def list_url(self, **query: object) -> str:
        return self.addresses[0] + (f"?{urlencode(query)}" if query else "")

    def tabs(self, request: HttpRequest) -> Any:
        return self.admin_site.tabs(request, self)  # type: ignore[attr-defined]

    def url_of(self, row: M) -> str:
        return desk_url(row)

    def act_url(self, slug: str, row: M | None = None) -> str:
        return reverse(f"admin:{self.url_name(slug)}", args=[row.pk] if row else [])

    def routes(self) -> list[tuple[str, Callable[..., Any], str]]:
        return [
            *([("", self.changelist_view, "changelist")] if self.list_name == self.url_name("changelist") else []),
            ("export.xlsx", partial(self.export_view, ending="xlsx"), "xlsx"),
            ("export.csv", partial(self.export_view, ending="csv"), "csv"),
            ("<number:pk>/", self.detail_view, "change"),
            *((f"{act.slug}/", partial(self.act_view, act=act), act.slug) for act in self.list_acts),
            *((f"<number:pk>/{act.slug}/", partial(self.act_view, act=act), act.slug) for act in self.acts),
        ]

    def get_urls(self) -> list[URLPattern]:
        guard = self.admin_site.admin_view
        return [path(route, guard(view), name=self.url_name(name)) for route, view, name in self.routes()]

    def context(self, request: HttpRequest, row: M | None = None) -> dict[str, Any]:
        return {
            **self.admin_site.each_context(request),
            "list_title": self.list_title,
            "list_url": self.list_url(),
            "subject": row,
            "back": self.url_of(row) if row else self.list_url(),
            "then": came_from(request),
            "onward": onward(request),
        }

    def buttons(self, request: HttpRequest, row: M | None) -> list[tuple[Act, str]]:
        offered = [act for act in (self.acts if row else self.list_acts) if act.offered(row)]
        return [(act, self.act_url(act.slug, row)) for act in offered if act.power_over(row) in powers(request)]

    def row(self, request: HttpRequest, pk: int) -> M:
        require(request, self.sees)
        return get_object_or_404(self.model._default_manager, pk=pk)

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        context: dict[str, Any] = {
            "title": self.list_title,
            "about": self.about,
            "buttons": self.buttons(request, None),
        }
        context |= {"tabs": self.tabs(request), "export_url": self.act_url("xlsx"), "csv_url": self.act_url("csv")}
        context |= {"own_exports": exports.asked_for(request.user, self)}
        if asks_too_much(request):
            return redirect(self.list_url())
        return super().changelist_view(request, context | (extra_context or {}))

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[DeskList]:
        return DeskList

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listed = super().get_changelist_instance(request)
        self.as_shown(listed.result_list)
        return listed

    def of_players(self, text: str) -> Q | None:
        """The rows that concern the players whom a search names, if the list can be searched by player."""
        return None

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        found, repeats = super().get_search_results(request, queryset, search_term)
        theirs = self.of_players(search_term) if search_term.strip() else None
        return found if theirs is None else found | queryset.filter(theirs), repeats

    def export_view(self, request: HttpRequest, ending: str) -> HttpResponseBase:
        require(request, self.sees)
        if asks_too_much(request):
            return redirect(self.list_url())
        try:
            found = self.get_changelist_instance(request).queryset
        except IncorrectLookupParameters:
            return redirect(self.list_url(e=1))
        return exports.export(request, self, found, ending)

    def get_action_choices(self, request: HttpRequest, default_choices: Any = ()) -> Any:
        return super().get_action_choices(request, [])

    def get_paginator(self, request: HttpRequest, queryset: Any, per_page: int, *args: Any, **kwargs: Any) -> Any:
        shown, paginator = request.GET.get("p", ""), AheadPaginator(queryset, per_page)
        paginator.most = per_page * (10 + (int(shown) if shown.isdecimal() else 0))
        return paginator

    def has_approve_permission(self, request: HttpRequest) -> bool:
        return Power.APPROVE in powers(request)

    def detail_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        row = self.row(request, pk)
        details = self.details(request, row)  # first, since it may bring the row up to date
        context = {
            **self.context(request, row),
            "title": str(row),
            "facts": [(label, value) for label, value in self.facts(row) if value not in (None, "")],
            "buttons": self.buttons(request, row),
            "log": with_actors(Action.objects.filter(self.logged(row))).order_by("-pk")[:30],
        }
        for act, _ in context["buttons"]:
            if context["onward"] and act.at_once(row):
                context["at_once"] = {"slug": act.slug, "form": act.form(row)}
        return render(request, self.detail_template, context | details)

    def act_view(self, request: HttpRequest, act: Act, pk: int | None = None) -> HttpResponse:
        require(request, self.sees)
        require(request, act.power)
        row = None if pk is None else self.row(request, pk)
        require(request, act.power_over(row))
        try:
            return act.respond(request, self, row)
        except AlreadyDone:
            self.message_user(request, "That is done. It was sent twice, and carried out once.", "success")
            return redirect(came_from(request) or (self.url_of(row) if row else self.list_url()))
