"""The action log."""

from django.conf import settings
from django.db import models
from django.db.models import Case, F, OuterRef, Subquery, Value, When
from django.db.models.functions import Coalesce, Concat

from registry.models.organisers import Organiser
from registry.models.players import Account, Player


class Action(models.Model):
    """One change of state. Players appear by number only, so that erasure need not rewrite the log."""

    at = models.DateTimeField("when")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    player = models.ForeignKey(Player, models.PROTECT, null=True, related_name="+", db_index=False)  # who acted
    who = models.CharField(max_length=200)
    automatic = models.BooleanField(default=False)  # nobody decided it: the system did it by itself
    verb = models.CharField("kind", max_length=50, db_index=True)  # such as "event.approved"
    what = models.TextField()
    why = models.TextField(blank=True)  # for staff only
    message = models.TextField("told to the organiser", blank=True, default="")
    subject_type = models.CharField(max_length=50)
    subject_id = models.BigIntegerField(null=True)
    organiser = models.ForeignKey(Organiser, models.PROTECT, null=True, related_name="+")
    details = models.JSONField(default=dict)

    class Meta:
        verbose_name = "logged action"
        verbose_name_plural = "action log"
        indexes = [models.Index(fields=["subject_type", "subject_id"])]

    def __str__(self) -> str:
        return self.what


def logged_about(row: models.Model) -> models.QuerySet[Action]:
    return Action.objects.filter(subject_type=row._meta.label_lower, subject_id=row.pk)


def with_actors(actions: models.QuerySet[Action]) -> models.QuerySet[Action]:
    """Adds `by`, which says who acted. A player has the name that they go by now, after any link or erasure."""
    now = Subquery(Account.objects.filter(home=OuterRef("player")).values("player__name")[:1])
    named = Concat(Coalesce(now, "player__name"), Value(" ("), "who", Value(")"))
    return actions.annotate(by=Case(When(player=None, then=F("who")), default=named, output_field=models.TextField()))
