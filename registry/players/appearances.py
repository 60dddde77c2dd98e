"""What someone has played, paid or not, from the index."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Q, QuerySet

from registry.models import Appearance, Participant, Player
from registry.scoring.members import typed_key

# The other versions have been replaced by one of these.
LATEST = ("waiting", "posted", "returned", "rejected", "withdrawn", "reversed")


def read_account(text: str) -> tuple[str, str]:
    """The organiser's code and the account's key in "BBO:jsmith" or "BBO:~Jo Smith". No key if it is neither."""
    code, _, ref = (part.strip() for part in text.partition(":"))
    return code.upper(), ref and (typed_key("", ref[1:]) if ref.startswith("~") else typed_key(ref))


def participants(accounts: Iterable[tuple[int, str]]) -> QuerySet[Participant]:
    """Of these organisers and account keys."""
    keys: dict[int, set[str]] = defaultdict(set)
    for organiser, key in accounts:
        keys[organiser].add(key)
    each = [Q(organiser=organiser, key__in=theirs) for organiser, theirs in keys.items()]
    return Participant.objects.filter(Q(*each, _connector=Q.OR)) if each else Participant.objects.none()


def participants_of(player: Player) -> QuerySet[Participant]:
    return participants(player.accounts.values_list("organiser", "key"))


def appearances(people: QuerySet[Participant]) -> QuerySet[Appearance]:
    """Latest first."""
    found = Appearance.objects.filter(participant__in=list(people.values_list("pk", flat=True)))
    heavy = ("packed_ranking", "packed_findings", "packed_read_findings", "packed_changes")
    found = found.select_related("participant__organiser", "submission__event").defer(
        *(f"submission__{c}" for c in heavy)
    )
    return found.order_by("-submission__end_date", "-submission__event__start_time", "-submission_id")


def versions_of(people: QuerySet[Participant]) -> list[int]:
    """The keys of the results that name any of them, in order."""
    return sorted(set(Appearance.objects.filter(participant__in=people).values_list("submission", flat=True)))
