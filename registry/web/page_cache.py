"""The cache of the busiest public pages. Each is kept until the next change of state, so none is ever stale."""

import fnmatch
import re
import threading
import time
from dataclasses import dataclass, field

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.translation import get_language

from registry.core.cached import until_next_change
from registry.web.middleware import Respond

# These show the same to every reader of a language, signed in or not. A star stands for anything.
CACHED_PATHS = (
    "/",
    "/titles/",
    "/titles/new/",
    "/titles/new.atom",
    "/rankings/",
    "/races/",
    "/countries/*",
    "/review/",
    "/events/*",
    "/events.ics",
    "/wizard/",
    "/wizard/levels/",
)
MOST_PAGES, MOST_BYTES = 1_000, 10_000_000
_is_cached = re.compile("|".join(map(fnmatch.translate, CACHED_PATHS))).match


@dataclass
class _Page:
    """One address's page. Its first reader draws it, and holds `lock` meanwhile."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    tried: bool = False
    content: bytes = b""
    headers: dict[str, str] | None = None  # set once it is kept


# Two, so that a request which began just before a change does not drop the pages that were drawn after it.
@until_next_change(most=2)
def _pages(period: float) -> dict[tuple[str, ...], _Page]:
    """The pages of this period. They also depend on the time, such as which events are still to come."""
    return {}


class PageCache:
    """Answers from the cache. Of the readers who miss it together, one draws the page and the others wait for that."""

    def __init__(self, respond: Respond) -> None:
        self.respond = respond

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.method != "GET" or not _is_cached(request.path) or not settings.PAGE_CACHE_SECONDS:
            return self.respond(request)
        pages = _pages(time.monotonic() // settings.PAGE_CACHE_SECONDS)
        # With the host, which a feed's links repeat.
        key = get_language(), request.path, request.META.get("QUERY_STRING", ""), request.META.get("HTTP_HOST", "")
        page = pages.get(key) or pages.setdefault(key, _Page())
        with page.lock:
            if not page.tried:
                page.tried = True
                try:
                    return self._draw(request, page)
                finally:
                    if page.headers is None:
                        pages.pop(key, None)
                    elif _are_too_many(pages):
                        pages.clear()
        if page.headers is None:
            return self.respond(request)  # the first reader's answer could not be kept, so each gets their own
        return HttpResponse(page.content, headers=page.headers)

    def _draw(self, request: HttpRequest, page: _Page) -> HttpResponse:
        response = self.respond(request)
        if response.status_code == 200 and not (response.streaming or response.cookies or response.has_header("Vary")):
            page.content, page.headers = response.content, dict(response.headers)
        return response


def _are_too_many(pages: dict[tuple[str, ...], _Page]) -> bool:
    size = sum(len(page.content) + sum(map(len, key)) for key, page in pages.copy().items())
    return len(pages) > MOST_PAGES or size > MOST_BYTES
