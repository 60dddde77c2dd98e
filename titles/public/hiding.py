"""Whom the public may see."""

from registry.models import Player
from registry.models.players import shown
from titles.players.linking import current


def shown_player(number: int) -> Player | None:
    """The player who now holds that number's accounts."""
    named = Player.objects.filter(pk=number).first()
    return named and Player.objects.filter(shown(), pk=current(named).pk).first()
