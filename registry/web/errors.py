"""Error pages in plain words. They use no database, since that may be what failed."""

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _


def _page(request: HttpRequest, status: int, title: str, advice: str, signed_in: bool = False) -> HttpResponse:
    context = {"title": title, "advice": advice, "sign_out": signed_in, "installation": None, "request": request}
    return HttpResponse(render_to_string("error.html", context, request if signed_in else None), status=status)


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
    return _page(request, 500, _("Something went wrong on our side"), _("Please try again in a minute."))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = _("Nothing was changed. Go back, reload the page and try again. Cookies must be allowed.")
    return _page(request, 403, _("That form has expired"), advice)
