"""Changes who a stored ranking says that someone is. Places and points stay."""

from collections.abc import Callable, Collection

from registry.models import Appearance, Organiser, Participant, Submission
from registry.players.appearances import naming, participants
from registry.players.indexing import index_results, seats_of
from registry.scoring import packing
from registry.scoring.awards import place_entrants
from registry.scoring.members import account_key
from registry.scoring.ranking import Member
from registry.scoring.scrubbing import with_stand_ins


def rewrite(
    organiser: Organiser, keys: Collection[str], new: Callable[[Member], Member | None], scrub: bool = True
) -> dict[int, list[Member]]:
    """Changes those members in every stored ranking and in the index. Returns whom each version had."""
    changed, seats = {}, {}
    for version in naming(Submission.objects.filter(event__organiser=organiser), keys):
        ranking, found = with_stand_ins(version.ranking, new, scrub)
        if found:
            placings = place_entrants(ranking.entrants, version.scale)
            places, awards = packing.digests(placings, version.end_date)
            columns = {
                "packed_ranking": packing.pack_ranking(ranking),
                "places_digest": places,
                "awards_digest": awards,
            }
            Submission.objects.filter(pk=version.pk).update(**columns)
            changed[version.pk] = found
            theirs = {account_key(stand_in) for who in found if (stand_in := new(who))}
            seats[version.pk] = [seat for seat in seats_of(ranking, placings) if seat[0] in theirs]
    old = [one.pk for one in participants((organiser.pk, key) for key in keys) if new(Member(one.player_ref, one.name))]
    Appearance.objects.filter(participant__in=old).delete()
    Participant.objects.filter(pk__in=old).delete()
    index_results(organiser.pk, seats)
    return changed
