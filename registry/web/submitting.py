"""From a posted form to a service, carried out once even after a double click or a reload."""

import re
from base64 import urlsafe_b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from cryptography.fernet import Fernet
from django import forms
from django.contrib import messages
from django.core.cache import cache
from django.db import models
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from registry.core.changes import Actor, one_at_a_time
from registry.core.refusal import Refusal
from registry.scoring.packing import digest
from registry.web.access import organiser_of

R = TypeVar("R")


_REMEMBERED_SECONDS = 24 * 3600


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def carry_out(request: HttpRequest, form: forms.Form, service: Callable[..., R], *subjects: Any) -> tuple[R] | None:
    """Calls the service with a valid form's values. A refusal becomes the form's error, and gives None."""
    if not form.is_valid():
        return None
    try:
        return (service(Actor.of(request.user), *subjects, **form.cleaned_data),)
    except Refusal as refusal:
        add_refusal(form, refusal)
        return None


def messages_of(refusal: Refusal) -> list[str]:
    return [str(message) for message in (refusal, *refusal.findings[:100])]


def add_refusal(form: forms.Form, refusal: Refusal) -> None:
    for message in messages_of(refusal):
        form.add_error(None, message)


class AlreadyDone(Exception):
    """This very form has been carried out before."""


def form_key(request: HttpRequest) -> str:
    """Names one showing of a form, with its values: going back and changing them is no second click. May be empty."""
    if not re.fullmatch("[0-9a-f]{32}", request.POST.get("once", "")):
        return ""
    fields = sorted(item for item in request.POST.lists() if item[0] != "csrfmiddlewaretoken")
    files = [(field, file.name, file.size) for field, sent in request.FILES.lists() for file in sent]
    return f"act:{digest(request.user.pk, request.path, *fields, *files)}"


def _remember(key: str, value: object) -> None:
    """Stores the key in the change's own transaction, so that a refusal leaves it unused."""
    if key and not cache.add(key, value, _REMEMBERED_SECONDS):
        raise Refusal("The database did not take the change, so nothing was done. Please try again.")


@contextmanager
def once(request: HttpRequest) -> Iterator[None]:
    """Runs a change, or raises `AlreadyDone` if the same form has been sent before."""
    with once_for(form_key(request)):
        yield


@contextmanager
def once_for(key: str) -> Iterator[None]:
    """Does what `once` does from the `form_key` alone, which is all that a job has."""
    with one_at_a_time():
        refuse_repeat(key)
        _remember(key, True)
        yield


def refuse_repeat(key: str) -> None:
    if key and cache.get(key):
        raise AlreadyDone


def same_secret(request: HttpRequest, service: Callable[..., str]) -> Callable[..., str]:
    """Makes a repeat get the same secret from the service. It is stored under a key that only the browser has."""

    def serve(*args: Any, **kwargs: Any) -> str:
        cipher = Fernet(
            urlsafe_b64encode(salted_hmac("once", request.POST.get("once", ""), algorithm="sha256").digest())
        )
        with one_at_a_time():
            if (key := form_key(request)) and (stored := cache.get(key)):
                return cipher.decrypt(stored).decode()
            secret = service(*args, **kwargs)
            _remember(key, cipher.encrypt(secret.encode()))
            return secret

    return serve


def confirm(
    request: HttpRequest,
    form_class: type[forms.Form],
    service: Callable[..., Any],
    subject: models.Model,
    *,
    done: str | Callable[[Any], str],
    back: str,
    initial: dict[str, Any] | None = None,
    **words: str,
) -> HttpResponse:
    """A page with one short form, for one service. `words` are its title, about and button."""
    form = form_class(posted(request), initial=initial)
    try:
        outcome = carry_out(request, form, once(request)(service), subject)
    except AlreadyDone:
        messages.success(request, _("That is done. It was sent twice, and carried out once."))
        return redirect(back)
    if outcome:
        messages.success(request, done if isinstance(done, str) else done(outcome[0]))
        return redirect(back)
    context = {"organiser": organiser_of(request), "form": form, "back": back, **words}
    return render(request, "organiser/confirm.html", context)
