"""A restore to a site whose tables are already as the backup's, on the database that the tests run on."""

from tests.support.installation import new_installation

FAIL_THEN_RESTORE = """
import pathlib, pytest
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.core.cache import cache
from django.db.migrations.recorder import MigrationRecorder
from registry.core.changes import COMMAND_LINE
from registry.models import Invitation
from registry.signin.people import invite_first_secretary
from wbfpoints.backup.restoring import restore

def stop(line):
    if "erasures" in line:
        raise KeyboardInterrupt

backup, migrations = pathlib.Path({backup!r}), list(MigrationRecorder.Migration.objects.values())
invite_first_secretary(), SessionStore().create(), cache.set("tries", 1)
first = Invitation.objects.get().pk
with pytest.raises(KeyboardInterrupt):
    restore(COMMAND_LINE, backup, stop)
assert (Invitation.objects.get().pk, Session.objects.count(), cache.get("tries")) == (first, 1, 1)
invite_first_secretary()
assert Invitation.objects.latest("pk").pk == first + 1

restore(COMMAND_LINE, backup)
assert (Invitation.objects.count(), Session.objects.count(), cache.get("tries")) == (0, 0, None)
assert list(MigrationRecorder.Migration.objects.values()) == migrations
"""


def test_nothing_is_migrated_nothing_of_the_site_stays_and_a_failure_changes_nothing(prepared, migrated, tmp_path):
    prepared.run("backup", backup := tmp_path / "backup.zip")
    with new_installation(tmp_path / "target", migrated) as site:
        site.python(FAIL_THEN_RESTORE.format(backup=str(backup)))
