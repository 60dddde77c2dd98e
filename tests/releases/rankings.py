"""Holds an upgraded installation's results against the packed rankings that a release had. It runs in there."""

import json

from registry.core.changes import SYSTEM
from registry.intake.seats import Source, seats_to_store, shifts_of, whole_sources
from registry.models import Seat, Spelling, Submission
from registry.scoring.members import key_of
from registry.scoring.packing import pack_facts
from titles.ledger.amendments import Amendment, repost

_COLUMNS = (
    "role",
    "doubts",
    "entrant",
    "rank",
    "ranked",
    "field",
    "place",
    "score",
    "team",
    "location",
    "disqualified",
    "way",
)


def assert_same_ranking(version, packed):
    ranking, entrants = version.ranking, packed.pop("entrants")
    size = len(entrants[0]) - 1  # the first release had no stated size of the field
    today = [[one.place, [who[:4] for who in one.members], *one[2 : size + 1]] for one in ranking.entrants]
    assert json.loads(json.dumps(today)) == entrants, version
    assert pack_facts(ranking) == {name: value for name, value in packed.items() if value}, version


def assert_stored_as_today():
    """Each version has the rows and columns that today's code would give it."""
    for version in Submission.objects.all():
        read = whole_sources([version])[version.pk].ranking
        source, own = Source.of(read, read), Seat.objects.filter(source=version.source_id).order_by("pk")
        ranking = version.ranking
        for rows, seats in zip(seats_to_store(source, ranking), (None, version), strict=True):
            assert [row[1:] for row in rows] == list(own.filter(version=seats).values_list(*_COLUMNS)), version
        assert (version.file_facts, version.places_digest) == (source.file_facts(), source.places_digest), version
        assert version.shifts == [list(shift) for shift in shifts_of(source, ranking)], version
        assert version.field_sizes == {at.entrant.field: at.field_size for at in version.placings}, version
    for player_ref, name, key in Spelling.objects.exclude(account=None).values_list(
        "player_ref", "name", "account__key"
    ):
        assert key_of(player_ref, name) == key


def changed_by_scoring_again():
    """The names of the events whose posted result is not what its decisions and the bans give."""
    posted = Submission.objects.posted().order_by("event__organiser", "pk")
    new = repost(SYSTEM, map(Amendment, posted), "A test", "Scored again")
    return [Submission.objects.get(pk=version.pk).event.name for version in new]
