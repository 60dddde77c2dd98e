"""A data folder and a backup of each release, opened on the database that the tests run on."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.releases.stored import stored
from tests.support.world import PASSWORD

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/interface.json"))
DATABASE = "postgresql" if os.environ.get("DATABASE_URL") else "sqlite"
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def use(held):
    """Runs in the upgraded installation: what it holds, and whether people can go on where they were."""
    from allauth.mfa.adapter import get_adapter
    from django.contrib.auth import authenticate
    from django.test import Client

    from tests.support.commands import call

    found, client = stored(), Client(HTTP_HOST="localhost")
    result = client.get(f"/api/v1/results/{held['waiting']}", HTTP_AUTHORIZATION=f"Bearer {held['token']}").json()
    assert [(award["player_id"], award["points"]) for award in result["awards"]][:2] == [("new", "15"), ("c", "10.50")]
    assert "Name a" in client.get(f"/check/{held['certificate']}/").text
    secretary = authenticate(username="secretary@example.org", password=PASSWORD)
    assert get_adapter().decrypt(secretary.authenticator_set.get(type="totp").data["secret"]) == held["codes"]
    client.force_login(secretary, "django.contrib.auth.backends.ModelBackend")
    for version in found["tables"]["registry.submission"]:
        assert client.get(f"/admin/registry/submission/{version['id']}/").status_code == 200
    waiting = next(version for version in found["tables"]["registry.submission"] if version["id"] == held["waiting"])
    client.post(f"/admin/registry/submission/{held['waiting']}/approve/", {"seen": waiting["awards_digest"]})
    assert ",ONE:new,15.00," in call("standings")[0]
    call("verify")
    print(json.dumps(found))


def unpack(release, database, folder):
    shutil.unpack_archive(release / f"{database}.zip", folder)
    return json.loads((folder / "expected.json").read_text())


def assert_whole(installation, expected):
    """A migration may add tables, columns and rows. One that changes a released value must say so here."""
    found = json.loads(installation.python(f"from {__name__} import use; use({expected['held']!r})"))
    assert (found["reports"], found["files"]) == (expected["reports"], expected["files"])
    keys = {key["submission_id"]: key for key in found["tables"]["registry.requestkey"]}
    for version in found["tables"]["registry.submission"]:  # idempotency keys have a table of their own now
        key = keys.get(version["id"], {})
        version |= {"request_key": key.get("digest"), "request_options": key.get("options", "")}
    log = expected["tables"]["registry.action"]
    private = {one["subject_id"] for one in log if one["verb"] == "result.approved" and "message" not in one}
    for version in expected["tables"]["registry.submission"]:  # the first release's notes on approval are in the log
        if version["id"] in private:
            version["reason"] = ""
    for table, rows in expected["tables"].items():
        today = [{column: row[column] for column in rows[0]} for row in found["tables"][table]] if rows else []
        assert [row for row in rows if row not in today] == [], table


def test_the_record_has_something_in_each_of_our_tables(release, tmp_path):
    tables = unpack(release, DATABASE, tmp_path)["tables"]
    assert {table for table, rows in tables.items() if not rows} <= {
        "auth.group",
        "account.emailaddress",
        "account.emailconfirmation",
    }


def test_a_data_folder_opens_whole(release, installation):
    expected = unpack(release, DATABASE, installation.folder)
    if DATABASE == "postgresql":
        installation.sql((installation.folder / "database.sql").read_text())
    installation.run("verify")
    assert_whole(installation, expected)


@pytest.mark.parametrize("made_on", ["sqlite", "postgresql"])
def test_a_backup_opens_whole(release, made_on, installation):
    expected = unpack(release, made_on, installation.folder / "old")
    installation.run("restore", "old/backup.zip")
    assert_whole(installation, expected)
