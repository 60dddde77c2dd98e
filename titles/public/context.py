from typing import Any

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from titles.standings.schemes import Schemes


def scheme(request: HttpRequest) -> dict[str, Any]:
    """This year's. Only a page that uses it asks the database."""
    return {"scheme": SimpleLazyObject(lambda: Schemes().this_year)}
