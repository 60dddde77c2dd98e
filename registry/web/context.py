from typing import Any, NamedTuple

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from registry.core import bulk


class _Flags(NamedTuple):
    demo: bool
    wizard_shown: bool


def _flags() -> _Flags:
    """Every page asks, so this is spared the cost of a model."""
    return _Flags._make(bulk.fetch("SELECT demo, wizard_shown FROM registry_installation")[0])


def installation(request: HttpRequest) -> dict[str, Any]:
    return {"installation": SimpleLazyObject(_flags)}
