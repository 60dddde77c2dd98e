import pytest

from registry.core import clock, jobs
from registry.models import Job, Organiser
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
