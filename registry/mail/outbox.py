"""A mail is a row, written with its cause. A job sends it, and tries again while the server is down.

Each address gets a copy of its own, and a `Delivery` that records how it went.
"""

import datetime as dt
import re
from collections.abc import Sequence
from contextlib import closing
from email.utils import format_datetime
from functools import partial
from pathlib import Path
from smtplib import SMTPDataError, SMTPRecipientsRefused, SMTPResponseException
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage, get_connection
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import Count, F, Min, QuerySet
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.functional import Promise
from django.utils.translation import gettext

from registry.core import clock, jobs
from registry.core.changes import Actor, change, log, one_at_a_time
from registry.core.refusal import Refusal
from registry.models import Delivery, Installation, Job, Mail, Organiser, PlayerSignIn
from registry.scoring.packing import digest

State = Delivery.State
Text = str | Promise
Attachment = tuple[str, bytes, str]  # a name, the content and its type
# RFC 5321 and 7504: no such mailbox, not at this server, a name that is not allowed, a domain that takes no mail.
_BAD_ADDRESS_REPLIES = {550, 551, 553, 556}
# RFC 3463 and 7505: the mailbox or its domain is unknown, malformed, ambiguous, gone, disabled or takes no such mail.
_BAD_ADDRESS_STATUSES = {"5.1.1", "5.1.2", "5.1.3", "5.1.4", "5.1.6", "5.1.10", "5.2.1", "5.2.3"}
_STATUS = re.compile(r"\d{3} (\d\.\d{1,3}\.\d{1,3})(?!\S)")  # RFC 2034 puts it straight after the reply's code

FILED = "Written to the mail folder, since no mail server is set up."
_MALFORMED = "This is not an e-mail address."

LINES_SHOWN = 50
CHOSEN_KEPT_FOR = dt.timedelta(days=7)
_LATE_AFTER = dt.timedelta(hours=1)


def people_of(organiser: Organiser) -> list[str]:
    return list(organiser.people.filter(user__is_active=True).values_list("user__email", flat=True))


def worded(subject: Text, template: str, context: dict[str, Any]) -> tuple[str, str]:
    """A mail's subject and body, in the language that is active."""
    owner = Installation.get()
    name = owner.site_name or gettext("On-Line Bridge Points")
    line = gettext("%(site)s: %(subject)s") % {"site": name, "subject": subject}
    body = render_to_string(f"mail/{template}.txt", {**context, "site": settings.SITE_URL}).strip() + "\n"
    if owner.issuer:
        body += f"\n-- \n{name}\n{owner.issuer}\n"
    # One line, whatever an event's name holds. French keeps its no-break spaces.
    return re.sub(r"[^\S\xa0\u202f]+", " ", line).strip()[:300], body


def write_mail(
    key: str, recipients: Sequence[str], subject: Text, template: str, context: dict[str, Any], secret: bool = False
) -> bool:
    """Stores a mail and enqueues its job. False if there is nobody to write to, or this `key` has been written."""
    if not recipients:
        return False
    subject, body = worded(subject, template, context)
    content = {"recipients": list(recipients), "subject": subject, "body": body, "secret": secret}
    with transaction.atomic():
        mail, new = Mail.objects.get_or_create(key=key, defaults={**content, "created_at": clock.now()})
        jobs.enqueue(jobs.MAIL, key, f"Send “{subject}”", mail_id=mail.pk)
    return new


def write_to_player(
    sign_in: PlayerSignIn, key: str, subject: Text, template: str, context: dict[str, Any], secret: bool = False
) -> Mail:
    """Writes `mail/me/TEMPLATE.txt` in the sign-in's language. The subject is lazy, and names nobody."""
    with translation.override(sign_in.language), transaction.atomic():
        write_mail(key, [sign_in.email], subject, f"me/{template}", context, secret)
        Mail.objects.filter(key=key).update(sign_in=sign_in)
    return Mail.objects.get(key=key)


def empty(mails: QuerySet[Mail]) -> None:
    """Removes the addresses and the text of these mails, here and in the mail folder. None is sent afterwards."""
    for mail in mails.only("key"):
        # A mail server's refusal quotes the address.
        Job.objects.filter(kind=jobs.MAIL, key=mail.key).update(outcome="")
        transaction.on_commit(partial(delete_file, mail.pk))
    Delivery.objects.filter(mail__in=mails).delete()
    mails.update(recipients=[], body="")


def delete_file(mail: int) -> None:
    """Deletes what was written to the mail folder while no mail server was set up."""
    Path(settings.MAIL_FOLDER or settings.DATA_FOLDER / "mail", f"{mail:06}.eml").unlink(missing_ok=True)


@jobs.job(jobs.MAIL, attempts=14, locked=False, bind=True)
def send(job: Job) -> str:
    """Sends a mail. The outcome quotes no address: those are in the deliveries, where an erasure finds them."""
    mail = Mail.objects.get(pk=job.arguments["mail_id"])
    if mail.sent_at:
        return "It had already been sent."
    _deliver(mail, job)
    mail.refresh_from_db()
    if not (addresses := len(set(mail.recipients))):
        return "Its address has been erased."
    if waiting := len(_owed(mail)):
        raise Refusal(f"The mail server did not take it for {waiting} of {addresses}. The mail's page says why.")
    refused = mail.deliveries.filter(state=Delivery.State.REFUSED).count()
    # Not the body as we read it: an erasure may have changed that since.
    body = "" if mail.secret else F("body")
    Mail.objects.filter(pk=mail.pk).update(sent_at=None if refused else clock.now(), body=body)
    if refused:
        return f"It was refused for {refused} of {addresses}. The mail's page says why."
    return FILED if settings.MAIL_FOLDER else "Sent."


def _owed(mail: Mail) -> list[str]:
    """The addresses that have neither had it nor been refused for good."""
    settled = set(mail.deliveries.exclude(state=State.WAITING).values_list("address", flat=True))
    return [address for address in dict.fromkeys(mail.recipients) if address not in settled]


def _deliver(mail: Mail, job: Job) -> None:
    """Sends the mail to each address that is still owed it. Raises a Refusal if the server cannot be used at all."""
    for address in _owed(mail):
        if not _well_formed(address):
            _record(mail, [address], State.REFUSED, _MALFORMED)
    if settings.MAIL_FOLDER:
        _file(mail, _message(mail, _owed(mail)))
        return
    for address in _owed(mail):
        if not jobs.attempt_of(job).exists():
            raise Refusal("Another worker has taken it over.")
        mail.refresh_from_db()  # an erasure may have changed it meanwhile
        if address in _owed(mail):
            _send(mail, _message(mail, [address]))


def send_now(mail: Mail, body: str, headers: dict[str, str], files: list[Attachment], secret: str) -> Delivery.State:
    """Makes one attempt at a mail that has one address and no job. Raises a Refusal if the server cannot be used.

    What it is given is not stored, and nor is the `secret` if the server quotes it.
    """
    message = _message(mail, mail.recipients)
    message.body = body
    message.extra_headers |= headers
    for file in files:
        message.attach(*file)
    if not _well_formed(mail.recipients[0]):
        _record(mail, mail.recipients, State.REFUSED, _MALFORMED)
    elif settings.MAIL_FOLDER:
        _file(mail, message)
    else:
        _send(mail, message, secret)
    state = State(mail.deliveries.values_list("state", flat=True).first() or State.WAITING)
    if state == State.SENT:
        Mail.objects.filter(pk=mail.pk).update(sent_at=clock.now())
    return state


@jobs.planner
def forget_chosen() -> None:
    """Deletes old chosen mail, a little at each sweep, so that the lock is soon given back."""
    old = Mail.objects.filter(chosen=True, created_at__lt=clock.now() - CHOSEN_KEPT_FOR)
    if some := list(old.values_list("pk", flat=True)[:500]):
        for mail in some:
            delete_file(mail)
        with one_at_a_time():
            Mail.objects.filter(pk__in=some).delete()


def _well_formed(address: str) -> bool:
    try:
        validate_email(address)
        address.rpartition("@")[2].encode("idna")
    except (ValidationError, UnicodeError):
        return False
    return True


class _Message(EmailMessage):
    def message(self) -> Any:
        """Folds no header that fits RFC 5322's limit: some mail programs miss a link that begins on a second line."""
        message = super().message()
        message.policy = message.policy.clone(max_line_length=998)
        return message


def _message(mail: Mail, to: list[str]) -> EmailMessage:
    # With one id for every attempt, mail programs fold a repeat that a crash in mid-send could cause.
    message_id = f"<{digest(mail.key, mail.created_at)}@{urlsplit(settings.SITE_URL).hostname}>"
    headers = {"Message-ID": message_id, "Date": format_datetime(mail.created_at), "Auto-Submitted": "auto-generated"}
    return _Message(mail.subject, mail.body, to=to, headers=headers)


def _file(mail: Mail, message: EmailMessage) -> None:
    if addresses := _owed(mail):
        folder = Path(settings.MAIL_FOLDER or "")
        folder.mkdir(exist_ok=True)
        (folder / f"{mail.pk:06}.eml").write_bytes(message.message().as_bytes())
        _record(mail, addresses, State.SENT, FILED)


def _send(mail: Mail, message: EmailMessage, secret: str = "") -> None:
    """Sends one copy on a connection of its own, since a server may hang up on one address."""
    with closing(get_connection()) as server:
        message.connection = server
        try:
            server.open()
        except (OSError, ValueError) as fault:
            words = _answer(fault)[1]
            _record(mail, _owed(mail), State.WAITING, words)
            raise Refusal(f"The mail server did not take it: {words}") from fault
        try:
            message.send()
        except (OSError, ValueError) as fault:
            words = _answer(fault)[1].replace(secret, "…") if secret else _answer(fault)[1]
            _record(mail, message.to, State.REFUSED if _blames_address(fault) else State.WAITING, words)
        else:
            _record(mail, message.to, State.SENT)


def _blames_address(fault: Exception) -> bool:
    """Whether the server refused the address for good. Other failures, such as a denied relay, are tried again."""
    code, words = _answer(fault)
    if code < 500 or not isinstance(fault, SMTPRecipientsRefused | SMTPDataError):
        return False
    if (status := _STATUS.match(words)) and status[1] != "5.0.0":  # which adds nothing to the code
        return status[1] in _BAD_ADDRESS_STATUSES
    return isinstance(fault, SMTPRecipientsRefused) and code in _BAD_ADDRESS_REPLIES


def _answer(fault: Exception) -> tuple[int, str]:
    """The server's code, or 0 if it gave none, and its words on one line."""
    said: bytes | str
    if isinstance(fault, SMTPRecipientsRefused):
        code, said = next(iter(fault.recipients.values()))
    elif isinstance(fault, SMTPResponseException):
        code, said = fault.smtp_code, fault.smtp_error
    else:
        code, said = 0, str(fault) or type(fault).__name__
    words = f"{code or ''} {said.decode(errors='replace') if isinstance(said, bytes) else said}"
    return code, " ".join(words.replace("\0", " ").split())[:500]


def _record(mail: Mail, addresses: list[str], state: Delivery.State, detail: str = "") -> None:
    with transaction.atomic():
        # An address that was erased while the server had it must not come back.
        recipients = Mail.objects.select_for_update().get(pk=mail.pk).recipients
        for address in addresses:
            if address in recipients:
                outcome = {"state": state, "detail": detail, "at": clock.now()}
                mail.deliveries.update_or_create(address=address, defaults=outcome)


def job_of(mail: Mail) -> Job | None:
    return Job.objects.filter(kind=jobs.MAIL, key=mail.key).first()


class Progress(NamedTuple):
    """How a mail to one address has gone, and the server's words."""

    state: Literal["sent", "filed", "waiting", "refused", "given up"]
    words: str = ""

    @property
    def failed(self) -> bool:
        return self.state in ("refused", "given up")


def progress_of(mail: Mail) -> Progress:
    delivery = next(iter(mail.deliveries.all()), Delivery())
    if mail.sent_at or delivery.state == State.SENT:
        return Progress("filed" if delivery.detail == FILED else "sent")
    if delivery.state == State.REFUSED:
        return Progress("refused", delivery.detail)
    job = job_of(mail)
    return Progress("waiting" if job and job.unfinished else "given up", delivery.detail)


def mark_bounced(mail: Mail, words: str) -> None:
    """Records a bounce that came later by mail, which we cannot see. Only inside a change."""
    Mail.objects.filter(pk=mail.pk).update(sent_at=None)
    _record(mail, mail.recipients, State.REFUSED, f"It came back later. {words}".strip())


def call_off(mail: Mail, because: str) -> None:
    jobs.end(Job.objects.filter(kind=jobs.MAIL, key=mail.key), Job.Status.CANCELLED, because)


def can_send_again(mail: Mail) -> bool:
    """Whether its job has ended with an address left out, and no secret link of it has been wiped."""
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
    """How many mails are still being tried, and since when."""

    mails: int
    since: dt.datetime | None

    @property
    def late(self) -> bool:
        return self.since is not None and clock.now() - self.since > _LATE_AFTER


def backlog() -> Backlog:
    """The mail that is still being tried."""
    return Backlog(**jobs.unfinished().filter(kind=jobs.MAIL).aggregate(mails=Count("pk"), since=Min("created_at")))
