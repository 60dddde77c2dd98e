"""A parameter that we do not know is no error, since released clients may send one. The answer names it."""

import re
from functools import cached_property
from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI

from registry.scoring.text import quoted

MOST = 20


def warn(request: HttpRequest, code: str, message: str, where: str = "") -> None:
    finding = {"code": code, "level": "warning", "message": message, "where": where}
    vars(request).setdefault("api_warnings", []).append(finding)


def _shape(path: str) -> str:
    return re.sub(r"\{\w+\}|<[\w:]+>", "*", path).strip("/")


class WarningAPI(NinjaAPI):
    @cached_property
    def known(self) -> dict[tuple[str, str], dict[str, set[str]]]:
        """For each method and path, the names that it takes in the query and in a form."""
        found = {}
        for path, operations in self.get_openapi_schema()["paths"].items():
            for method, operation in operations.items():
                form = operation.get("requestBody", {}).get("content", {}).get("multipart/form-data", {})
                query = {parameter["name"] for parameter in operation["parameters"] if parameter["in"] == "query"}
                found[method.upper(), _shape(path)] = {
                    "query": query,
                    "form": set(form.get("schema", {}).get("properties", ())),
                }
        return found

    def create_response(self, request: HttpRequest, data: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        route = request.resolver_match.route if request.resolver_match else ""
        if isinstance(data, dict) and (known := self.known.get((request.method or "", _shape(route)))):
            # Before a token is accepted, or if the form was unreadable, the body is left alone.
            read = known["form"] and kwargs.get("status", 200) in (200, 409, 422)
            form = [*request.POST, *request.FILES] if read else []
            for where, names in (("query", list(request.GET)), ("form", form)):
                for name in [name for name in names if name not in known[where]][:MOST]:
                    warn(
                        request,
                        "parameter-ignored",
                        f"We do not know {quoted(name)}, and ignored it.",
                        f"{where}.{name[:50]}",
                    )
            if warnings := vars(request).get("api_warnings"):
                data = {**data, "warnings": warnings}
        return super().create_response(request, data, *args, **kwargs)
