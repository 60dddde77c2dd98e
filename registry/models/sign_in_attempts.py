"""What the limits on players' sign-in codes count."""

from django.db import models

from registry.models.mail import Mail


class SignInAttempt(models.Model):
    """A code that was asked for, or a wrong one that was typed. It holds only keyed hashes, and goes after an hour."""

    address = models.CharField(max_length=64, db_index=True)
    sender = models.CharField(max_length=32, db_index=True)
    at = models.DateTimeField()
    wrong = models.BooleanField(default=False)
    code = models.CharField(max_length=64, blank=True)  # empty once it is spent
    mail = models.ForeignKey(Mail, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Attempt {self.pk}"
