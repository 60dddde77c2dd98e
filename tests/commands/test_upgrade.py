import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

APPLIED = "SELECT app, name FROM django_migrations ORDER BY id"
PREPARE_UNTIL_KILLED = """
import os, signal, sqlite3, django
django.setup()
from django.core.management import call_command
from django.db.migrations.recorder import MigrationRecorder

def die():
    os.kill(os.getpid(), signal.SIGKILL)

{trap}
call_command("prepare", "--no-link")
"""
AFTER_SOME_MIGRATIONS = """
record = MigrationRecorder.record_applied
MigrationRecorder.record_applied = lambda self, app, name: die() if app == "wizard" else record(self, app, name)
"""
WHILE_COPYING = """
class Dying(sqlite3.Connection):
    def backup(self, target):
        super().backup(target, pages=5, progress=lambda *counts: die())

connect = sqlite3.connect
sqlite3.dbapi2.connect = lambda *arguments, **options: connect(*arguments, **options, factory=Dying)
"""


def applied_in(copy):
    with closing(sqlite3.connect(copy)) as database:
        return database.execute(APPLIED).fetchall()


def test_a_killed_upgrade_changes_nothing_and_every_copy_is_a_way_back(installation):
    on_sqlite = "DATABASE_URL" not in installation.environment
    installation.run("migrate", "registry", "0002")
    before = installation.sql(APPLIED)
    environment = installation.environment | {"DJANGO_SETTINGS_MODULE": "wbfpoints.settings"}
    for trap in [AFTER_SOME_MIGRATIONS, WHILE_COPYING] if on_sqlite else [AFTER_SOME_MIGRATIONS]:
        killed = subprocess.run([sys.executable, "-c", PREPARE_UNTIL_KILLED.format(trap=trap)], env=environment)
        assert (killed.returncode, installation.sql(APPLIED)) == (-signal.SIGKILL, before)

    said = installation.run("prepare", "--no-link").stderr
    assert ("wizard", "0001_initial") in installation.sql(APPLIED)
    if on_sqlite:
        copies = [str(copy) for copy in installation.data.glob("before-upgrade-*")]
        assert re.search(r"as it was is in (.*)\.", said)[1] in copies
        assert [applied_in(copy) for copy in copies] == [before] * len(copies)
