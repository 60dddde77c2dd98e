"""Celery's two tasks. What they do is in `registry.jobs`."""

from celery import shared_task
from django.db import close_old_connections

from registry import jobs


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
