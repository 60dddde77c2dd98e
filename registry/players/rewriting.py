"""Changes who a stored ranking says that someone is. Places and points stay."""

from collections.abc import Callable, Collection
from functools import cache

from registry.core import bulk, progress
from registry.models import Appearance, Organiser, Participant, Submission
from registry.players.appearances import participants, versions_of
from registry.players.indexing import index_results, seats_of
from registry.scoring import packing
from registry.scoring.awards import place_entrants
from registry.scoring.members import account_key
from registry.scoring.ranking import Member
from registry.scoring.scrubbing import with_stand_ins

AT_ONCE = 200


def rewrite(
    organiser: Organiser, keys: Collection[str], new: Callable[[Member], Member | None], scrub: bool = True
) -> dict[int, list[Member]]:
    """Changes those members in every stored ranking and in the index. Returns whom each version had."""
    people, scale_of = participants((organiser.pk, key) for key in keys), cache(packing.unpack_scale)
    changed, seats, batches = {}, {}, list(bulk.chunks(versions_of(people), AT_ONCE))
    for some in progress.through(batches, "Rewriting the stored rankings", long=len(batches) > 1):
        rows = []
        stored = Submission.objects.filter(pk__in=some).values_list("pk", "packed_ranking", "packed_scale", "end_date")
        for pk, packed, scale, day in stored:
            ranking, found = with_stand_ins(packing.unpack_ranking(packed), new, scrub)
            if found:
                placings = place_entrants(ranking.entrants, scale_of(scale))
                rows.append((packing.pack_ranking(ranking), *packing.digests(placings, day), pk))
                changed[pk] = found
                theirs = {account_key(stand_in) for who in found if (stand_in := new(who))}
                seats[pk] = [seat for seat in seats_of(ranking, placings) if seat[0] in theirs]
        bulk.execute_many(
            "UPDATE registry_submission SET packed_ranking = %s, places_digest = %s, awards_digest = %s WHERE id = %s",
            rows,
        )
    old = [one.pk for one in people if new(Member(one.player_ref, one.name))]
    Appearance.objects.filter(participant__in=old).delete()
    Participant.objects.filter(pk__in=old).delete()
    index_results(organiser.pk, seats)
    return changed
