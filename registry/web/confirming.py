from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from registry.web.access import organiser_of
from registry.web.once import AlreadyDone, once
from registry.web.submitting import carry_out, posted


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
