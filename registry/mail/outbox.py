"""A mail is a row, written with its cause. A job sends it, and tries again while the server is down."""

import datetime as dt
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import Count, F, Min
from django.template.loader import render_to_string

from registry.core import clock, jobs
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.mail.sending import deliver, owed
from registry.models import Delivery, Job, Mail, Organiser

LINES_SHOWN = 50
_LATE_AFTER = dt.timedelta(hours=1)


def people_of(organiser: Organiser) -> list[str]:
    return list(organiser.people.filter(user__is_active=True).values_list("user__email", flat=True))


def write_mail(
    key: str, recipients: Sequence[str], subject: str, template: str, context: dict[str, Any], secret: bool = False
) -> bool:
    """False if there is nobody to write to, or this `key` has been written before."""
    if not recipients:
        return False
    # One line, whatever an event's name holds.
    subject = " ".join(f"On-Line Bridge Points: {subject}".split())[:300]
    body = render_to_string(f"mail/{template}.txt", {**context, "site": settings.SITE_URL}).strip() + "\n"
    content = {"recipients": list(recipients), "subject": subject, "body": body, "secret": secret}
    with transaction.atomic():
        mail, new = Mail.objects.get_or_create(key=key, defaults={**content, "created_at": clock.now()})
        jobs.enqueue(jobs.MAIL, key, f"Send “{subject}”", mail_id=mail.pk)
    return new


@jobs.job(jobs.MAIL, attempts=14, locked=False, bind=True)
def send(job: Job) -> str:
    """Its outcome quotes no address: those are in the deliveries, where an erasure finds them."""
    mail = Mail.objects.get(pk=job.arguments["mail_id"])
    if mail.sent_at:
        return "It had already been sent."
    deliver(mail, job)
    mail.refresh_from_db()
    if not (addresses := len(set(mail.recipients))):
        return "Its address has been erased."
    if waiting := len(owed(mail)):
        raise Refusal(f"The mail server did not take it for {waiting} of {addresses}. The mail's page says why.")
    refused = mail.deliveries.filter(state=Delivery.State.REFUSED).count()
    # Not the body as we read it: an erasure may have changed that since.
    body = "" if mail.secret else F("body")
    Mail.objects.filter(pk=mail.pk).update(sent_at=None if refused else clock.now(), body=body)
    if refused:
        return f"It was refused for {refused} of {addresses}. The mail's page says why."
    return "Written to the mail folder, since no mail server is set up." if settings.MAIL_FOLDER else "Sent."


def job_of(mail: Mail) -> Job | None:
    return Job.objects.filter(kind=jobs.MAIL, key=mail.key).first()


def can_send_again(mail: Mail) -> bool:
    """Not one whose secret link has been wiped, or whose job is still trying."""
    job = job_of(mail)
    return bool(job and job.finished_at and mail.recipients and mail.body and not mail.sent_at)


@change
def send_again(actor: Actor, mail: Mail) -> None:
    if not (can_send_again(mail) and (job := job_of(mail))):
        raise Refusal("This mail has been sent, is still being tried, or is no longer kept.")
    mail.deliveries.filter(state=Delivery.State.REFUSED).delete()
    jobs.restart(job)
    log(actor, "mail.retried", mail, f"Tried mail {mail.pk} again, for the addresses that have not had it")


class Backlog(NamedTuple):
    mails: int
    since: dt.datetime | None

    @property
    def late(self) -> bool:
        return self.since is not None and clock.now() - self.since > _LATE_AFTER


def backlog() -> Backlog:
    """The mail that is still being tried."""
    return Backlog(**jobs.unfinished().filter(kind=jobs.MAIL).aggregate(mails=Count("pk"), since=Min("created_at")))
