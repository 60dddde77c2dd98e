"""An SMTP server of our own, on loopback."""

import asyncio
import email
import email.policy
import ssl

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.installation import free_port

HANG_UP = "hang up"


class MailServer:
    """With a folder that holds a certificate, it demands STARTTLS and the password."""

    def __init__(self, folder=None, password=""):
        self.port, self.received, self.running = free_port(), [], None
        self.answers, self.asked, self.hung, self.password = {}, [], False, password
        self.options, self.answer_to_text = {}, None
        if folder:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            context.load_cert_chain(folder / "fullchain.pem", folder / "privkey.pem")
            self.options = {"tls_context": context, "require_starttls": True, "auth_required": True}
            self.options["authenticator"] = self._sign_in

    def _sign_in(self, server, session, envelope, mechanism, given):
        return AuthResult(success=(given.login, given.password) == (b"user", self.password.encode()), handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        self.asked.append(address)
        if self.hung:
            while self.hung:
                await asyncio.sleep(0.05)
            return "451 Try later"
        if (answer := self.answers.get(address)) == HANG_UP:
            server.transport.close()
        elif not answer:
            envelope.rcpt_tos.append(address)
        return answer or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.answer_to_text:
            return self.answer_to_text
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.received.append((envelope.rcpt_tos, message))
        return "250 OK"

    def start(self):
        self.running = Controller(self, hostname="127.0.0.1", port=self.port, ready_timeout=60, **self.options)
        self.running.start()

    def stop(self):
        self.running.stop()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *fault):
        self.stop()

    def to(self, address="one@example.org"):
        return [message for recipients, message in self.received if address in recipients]


@pytest.fixture
def smtp(world, settings):
    with MailServer() as server:
        settings.EMAIL_BACKEND, settings.MAIL_FOLDER = "django.core.mail.backends.smtp.EmailBackend", None
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
        yield server
