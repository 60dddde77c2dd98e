"""The test mail, against our own mail server on loopback."""

from contextlib import contextmanager

import pytest
from aiosmtpd.smtp import AuthResult

from registry.core import changes
from registry.mail import trial
from tests.support.desk import DeskForm
from tests.support.installation import free_port
from tests.support.mail import MailServer
from tests.system.faults.deployment import make_certificate

pytestmark = pytest.mark.sqlite_is_enough


class Talkative(MailServer):
    def _sign_in(self, server, session, envelope, mechanism, given):
        if given.password == self.password.encode():
            return AuthResult(success=True)
        return AuthResult(success=False, handled=False, message=f"535 5.7.8 <{given.password.decode()}> is wrong")


def test_each_usual_failure_is_explained_with_the_servers_words(world, settings, tmp_path, monkeypatch):
    sheet = DeskForm(world.client(world.secretary), "/admin/registry/mail/test/")

    def tried(to="me@example.org", **changed):
        for name, value in changed.items():
            setattr(settings, f"EMAIL_{name}", value)
        page = sheet.send(to=to).page
        assert "hunter" not in page.text
        return " ".join([page.context["trial"].verdict, *page.context["trial"].answers])

    assert "No mail server is set up" in tried()
    settings.MAIL_FOLDER = None
    assert "connection was refused" in tried(HOST="127.0.0.1", PORT=free_port())
    make_certificate(tmp_path)
    with Talkative(tmp_path, "hunter2") as server:
        assert "530 Must issue a STARTTLS" in tried(PORT=server.port)
        assert "Encryption could not be set up" in tried(USE_SSL=True)
        assert "certificate is not trusted" in tried(USE_SSL=False, USE_TLS=True)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "fullchain.pem"))
        assert "535 5.7.8 <[password]> is wrong" in tried(HOST_USER="user", HOST_PASSWORD="hunter1")
        assert "cannot be sent" in tried(HOST_PASSWORD="hunteré")
        server.answers["no@example.org"] = "550-5.1.1 No such user\r\n550 5.1.1 See our help"
        assert "550 5.1.1 No such user 550 5.1.1 See our help" in tried("no@example.org", HOST_PASSWORD="hunter2")
        assert server.received == []
        assert ("The mail server took it" in tried(), len(server.to("me@example.org"))) == (True, 1)
        server.hung = True
        assert "did not answer in time" in tried(TIMEOUT=0.5)
        server.hung = False


def test_the_write_lock_is_free_while_the_server_answers(world, smtp, monkeypatch):
    writing, held, seen = changes.write_limit.writing, [], []

    @contextmanager
    def watched(*args):
        held.append(True)
        with writing(*args):
            yield
        seen.append("written"), held.pop()

    sheet = DeskForm(world.client(world.secretary), "/admin/registry/mail/test/")
    monkeypatch.setattr(changes.write_limit, "writing", watched)
    monkeypatch.setattr(trial.EmailMessage, "send", lambda message: seen.append("locked" if held else "free"))
    sheet.send()
    assert seen == ["written", "free"]
