"""Error pages in plain words. They need no database, since that may be what failed."""

import sys
from contextlib import suppress

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext as _

from registry.core import disk
from registry.models import Installation
from registry.web.owner import owner_for_page

API_PATH = "api/v1/"
RETRY_SECONDS = 5


def is_for_api(request: HttpRequest) -> bool:
    return request.path_info.startswith(f"/{API_PATH}")


def problem(status: int, code: str, message: str) -> JsonResponse:
    """An error of the API's that has no findings."""
    return JsonResponse({"code": code, "message": message, "findings": []}, status=status)


def _page(request: HttpRequest, status: int, title: str, advice: str, signed_in: bool = False) -> HttpResponse:
    if status in (403, 404):
        with suppress(Error):
            owner_for_page(Installation.get())
    context = {"title": title, "advice": advice, "sign_out": signed_in, "installation": None, "request": request}
    return HttpResponse(render_to_string("error.html", context, request if signed_in else None), status=status)


def _disk_trouble(request: HttpRequest, trouble: disk.Trouble) -> HttpResponse:
    full = trouble is disk.Trouble.FULL
    cause = _("The server's disk is full.") if full else _("The server's disk is full, or cannot be written to.")
    partly = (writes := getattr(request, "writes", None)) and writes.saved
    if partly:
        title, advice = _("That was not finished"), _("What was done before that is saved. Check it before you go on.")
    else:
        title, advice = _("Nothing was saved"), _("Please try again once whoever runs the site has put that right.")
    if is_for_api(request):
        return problem(507, "partly-saved" if partly else "nothing-saved", f"{title}. {cause} {advice}")
    return _page(request, 507, title, f"{cause} {advice}")


def busy(request: HttpRequest) -> HttpResponse:
    """The answer to a request that could not get the write lock."""
    response: HttpResponse
    if is_for_api(request):
        message = f"The site is busy with other changes. Nothing was saved. Send it again in {RETRY_SECONDS} seconds."
        response = problem(503, "busy", message)
    else:
        context = {"installation": None, "request": request, "typed": _typed(request)}
        response = HttpResponse(render_to_string("public/busy.html", context), status=503)
    response["Retry-After"] = RETRY_SECONDS
    add_never_cache_headers(response)
    return response


def _typed(request: HttpRequest) -> list[tuple[str, str]]:
    """The sent values, for a button that sends them again. A page cannot hold a file, and must not hold a password."""
    if request.FILES or any("password" in name for name in request.POST):
        return []
    return [(name, value) for name, values in request.POST.lists() for value in values]


def bad_request(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    match exception:
        case TooManyFilesSent():
            advice = _("Nothing was kept. Go back, and send at most %(most)s files at a time.")
            return _page(
                request, 400, _("That is too many files"), advice % {"most": settings.DATA_UPLOAD_MAX_NUMBER_FILES}
            )
        case RequestDataTooBig():
            advice = _("Nothing was kept. The form held more than %(most)s MB of text. Send a long table as a file.")
            return _page(
                request, 400, _("That is too much text"), advice % {"most": settings.DATA_UPLOAD_MAX_MEMORY_SIZE >> 20}
            )
        case TooManyFieldsSent():
            advice = _("Nothing was changed. Go back, and choose fewer at a time.")
            return _page(request, 400, _("That is too many things at once"), advice)
    return _page(
        request, 400, _("We could not understand that"), _("The address or the form was damaged, or too large.")
    )


def forbidden(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    advice = _("You are signed in, but your role does not include it. Sign in as someone else, or ask the secretary.")
    return _page(request, 403, _("This page is not open to you"), advice, signed_in=True)


def not_found(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    return _page(request, 404, _("There is no such page"), _("Please check the address."))


def server_error(request: HttpRequest) -> HttpResponse:
    if trouble := disk.trouble(sys.exception()):
        return _disk_trouble(request, trouble)
    return _page(request, 500, _("Something went wrong on our side"), _("Please try again in a minute."))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = _("Nothing was changed. Go back, reload the page and try again. Cookies must be allowed.")
    return _page(request, 403, _("That form has expired"), advice)
