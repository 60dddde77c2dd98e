import shutil

import pytest
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext

from registry.core import clock, jobs, last_backup
from registry.mail.outbox import write_mail
from registry.mail.summaries import send_digest
from registry.models import Installation, Mail
from tests.support.world import DAY, HOUR, NOW


@pytest.fixture
def ask(world, settings):
    settings.DISK_WARNING_MB = 1
    Installation.objects.update(beat_at=NOW, swept_at=NOW)
    last_backup.note()

    def ask():
        answer = world.client().get("/healthz/deep")
        assert answer.status_code == (503 if answer.json()["failing"] else 200)
        return answer.json()

    return ask


def test_the_deeper_check_only_reads_and_gives_only_figures(ask):
    write_mail("key", ["someone@example.org"], "Private", "declined", {})
    with CaptureQueriesContext(connection) as queries:
        found = ask()
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    assert found["checks"]["disk"].pop("free_mb") > 0
    assert found == {
        "ok": True,
        "failing": [],
        "checks": {
            "disk": {"ok": True, "writable": True},
            "database": {"ok": True},
            "worker": {"ok": True, "silent_seconds": 0},
            "scheduler": {"ok": True, "silent_seconds": 0},
            "mail": {"ok": True, "waiting": 1, "oldest_seconds": 0},
            "backup": {"ok": True, "age_seconds": 0},
        },
    }


def test_it_names_each_fault_while_healthz_stays_as_it_is(world, ask, settings):
    write_mail("key", ["someone@example.org"], "Private", "declined", {})
    with clock.pretend(NOW + 2 * HOUR):
        assert ask()["failing"] == ["worker", "scheduler", "mail"]
        assert "Mail has been waiting for over an hour" in world.client(world.secretary).get("/admin/").text
        jobs.sweep()
        world.run_jobs()
        assert ask()["failing"] == ["scheduler"]
    with clock.pretend(NOW + 3 * DAY):
        world.run_jobs()
        assert ask()["failing"] == ["worker", "scheduler", "backup"]
        assert world.client().get("/healthz").content == b"ok\n"
        settings.BACKUP_WARNING_HOURS = 0
        assert "backup" not in ask()["failing"]


def test_it_still_answers_without_the_database(ask, monkeypatch):
    def down(*query):
        raise OperationalError("password for secret-host")

    monkeypatch.setattr(connection, "close", lambda: None)  # it holds this test's transaction
    with connection.execute_wrapper(down):
        found = ask()
    assert (found["failing"], found["checks"]["database"]) == (["database"], {"ok": False})


def test_the_secretary_is_warned_before_the_disk_fills(world, ask, settings):
    desk = world.client(world.secretary)
    assert "disk" not in desk.get("/admin/").text
    settings.DISK_WARNING_MB = (shutil.disk_usage(settings.DATA_FOLDER).total >> 20) + 1
    assert ask()["failing"] == ["disk"]
    assert "Once it is full, nothing can be saved" in desk.get("/admin/").text
    assert "Nearly full" in desk.get("/admin/registry/installation/").text
    send_digest()
    assert "Once it is full" in Mail.objects.get(recipients=["secretary@example.org"]).body
