import threading

import pytest
from django.core.cache import caches

from registry.core import broker, clock, jobs, progress
from registry.models import Job, Organiser
from tests.support.installation import free_port
from tests.support.world import DAY, NOW


@pytest.fixture
def calls():
    calls = []

    @jobs.job("test", attempts=2)
    def handler(fails):
        calls.append(fails)
        Organiser.objects.update(name="Changed")
        if fails:
            raise ValueError("no luck")
        return "It worked."

    return calls


def test_a_job_that_is_sent_twice_runs_once(world, calls):
    job = jobs.enqueue("test", "key", "A job", fails=False)
    assert jobs.enqueue("test", "key", "A job", fails=False) == job
    jobs.run(job.pk)
    jobs.run(job.pk)
    assert calls == [False]
    assert Job.objects.get(pk=job.pk).outcome == "It worked."


def test_a_job_whose_worker_died_runs_again_once_its_lease_ends(world, calls):
    job = jobs.enqueue("test", "key", "A job", fails=False)
    Job.objects.update(status="running", attempts=1, due_at=NOW + DAY)
    jobs.run(job.pk)
    assert calls == []
    with clock.pretend(NOW + DAY):
        jobs.run(job.pk)
    assert calls == [False]


def test_a_failing_job_changes_nothing_stops_shows_on_the_desk_and_can_be_retried(world, calls):
    job = jobs.enqueue("test", "key", "A job", fails=True)
    for days in range(4):
        with clock.pretend(NOW + days * DAY):
            jobs.run(job.pk)
    assert len(calls) == 2
    assert Organiser.objects.get().name == "Club ONE"
    desk = world.client(world.secretary)
    assert "Failed jobs: <strong>1</strong>" in desk.get("/admin/").text
    assert "ValueError: no luck" in desk.get(f"/admin/registry/job/{job.pk}/").text
    Job.objects.filter(pk=job.pk).update(arguments={"fails": False})
    desk.post(f"/admin/registry/job/{job.pk}/retry/")
    jobs.run(job.pk)
    assert Job.objects.get(pk=job.pk).status == "done"


def test_nobody_waits_for_the_broker(monkeypatch):
    returned, sent, outcomes = threading.Event(), threading.Event(), []

    def hanging(task):
        outcomes.append(returned.wait(30))
        sent.set()
        return True

    monkeypatch.setattr(broker, "send", hanging)
    monkeypatch.setattr(broker, "_down_until", 0.0)
    broker.send_soon("registry.tasks.sweep")
    returned.set()
    assert sent.wait(30)
    assert outcomes == [True]


def test_of_nested_loops_only_the_outer_reports_its_progress():
    with progress.reported(1):
        seen = [progress.latest(1) for _ in progress.through("ab", "Outer") for _ in progress.through("cd", "Inner")]
    assert seen == [("Outer", 0)] * 2 + [("Outer", 50)] * 2
    assert progress.latest(1) is None


@pytest.mark.parametrize("url", ["redis://127.0.0.1:{port}", "redis+socket://{folder}/redis.sock"])
def test_a_job_goes_on_while_redis_is_down_or_only_celery_can_read_its_url(settings, request, tmp_path, url):
    request.addfinalizer(caches["process"].clear)
    settings.REDIS_URL = url.format(port=free_port(), folder=tmp_path)
    settings.CACHES = settings.CACHES | {"redis": settings.CACHES["redis"] | {"LOCATION": settings.REDIS_URL}}
    with progress.reported(1):
        seen = [(item, progress.latest(1)) for item in progress.through("ab", "Letters")]
    assert seen == [("a", ("Letters", 0)), ("b", ("Letters", 50))]
