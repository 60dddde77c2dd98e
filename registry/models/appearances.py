from django.db import models

from registry.models.organisers import Organiser
from registry.models.players import account_label
from registry.models.results import Submission


class Participant(models.Model):
    """Someone as an organiser's results write them. If they have ever earned, an account has the same key."""

    organiser = models.ForeignKey(Organiser, models.PROTECT, related_name="participants", db_index=False)
    key = models.TextField()
    player_ref = models.CharField("id", max_length=200, blank=True)
    name = models.CharField(max_length=200, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organiser", "key", "name"], name="participant_once")]

    def __str__(self) -> str:
        return self.name or self.player_ref

    @property
    def account(self) -> str:
        return account_label(self.organiser.code, self.player_ref, self.name)


class ParticipantWord(models.Model):
    """As `NameWord`, which holds only those who have earned."""

    pk = models.CompositePrimaryKey("word", "participant_id")
    word = models.CharField(max_length=40)
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="words")


class Appearance(models.Model):
    """A participant in one version of a result, paid or not. What it paid is in the ledger."""

    pk = models.CompositePrimaryKey("participant_id", "submission_id")
    participant = models.ForeignKey(Participant, models.PROTECT, related_name="appearances", db_index=False)
    submission = models.ForeignKey(Submission, models.PROTECT, related_name="appearances")
    place = models.PositiveIntegerField(null=True)  # none if disqualified
    field_size = models.PositiveIntegerField()
    role = models.CharField(max_length=10)
