"""Applying for a sanction: the public form, and the secretary's decision."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.mail.outbox import write_mail
from registry.models import Application
from registry.organisers.services import sanction_organiser
from registry.signin import people
from registry.web.fields import WebsiteField, time_zones
from registry.web.senders import MOST_A_DAY, sender_of, sent_lately
from registry.web.submitting import add_refusal, posted


@change
def apply_for_sanction(sender: str = "", **details: str) -> Application:
    """Stores an application for a sanction. A second click gets the application that the first one made."""
    if earlier := Application.objects.filter(status=Application.Status.WAITING, **details).first():
        return earlier
    if sent_lately(Application, sender).count() >= MOST_A_DAY:
        message = _("This was not sent: we take %(most)s applications a day from one connection. Please try tomorrow.")
        raise Refusal(message % {"most": MOST_A_DAY}, code="too-many")
    application = Application.objects.create(sender=sender, received_at=clock.now(), **details)
    log(Actor("A visitor"), "sanction.applied", application, f"Applied for a sanction for {application.name}")
    return application


def _decide(application: Application, status: Application.Status) -> None:
    if application.status != Application.Status.WAITING:
        raise Refusal("This application has already been decided.")
    application.status = status
    application.save()


@change
def approve_application(actor: Actor, application: Application, *, email: str = "", **sanction: Any) -> str:
    """Sanctions the organiser, and returns the link that invites `email`, or else its contact.

    There is none if the contact can sign in already: an address belongs to one organiser.
    """
    _decide(application, Application.Status.APPROVED)
    application.organiser = sanction_organiser(actor, **sanction)
    application.save()
    log(actor, "sanction.granted", application, f"Approved the application of {application.name}")
    if not email and people.can_sign_in(application.email):
        return ""
    return people.invite(actor, application.organiser, email=email or application.email)


@change
def decline_application(actor: Actor, application: Application, *, reason: str) -> None:
    _decide(application, Application.Status.DECLINED)
    context = {"application": application, "reason": reason}
    write_mail(f"application:{application.pk}", [application.email], "your application", "declined", context)
    log(actor, "sanction.declined", application, f"Declined the application of {application.name}", reason)


@change
def close_application(actor: Actor, application: Application, *, reason: str = "") -> None:
    """Declines junk without a mail, since its address may be a stranger's."""
    _decide(application, Application.Status.DECLINED)
    log(actor, "sanction.declined", application, f"Closed the application of {application.name} unanswered", reason)


class ApplicationForm(forms.Form):
    name = forms.CharField(label=_("Name of the organiser"), max_length=200)
    website = WebsiteField()
    time_zone = forms.ChoiceField(label=_("Time zone"), choices=time_zones)
    contact = forms.CharField(label=_("Your name"), max_length=150)
    email = forms.EmailField(label=_("Your e-mail address"), max_length=150)
    about = forms.CharField(
        label=_("Which events do you run?"),
        max_length=4000,
        widget=forms.Textarea(attrs={"rows": 4}),
        help_text=_("Their kind, how often, how many play, and on which platform."),
    )


def apply(request: HttpRequest) -> HttpResponse:
    form, application, status = ApplicationForm(posted(request)), None, 200
    if form.is_valid():
        try:
            application = apply_for_sanction(sender_of(request), **form.cleaned_data)
        except Refusal as refusal:
            add_refusal(form, refusal)
            status = 429
    return render(request, "public/apply.html", {"form": form, "application": application}, status=status)
