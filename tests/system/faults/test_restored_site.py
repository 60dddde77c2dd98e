"""The deployment's backup, restored to a new PostgreSQL database and data folder, and served."""

import json
import time
import zipfile
from contextlib import closing
from types import SimpleNamespace

import pytest
import requests
from allauth.mfa.totp.internal import auth as totp

from tests.support.installation import Installation, new_database, wait_for
from tests.support.world import PASSWORD, table
from tests.system.faults.sites import OneProcess
from tests.system.faults.visitors import Visitor, hidden

pytestmark = pytest.mark.xdist_group("faults")

CODES_AND_BACKUP = """
import json
from django.core.management import call_command
from tests.support.world import RecoveryCodes, World, totp
user = World.join(None, "coded@example.org", role="secretary").user
totp.TOTP.activate(user, secret := totp.generate_totp_secret())
print(json.dumps([secret, RecoveryCodes.activate(user).get_unused_codes()[0]]))
call_command("backup", "backup.zip")
"""
RESTORE_AND_LOAD = """
from tests.support.commands import call
call("restore", "{backup}")
call("import_results", "--organiser", "ONE", "later.csv")
call("verify")
call("backup", "backup.zip")
"""
HERS = "registry_player p JOIN titles_standing ON player_id = p.id WHERE p.id = "
WON = table("~Zofia_Quillfeather 101", "102 103", event="Won", end_date="2020-06-01", kind="pairs", boards=18)


@pytest.fixture(scope="module")
def restored(servers, tmp_path_factory):
    held = json.loads(servers.python(CODES_AND_BACKUP))
    with (
        new_database(servers.postgres.url, "unused") as url,
        closing(OneProcess(tmp_path_factory.mktemp("restored"))) as site,
    ):
        site.environment["DATABASE_URL"], site.token = url, servers.token
        site.run("restore", servers.folder / "backup.zip")
        site.revive()
        site.secret, site.recovery_code = held
        yield site


def gets_in_with(site, code):
    visitor = Visitor(site)
    visitor.get("/accounts/login/")
    asked = visitor.post("/accounts/login/", login="coded@example.org", password=PASSWORD)
    assert "/codes/" in asked.url
    return visitor.post(asked.url, code=code).url == f"{site.url}/admin/"


def test_sign_in_codes_work_after_a_restore(restored):
    assert not gets_in_with(restored, "12345")
    assert gets_in_with(restored, totp.format_hotp_value(totp.hotp_value(restored.secret, int(time.time()) // 30)))
    assert [gets_in_with(restored, restored.recovery_code) for _ in range(2)] == [True, False]


def backup_age(site):
    try:
        answer = Visitor(site).get("/healthz/deep")
    except requests.HTTPError as fault:
        answer = fault.response
    return answer.json()["checks"]["backup"]["age_seconds"]


def test_a_monitor_sees_the_backup_but_not_on_the_site_made_from_it(servers, restored):
    assert (backup_age(servers) >= 0, backup_age(restored)) == (True, None)


def download_backup(desk):
    (path := desk.site.folder / "backup.zip").write_bytes(desk.post("/admin/registry/installation/1/backup/").content)
    return path


def names_her(path):
    """Which folders of a backup do."""
    with zipfile.ZipFile(path) as backup:
        return {name.split("/")[0] for name in backup.namelist() if b"quillfeather" in backup.read(name).lower()}


def test_an_erasure_on_postgresql_leaves_no_trace_and_outlives_a_restore(servers, restored, tmp_path):
    site, desk = restored, Visitor(restored).sign_in("secretary@example.org")
    desk.approval(desk.submit(SimpleNamespace(data=WON)))()
    assert (names_her(download_backup(desk)), backup_age(site) >= 0) == ({"tables", "uploads"}, True)
    [(pk,)] = site.sql("SELECT id FROM registry_player WHERE name = 'Zofia Quillfeather'")
    [(points,)] = site.sql(f"SELECT balance FROM {HERS}{pk}")
    page = desk.post(f"/admin/registry/player/{pk}/erase/", reason="Zofia Quillfeather asked")
    desk.post(page.url, reason="Zofia Quillfeather asked", confirm="", previewed=hidden(page, "previewed"))
    wait_for(lambda: site.count("registry_job WHERE kind = 'erasure' AND status = 'done'"), "the erasure", 30)
    assert names_her(download_backup(desk)) == set()
    assert not any(b"Quillfeather" in path.read_bytes() for path in site.data.rglob("*") if path.is_file())

    with new_database(servers.postgres.url, "unused") as url:
        again = Installation(tmp_path, DATABASE_URL=url)
        (tmp_path / "later.csv").write_bytes(WON.replace(b"Won", b"Later").replace(b"06-01", b"06-02"))
        again.python(RESTORE_AND_LOAD.format(backup=site.folder / "backup.zip"))
        assert again.sql(f"SELECT name, balance FROM {HERS}{pk}") == [("Erased player", 2 * points)]
    assert names_her(tmp_path / "backup.zip") == set()
