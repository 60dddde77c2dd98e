import datetime as dt
import sys
from contextlib import closing

import pytest

from registry.core import clock, jobs
from registry.desk.system import background_facts
from registry.models import Installation
from tests.support.installation import wait_for
from tests.system.faults.sites import OneProcess
from tests.system.faults.traps import failing, stalled
from tests.system.faults.visitors import hidden

pytestmark = pytest.mark.xdist_group("faults")

SERVE_WITH_A_FATAL_JOB = """
from django.core.management import call_command
from registry.core import jobs
from registry.models import Job

@jobs.job("fatal")
def fatal():
    if Job.objects.get(kind="fatal").attempts == 1:
        raise SystemExit
    return "Survived."

jobs.enqueue("fatal", "once", "A job that ends its thread")
call_command("serve", port=0)
"""


def test_a_failing_job_stops_after_its_attempts_shows_on_the_desk_and_can_be_retried(site):
    confirm = site.secretary.year_start(site.next_year())
    failed = "SELECT id, attempts FROM registry_job WHERE kind = 'year-start' AND status = 'failed'"
    with failing(site, "year.applied"):
        confirm()
        [(pk, attempts)] = wait_for(lambda: site.sql(failed), "the job to fail")
    assert attempts == 5
    assert "Failed jobs" in site.secretary.get("/admin/").text
    assert "out of order" in site.secretary.get(f"/admin/registry/job/{pk}/").text
    site.secretary.post(f"/admin/registry/job/{pk}/retry/")
    site.check()


def test_a_preview_that_outlasts_its_lease_is_worked_out_once_and_can_be_confirmed(servers):
    site, path = servers, "/admin/registry/organiser/1/roster/"
    job = "FROM registry_job WHERE kind = 'long-act'"
    large = b"id,name\nlisted,Listed Only\n" + b"\n" * 100_000
    with stalled(site, "player.roster") as caught:
        url = site.secretary.post(path, files={"file": ("roster.csv", large)}).url
        caught()
        [(first_lease,)] = site.sql(f"SELECT due_at {job}")
        later = first_lease + dt.timedelta(seconds=2)
        wait_for(lambda: site.count(f"registry_installation WHERE swept_at > '{later}'"), "sweeps after the lease")
        assert site.sql(f"SELECT status, attempts, due_at > '{later}' {job}") == [("running", 1, True)]
    wait_for(lambda: site.sql(f"SELECT status, attempts {job}") == [("done", 1)], "the preview")
    page = site.secretary.get(url)
    site.secretary.post(path, confirm="", **{name: hidden(page, name) for name in ("kept", "previewed")})
    wait_for(lambda: site.count("registry_action WHERE verb = 'player.roster'"), "the change")
    assert site.sql(f"SELECT status, attempts {job}") == [("done", 1)] * 2


def test_real_workers_and_schedulers_are_heard(site):
    wait_for(lambda: "Tell whoever runs the site" not in site.secretary.get("/admin/").text, "a sweep")
    assert site.count("registry_installation WHERE swept_at IS NOT NULL AND beat_at IS NOT NULL") == 1
    assert not list(site.folder.glob("celerybeat*"))


def test_the_desk_names_whichever_is_silent_or_has_never_run(world):
    desk = world.client(world.secretary)
    assert "The worker has never run. The scheduler has never run." in desk.get("/admin/").text
    assert all("Has never run" in state for _, state in background_facts())
    jobs.sweep()
    Installation.objects.update(beat_at=clock.now())
    assert "Tell whoever" not in desk.get("/admin/").text
    with clock.pretend(clock.now() + dt.timedelta(minutes=6)):
        Installation.objects.update(beat_at=clock.now())
        page, facts = desk.get("/admin/").text, dict(background_facts())
    assert "The worker has been silent since 1 June 2026, 12:00 UTC. Year starts" in page
    assert ">Silent<" in facts["Worker"]
    assert ">Running<" in facts["Scheduler"]


@pytest.mark.server
def test_a_worker_thread_that_ends_is_started_again(tmp_path, migrated_on_sqlite):
    with closing(OneProcess(tmp_path)) as site:
        site.copy_sqlite_file(migrated_on_sqlite)
        site.launch("web", [sys.executable, "-m", "wbfpoints", "shell", "--command", SERVE_WITH_A_FATAL_JOB])
        wait_for(lambda: site.count("registry_job WHERE outcome = 'Survived.'"), "the second attempt", 40)
        assert "is started again" in site.logs()
