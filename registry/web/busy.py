"""The answer to a request that did not get its turn to write."""

from django.contrib.sessions import middleware as sessions
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.cache import add_never_cache_headers

from registry.core.turns import Busy, taking_a_turn
from registry.web.errors import API_PATH
from registry.web.middleware import Respond

RETRY_SECONDS = 5


def _busy(request: HttpRequest) -> HttpResponse:
    response: HttpResponse
    if request.path_info.startswith(f"/{API_PATH}"):
        message = f"The site is busy with other changes. Nothing was saved. Send it again in {RETRY_SECONDS} seconds."
        response = JsonResponse({"code": "busy", "message": message, "findings": []}, status=503)
    else:
        context = {"installation": None, "request": request, "typed": _typed(request)}
        response = HttpResponse(render_to_string("public/busy.html", context), status=503)
    response["Retry-After"] = RETRY_SECONDS
    add_never_cache_headers(response)
    return response


def _typed(request: HttpRequest) -> list[tuple[str, str]]:
    """For a button that sends the form again. A page cannot hold a file, and must not hold a password."""
    if request.FILES or any("password" in name for name in request.POST):
        return []
    return [(name, value) for name, values in request.POST.lists() for value in values]


class WritersTakeTurns:
    def __init__(self, respond: Respond) -> None:
        self.respond = respond

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with taking_a_turn():
            return self.respond(request)

    def process_exception(self, request: HttpRequest, fault: Exception) -> HttpResponse | None:
        return _busy(request) if isinstance(fault, Busy) else None


class SessionMiddleware(sessions.SessionMiddleware):
    """A session is saved after the view, where `process_exception` does not reach."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        try:
            return super().process_response(request, response)
        except Busy:
            return _busy(request)
