"""What is done for every request."""

import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.functional import SimpleLazyObject
from django.utils.translation import get_language

from registry.core import write_limit
from registry.core.cached import until_next_change
from registry.models import Installation
from registry.web import errors

Respond = Callable[[HttpRequest], HttpResponse]

# These show the same to every reader of a language, signed in or not.
CACHED_PATHS = frozenset({"/", "/titles/", "/titles/new/", "/rankings/", "/events/", "/wizard/", "/wizard/levels/"})
MOST_CACHED_BYTES = 20_000_000
_SIGN_OUTS = ("account_logout", "me:sign-out")


def refuse_nul(respond: Respond) -> Respond:
    """Refuses an address with a NUL, and drops cookies with one. PostgreSQL raises on a NUL in any text."""

    def middleware(request: HttpRequest) -> HttpResponse:
        query = request.META.get("QUERY_STRING", "")
        if "\0" in request.path or "%00" in query or "\0" in query:
            return errors.bad_request(request)
        # Left out, not refused: the browser would send it again with every page.
        request.COOKIES = {name: value for name, value in request.COOKIES.items() if "\0" not in value}
        return respond(request)

    return middleware


def sign_out_regardless(respond: Respond) -> Respond:
    """Takes the browser's key even if its session cannot be deleted: the computer may be a club's."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response, match = respond(request), request.resolver_match
        if response.status_code >= 500 and request.method == "POST" and match and match.view_name in _SIGN_OUTS:
            response = redirect(settings.LOGOUT_REDIRECT_URL or "/")
            response.delete_cookie(settings.SESSION_COOKIE_NAME)
        return response

    return middleware


class LimitWriters:
    """Answers 503 to a request that cannot get the write lock, and lets the error pages know what it has saved."""

    def __init__(self, respond: Respond) -> None:
        self.respond = respond

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with write_limit.tracking(limited=True) as request.writes:  # type: ignore[attr-defined]
            return self.respond(request)

    def process_exception(self, request: HttpRequest, fault: Exception) -> HttpResponse | None:
        return errors.busy(request) if isinstance(fault, write_limit.Busy) else None


@until_next_change(most=1)
def _cached_pages(period: float) -> dict[tuple[str, str], tuple[bytes, dict[str, str]]]:
    """The pages cached in this period. They also depend on the time, such as which events are still to come."""
    return {}


class PageCache:
    """Caches the busiest public pages until the next change of state, so that they are quick and never stale."""

    def __init__(self, respond: Respond) -> None:
        self.respond = respond

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.method != "GET" or request.path not in CACHED_PATHS or not settings.PAGE_CACHE_SECONDS:
            return self.respond(request)
        pages = _cached_pages(time.monotonic() // settings.PAGE_CACHE_SECONDS)
        key = get_language(), request.get_full_path()
        if cached := pages.get(key):
            return HttpResponse(cached[0], headers=cached[1])
        response = self.respond(request)
        if response.status_code == 200 and not response.cookies and not response.has_header("Vary"):
            if sum(len(content) for content, _ in pages.copy().values()) > MOST_CACHED_BYTES:
                pages.clear()
            pages[key] = response.content, dict(response.headers)
        return response


def installation(request: HttpRequest) -> dict[str, Any]:
    """A context processor that gives templates the `installation`, read only if they use it."""
    return {"installation": SimpleLazyObject(Installation.get)}
