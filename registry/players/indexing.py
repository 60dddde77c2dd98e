"""Writes the index of appearances. Each version of a result is indexed once, when it is stored."""

from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any

from registry.core import bulk
from registry.models import Appearance, Participant, ParticipantWord
from registry.scoring.awards import Placing
from registry.scoring.members import account_key
from registry.scoring.ranking import Ranking, Role
from registry.scoring.spelling import index_words

# A member's key, id and name; then the place, the field's size and the role.
Seat = tuple[str, str, str, int | None, int, str]

_NOBODY = (Role.ROBOT, Role.UNNAMED)
# Whether an opening balance covers them is settled at approval, and can change after it.
_ROLES = {role: role.value for role in Role} | {Role.COUNTED: Role.PLAYER.value}


def seats_of(ranking: Ranking, placings: Iterable[Placing]) -> list[Seat]:
    """Everyone whom it names, with those in an entrant of fill-ins, which has no placing."""
    placed = {placing.number: (placing.place, placing.field_size) for placing in placings}
    return [
        (account_key(who), who.id, who.name, place, size, _ROLES[who.role])
        for number, entrant in enumerate(ranking.entrants)
        for place, size in [placed.get(number, (None, 0))]
        for who in entrant.members
        if who.role not in _NOBODY or who.doubts or (who.id and who.role is Role.UNNAMED)
    ]


def index_results(organiser_id: int, results: Mapping[int, Sequence[Seat]]) -> None:
    """Only inside a change."""
    people = {(seat[0], seat[2]): seat[1] for seats in results.values() for seat in seats}
    if not people:
        return
    condition, keys = bulk.among("key", list({key for key, _ in people}))
    sql = f"SELECT key, name, id FROM registry_participant WHERE organiser_id = %s AND {condition}"
    known = {(key, name): pk for key, name, pk in bulk.fetch(sql, [organiser_id, *keys])}
    unknown = [who for who in people if who not in known]
    new = dict(zip(unknown, bulk.next_ids(Participant, len(unknown)), strict=True))
    rows = [(pk, organiser_id, *who, people[who]) for who, pk in new.items()]
    bulk.insert(Participant, ("id", "organiser_id", "key", "name", "player_ref"), rows)
    words = [(text, pk) for pk, _, _, name, player_ref in rows for text in index_words(name, player_ref)]
    bulk.insert(ParticipantWord, ("word", "participant_id"), sorted(words, key=itemgetter(0)))
    known |= new
    # A name without an id can come twice in one result. Its first row counts.
    found: list[tuple[Any, ...]] = []
    for pk, seats in results.items():
        own = {known[seat[0], seat[2]]: seat for seat in reversed(seats)}
        found += [(who, pk, place, size, role) for who, (_, _, _, place, size, role) in own.items()]
    columns = ("participant_id", "submission_id", "place", "field_size", "role")
    bulk.insert(Appearance, columns, sorted(found, key=itemgetter(0)))
