from typing import Any

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from registry.models import Installation


def installation(request: HttpRequest) -> dict[str, Any]:
    return {"installation": SimpleLazyObject(Installation.get)}
