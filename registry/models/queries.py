from django.db import models
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from registry.models.log import Action, logged_about
from registry.models.players import Player


class Query(models.Model):
    """What a visitor wrote in. Nothing in it has been checked, and it changes nothing."""

    class Kind(models.TextChoices):
        MISSING = "missing", _("Points are missing")
        DETAILS = "details", _("A name or country is wrong")
        DUPLICATE = "duplicate", _("One person has two records")
        DEATH = "death", _("A player has died")
        HIDE = "hide", _("Hide me from the public pages")
        ERASE = "erase", _("Erase me")
        OTHER = "other", _("Something else")

    class Status(models.TextChoices):
        OPEN = "open", "Waiting"
        ANSWERED = "answered", "Answered"
        CLOSED = "closed", "Closed"

    kind = models.CharField(max_length=10, choices=Kind)
    player = models.ForeignKey(Player, models.PROTECT, null=True, related_name="queries")
    about = models.CharField("name given", max_length=200, blank=True)  # where it came from no statement
    other = models.CharField("other record", max_length=200, blank=True)
    name = models.CharField("from", max_length=200, blank=True)
    email = models.EmailField("e-mail address", blank=True)
    text = models.TextField(blank=True)
    received_at = models.DateTimeField("received")
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    erased = models.BooleanField(default=False)
    # A keyed hash of the sender's network address, for as long as it counts against their allowance.
    sender = models.CharField(max_length=32, blank=True)

    class Meta:
        verbose_name = "player's query"
        verbose_name_plural = "players' queries"
        indexes = [
            models.Index(fields=["id"], condition=Q(status="open"), name="query_open"),
            models.Index(fields=["sender"], condition=~Q(sender=""), name="query_by_sender"),
        ]

    def __str__(self) -> str:
        return f"Query {self.pk}"

    @property
    def replies(self) -> QuerySet[Action]:
        """The text of each is its `why`."""
        return logged_about(self).filter(verb="query.answered").order_by("pk")

    @property
    def mail_key(self) -> str:
        """Begins the key of each mail to the sender."""
        return f"query:{self.pk}:"
