from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, NamedTuple, TypeVar

from django.contrib.auth.views import redirect_to_login
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern

from registry.core.changes import one_at_a_time
from registry.desk.cells import link_to
from registry.desk.pages import Page
from registry.models import Installation
from registry.models.people import Power
from titles.standings.previewed import PreviewedAct
from titles.wizard.models import Month
from titles.wizard.services.months import Change, Closed
from titles.wizard.services.newcomers import Newcomers, last_player

M = TypeVar("M", bound=models.Model)


class WizardPage(Page[M]):
    section = "Wizard"
    sees = Power.SEE_WIZARD
    change_list_template = "wizard/desk_list.html"
    detail_template = "wizard/desk_detail.html"

    def get_urls(self) -> list[URLPattern]:
        urls = super().get_urls()
        return [URLPattern(url.pattern, _with_own_sign_in(url.callback), name=url.name) for url in urls]


def _with_own_sign_in(view: Callable[..., Any]) -> Callable[..., Any]:
    def guarded(request: HttpRequest, **kwargs: Any) -> Any:
        if not request.user.is_authenticated and Installation.get().wizard_shown:
            return redirect_to_login(request.get_full_path(), "wizard:sign-in")
        return view(request, **kwargs)

    return guarded


class FlaggingPage(WizardPage[M]):
    """Its acts can flag a month, so its list and its records lead to the months that need closing again."""

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return super().changelist_view(request, _to_close() | (extra_context or {}))

    def details(self, request: HttpRequest, row: M) -> dict[str, Any]:
        return _to_close()


def _to_close() -> dict[str, Any]:
    flagged = Month.objects.filter(flagged=True).order_by("first_day").defer("packed_lines")
    return {"to_close": [link_to(month) for month in flagged]}


@dataclass(frozen=True, kw_only=True)
class WizardAct(PreviewedAct):
    """Its preview shows the service's own result: a summary, and whose MP change."""

    power: Power = Power.WIZARD
    template: str = "wizard/desk_preview.html"


class Outcome(NamedTuple):
    summary: str
    changes: list[Change]
    newcomers: Newcomers


def naming_newcomers(service: Callable[..., Closed]) -> Callable[..., Outcome]:
    """They are read at once, because a preview is rolled back before it is shown."""

    @wraps(service)
    def run(*args: Any, **kwargs: Any) -> Outcome:
        with one_at_a_time():
            known, newcomers = last_player(), Newcomers()
            closed = service(*args, **kwargs)
            newcomers.add_since(known)
        return Outcome(*closed, newcomers)

    return run
