"""Every error has one shape: a code, a plain message, and the same findings as on the web."""

from collections.abc import Callable, Iterable
from typing import Any

from django.core.exceptions import SuspiciousOperation, TooManyFilesSent
from django.http import Http404, HttpRequest, HttpResponse
from django.http.multipartparser import MultiPartParserError
from ninja import NinjaAPI, Schema
from ninja.errors import AuthenticationError, HttpError, Throttled, ValidationError

from registry.core.refusal import Refusal
from registry.scoring.findings import Finding, Level, error
from registry.web.errors import API_PATH, is_for_api, problem


class FindingOut(Schema):
    code: str
    level: Level
    message: str
    where: str


class Problem(Schema):
    code: str
    message: str
    findings: list[FindingOut]


def answers(ok: dict[int, Any]) -> dict[Any, Any]:
    return {**ok, frozenset({400, 401, 403, 404, 409, 413, 422, 429, 503, 507}): Problem}


_CONFLICTS = {"cursor-unknown", "event-twice", "key-reused", "not-waiting", "secretary-answers", "refused"}
_CONFLICTS |= {"part-changed", "part-not-posted", "part-replaced", "part-twice", "plan-not-set"}
_UNREADABLE = (SuspiciousOperation, MultiPartParserError)
_CODES = {400: "request-unreadable", 403: "forbidden", 404: "not-found"}

_OUTSIDE = {
    400: ("request-unreadable", "The address or the request is damaged."),
    404: ("not-found", "There is no such address in the API."),
    405: ("method-not-allowed", "This address does not take that method. The Allow header lists those that it does."),
    500: ("server-error", "Something went wrong on our side. Please try again in a minute."),
}


class ProblemsAsJson:
    """Middleware for the errors that arise before or around an operation, where the API's handlers do not reach."""

    def __init__(self, respond: Callable[[HttpRequest], HttpResponse]) -> None:
        self.respond = respond

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.respond(request)
        if (
            response.status_code in _OUTSIDE
            and is_for_api(request)
            and not response.get("Content-Type", "").startswith("application/json")
        ):
            response.content = problem(response.status_code, *_OUTSIDE[response.status_code]).content
            response["Content-Type"] = "application/json; charset=utf-8"
            response["Content-Length"] = len(response.content)
        return response

    def process_view(self, request: HttpRequest, *view: Any) -> None:
        # The root is no address, but a POST to it would be refused as an expired form first.
        if request.path_info == f"/{API_PATH}":
            raise Http404


def handle_problems(api: NinjaAPI) -> None:
    def answer(request: HttpRequest, status: int, code: str, text: str, found: Iterable[Finding] = ()) -> HttpResponse:
        findings = [{"code": f.code, "level": f.level, "message": f.message, "where": f.where} for f in found]
        return api.create_response(request, {"code": code, "message": text, "findings": findings}, status=status)

    def handle(request: HttpRequest, fault: Any) -> HttpResponse:
        match fault:
            case Refusal():
                found = fault.findings or [error(fault.code, str(fault))]
                return answer(request, 409 if fault.code in _CONFLICTS else 422, fault.code, str(fault), found)
            case ValidationError():
                found = [error("field-invalid", e["msg"], ".".join(map(str, e["loc"]))) for e in fault.errors[:200]]
                return answer(request, 422, "request-invalid", "The request does not fit the schema.", found)
            case AuthenticationError():
                response = answer(request, 401, "token-invalid", "Send a valid token as “Authorization: Bearer …”.")
                response["WWW-Authenticate"] = "Bearer"
                return response
            case Throttled():
                return answer(request, 429, "too-many-requests", f"Try again in {fault.wait} seconds.")
            case Http404():
                return answer(request, 404, "not-found", "There is no such record.")
            case HttpError(__cause__=Refusal() as refusal):  # the library wraps whatever its parser raises
                return handle(request, refusal)
            case HttpError():
                return answer(request, fault.status_code, _CODES.get(fault.status_code, "refused"), str(fault))
            case TooManyFilesSent():
                return answer(request, 413, "too-many-files", "The request has too many files. Send one at a time.")
            case SuspiciousOperation():
                return answer(request, 413, "request-too-large", "The request is too large. Send it as a file.")
        return answer(request, 400, "request-unreadable", "The form data is damaged.")

    for kind in (Refusal, ValidationError, AuthenticationError, Http404, HttpError, *_UNREADABLE):
        api.add_exception_handler(kind, handle)
