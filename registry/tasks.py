"""Celery's two tasks, and its scheduler. What they do is in `registry.core.jobs`."""

import datetime as dt
from typing import Any

from celery import beat, shared_task
from django.db import close_old_connections

from registry.core import jobs, liveness


@shared_task  # type: ignore[untyped-decorator]
def run_job(job_id: int) -> None:
    try:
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
        for entry in self.schedule.values():
            entry.last_run_at -= dt.timedelta(days=1)  # so the first sweep is at once

    def apply_entry(self, entry: beat.ScheduleEntry, producer: Any = None) -> None:
        jobs.send(entry.task, **entry.options)
        liveness.note_beat()
