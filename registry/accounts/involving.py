"""Narrowing a list to what concerns the players whom a search names. It reads only the indexes, and has no limit."""

from django.db.models import Q, QuerySet

from registry.accounts.appearances import read_account
from registry.accounts.search import matching
from registry.models import Account, Player, Seat, Spelling
from registry.models.seats import SeatQuerySet

HELP = "a player's name, id or number"


def accounts_of(text: str) -> QuerySet[Account]:
    """Every account of those players, so that a link or an edited name counts."""
    code, key = read_account(text)
    named = Account.objects.filter(organiser__code=code, key=key).values("player")
    numbered = Player.objects.exclude(wbf_number="").filter(wbf_number=text.strip())
    return Account.objects.filter(matching(text, "player") | Q(player__in=named) | Q(player__in=numbered))


def seats_of(text: str) -> SeatQuerySet:
    """Paid or not, as a file has them or as a decision has made them."""
    return Seat.objects.filter(spelling__in=Spelling.objects.filter(account__in=accounts_of(text)))
