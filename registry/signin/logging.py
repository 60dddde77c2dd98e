"""Changes to how someone signs in go into the action log too."""

from typing import Any

from allauth.account.signals import password_changed, password_reset
from allauth.mfa.signals import authenticator_added, authenticator_removed, authenticator_reset, authenticator_used
from django.contrib.auth.models import User
from django.dispatch import receiver

from registry.core.changes import Actor, log, one_at_a_time
from registry.core.write_limit import note_saved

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
    """A code works once, even if the sign-in then fails on a full disk."""
    note_saved()
