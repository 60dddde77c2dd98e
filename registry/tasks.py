"""Celery's two tasks, and its scheduler. What they do is in `registry.core.jobs`."""

from typing import Any

from celery import beat, shared_task, signals
from django.conf import settings
from django.db import close_old_connections, connections

from registry.core import broker, jobs, liveness
from registry.core.errands import Errands


def _run_aside(job_id: int) -> None:
    try:
        jobs.run(job_id)
    finally:
        connections.close_all()


# A thread, not a queue with a worker of its own, so that every way of running a worker has it.
_aside = Errands("mail thread", _run_aside)


@signals.worker_process_shutdown.connect  # type: ignore[untyped-decorator]
def _finish_aside(**signal: Any) -> None:
    """A mail that is cut short may be sent twice."""
    _aside.wait(5)


@shared_task  # type: ignore[untyped-decorator]
def run_job(job_id: int) -> None:
    try:
        if jobs.runs_aside(job_id):
            _aside.add(job_id)
        else:
            jobs.run(job_id)
    finally:
        close_old_connections()


@shared_task  # type: ignore[untyped-decorator]
def sweep() -> None:
    try:
        jobs.sweep()
    finally:
        close_old_connections()


class Scheduler(beat.Scheduler):  # type: ignore[misc]
    """Shows that it is alive even while the broker is down. It keeps no file: each sweep asks what is due."""

    producer = None  # Celery's own would wait for the broker

    def setup_schedule(self) -> None:
        self.merge_inplace(self.app.conf.beat_schedule)

    def tick(self, *args: Any, **kwargs: Any) -> float:
        """Returns how long to sleep. Celery's own goes by the time of day, and so stops when the clock is set back."""
        for entry in self.schedule.values():
            self.apply_entry(entry)
        return settings.JOB_SWEEP_SECONDS

    def apply_entry(self, entry: beat.ScheduleEntry, producer: Any = None) -> None:
        broker.send(entry.task, **entry.options)
        liveness.note_beat()
