"""Those who sign in: their roles, powers, invitations and API tokens."""

from enum import StrEnum

from django.conf import settings
from django.db import models
from django.db.models import Q

from registry.core import clock
from registry.models.installation import Installation
from registry.models.organisers import Organiser


class Power(StrEnum):
    """What a member of staff may do."""

    SEE = "see"
    APPROVE = "approve"  # decide on events and results
    CORRECT = "correct"  # correct results, and say who is who
    GOVERN = "govern"  # organisers, people, rules, years, grants and erasure
    SEE_WIZARD = "see-wizard"
    WIZARD = "wizard"  # every change in that scheme


class PersonRole(models.TextChoices):
    """What someone who signs in is, which decides their powers."""

    SECRETARY = "secretary", "Secretary"
    ASSISTANT = "assistant", "Assistant"
    AUDITOR = "auditor", "Auditor"
    WIZARD = "wizard", "Wizard"
    ORGANISER = "organiser", "Organiser"


POWERS: dict[str, frozenset[Power]] = {
    PersonRole.SECRETARY: frozenset(Power),
    PersonRole.ASSISTANT: frozenset({Power.SEE, Power.APPROVE, Power.CORRECT}),
    PersonRole.AUDITOR: frozenset({Power.SEE, Power.SEE_WIZARD}),
    PersonRole.WIZARD: frozenset({Power.SEE_WIZARD, Power.WIZARD}),
    PersonRole.ORGANISER: frozenset(),
}


def powers_of(role: str) -> frozenset[Power]:
    """A role's powers. Nobody has any over a scheme that is hidden."""
    over_wizard = POWERS[role] & POWERS[PersonRole.WIZARD]
    return POWERS[role] - over_wizard if over_wizard and not Installation.get().wizard_shown else POWERS[role]


class Person(models.Model):
    """Someone who signs in: staff, or one of an organiser's people."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.PROTECT, related_name="person")
    name = models.CharField(max_length=150)
    role = models.CharField(max_length=20, choices=PersonRole)
    organiser = models.ForeignKey(Organiser, models.PROTECT, null=True, related_name="people")

    class Meta:
        verbose_name_plural = "people"
        ordering = ["name"]
        constraints = [
            models.CheckConstraint(
                condition=Q(role="organiser", organiser__isnull=False)
                | (~Q(role="organiser") & Q(organiser__isnull=True)),
                name="staff_or_organiser",
            )
        ]

    def __str__(self) -> str:
        return self.name


class Invitation(models.Model):
    """A link by which one person can join, in a given role. Only its hash is kept."""

    token_hash = models.CharField(max_length=64, unique=True)
    email = models.EmailField("e-mail address", blank=True)  # empty for the first secretary
    role = models.CharField(max_length=20, choices=PersonRole)
    organiser = models.ForeignKey(Organiser, models.PROTECT, null=True, related_name="invitations")
    expires_at = models.DateTimeField("expires")
    used_at = models.DateTimeField("used", null=True)
    invited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Invitation for {self.email or 'the first secretary'}"

    @property
    def open(self) -> bool:
        return (
            self.used_at is None
            and clock.now() < self.expires_at
            and (self.invited_by is None or self.invited_by.is_active)
        )


class Token(models.Model):
    """A key to the API. It acts for its owner, and only its hash is kept."""

    owner = models.ForeignKey(Person, models.PROTECT, related_name="tokens")
    name = models.CharField(max_length=100)
    token_hash = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4)
    created_at = models.DateTimeField("created")
    revoked_at = models.DateTimeField("revoked", null=True)
    used_at = models.DateTimeField("last used", null=True)  # to the minute

    class Meta:
        verbose_name = "API token"
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.name} (…{self.ending})"
