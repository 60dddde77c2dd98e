"""Inviting people, and changing or ending their access."""

import datetime as dt
import hashlib
import secrets

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from registry.core import clock
from registry.core.changes import SYSTEM, Actor, change, log
from registry.core.refusal import Refusal
from registry.mail.outbox import write_mail
from registry.models import Installation, Invitation, Organiser, Person
from registry.models.people import PersonRole

INVITATION_DAYS = 7


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def open_invitation(token: str) -> Invitation | None:
    invitation = Invitation.objects.filter(token_hash=hash_token(token)).first()
    return invitation if invitation and invitation.open else None


def can_sign_in(email: str) -> bool:
    return User.objects.filter(username=email.strip().lower(), is_active=True).exists()


def _end_invitations(which: Q) -> None:
    Invitation.objects.filter(which, used_at=None, expires_at__gt=clock.now()).update(expires_at=clock.now())


def _check_free(email: str) -> None:
    if can_sign_in(email):
        raise Refusal(f"{email} can already sign in here. Each address belongs to one organiser, or to staff.")


@change
def invite(actor: Actor, organiser: Organiser | None = None, *, email: str, role: str = PersonRole.ORGANISER) -> str:
    """Invites someone, and returns the link. Only its hash is kept, and it replaces earlier links for the address."""
    email = email.strip().lower()
    _check_free(email)
    now, token = clock.now(), secrets.token_urlsafe(32)
    _end_invitations(Q(email=email))
    invitation = Invitation.objects.create(
        token_hash=hash_token(token),
        email=email,
        role=role,
        organiser=organiser,
        invited_by=actor.user,
        expires_at=now + dt.timedelta(days=INVITATION_DAYS),
    )
    what = f"Invited {email or 'the first secretary'} ({organiser or invitation.get_role_display()})"
    log(actor, "person.invited", organiser or invitation, what)
    link = settings.SITE_URL + reverse("invitation", args=[token])
    if email and settings.MAIL_FOLDER is None:
        context = {"invitation": invitation, "link": link, "days": INVITATION_DAYS}
        write_mail(f"invitation:{invitation.pk}", [email], "Your invitation", "invitation", context, secret=True)
    return link


def has_secretary() -> bool:
    return Person.objects.filter(role=PersonRole.SECRETARY, user__is_active=True).exists()


def invite_first_secretary() -> str | None:
    return None if has_secretary() else invite(SYSTEM, email="", role=PersonRole.SECRETARY)


@change
def cancel_invitation(actor: Actor, invitation: Invitation) -> None:
    if not invitation.open:
        raise Refusal("That link no longer works anyway.")
    invitation.expires_at = clock.now()
    invitation.save()
    log(actor, "invitation.cancelled", invitation, f"Cancelled the invitation for {invitation.email}")


@change
def accept_invitation(invitation: Invitation, *, name: str, email: str, password: str) -> User:
    if not invitation.open or (not invitation.email and has_secretary()):
        raise Refusal("This link has been used or has expired. Ask the secretary for a new one.")
    email = invitation.email or email.strip().lower()
    _check_free(email)
    # Someone who was removed and is invited again keeps their history.
    user = User.objects.filter(username=email).first() or User(username=email)
    user.email, user.is_active, user.is_staff = email, True, invitation.organiser is None
    user.set_password(password)
    user.save()
    details = {"name": name, "role": invitation.role, "organiser": invitation.organiser}
    person = user.person = Person.objects.update_or_create(user=user, defaults=details)[0]
    invitation.used_at = clock.now()
    invitation.save()
    log(Actor.of(user), "person.joined", person, f"Joined as {person.organiser or person.get_role_display()}")
    return user


@change
def remove_person(actor: Actor, person: Person, *, reason: str = "") -> None:
    user = person.user
    if not user.is_active:
        raise Refusal(f"{person} has already been removed.")
    if user == actor.user:
        raise Refusal("You cannot remove yourself. Another secretary can.")
    # Changing the password ends their sessions for good, even if they are invited again.
    user.is_active = user.is_staff = user.is_superuser = False
    user.set_unusable_password()
    user.save()
    Authenticator.objects.filter(user=user).delete()
    _end_invitations(Q(invited_by=user) | Q(email=user.username))
    person.tokens.filter(revoked_at=None).update(revoked_at=clock.now())
    if person.role == PersonRole.SECRETARY and not has_secretary():
        raise Refusal("There must always be one secretary.")
    log(actor, "person.removed", person, f"Removed {person} ({user.email})", reason)


@change
def change_role(actor: Actor, person: Person, *, role: str, reason: str) -> None:
    if person.organiser or role == PersonRole.ORGANISER:
        raise Refusal("Only staff have roles to change.")
    was_secretary, person.role = person.role == PersonRole.SECRETARY, role
    person.save()
    if was_secretary and not has_secretary():
        raise Refusal("There must always be one secretary.")
    if role != PersonRole.SECRETARY:
        _end_invitations(Q(invited_by=person.user))
    log(actor, "person.role-changed", person, f"Gave {person} the role {person.get_role_display()}", reason)


@change
def reset_codes(actor: Actor, person: Person, *, reason: str) -> None:
    """Switches off a person's sign-in codes, and signs them out: the lost phone may be signed in."""
    Authenticator.objects.filter(user=person.user).delete()
    for session in Session.objects.filter(expire_date__gt=timezone.now()):
        if session.get_decoded().get(SESSION_KEY) == str(person.user_id):
            session.delete()
    log(actor, "person.codes-reset", person, f"Switched off the sign-in codes of {person}", reason)


@change
def require_codes(actor: Actor, installation: Installation, *, required: bool, reason: str) -> None:
    Installation.objects.update(require_codes=required)
    what = "Required sign-in codes of staff" if required else "Made sign-in codes optional for staff"
    log(actor, "installation.codes", installation, what, reason)
