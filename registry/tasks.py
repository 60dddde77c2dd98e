"""Celery's tasks and its scheduler. What they do is in `registry.core.jobs`. Queued messages name the tasks."""

import threading
from typing import Any

from celery import beat, shared_task, signals
from django.conf import settings
from django.db import close_old_connections, connection

from registry.core import broker, jobs, liveness


@shared_task  # type: ignore[untyped-decorator]
def run_job(job_id: int) -> None:
    jobs.run(job_id)


@shared_task  # type: ignore[untyped-decorator]
def run_job_apart(job_id: int) -> None:
    """Runs the job in a thread. If the worker stops first, the lease ends and the job is sent again."""

    def run() -> None:
        try:
            jobs.run(job_id)
        finally:
            connection.close()

    threading.Thread(target=run, name=f"job {job_id}", daemon=True).start()


@shared_task  # type: ignore[untyped-decorator]
def send_mail() -> None:
    """Runs the mail jobs that are due. The settings route this task to the queue `mail`."""
    jobs.run_due_mail()
    jobs.run_due_mail(jobs.CHOSEN_MAIL)


@shared_task  # type: ignore[untyped-decorator]
def sweep() -> None:
    jobs.sweep()


@signals.task_postrun.connect  # type: ignore[untyped-decorator]
def drop_broken_connections(**signal: Any) -> None:
    close_old_connections()


class Scheduler(beat.Scheduler):  # type: ignore[misc]
    """Shows that it is alive even while the broker is down. It keeps no file: each sweep asks what is due."""

    producer = None  # Celery's own would wait for the broker

    def setup_schedule(self) -> None:
        self.merge_inplace(self.app.conf.beat_schedule)

    def tick(self, *args: Any, **kwargs: Any) -> float:
        """Sends each scheduled task, and returns how long to sleep.

        Celery's own goes by the time of day, and so stops when the clock is set back.
        """
        for entry in self.schedule.values():
            broker.send(entry.task, **entry.options)
            liveness.note_beat()
        return settings.JOB_SWEEP_SECONDS
