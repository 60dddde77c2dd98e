import io
import json
import random
import zipfile

import pytest
from django.contrib.sessions.backends.db import SessionStore
from django.core.management import CommandError, call_command

from registry.core import bulk, jobs, originals
from registry.core.refusal import Refusal
from registry.models import Original
from tests.support.installation import Installation
from wbfpoints.backup.archive import open_backup, upload_member
from wbfpoints.backup.writing import BackupWriter
from wbfpoints.database import quiet


def call(*arguments):
    said = io.StringIO()
    call_command(*map(str, arguments), stderr=said)
    return said.getvalue()


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def restated(files, **changes):
    return files | {"manifest.json": json.dumps(json.loads(files["manifest.json"]) | changes)}


def without(files, start):
    return {name: content for name, content in files.items() if not name.startswith(start)}


@pytest.fixture
def original(db, settings, tmp_path):
    settings.UPLOADS_FOLDER = tmp_path / "uploads"
    return originals.store(io.BytesIO(b"place,id1\n1,a\n"))


@pytest.fixture
def whole(original):
    """The bytes of a backup, with the database empty again."""
    data = b"".join(BackupWriter().chunks())
    Original.objects.all().delete()
    return data


def test_a_spoilt_backup_is_refused_in_plain_words(whole, tmp_path):
    files, path = members(whole), tmp_path / "backup.zip"
    stated = json.loads(files["manifest.json"])
    upload = next(name for name in files if name.startswith("uploads/"))
    for spoilt, words in [
        ({"notes.txt": "hello"}, "is not a wbfpoints backup"),
        ({"manifest.json": "[]"}, "is not a wbfpoints backup"),
        (files | {"manifest.json": "{"}, "list of contents cannot be read"),
        (restated(files, tables=7), "list of contents makes no sense"),
        (restated(files, version=2), "newer version"),
        (restated(files, migrations=[*stated["migrations"], ["titles", "9999_later"]]), "newer version"),
        (restated(files, migrations=[*stated["migrations"], ["chess", "0001_initial"]]), "newer version"),
        (restated(files, tables=without(stated["tables"], "titles_entry")), "not those of any version"),
        (without(files, "tables/titles_entry"), "lacks tables/titles_entry"),
        (without(files, "uploads/"), "original files in it is 0, but should be 1"),
        (files | {upload: "other"}, "has changed since"),
        (files | {"secret_key": "other"}, "has changed since"),
        (files | {"tables/titles_balancecount.jsonl": "[1,1]\n"}, "has changed since"),
        (files | {"uploads/../outside": "x"}, "does not belong"),
        (files | {str(tmp_path / "outside"): "x"}, "does not belong"),
    ]:
        path.write_bytes(zipped(spoilt))
        with pytest.raises(CommandError, match=words):
            call("restore", path)
    assert not (tmp_path / "outside").exists()


def test_any_damage_is_refused_or_touches_nothing_that_matters(whole, tmp_path):
    path, chance, refused = tmp_path / "backup.zip", random.Random(1), 0
    for attempt in range(400):
        data, at = bytearray(whole), chance.randrange(len(whole))
        data[at] ^= 1 << chance.randrange(8)
        path.write_bytes(data if attempt % 10 else whole[:at])
        try:
            with open_backup(path) as backup:
                backup.check(quiet)
        except Refusal:
            refused += 1
        else:
            assert members(bytes(data)) == members(whole)
    assert refused > 100


def test_a_cut_off_backup_exits_1_and_makes_no_database(whole, tmp_path):
    site = Installation(tmp_path / "site")
    (site.folder / "cut.zip").write_bytes(whole[:-100])
    assert "cut short" in site.run("restore", "cut.zip", status=1).stderr
    assert not (site.data / "wbfpoints.sqlite3").exists()


def test_a_backup_replaces_only_another_backup(original, tmp_path):
    path = tmp_path / "backup.zip"
    for precious in (b"my notes", zipped({"manifest.json": "{}"})):
        path.write_bytes(precious)
        with pytest.raises(CommandError, match="left alone"):
            call("backup", path)
        assert path.read_bytes() == precious
    for place, words in ((tmp_path, "is a folder"), (tmp_path / "absent" / "backup.zip", "cannot be written")):
        with pytest.raises(CommandError, match=words):
            call("backup", place)
    path.unlink()
    call("backup", path)
    second = originals.store(io.BytesIO(b"another"))
    call("backup", path)
    assert members(path.read_bytes())[upload_member(second.sha256)] == b"another"


def test_a_failed_backup_keeps_the_earlier_one(original, tmp_path):
    path = tmp_path / "backup.zip"
    call("backup", path)
    earlier, file = path.read_bytes(), originals.path_of(original.sha256)
    file.unlink()
    file.mkdir()
    with pytest.raises(CommandError, match="cannot be read"):
        call("backup", path)
    assert path.read_bytes() == earlier
    assert not list(tmp_path.glob("partial-*"))


def test_what_a_backup_cannot_hold_is_named(original, tmp_path):
    altered, path = originals.store(io.BytesIO(b"as sent")), tmp_path / "backup.zip"
    originals.path_of(original.sha256).unlink()
    originals.path_of(altered.sha256).write_bytes(b"as found")
    bulk.execute("CREATE TABLE my_notes (note text)")
    said = call("backup", path)
    assert f"{original.sha256} was missing" in said
    assert f"{altered.sha256} had changed" in said
    assert "my_notes is not one of" in said
    with open_backup(path) as backup:
        backup.check(quiet)
        assert backup.zip.read(upload_member(altered.sha256)) == b"as found"


def test_sessions_drafts_and_what_was_typed_for_jobs_are_left_out(original):
    (session := SessionStore()).create()
    jobs.enqueue("export", "once", "An export", private={"search": session.session_key})
    writer = BackupWriter()
    data, manifest = b"".join(writer.chunks()), writer.manifest
    assert {"django_session", "registry_draft"} <= set(manifest.left_out) - set(manifest.tables)
    assert not any(session.session_key.encode() in content for content in members(data).values())
    assert manifest.warnings == []
