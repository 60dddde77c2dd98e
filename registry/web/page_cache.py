"""Keeps the busiest public pages in memory until the next change of state, so they are quick and never stale."""

import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from registry.core.changes import latest_change, only_reading
from registry.web.shared_answer import SharedAnswer

# These show the same to everyone, signed in or not.
KEPT_PATHS = frozenset({"/", "/titles/", "/titles/new/", "/rankings/", "/events/", "/wizard/", "/wizard/levels/"})
MOST_BYTES = 20_000_000


class PageCache:
    def __init__(self, respond: Callable[[HttpRequest], HttpResponse]) -> None:
        self.respond = respond
        self.shelf = _Shelf(None)
        self.latest_change = SharedAnswer(latest_change)

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.method != "GET" or request.path not in KEPT_PATHS:
            return self.respond(request)
        with only_reading(self.latest_change):
            return self._kept_or_new(request) if settings.PAGE_CACHE_SECONDS else self.respond(request)

    def _kept_or_new(self, request: HttpRequest) -> HttpResponse:
        # Pages also depend on the time, such as which events are still to come.
        version = latest_change(), time.monotonic() // settings.PAGE_CACHE_SECONDS
        if (shelf := self.shelf).version != version or shelf.size > MOST_BYTES:
            shelf = self.shelf = _Shelf(version)
        key = request.path, request.META.get("QUERY_STRING", "")
        if kept := shelf.pages.get(key):
            return HttpResponse(kept[0], headers=kept[1])
        response = self.respond(request)
        if response.status_code == 200 and not response.cookies and not response.has_header("Vary"):
            shelf.pages[key] = response.content, dict(response.headers)
            shelf.size += len(response.content)
        return response


class _Shelf:
    def __init__(self, version: object) -> None:
        self.version, self.size = version, 0
        self.pages: dict[tuple[str, str], tuple[bytes, dict[str, Any]]] = {}
