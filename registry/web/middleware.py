"""What is done for every request."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.functional import SimpleLazyObject

from registry.core import write_limit
from registry.models import Installation
from registry.web import errors

Respond = Callable[[HttpRequest], HttpResponse]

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


def installation(request: HttpRequest) -> dict[str, Any]:
    """A context processor that gives templates the `installation`, read only if they use it."""
    return {"installation": SimpleLazyObject(Installation.get)}
