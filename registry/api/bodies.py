"""Reading a JSON body. Each object and list takes many times the memory of its text, and longer still to check."""

import json
from collections import Counter
from typing import Any

from django.http import HttpRequest
from ninja.parser import Parser

from registry.core.refusal import Refusal
from registry.scoring import limits
from registry.scoring.text import quoted

_MOST_FIELDS = 100


def _too_much() -> Refusal:
    sizes = f"{limits.PLAYERS:,} players and {limits.ENTRANTS:,} entrants"
    return Refusal(f"The request holds too much. It can have at most {sizes}.", code="too-many-players")


class BoundedParser(Parser):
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
