"""Narrowing a list to what concerns the players whom a search names. It reads only the indexes, and has no limit."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from registry.models import Account, Appearance, Organiser, Participant, Player
from registry.players.appearances import read_account
from registry.players.search import matching, matching_participants

HELP = "a player's name, id or number"


def accounts_of(text: str) -> QuerySet[Account]:
    """Every account of those players, so that a link or an edited name counts."""
    code, key = read_account(text)
    named = Account.objects.filter(organiser__code=code, key=key).values("player")
    numbered = Player.objects.exclude(wbf_number="").filter(wbf_number=text.strip())
    return Account.objects.filter(matching(text, "player") | Q(player__in=named) | Q(player__in=numbered))


def appearances_of(text: str) -> QuerySet[Appearance]:
    """Paid or not, in any version of a result."""
    (code, key), accounts = read_account(text), accounts_of(text)
    # Naming every organiser lets the database use the index of organiser and key.
    anywhere = Participant.objects.filter(organiser__in=list(Organiser.objects.values_list("pk", flat=True)))
    held = Account.objects.filter(pk__in=accounts, organiser=OuterRef("organiser"), key=OuterRef("key"))
    earners = anywhere.filter(Exists(held), key__in=accounts.values("key"))
    named = Participant.objects.filter(organiser__code=code, key=key)
    return Appearance.objects.filter(
        matching_participants(text, "participant") | Q(participant__in=earners) | Q(participant__in=named)
    )
