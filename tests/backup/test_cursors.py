"""With the real commands, on the database that the tests run on."""

import json

from tests.support.installation import new_installation

FILL = """
from tests.support.world import World
world = World()
print(world.api_client(world.sender).defaults["HTTP_AUTHORIZATION"])
"""
# Adds to the feed, then gives the status of each cursor, and the feed's own cursors.
GROW_AND_ASK = """
import datetime as dt, json
from django.test import Client
from registry.models import FeedItem, Organiser
at = dt.datetime(2026, 1, 1, tzinfo=dt.UTC)  # one moment for all, so that only the restore tells them apart
for _ in range({items}):
    FeedItem.objects.create(organiser=Organiser.objects.get(), at=at, kind="series.approved", subject_id=1)
client = Client(HTTP_HOST="localhost", HTTP_AUTHORIZATION={token!r})
statuses = [client.get(f"/api/v1/changes?cursor={{cursor}}").status_code for cursor in {cursors}]
print(json.dumps([statuses, [item["cursor"] for item in client.get("/api/v1/changes").json()["items"]]]))
"""


def test_also_when_the_same_backup_is_restored_twice(prepared, migrated, tmp_path):
    token, backup = prepared.python(FILL), tmp_path / "backup.zip"

    def grow(site, items, cursors=()):
        return json.loads(site.python(GROW_AND_ASK.format(items=items, token=token, cursors=cursors)).splitlines()[-1])

    _, given = grow(prepared, 2)
    prepared.run("backup", backup)
    statuses, given = grow(prepared, 2, given)
    assert statuses == [200, 200]
    for name in ("first", "second"):
        with new_installation(tmp_path / name, migrated) as site:
            site.run("restore", backup)
            statuses, cursors = grow(site, 5, given)
        assert (set(statuses), len(cursors)) == ({409}, 7)
        given += cursors
