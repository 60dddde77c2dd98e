"""`backup` and `restore` in real processes, on both databases."""

import hashlib
import json
import shutil
import stat
import zipfile
from contextlib import ExitStack, closing
from itertools import count

import pytest

from tests.shared import EXAMPLES
from tests.support.installation import ROOT, Installation, wait_for
from tests.support.services import DISPOSABLE, Postgres

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("restore")]  # one worker, so that `source` is made once

HISTORY = EXAMPLES / "history" / "results.csv"

# An app that the archive has never heard of, with every kind of column, in two versions.
FIRST_VERSION = """
from django.db import migrations, models as m

KINDS = dict(
    text=m.TextField, flag=m.BooleanField, big=m.BigIntegerField, real=m.FloatField, blob=m.BinaryField,
    day=m.DateField, moment=m.DateTimeField, time=m.TimeField, span=m.DurationField, document=m.JSONField,
    uuid=m.UUIDField, address=m.GenericIPAddressField,
)

class Migration(migrations.Migration):
    operations = [migrations.CreateModel("Sample", [
        ("id", m.BigAutoField(primary_key=True)),
        *((name, kind(null=True)) for name, kind in KINDS.items()),
        ("order", m.DecimalField(max_digits=12, decimal_places=2, null=True)),
        ("friends", m.ManyToManyField("later.Sample")),
    ])]
"""
SECOND_VERSION = """
from django.db import migrations, models

def fill(apps, editor):
    apps.get_model("later", "Sample").objects.update(copy=models.F("words"))

class Migration(migrations.Migration):
    dependencies = [("later", "0001_first")]
    operations = [
        migrations.RenameField("Sample", "text", "words"),
        migrations.AddField("Sample", "copy", models.TextField(null=True)),
        migrations.RunPython(fill),
    ]
"""
MODELS = """
from django.db import connection
from django.db.migrations.loader import MigrationLoader
models = MigrationLoader(connection).project_state().apps
Sample = models.get_model("later", "Sample")
"""
SAMPLES = r"""
import datetime as dt, decimal, uuid
from django.db.models import JSONField, Value
full = Sample.objects.create(
    text='Zoë\t"王"\r\n\\N \\. \u2028 😀 ', flag=True, big=2**63 - 1, real=0.1 + 0.2, blob=bytes(range(256)),
    day=dt.date(987, 6, 5), moment=dt.datetime(2024, 2, 29, 23, 59, 59, 120, dt.UTC), time=dt.time(1, 2, 3, 400000),
    span=dt.timedelta(days=-40000, microseconds=1), document={"é": [1, 2.5, None, "\n"]}, uuid=uuid.UUID(int=7),
    address="2001:db8::1", order=decimal.Decimal("1234567890.10"),
)
empty = Sample.objects.create(
    text="", flag=False, big=0, real=0, blob=b"", moment=dt.datetime(2024, 1, 1, tzinfo=dt.UTC), time=dt.time(0),
    span=dt.timedelta(0), document=Value(None, JSONField()), order=0,
)
full.friends.add(empty, Sample.objects.create())
Sample.objects.create().delete()
"""
# Every value as Django reads it, what lookups on the stored text find, and what the database does next.
EVERYTHING = """
import datetime as dt, io, json
from django.core.management import call_command
from django.db import IntegrityError, transaction
found = {
    model._meta.db_table: sorted(
        json.dumps(row, sort_keys=True, default=lambda v: v.hex() if isinstance(v, bytes | memoryview) else str(v))
        for row in model.objects.values()
    )
    for model in models.get_models(include_auto_created=True)
}
lookups = [
    {"moment": dt.datetime(2024, 1, 1, tzinfo=dt.UTC)}, {"time": dt.time(1, 2, 3, 400000)},
    {"document__isnull": True}, {"document__has_key": "é"}, {"uuid": "0" * 31 + "7"},
]
found["lookups"] = [list(Sample.objects.filter(**lookup).values_list("pk", flat=True)) for lookup in lookups]
try:
    models.get_model("titles", "Entry").objects.update(amount=0)
except IntegrityError as fault:
    found["guarded"] = "append-only" in str(fault)
if connection.vendor == "postgresql":
    found["last id"] = connection.cursor().execute("SELECT last_value FROM later_sample_id_seq").fetchone()[0]
else:
    found["last id"] = connection.cursor().execute("SELECT seq FROM sqlite_sequence WHERE name = 'later_sample'"
    ).fetchone()[0]
call_command("verify")
call_command("standings", stdout=(standings := io.StringIO()))
print(json.dumps(found | {"standings": standings.getvalue()}))
"""


@pytest.fixture(scope="module")
def new(tmp_path_factory, migrated_on_sqlite):
    """Makes installations that have the extra app. One that is `migrated` has its tables, and no data."""
    code, numbers = tmp_path_factory.mktemp("code"), count()
    for version, migrations in enumerate(([FIRST_VERSION], [FIRST_VERSION, SECOND_VERSION]), 1):
        folder = code / str(version) / "later" / "migrations"
        folder.mkdir(parents=True)
        for package in (folder, folder.parent):
            (package / "__init__.py").touch()
        for name, text in zip(("0001_first", "0002_second"), migrations, strict=False):
            (folder / f"{name}.py").write_text(text)
        (folder.parent / "settings.py").write_text("from wbfpoints.settings import *\nINSTALLED_APPS += ['later']")
    with ExitStack() as stack:

        def new(server=None, version=1, migrated=False):
            name = f"site{next(numbers)}"
            paths = {"PYTHONPATH": f"{ROOT}:{code / str(version)}", "DJANGO_SETTINGS_MODULE": "later.settings"}
            site = stack.enter_context(closing(Installation(code / name, **paths)))
            if server:
                site.environment["DATABASE_URL"] = server.url
                site.sql(f"CREATE DATABASE {name}")
                site.environment["DATABASE_URL"] = server.url.removesuffix("postgres") + name
            elif migrated:
                site.copy_sqlite_file(migrated_on_sqlite)
            if migrated:
                site.run("migrate")
            return site

        yield new


@pytest.fixture(scope="module")
def postgres():
    with Postgres(*DISPOSABLE, "-c timezone=Asia/Kolkata") as server:
        yield server


@pytest.fixture(scope="module")
def source(new):
    site = new(migrated=True)
    site.python(
        "from django.core.management import call_command\n"
        f"call_command('import_results', '--organiser', 'X', {str(HISTORY)!r}, '--no-year-starts')\n"
        "call_command('start_year', '2023-08-20', '--take-titles')\n" + MODELS + SAMPLES
    )
    site.backup = site.folder / "backup.zip"
    site.run("backup", site.backup)
    site.held = everything(site)
    return site


def everything(site):
    found = json.loads(site.python(MODELS + EVERYTHING).splitlines()[-1])
    # A restore ends the feed's cursors.
    found["registry_installation"] = [json.loads(row) | {"cursor_offset": 0} for row in found["registry_installation"]]
    uploads = site.data / "uploads"
    found["files"] = {str(path.relative_to(uploads)): path.read_bytes() for path in uploads.glob("*/*")}
    return found | {"key": (site.data / "secret_key").read_text()}


def assert_same(site, source, restores):
    found = everything(site)
    logged = [row for row in found["registry_action"] if '"backup.restored"' in row]
    assert len(logged) == restores
    found["registry_action"] = [row for row in found["registry_action"] if row not in logged]
    assert found == source.held


def copy_of(source, new, **options):
    site = new(**options)
    shutil.copytree(source.data, site.data)
    return site


@pytest.mark.server
def test_a_site_that_was_only_started_takes_a_backup_once(source, new):
    held = source.held
    assert (held["lookups"], held["guarded"], held["last id"]) == ([[2], [1], [3], [1], [1]], True, 4)
    assert list(held["files"].values()) == [HISTORY.read_bytes()]
    assert stat.S_IMODE(source.backup.stat().st_mode) == 0o600
    site = new(migrated=True).serve()
    site.kill(site.server)
    assert "warning" not in site.run("restore", source.backup).stderr
    assert "already holds data" in site.run("restore", source.backup, status=1).stderr
    assert_same(site, source, restores=1)


def test_every_value_moves_to_postgresql_and_back(source, new, postgres):
    there, back = new(postgres, migrated=True), new(migrated=True)
    there.run("restore", source.backup)
    assert_same(there, source, restores=1)
    # A dropped download must free the connection. Then a write goes through mid-backup, and is not in it.
    there.python(
        """
import os, psycopg
from wbfpoints.backup.writing import BackupWriter
from registry.models import Job
seen = []
chunks = BackupWriter(seen.append).chunks()
while not any("registry_account" in line for line in seen):
    next(chunks)
chunks.close()
Job.objects.filter(pk=0).update(attempts=0)

other = psycopg.connect(os.environ["DATABASE_URL"], autocommit=True, options="-c lock_timeout=20s")
chunks = BackupWriter().chunks()
with open("backup.zip", "wb") as file:
    file.write(next(chunks))
    other.execute("UPDATE titles_standing SET balance = balance + 1")
    file.writelines(chunks)
"""
    )
    back.run("restore", there.folder / "backup.zip")
    assert_same(back, source, restores=2)


def test_a_backup_during_an_import_restores_and_verifies(source, new):
    site, target = copy_of(source, new), new(migrated=True)
    with (site.folder / "many.csv").open("w") as file:
        file.write("event,end_date,kind,boards,place,id1,id2\n")
        for event in range(4000):
            file.writelines(f"E{event},2024-03-01,pairs,18,{n},a{event}x{n},b{n}\n" for n in range(1, 9))
    # The backup pauses after its first table until the import has committed more.
    script = """
import pathlib, sqlite3, time
from django.conf import settings
from wbfpoints.backup.writing import BackupWriter
other = sqlite3.connect(settings.DATABASES["default"]["NAME"])
def wait_for_more():
    entries = lambda: other.execute("SELECT COUNT(*) FROM titles_entry").fetchall()
    before = entries()
    while entries() == before:
        time.sleep(0.01)
pathlib.Path("ready").touch()
wait_for_more()
chunks = BackupWriter().chunks()
with open("backup.zip", "wb") as file:
    file.write(next(chunks))
    wait_for_more()
    file.writelines(chunks)
"""
    backup = site.start("shell", "--command", f"exec({script!r}, {{}})")
    wait_for((site.folder / "ready").exists, "the backup to start")
    load = site.start("import_results", "--organiser", "Y", "many.csv")
    wait_for(lambda: backup.poll() is not None, "the backup")
    site.kill(load)
    assert backup.returncode == 0, backup.log.read_text()
    target.run("restore", site.folder / "backup.zip")
    target.run("verify")
    entries = [one.sql("SELECT COUNT(*) FROM titles_entry")[0][0] for one in (source, target, site)]
    assert entries[0] < entries[1] < entries[2]


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_an_older_backup_is_brought_up_to_date_even_after_a_killed_restore(source, new, database, request):
    site = new(request.getfixturevalue("postgres") if database == "postgres" else None, version=2)
    script = f"""
import os, pathlib
from registry.core.changes import COMMAND_LINE
from wbfpoints.backup.restoring import restore
restore(COMMAND_LINE, pathlib.Path({str(source.backup)!r}), lambda line: "original files" in line and os._exit(9))
"""
    site.run("shell", "--command", f"exec({script!r}, {{}})", status=9)
    site.environment["WBFPOINTS_SECRET_KEY"] = "another"
    assert "WBFPOINTS_SECRET_KEY is set to another key" in site.run("restore", source.backup).stderr
    assert (site.data / "secret_key").read_text() == source.held["key"]
    assert site.sql("SELECT words, copy FROM later_sample ORDER BY id") == source.sql(
        "SELECT text, text FROM later_sample ORDER BY id"
    )


def test_a_backup_never_migrates(source, new):
    site = copy_of(source, new, version=2)
    site.run("backup", "backup.zip")
    assert site.sql("SELECT name FROM django_migrations WHERE app = 'later'") == [("0001_first",)]
    manifests = [json.loads(zipfile.ZipFile(one.folder / "backup.zip").read("manifest.json")) for one in (site, source)]
    assert manifests[0]["tables"] == manifests[1]["tables"]


def test_a_failed_restore_leaves_nothing_behind(source, new):
    site, broken = new(), source.folder / "broken.zip"
    with zipfile.ZipFile(source.backup) as whole, zipfile.ZipFile(broken, "w") as archive:
        manifest = json.loads(whole.read("manifest.json"))
        manifest["tables"]["registry_organiser"] |= {"rows": 0, "sha256": hashlib.sha256().hexdigest()}
        changed = {"manifest.json": json.dumps(manifest), "tables/registry_organiser.jsonl": ""}
        for name in whole.namelist():
            archive.writestr(name, changed.get(name, whole.read(name)))
    assert "do not fit together" in site.run("restore", broken, status=1).stderr
    assert site.sql("SELECT name FROM sqlite_master") == []
    assert not (site.data / "uploads").exists()
    assert (site.data / "secret_key").read_text() != source.held["key"]
    assert "nothing to back up" in site.run("backup", "backup.zip", status=1).stderr
    assert [path.name for path in site.folder.iterdir()] == ["data"]


def test_a_file_that_is_erased_meanwhile_comes_back_as_erased(source, new):
    site, target = copy_of(source, new), new(migrated=True)
    script = """
import sqlite3
from django.conf import settings
from wbfpoints.backup.writing import BackupWriter
chunks = (writer := BackupWriter()).chunks()
with open("backup.zip", "wb") as file:
    file.write(next(chunks))
    with sqlite3.connect(settings.DATABASES["default"]["NAME"]) as other:
        other.execute("UPDATE registry_original SET deleted_at = '2026-01-02 03:04:05'")
    next(settings.UPLOADS_FOLDER.glob("*/*")).unlink()
    file.writelines(chunks)
print(*writer.manifest.warnings)
"""
    assert site.python(script).startswith("A player was erased while")
    assert "erasure must be repeated" in target.run("restore", site.folder / "backup.zip").stderr
    assert target.sql("SELECT deleted_at FROM registry_original") == [("2026-01-02 03:04:05",)]
