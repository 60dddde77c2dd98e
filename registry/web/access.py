"""Who may see and do what.

Staff who act for an organiser use the organiser's own pages. For whom they act follows from the address alone, never
from the session, so two tabs cannot mix two organisers up.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache

from registry.core.changes import powers_of_user
from registry.models import Draft, Organiser, Person
from registry.models.people import Power

View = Callable[..., HttpResponseBase]


def onward(request: HttpRequest) -> str:
    """The page of this site that they were on their way to, if any."""
    asked = request.GET.get("next", "")
    return asked if asked.startswith("/") and url_has_allowed_host_and_scheme(asked, allowed_hosts=None) else ""


def person_of(request: HttpRequest) -> Person | None:
    return getattr(request.user, "person", None) if request.user.is_active else None


def powers(request: HttpRequest) -> frozenset[Power]:
    if "powers" not in vars(request):
        vars(request)["powers"] = powers_of_user(request.user)
    found: frozenset[Power] = vars(request)["powers"]
    return found


def require(request: HttpRequest, power: Power) -> None:
    if power not in powers(request):
        raise PermissionDenied


def organiser_of(request: HttpRequest) -> Organiser | None:
    person = person_of(request)
    return person.organiser if person else None


def for_organiser(view: View) -> View:
    """Passes the signed-in person's organiser to the view, and shows times in its zone."""

    @never_cache
    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path())
        organiser = organiser_of(request)
        if organiser is None:
            raise PermissionDenied
        with timezone.override(organiser.zone):
            return view(request, organiser, **kwargs)

    return guarded


def acting(request: HttpRequest) -> bool:
    """Whether it is staff who are on an organiser's page."""
    return Power.APPROVE in powers(request)


def for_organiser_or_staff(record: str = "") -> Callable[[View], View]:
    """Guards a view as `for_organiser` does, and also lets in staff who act for the organiser.

    They name it by the `pk` of one of its `record`s, such as "events", or else by its code in `?for=`.
    """

    def decorate(view: View) -> View:
        def for_staff(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
            if "pk" not in kwargs and "for" not in request.GET:
                raise PermissionDenied
            named = {record: kwargs["pk"]} if "pk" in kwargs else {"code": request.GET["for"]}
            organiser = get_object_or_404(Organiser.objects.distinct(), **named)
            vars(request)["acting_for"] = organiser  # for the templates
            with timezone.override(organiser.zone):
                return view(request, organiser, **kwargs)

        @wraps(view)
        def either(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
            # The desk's own guard, since it asks for sign-in codes.
            guarded: View = admin.site.admin_view(for_staff) if acting(request) else for_organiser(view)
            return guarded(request, **kwargs)

        return either

    return decorate


def own_drafts(request: HttpRequest, organiser: Organiser) -> QuerySet[Draft]:
    """The drafts of the organiser, or of staff who act for it. Neither side may submit the other's."""
    return Draft.objects.filter(organiser=organiser, arrived_at__isnull=not acting(request))
