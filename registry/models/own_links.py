"""The links that players made between their own records."""

from django.db import models

from registry.models.claims import Claim
from registry.models.players import Account, Player


class OwnLink(models.Model):
    """A proved account on which a player's link into another rests. The row goes when that link is undone."""

    player = models.ForeignKey(Player, models.CASCADE, related_name="own_links")
    account = models.ForeignKey(Account, models.CASCADE, related_name="+")
    claim = models.ForeignKey(Claim, models.SET_NULL, null=True, related_name="own_links")  # until its sign-in goes
