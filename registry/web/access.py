"""Who may see and do what."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.utils import timezone
from django.views.decorators.cache import never_cache

from registry.core.changes import powers_of_user
from registry.models import Organiser, Person
from registry.models.people import Power

View = Callable[..., HttpResponseBase]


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
