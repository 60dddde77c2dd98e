"""An act is a button at the desk: a form, and the one service that it calls."""

import re
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, Protocol

from django import forms
from django.contrib import messages
from django.db import models
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html

from registry.core import clock
from registry.core.changes import Actor, log, one_at_a_time
from registry.core.write_limit import writing
from registry.models import Draft, Player
from registry.models.people import Power
from registry.scoring import limits
from registry.scoring.text import clean
from registry.web.fields import Readers, ReasonField
from registry.web.submitting import carry_out, once, same_secret

NO_REASON = "No reason was given."


class ActPage(Protocol):
    """What an act needs of the page that offers it."""

    model: type[Any]

    def context(self, request: HttpRequest, row: Any = None) -> dict[str, Any]: ...
    def url_of(self, row: Any) -> str: ...
    def list_url(self) -> str: ...


class ActForm(forms.Form):
    """The form of an act. Its cleaned values are the service's keyword arguments."""

    user: Any

    def __init__(self, subject: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{"label_suffix": "", **kwargs})
        self.subject = subject
        # The reason and the messages come last.
        for name in [name for name in ("reason", "message", "note") if name in self.fields]:
            field = self.fields[name] = self.fields.pop(name)
            if isinstance(field, ReasonField) and field.readers is Readers.STAFF and isinstance(subject, Player):
                field.declare(Readers.STAFF_AND_PLAYER)
        self.set_up()

    @property
    def sent(self) -> QueryDict:
        """All that the browser sent, with what is in no field."""
        return self.data if isinstance(self.data, QueryDict) else QueryDict()

    def set_up(self) -> None:
        """Sets initial values and choices from the subject."""

    def replace_sent(self, name: str, value: str) -> None:
        """Changes a value that was sent, for when the form is shown again."""
        self.data = self.data.copy()  # type: ignore[attr-defined]
        self.data[name] = value


class ReasonForm(ActForm):
    """Asks why, for the action log. If that is left out, the service is given a sentence which says so."""

    reason = ReasonField(Readers.STAFF, required=False, empty_value=NO_REASON)


class NeededReasonForm(ActForm):
    """Insists on a reason: the rules ask for one, or someone is owed one for the points, title or sanction at stake."""

    reason = ReasonField(Readers.STAFF)


class NoteForm(ActForm):
    """Asks for a note for the action log, which may be left out."""

    reason = ReasonField(Readers.STAFF, label="Note", required=False)


class MessageForm(ActForm):
    """Adds a message for the organiser, beside a private reason."""

    message = ReasonField(Readers.ORGANISER, label="Message to the organiser", required=False)


class TellOrganiserForm(ActForm):
    """Asks for a reason that the organiser reads. Its private `note` never reaches the service: the act logs it."""

    reason = ReasonField(Readers.ORGANISER, label="Reason, for the organiser")
    note = ReasonField(Readers.STAFF, label="Private note", required=False)


class FileForm(ActForm):
    """Gives the service the file's bytes as `data`. The file is stored as a draft between the preview and Confirm."""

    file = forms.FileField(required=False)
    kept = forms.UUIDField(required=False, widget=forms.HiddenInput)  # the draft's key, by this name in stored jobs too

    def clean(self) -> dict[str, Any]:
        file, key = self.cleaned_data.pop("file", None), self.cleaned_data.pop("kept", None)
        if file and file.size > limits.FILE_BYTES:
            raise forms.ValidationError(f"This file is over {limits.FILE_BYTES >> 20} MB.")
        draft = self._store(file) if file else Draft.objects.filter(pk=key, user=self.user, organiser=None).first()
        if draft is None:
            raise forms.ValidationError("Please choose a file.")
        self.replace_sent("kept", str(draft.pk))
        # On the bound field, which copied the help text when cleaning began.
        self["file"].help_text = format_html("Using {}, unless you choose another.", draft.file_name)
        return self.cleaned_data | {"data": bytes(draft.data)}

    def _store(self, file: Any) -> Draft:
        name, data = clean(file.name)[-200:], file.read()
        with writing():
            return Draft.objects.create(user=self.user, file_name=name, data=data, created_at=clock.now())


def came_from(request: HttpRequest) -> str:
    """The desk page that a link to an act asks to come back to, with `?then=`."""
    then = request.GET.get("then", "")
    return then if re.fullmatch(rf"{re.escape(reverse('admin:index'))}[a-z0-9/-]*", then) else ""


def onward(request: HttpRequest) -> str:
    """What to add to an act's address, so that it goes on through the inbox. Empty unless the page is from there."""
    then = came_from(request)
    return f"?then={then}" if then.startswith(f"{reverse('admin:index')}inbox/") else ""


def never(subject: Any) -> bool:
    return False


def always(subject: Any) -> bool:
    return True


@dataclass(frozen=True, kw_only=True)
class Act:
    """Listed in a page's `acts`, it calls `service(actor, record, **form_values)`. In `list_acts` there is no record.

    The service logs what it did, or raises a `Refusal`, which the form shows. A second click does nothing more.
    """

    slug: str  # the end of its address
    label: str  # its button on the record's page, and its own page's title
    service: Callable[..., Any]
    done: str = "Done."  # shown afterwards; it can use the service's `{result}`
    about: str = ""  # shown above the form
    help: str = ""  # what Help opens, as for a `Page`, if not its page's
    button: str = ""  # sends the form, where the label is not a verb
    form: type[ActForm] = ActForm
    offered: Callable[[Any], bool] = always  # whether a record shows the button; the service must check too
    power: Power = Power.GOVERN  # what it takes to open it; only the secretary has this one
    secretary_only_if: Callable[[Any], bool] = never  # records for which `power` is not enough
    at_once: Callable[[Any], bool] = never  # records for which, from the inbox, one click sends its empty form
    repeatable: bool = False  # runs again on a second click, as a download must
    tone: str = ""  # "primary" or "danger"
    template: str = "desk/act.html"
    context: Callable[[Any], dict[str, Any]] | None = None  # more for the template, from the record

    def power_over(self, subject: Any) -> Power:
        return Power.GOVERN if self.secretary_only_if(subject) else self.power

    def serve(self, actor: Actor, *subject: Any, note: str = "", **values: Any) -> Any:
        with one_at_a_time() if note else nullcontext():
            result = self.service(actor, *subject, **values)
            if note:
                log(actor, "note", subject[0] if subject else None, f"Left a private note on “{self.label}”", note)
        return result

    def respond(self, request: HttpRequest, page: ActPage, subject: models.Model | None) -> HttpResponse:
        form = self.bound_form(request, subject)
        if outcome := carry_out(request, form, self.guarded(request), *([subject] if subject else [])):
            return self.finish(request, page, subject, outcome[0])
        if form.is_bound and "seen" in form.fields:  # it must stand for what is on the new page
            form.replace_sent("seen", form.initial.get("seen", ""))
        return self.show(request, page, subject, form=form)

    def guarded(self, request: HttpRequest) -> Callable[..., Any]:
        """The service, safe from a second click."""
        return self.serve if self.repeatable else once(request)(self.serve)

    def bound_form(self, request: HttpRequest, subject: models.Model | None) -> ActForm:
        if request.method == "POST":
            form = self.form(subject, request.POST, request.FILES)
        else:
            # A link, as from the likely duplicates, can fill in fields.
            form = self.form(subject, initial=request.GET.dict())
        form.user = request.user
        return form

    def show(self, request: HttpRequest, page: ActPage, subject: Any, **more: Any) -> HttpResponse:
        context = {**page.context(request, subject), "title": self.label, "act": self}
        return render(request, self.template, context | (self.context(subject) if self.context else {}) | more)

    def finish(self, request: HttpRequest, page: ActPage, subject: Any, result: Any) -> HttpResponse:
        messages.success(request, self.done.format(result=result))
        return redirect(came_from(request) or self.leads_to(page, subject, result))

    def leads_to(self, page: ActPage, subject: Any, result: Any) -> str:
        """The page of the record that it made, or else of its subject, or else the list."""
        shown = result if isinstance(result, page.model) else subject
        there = shown and page.model._default_manager.filter(pk=shown.pk).exists()
        return page.url_of(shown) if there else page.list_url()


@dataclass(frozen=True, kw_only=True)
class SecretAct(Act):
    """An act whose service returns a token or a link that we do not keep. A second click or a reload shows it again."""

    repeatable: bool = True

    def guarded(self, request: HttpRequest) -> Callable[..., Any]:
        return same_secret(request, self.serve)

    def finish(self, request: HttpRequest, page: ActPage, subject: Any, result: Any) -> HttpResponse:
        context = {**page.context(request, subject), "title": self.label, "done": self.done, "link": result}
        return render(request, "desk/link.html", context | self.about_secret(result))

    def about_secret(self, secret: str) -> dict[str, Any]:
        return {}
