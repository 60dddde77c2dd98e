"""Each showing of a form has a key, so that a double click or a reload carries it out once."""

import re
from base64 import urlsafe_b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from cryptography.fernet import Fernet
from django.core.cache import cache
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from registry.core.changes import one_at_a_time
from registry.core.refusal import Refusal
from registry.scoring.packing import digest

_KEPT_FOR = 24 * 3600


class AlreadyDone(Exception):
    pass


def _sent(request: HttpRequest) -> str:
    """Empty without a key. Going back to a form and changing it is no second click."""
    if not re.fullmatch("[0-9a-f]{32}", request.POST.get("once", "")):
        return ""
    fields = sorted(item for item in request.POST.lists() if item[0] != "csrfmiddlewaretoken")
    return f"act:{digest(request.user.pk, request.path, *fields)}"


def _keep(key: str, value: object) -> None:
    """In the database, with the change: a refusal leaves the key unused."""
    if key and not cache.add(key, value, _KEPT_FOR):
        raise Refusal("The database did not take the change, so nothing was done. Please try again.")


@contextmanager
def once(request: HttpRequest) -> Iterator[None]:
    with one_at_a_time():
        if (key := _sent(request)) and cache.get(key):
            raise AlreadyDone
        _keep(key, True)
        yield


def same_secret(request: HttpRequest, service: Callable[..., str]) -> Callable[..., str]:
    """A repeat gets the first answer. That is stored under the form's key, which only the browser has."""

    def serve(*args: Any, **kwargs: Any) -> str:
        cipher = Fernet(
            urlsafe_b64encode(salted_hmac("once", request.POST.get("once", ""), algorithm="sha256").digest())
        )
        with one_at_a_time():
            if (key := _sent(request)) and (kept := cache.get(key)):
                return cipher.decrypt(kept).decode()
            secret = service(*args, **kwargs)
            _keep(key, cipher.encrypt(secret.encode()))
            return secret

    return serve
