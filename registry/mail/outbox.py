"""A mail is a row, written with its cause. A job sends it, and tries again while the server is down."""

from collections.abc import Sequence
from email.utils import format_datetime
from pathlib import Path
from smtplib import SMTPException
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.db.models import F
from django.template.loader import render_to_string

from registry.core import clock, jobs
from registry.core.refusal import Refusal
from registry.models import Mail, Organiser
from registry.scoring.packing import digest

LINES_SHOWN = 50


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
        jobs.enqueue("mail", key, f"Send “{subject}”", mail_id=mail.pk)
    return new


@jobs.job("mail", attempts=14, locked=False)
def send(mail_id: int) -> str:
    mail = Mail.objects.get(pk=mail_id)
    if mail.sent_at:
        return "It had already been sent."
    if not mail.recipients:
        return "It was not sent, since its address has been erased."
    # With one id for every attempt, mail programs fold a repeat that a crash in mid-send could cause.
    message_id = f"<{digest(mail.key, mail.created_at)}@{urlsplit(settings.SITE_URL).hostname}>"
    headers = {"Message-ID": message_id, "Date": format_datetime(mail.created_at), "Auto-Submitted": "auto-generated"}
    message = EmailMessage(mail.subject, mail.body, to=mail.recipients, headers=headers)
    if settings.MAIL_FOLDER:
        folder = Path(settings.MAIL_FOLDER)
        folder.mkdir(exist_ok=True)
        (folder / f"{mail.pk:06}.eml").write_bytes(message.message().as_bytes())
    else:
        try:
            message.send()
        except (SMTPException, OSError) as fault:
            raise Refusal(f"The mail server did not take it: {fault}") from fault
    # Not the body as we read it: an erasure may have changed that since.
    Mail.objects.filter(pk=mail.pk).update(sent_at=clock.now(), body="" if mail.secret else F("body"))
    return "Written to the mail folder, since no mail server is set up." if settings.MAIL_FOLDER else "Sent."
