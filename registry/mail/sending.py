"""Sends a mail to each of its addresses separately, and records how each went."""

import re
from contextlib import closing
from email.utils import format_datetime
from pathlib import Path
from smtplib import SMTPDataError, SMTPRecipientsRefused, SMTPResponseException
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage, get_connection
from django.core.validators import validate_email
from django.db import transaction

from registry.core import clock, jobs
from registry.core.refusal import Refusal
from registry.models import Delivery, Job, Mail
from registry.scoring.packing import digest

State = Delivery.State
# RFC 5321 and 7504: no such mailbox, not at this server, a name that is not allowed, a domain that takes no mail.
_BAD_ADDRESS_REPLIES = {550, 551, 553, 556}
# RFC 3463 and 7505: the mailbox or its domain is unknown, malformed, ambiguous, gone, disabled or takes no such mail.
_BAD_ADDRESS_STATUSES = {"5.1.1", "5.1.2", "5.1.3", "5.1.4", "5.1.6", "5.1.10", "5.2.1", "5.2.3"}
_STATUS = re.compile(r"\d{3} (\d\.\d{1,3}\.\d{1,3})(?!\S)")  # RFC 2034 puts it straight after the reply's code


def owed(mail: Mail) -> list[str]:
    """The addresses that have neither had it nor been refused for good."""
    settled = set(mail.deliveries.exclude(state=State.WAITING).values_list("address", flat=True))
    return [address for address in dict.fromkeys(mail.recipients) if address not in settled]


def deliver(mail: Mail, job: Job) -> None:
    """Raises a Refusal if the server cannot be used at all."""
    for address in owed(mail):
        if not _well_formed(address):
            _record(mail, [address], State.REFUSED, "This is not an e-mail address.")
    if settings.MAIL_FOLDER:
        _file(mail)
        return
    for address in owed(mail):
        if not jobs.attempt_of(job).exists():
            raise Refusal("Another worker has taken it over.")
        mail.refresh_from_db()  # an erasure may have changed it meanwhile
        if address in owed(mail):
            _send(mail, address)


def _well_formed(address: str) -> bool:
    try:
        validate_email(address)
        address.rpartition("@")[2].encode("idna")
    except (ValidationError, UnicodeError):
        return False
    return True


def _message(mail: Mail, to: list[str]) -> EmailMessage:
    # With one id for every attempt, mail programs fold a repeat that a crash in mid-send could cause.
    message_id = f"<{digest(mail.key, mail.created_at)}@{urlsplit(settings.SITE_URL).hostname}>"
    headers = {"Message-ID": message_id, "Date": format_datetime(mail.created_at), "Auto-Submitted": "auto-generated"}
    return EmailMessage(mail.subject, mail.body, to=to, headers=headers)


def _file(mail: Mail) -> None:
    if addresses := owed(mail):
        folder = Path(settings.MAIL_FOLDER or "")
        folder.mkdir(exist_ok=True)
        (folder / f"{mail.pk:06}.eml").write_bytes(_message(mail, addresses).message().as_bytes())
        _record(mail, addresses, State.SENT, "Written to the mail folder, since no mail server is set up.")


def _send(mail: Mail, address: str) -> None:
    """On a connection of its own, since a server may hang up on one address."""
    message = _message(mail, [address])
    with closing(get_connection()) as server:
        message.connection = server
        try:
            server.open()
        except (OSError, ValueError) as fault:
            words = _answer(fault)[1]
            _record(mail, owed(mail), State.WAITING, words)
            raise Refusal(f"The mail server did not take it: {words}") from fault
        try:
            message.send()
        except (OSError, ValueError) as fault:
            _record(mail, [address], State.REFUSED if _blames_address(fault) else State.WAITING, _answer(fault)[1])
        else:
            _record(mail, [address], State.SENT)


def _blames_address(fault: Exception) -> bool:
    """Any other failure, such as a relay that is denied, may be mended at our end, so the mail is tried again."""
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
        kept = Mail.objects.select_for_update().get(pk=mail.pk).recipients
        for address in addresses:
            if address in kept:
                outcome = {"state": state, "detail": detail, "at": clock.now()}
                mail.deliveries.update_or_create(address=address, defaults=outcome)
