import os
import shutil
import stat
from pathlib import Path

import pytest

from tests.support.installation import Installation
from wbfpoints.private_files import keep_private

WRITE = """
import io
from registry.core import jobs, originals
from registry.mail.outbox import write_mail
from registry.models import Job
from tests.commands.test_private_files import open_to_others
from django.conf import settings
write_mail("new", ["one@example.org"], "New", "declined", {})
jobs.run(Job.objects.get(key="new").pk)
originals.store(io.BytesIO(b"new"))
print(open_to_others(settings.DATA_FOLDER), sorted(path.name for path in settings.DATA_FOLDER.glob("*-wal")))
"""


def open_to_others(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.stat().st_mode & 0o077)


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


@pytest.fixture
def usual_umask():
    yield
    os.umask(0o022)


@pytest.mark.slow
def test_an_upgrade_leaves_nothing_open_and_nor_does_what_is_written_afterwards(tmp_path):
    installation = Installation(tmp_path)  # on SQLite, wherever the tests run
    shutil.unpack_archive(Path(__file__).parents[1] / "releases/2/sqlite.zip", installation.folder)
    assert {"wbfpoints.sqlite3", "mail/000001.eml"} <= set(open_to_others(installation.data))
    installation.run("prepare", "--no-link")
    installation.run("backup", installation.data / "nightly.zip")
    assert list(installation.data.glob("before-upgrade-*"))
    assert installation.python(WRITE) == "[] ['wbfpoints.sqlite3-wal']"


def test_only_our_files_are_touched_wherever_they_are(tmp_path, usual_umask):
    ours = ("data/before-upgrade-1.sqlite3", "data/mail/1.eml", "own.db", "own.db-wal", "nfs/ab/ab1", "nfs/exports/1")
    make(tmp_path, *ours, "data/notes.txt", "nfs/photos/1.jpg")
    (tmp_path / "data/mail/link").symlink_to(tmp_path / "data/notes.txt")
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": tmp_path / "own.db"}
    keep_private(tmp_path / "data", tmp_path / "nfs", database)
    others = ["data", "data/mail/link", "data/notes.txt", "nfs", "nfs/photos", "nfs/photos/1.jpg"]
    assert open_to_others(tmp_path) == others
    assert stat.S_IMODE((tmp_path / "own.db").stat().st_mode) == 0o600


def test_a_file_that_cannot_be_closed_is_named(tmp_path, usual_umask, monkeypatch, capsys):
    def refuse(*arguments):
        raise PermissionError(1, "Operation not permitted")

    make(tmp_path, "secret_key")
    monkeypatch.setattr(Path, "chmod", refuse)
    keep_private(tmp_path, tmp_path / "uploads", {"ENGINE": ""})
    assert f"Others on this machine may read {tmp_path / 'secret_key'}" in capsys.readouterr().err
