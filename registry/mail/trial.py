"""A test mail. It is sent at once, with no job and outside the write lock, and the server's every answer is kept."""

import smtplib
import socket
import ssl
from base64 import b64encode
from contextlib import suppress
from typing import Any, NamedTuple

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend

from registry.core.changes import Actor, change, log

# The first that fits explains a fault.
_ADVICE: tuple[tuple[Any, str], ...] = (
    (TimeoutError, "The server did not answer in time. Check the port, the kind of encryption, and any firewall."),
    (socket.gaierror, "No server has that name. Check its spelling."),
    (ConnectionRefusedError, "The connection was refused. Check the server's name and port, and that it is running."),
    (ssl.SSLCertVerificationError, "The server's certificate is not trusted, has run out, or is for another name."),
    (ssl.SSLError, "Encryption could not be set up. Port 465 usually needs smtp+ssl://, and port 587 smtp+tls://."),
    (smtplib.SMTPAuthenticationError, "The server did not accept the user name and password."),
    (smtplib.SMTPNotSupportedError, "The server does not offer that way to encrypt or sign in. Try smtp+tls://."),
    (smtplib.SMTPSenderRefused, "The server refused the sender. It may want encryption, a password or another sender."),
    (smtplib.SMTPRecipientsRefused, "The server refused the address that the mail was to."),
    (smtplib.SMTPDataError, "The server refused the mail itself."),
    (smtplib.SMTPServerDisconnected, "The server hung up. Check the port and the kind of encryption."),
    (UnicodeError, "An address, the user name or the password has a character that cannot be sent."),
    (Exception, "The mail server could not be used."),
)


class Trial(NamedTuple):
    sent: bool
    verdict: str
    answers: list[str]  # the server's, and then the fault if there was one


class _Listening(EmailBackend):
    """Django's SMTP backend. It notes what the server says, and nothing that we send, which holds the password."""

    def __init__(self) -> None:
        super().__init__()
        self.heard: list[str] = []

    @property
    def connection_class(self) -> Any:
        heard = self.heard

        class Connection(smtplib.SMTP_SSL if self.use_ssl else smtplib.SMTP):  # type: ignore[misc]
            def getreply(self) -> tuple[int, bytes]:
                code, words = super().getreply()
                heard.extend(f"{code} {line}" for line in words.decode(errors="replace").split("\n"))
                return code, words

        return Connection


def server_in_words() -> str:
    if settings.MAIL_FOLDER:
        return "None is set up"
    encrypted = "SSL" if settings.EMAIL_USE_SSL else "STARTTLS" if settings.EMAIL_USE_TLS else "no encryption"
    user = f"as {settings.EMAIL_HOST_USER}" if settings.EMAIL_HOST_USER else "without signing in"
    return f"{settings.EMAIL_HOST}, port {settings.EMAIL_PORT}, with {encrypted}, {user}"


def send_test(actor: Actor, *, to: str) -> Trial:
    change(log)(actor, "mail.tested", None, "Asked for a test mail")
    if settings.MAIL_FOLDER:
        return Trial(False, "No mail server is set up. Whoever hosts the site must set EMAIL_URL and restart it.", [])
    server = _Listening()
    text = f"This is a test from {settings.SITE_URL}. It has reached you, so the site can send mail.\n"
    try:
        server.open()
        EmailMessage("A test mail", text, to=[to], connection=server).send()
    except (OSError, ValueError) as fault:
        # smtplib reports a silent server as one that hung up.
        cause = fault.__context__ if isinstance(fault.__context__, TimeoutError) else fault
        verdict = next(advice for kind, advice in _ADVICE if isinstance(cause, kind))
        # A refusal is among the answers already, and a UnicodeError quotes a part of the password.
        quoted = isinstance(fault, smtplib.SMTPResponseException | smtplib.SMTPRecipientsRefused | UnicodeError)
        return Trial(False, verdict, _without_password(server.heard + ([] if quoted else [str(fault)])))
    else:
        verdict = f"The mail server took it. Look in the mailbox of {to}, and in its spam folder."
        return Trial(True, verdict, _without_password(server.heard))
    finally:
        with suppress(OSError):
            server.close()


def _without_password(lines: list[str]) -> list[str]:
    """A server may quote what it was sent."""
    if password := settings.EMAIL_HOST_PASSWORD:
        coded = [b64encode(text.encode()).decode() for text in (f"\0{settings.EMAIL_HOST_USER}\0{password}", password)]
        for secret in (*coded, password):
            lines = [line.replace(secret, "[password]") for line in lines]
    return [line.replace("\0", " ") for line in lines]
