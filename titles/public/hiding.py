"""Whom the public may see."""

from django.db.models import Q

from registry.models import Player
from titles.services.linking import current


def shown(path: str = "") -> Q:
    """Leaves out hidden players, as erased ones are too. `path` leads to the player, such as "account__player__"."""
    return Q(**{f"{path}hidden": False})


def shown_player(number: int) -> Player | None:
    """The player who now holds that number's accounts."""
    named = Player.objects.filter(pk=number).first()
    return named and Player.objects.filter(shown(), pk=current(named).pk).first()
