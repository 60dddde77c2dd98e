import datetime as dt
from typing import Any

from django.utils.translation import gettext as _

from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.mail.outbox import write_mail
from registry.models import Application
from registry.services import organisers, people

# The form is open to anyone, so the queue must not be floodable.
MOST_A_DAY = 20


@change
def apply_for_sanction(**details: str) -> Application:
    waiting = Application.objects.filter(status=Application.Status.WAITING)
    if earlier := waiting.filter(**details).first():
        return earlier
    if waiting.filter(received_at__gt=clock.now() - dt.timedelta(days=1)).count() >= MOST_A_DAY:
        raise Refusal(_("We have had too many applications today. Please try again tomorrow."))
    application = Application.objects.create(received_at=clock.now(), **details)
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
    application.organiser = organisers.sanction_organiser(actor, **sanction)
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
