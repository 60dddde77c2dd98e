"""Whom the public may see."""

from django.db.models import Exists, OuterRef, QuerySet

from registry.models import Account, Player
from registry.models.players import shown
from titles.models import Entry, TitleGrant
from titles.services.linking import current


def shown_accounts() -> QuerySet[Account]:
    """Those that have earned. A link can give a player one that only a waiting or an unpaid result names."""
    entries, grants = (model.objects.filter(account=OuterRef("pk")) for model in (Entry, TitleGrant))
    return Account.objects.filter(Exists(entries) | Exists(grants))


def shown_player(number: int) -> Player | None:
    """The player who now holds that number's accounts."""
    named = Player.objects.filter(pk=number).first()
    return named and Player.objects.filter(shown(), pk=current(named).pk).first()
