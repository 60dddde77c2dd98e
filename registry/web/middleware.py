from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from registry.core import writes
from registry.web.errors import bad_request

Respond = Callable[[HttpRequest], HttpResponse]


def refuse_nul(respond: Respond) -> Respond:
    """PostgreSQL raises on a NUL in any text, and no address of ours has one."""

    def middleware(request: HttpRequest) -> HttpResponse:
        query = request.META.get("QUERY_STRING", "")
        if "\0" in request.path or "%00" in query or "\0" in query:
            return bad_request(request)
        return respond(request)

    return middleware


def watch_writes(respond: Respond) -> Respond:
    """So that the page for a full disk knows whether anything was saved."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.method in ("GET", "HEAD"):
            return respond(request)
        with writes.watching() as request.writes:  # type: ignore[attr-defined]
            return respond(request)

    return middleware
