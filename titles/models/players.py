"""What this app notes of a player."""

from django.db import models

from registry.models import Player


class PrivateWbfNumber(models.Model):
    """A player whose WBF number was entered as "not published". It is in no download until the secretary says so."""

    player = models.OneToOneField(Player, models.PROTECT, primary_key=True, related_name="private_wbf_number")
