"""Reads a request strictly: its JSON within bounds, and nothing that it holds dropped in silence."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import cached_property, wraps
from itertools import islice
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.datastructures import MultiValueDict
from ninja import NinjaAPI
from ninja.operation import Operation
from ninja.parser import Parser

from registry.core.refusal import Refusal
from registry.scoring import limits
from registry.scoring.findings import error
from registry.scoring.text import clean, quoted

_MOST_FIELDS = 100
_MOST_UNUSED_NAMED = 20


def _too_much() -> Refusal:
    sizes = f"{limits.PLAYERS:,} players and {limits.ENTRANTS:,} entrants"
    return Refusal(f"The request holds too much. It can have at most {sizes}.", code="too-many-players")


class BoundedParser(Parser):
    """Parses a JSON body, and refuses one with far more objects or lists than a result can need."""

    def parse_body(self, request: HttpRequest) -> Any:
        room = limits.PLAYERS + limits.ENTRANTS + 1
        if request.body.count(b"[") > 4 * room:  # names may have brackets too
            raise _too_much()

        def counted(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            nonlocal room
            room -= 1
            if room < 0:
                raise _too_much()
            if len(pairs) > _MOST_FIELDS:
                raise Refusal(f"An object in the request has over {_MOST_FIELDS} fields.", code="request-invalid")
            fields = dict(pairs)
            if len(fields) < len(pairs):
                [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
                raise Refusal(f"An object in the request has the field {quoted(name)} twice.", code="request-invalid")
            return fields

        return json.loads(request.body, object_pairs_hook=counted)


def _shape(path: str) -> str:
    return re.sub(r"\{\w+\}|<[\w:]+>", "*", path).strip("/")


def _unused_in(
    part: str, given: MultiValueDict[str, Any], taken: Collection[str], what: str
) -> Iterator[tuple[str, str]]:
    for name, values in given.lists():
        where = f"{part}.{clean(name[:50])}"
        if name not in taken:
            yield f"This address takes no {what} called {quoted(name)}.", where
        elif len(values) > 1:
            yield f"The {what} {quoted(name)} is given more than once.", where


class ExactAPI(NinjaAPI):
    """The API, which refuses a request that holds a parameter or a field that its operation would ignore."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.add_decorator(self._refusing)
        self._schemas: dict[str | None, Any] = {}

    def get_openapi_schema(self, *, path_prefix: str | None = None, path_params: dict[str, Any] | None = None) -> Any:
        """Made once, since that takes a third of a second. The API's own address has no parameters."""
        if path_prefix not in self._schemas:
            self._schemas[path_prefix] = super().get_openapi_schema(path_prefix=path_prefix, path_params=path_params)
        return self._schemas[path_prefix]

    def get_openapi_operation_id(self, operation: Operation) -> str:
        """The view's name, without the module's, so that moving code renames nothing in a generated client."""
        return operation.view_func.__name__

    @cached_property
    def _operations(self) -> dict[tuple[str, str], dict[str, Any]]:
        paths = self.get_openapi_schema()["paths"]
        return {(method.upper(), _shape(path)): one for path in paths for method, one in paths[path].items()}

    def _unused(self, request: HttpRequest) -> Iterator[tuple[str, str]]:
        """For each part of the request that its operation would ignore, a message and where that part is."""
        assert request.resolver_match
        operation = self._operations[str(request.method), _shape(request.resolver_match.route)]
        query = [parameter["name"] for parameter in operation["parameters"] if parameter["in"] == "query"]
        yield from _unused_in("query", request.GET, query, "query parameter")
        bodies = operation.get("requestBody", {}).get("content", {})
        if form := bodies.get("multipart/form-data"):
            fields = form["schema"]["properties"]
            files = {name for name, field in fields.items() if field.get("format") == "binary"}
            yield from _unused_in("form", request.POST, fields.keys() - files, "text field")
            yield from _unused_in("form", request.FILES, files, "file")
        elif not bodies and request.read(1):
            yield "This address takes no body.", "body"

    def _refusing(self, view: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(view)
        def run(request: HttpRequest, **values: Any) -> Any:
            unused = list(islice(self._unused(request), _MOST_UNUSED_NAMED))
            if unused and request.method != "GET":
                found = [error("field-invalid", message, where) for message, where in unused]
                raise Refusal("The request has something that we would not use.", found, code="request-invalid")
            vars(request)["unused"] = unused
            return view(request, **values)

        return run

    def create_response(self, request: HttpRequest, data: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        if unused := vars(request).get("unused"):
            warning = {"code": "parameter-ignored", "level": "warning"}
            data = {**data, "warnings": [warning | {"message": message, "where": where} for message, where in unused]}
        return super().create_response(request, data, *args, **kwargs)
