"""Fits allauth to this site: its two adapters, and receivers that log changes to how someone signs in."""

import base64
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.signals import password_changed, password_reset
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from allauth.mfa.signals import authenticator_added, authenticator_removed, authenticator_reset, authenticator_used
from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.dispatch import receiver
from django.http import HttpRequest
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from registry.core.changes import Actor, log, one_at_a_time
from registry.core.write_limit import note_saved
from registry.mail.outbox import write_mail
from registry.models import Installation


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = {
        **DefaultAccountAdapter.error_messages,
        "email_password_mismatch": _("That e-mail address and password do not match."),
        "too_many_login_attempts": _("There have been too many wrong attempts. Try again in five minutes."),
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def is_safe_url(self, url: str) -> bool:
        try:
            return bool(super().is_safe_url(url))
        except ValueError:  # allauth raises on what is no address at all
            return False

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("signed-in")

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **more: Any
    ) -> None:
        # Public pages show no messages, so "signed out" would turn up at the next sign-in.
        if level != messages.SUCCESS or "/logged_" not in message_template:
            super().add_message(request, level, message_template, *args, **more)

    def get_reset_password_from_key_url(self, key: str) -> str:
        return str(settings.SITE_URL + urlsplit(super().get_reset_password_from_key_url(key)).path)

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        # allauth counts for each host name, and has no setting for it. The site answers to several.
        return str(credentials.get("email", credentials.get("username", "")).lower())

    def send_password_reset_mail(self, user: Any, email: str, context: dict[str, Any]) -> None:
        hours = settings.PASSWORD_RESET_TIMEOUT // 3600
        words = {"link": context["password_reset_url"], "hours": hours}
        write_mail(f"reset:{uuid4()}", [email], "Choose a new password", "password_reset", words, secret=True)


class CodesAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    """Keeps the secrets of sign-in codes encrypted, which allauth does not by itself."""

    def _cipher(self) -> Fernet:
        return Fernet(base64.urlsafe_b64encode(salted_hmac("sign-in codes", "", algorithm="sha256").digest()))

    def encrypt(self, text: str) -> str:
        return self._cipher().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return self._cipher().decrypt(encrypted_text).decode()
        except InvalidToken:
            # The secret key has changed. No code can match this, so the sign-in fails plainly.
            return base64.b32encode(uuid4().bytes[:15]).decode()

    def get_totp_issuer(self) -> str:
        return Installation.get().english_name.replace(":", "")  # authenticator apps part a name at a colon

    def can_delete_authenticator(self, authenticator: Authenticator) -> bool:
        return not (authenticator.user.is_staff and Installation.get().require_codes)


_CHANGES = {
    password_changed: "Changed their password",
    password_reset: "Chose a new password by a link",
    authenticator_added: "Set up {}",
    authenticator_removed: "Switched off {}",
    authenticator_reset: "Renewed {}",
}


@receiver(list(_CHANGES))
def log_change(signal: Any, user: User, authenticator: Any = None, **more: Any) -> None:
    codes = "sign-in codes" if authenticator and authenticator.type == "totp" else "recovery codes"
    with one_at_a_time():
        log(Actor.of(user), "person.sign-in", getattr(user, "person", None), _CHANGES[signal].format(codes))


@receiver(authenticator_used)
def note_code_spent(**signal: Any) -> None:
    """Notes a used sign-in code as saved: it works only once, even if the sign-in then fails on a full disk."""
    note_saved()
