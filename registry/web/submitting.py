"""From a posted form to a service."""

from collections.abc import Callable
from typing import Any, TypeVar

from django import forms
from django.http import HttpRequest, QueryDict

from registry.core.changes import Actor
from registry.core.refusal import Refusal

R = TypeVar("R")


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
