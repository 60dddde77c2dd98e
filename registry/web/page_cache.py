"""Caches the busiest public pages in memory until the next change of state, so they are quick and never stale."""

import time
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.translation import get_language

from registry.core.cached import until_next_change

# These show the same to every reader of a language, signed in or not.
CACHED_PATHS = frozenset({"/", "/titles/", "/titles/new/", "/rankings/", "/events/", "/wizard/", "/wizard/levels/"})
MOST_BYTES = 20_000_000


@until_next_change(most=1)
def _cached_pages(period: float) -> dict[tuple[str, str], tuple[bytes, dict[str, str]]]:
    """Empty again in each period, since pages also depend on the time, such as which events are still to come."""
    return {}


class PageCache:
    def __init__(self, respond: Callable[[HttpRequest], HttpResponse]) -> None:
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
            if sum(len(content) for content, _ in pages.copy().values()) > MOST_BYTES:
                pages.clear()
            pages[key] = response.content, dict(response.headers)
        return response
