"""The public bridge pages follow the reader's language. Everything else stays in English."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import translation
from django.utils.cache import patch_vary_headers
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from registry.web.access import onward

P = ParamSpec("P")

# By an address's first part, so that the errors under it are in English too.
ENGLISH_ONLY = frozenset(
    {"accounts", "admin", "api", "healthz", "invitation", "logo", "organiser", "robots.txt", "wizard"}
)


def is_translated(path: str) -> bool:
    return path.removeprefix("/").partition("/")[0] not in ENGLISH_ONLY


def follow_reader(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Activates the reader's language. It stands outside the page cache, which stores no page with a Vary header."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not is_translated(request.path_info):
            return respond(request)
        language = translation.get_language_from_request(request).lower()
        with translation.override(language, deactivate=True):
            response = respond(request)
        if response.get("Content-Type", "").startswith("text/html"):
            response["Content-Language"] = language
        patch_vary_headers(response, ("Accept-Language", "Cookie"))
        return response

    return middleware


def in_english(view: Callable[P, HttpResponse]) -> Callable[P, HttpResponse]:
    """Makes a file at a public address the same for every reader."""

    @wraps(view)
    def english(*args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        with translation.override(settings.LANGUAGE_CODE):
            return view(*args, **kwargs)

    return english


@require_safe
@never_cache
def switch(request: HttpRequest, code: str) -> HttpResponse:
    """Sets the reader's language, and goes back to their page.

    It is a link, where Django's own view takes a form: a cached page cannot carry one reader's CSRF token.
    """
    if code not in dict(settings.LANGUAGES):
        raise Http404
    response = HttpResponseRedirect(onward(request) or "/")
    response.set_cookie(
        settings.LANGUAGE_COOKIE_NAME,
        code,
        max_age=settings.LANGUAGE_COOKIE_AGE,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response
