"""An act is a button at the desk: a form, and the one service that it calls."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, Protocol

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from registry.desk.once import once
from registry.models.people import Power
from registry.web.fields import ReasonField
from registry.web.submitting import carry_out


class ActPage(Protocol):
    """What an act needs of the page that offers it."""

    model: type[Any]

    def context(self, request: HttpRequest, row: Any = None) -> dict[str, Any]: ...
    def url_of(self, row: Any) -> str: ...
    def list_url(self) -> str: ...


class ActForm(forms.Form):
    """Its cleaned values are the service's keyword arguments."""

    user: Any

    def __init__(self, subject: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{"label_suffix": "", **kwargs})
        self.subject = subject
        if "reason" in self.fields:
            self.fields["reason"] = self.fields.pop("reason")
        self.set_up()

    def set_up(self) -> None:
        """Sets initial values and choices from the subject."""


class ReasonForm(ActForm):
    reason = ReasonField(help_text="Kept in the action log.")


class NoteForm(ActForm):
    reason = ReasonField(label="Note", required=False, help_text="Optional. Kept in the action log.")


class TellOrganiserForm(ActForm):
    reason = ReasonField(help_text="The organiser sees it, and it is kept in the action log.")


def _always(subject: Any) -> bool:
    return True


@dataclass(frozen=True, kw_only=True)
class Act:
    slug: str
    label: str
    service: Callable[..., Any]
    done: str = "Done."
    about: str = ""
    button: str = ""  # where the label is not a verb
    form: type[ActForm] = ActForm
    offered: Callable[[Any], bool] = _always
    power: Power = Power.GOVERN
    repeatable: bool = False  # its answer is the point, so a second click must get one too
    tone: str = ""  # "primary" or "danger"
    template: str = "desk/act.html"
    context: Callable[[Any], dict[str, Any]] | None = None

    def respond(self, request: HttpRequest, page: ActPage, subject: models.Model | None) -> HttpResponse:
        form = self.bound_form(request, subject)

        def serve(*args: Any, **kwargs: Any) -> Any:
            with nullcontext() if self.repeatable else once(request):
                return self.service(*args, **kwargs)

        if outcome := carry_out(request, form, serve, *([subject] if subject else [])):
            return self.finish(request, page, subject, outcome[0])
        return self.show(request, page, subject, form=form)

    def bound_form(self, request: HttpRequest, subject: models.Model | None) -> ActForm:
        if request.method == "POST":
            form = self.form(subject, request.POST, request.FILES)
        else:
            # A link, as from the likely duplicates, can fill in the other player.
            form = self.form(subject, initial={"other": request.GET.get("other")})
        form.user = request.user
        return form

    def show(self, request: HttpRequest, page: ActPage, subject: Any, **more: Any) -> HttpResponse:
        context = {**page.context(request, subject), "title": self.label, "act": self}
        return render(request, self.template, context | (self.context(subject) if self.context else {}) | more)

    def finish(self, request: HttpRequest, page: ActPage, subject: Any, result: Any) -> HttpResponse:
        messages.success(request, self.done.format(result=result))
        shown = result if isinstance(result, page.model) else subject
        there = shown and page.model._default_manager.filter(pk=shown.pk).exists()
        return redirect(page.url_of(shown) if there else page.list_url())


@dataclass(frozen=True, kw_only=True)
class LinkAct(Act):
    """Its service returns a link that we do not keep, so it is shown this once."""

    repeatable: bool = True

    def finish(self, request: HttpRequest, page: ActPage, subject: Any, result: Any) -> HttpResponse:
        context = {**page.context(request, subject), "title": self.label, "done": self.done, "link": result}
        context["mailed"] = settings.MAIL_FOLDER is None
        return render(request, "desk/link.html", context)
