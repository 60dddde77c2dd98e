import datetime as dt

import pytest

from registry.core import broker, clock, jobs
from registry.desk.system import background_facts
from registry.models import Installation, Job, Mail
from registry.tasks import Scheduler
from tests.support.wizard import record
from tests.support.world import DAY, HOUR, NOW
from wbfpoints.celery import app

EARLIER = NOW - DAY


@pytest.fixture
def woken(monkeypatch):
    woken = []
    monkeypatch.setattr(jobs, "wake", lambda job: woken.append(job.pk))
    return woken


def test_the_scheduler_goes_on(db, monkeypatch, settings):
    sent = []
    monkeypatch.setattr(broker, "send", lambda task, **options: sent.append(task))
    monkeypatch.setattr("registry.core.liveness.close_old_connections", lambda: None)
    monkeypatch.setattr(app, "now", clock.now)
    scheduler = Scheduler(app)
    for moment in (NOW, EARLIER):
        with clock.pretend(moment):
            assert scheduler.tick() == settings.JOB_SWEEP_SECONDS
    assert (sent, Installation.get().beat_at) == (["registry.tasks.sweep"] * 2, EARLIER)


@pytest.mark.parametrize(
    ("status", "attempts", "seconds"), [("waiting", 0, 0), ("waiting", 3, 60), ("running", 1, 120)]
)
def test_a_job_waits_no_longer_than_its_pause_or_its_lease(world, woken, status, attempts, seconds):
    job = jobs.enqueue("reminders", "once", "A job")
    Job.objects.update(status=status, attempts=attempts)
    for passed in sorted({0, max(seconds - 1, 0), seconds}):
        with clock.pretend(EARLIER + dt.timedelta(seconds=passed)):
            jobs.sweep()
            jobs.run(job.pk)
        job.refresh_from_db()
        assert (job.pk in woken, job.status) == ((True, "done") if passed == seconds else (False, status))


def test_what_waits_for_a_quiet_minute_does_not_wait_for_the_clock(world):
    world.notify("2026-07-01")
    record(world, "ann bob cy")
    with clock.pretend(EARLIER):
        jobs.sweep()
    assert Mail.objects.filter(key__startswith="decisions:").count() == 1
    assert Job.objects.filter(kind="wizard-month").count() == 1


def test_the_desk_never_says_running_of_what_was_last_heard_before(world):
    Installation.objects.update(beat_at=NOW + HOUR, swept_at=NOW + HOUR)
    assert (
        "The scheduler has been silent since the clock was set back"
        in world.client(world.secretary).get("/admin/").text
    )
    with clock.pretend(NOW + HOUR):
        assert all(">Silent<" in state for _, state in background_facts())
    # Another machine's clock may be a little ahead.
    Installation.objects.update(beat_at=NOW, swept_at=NOW + dt.timedelta(seconds=5))
    assert all(">Running<" in state for _, state in background_facts())


def test_a_backlog_of_mail_crowds_no_job_out_of_the_sweep(world, woken):
    Job.objects.bulk_create(Job(kind="mail", key=n, created_at=EARLIER, due_at=EARLIER) for n in range(201))
    job = jobs.enqueue("reminders", "once", "A job")
    jobs.sweep()
    assert woken[0] == job.pk
