"""Players' own sign-ins, and the accounts that they have proved to be theirs."""

from secrets import token_urlsafe

from django.db import models
from django.db.models import Q, QuerySet

from registry.models.organisers import Organiser
from registry.models.players import Account, Player


class PlayerSignIn(models.Model):
    """An e-mail address at which a player signs in. It is no Django user, so it can open nothing of staff's."""

    class Often(models.TextChoices):
        NEVER = ""
        DAILY = "daily"
        WEEKLY = "weekly"

    email = models.EmailField(unique=True)  # in lower case
    # What its sessions hold. Not the primary key, which a restore gives out again.
    key = models.CharField(max_length=64, unique=True)
    language = models.CharField(max_length=10)
    created_at = models.DateTimeField()
    # The mail that they have chosen.
    mail_titles = models.BooleanField(default=False)
    mail_points = models.CharField(max_length=10, choices=Often, blank=True, default=Often.NEVER)
    mail_year_start = models.BooleanField(default=False)
    mail_corrections = models.BooleanField(default=False)
    points_mailed_at = models.DateTimeField(null=True)
    warned_on = models.DateField(null=True)  # of a year start
    mail_held_until = models.DateTimeField(null=True)  # the mail server would not take the last one
    stop_key = models.CharField(max_length=64, default=token_urlsafe)  # signs the links that stop that mail

    def __str__(self) -> str:
        return f"Sign-in {self.pk}"

    def players(self) -> QuerySet[Player]:
        """The players of whom it has proved an account. They are several until they are linked."""
        return Player.objects.filter(pk__in=self.claims.held().values("account__player")).order_by("pk")


class DeletedSignIn(models.Model):
    """What lets the list of erasures delete a sign-in again after a restore. It says nothing of the address."""

    keyed_hash = models.CharField(max_length=64)


class ClaimQuerySet(QuerySet["Claim"]):
    def held(self) -> "ClaimQuerySet":
        return self.filter(ended_at=None)

    def taken_back(self) -> "ClaimQuerySet":
        return self.exclude(ended_at=None)


class Claim(models.Model):
    """An account that a sign-in has proved. While a claim waits for an answer, it is only a `Request`."""

    class Proof(models.TextChoices):
        LINK = "link", "The organiser's one-time link"
        ORGANISER = "organiser", "The organiser confirmed it"
        SECRETARY = "secretary", "The secretary granted it"

    sign_in = models.ForeignKey(PlayerSignIn, models.CASCADE, related_name="claims")
    account = models.ForeignKey(Account, models.PROTECT, related_name="claims")
    proof = models.CharField(max_length=10, choices=Proof)
    proved_at = models.DateTimeField("proved")
    ended_at = models.DateTimeField("taken back", null=True)
    # What is no news to the sign-in any more: see `titles/player_mail/news.py`.
    told_title = models.PositiveSmallIntegerField(default=0)
    told_won = models.PositiveSmallIntegerField(default=0)  # the last title that they won, even if it has gone
    told_since = models.DateField(null=True)  # and its date
    told_at = models.DateTimeField(null=True)  # when that title was compared
    told_entry = models.BigIntegerField(default=0)  # the ledger's last entry, when points were compared

    objects = ClaimQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account"], condition=Q(ended_at=None), name="claim_held_once")]

    def __str__(self) -> str:
        return f"Claim {self.pk}"


class ClaimLink(models.Model):
    """An organiser's word that whoever opens this link has one of its ids. Only the link's hash is kept."""

    token_hash = models.CharField(max_length=64, unique=True)
    organiser = models.ForeignKey(Organiser, models.PROTECT, related_name="+")
    player_ref = models.CharField("id", max_length=200)  # it may be in no result yet
    expires_at = models.DateTimeField("expires")
