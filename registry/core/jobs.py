"""Jobs are rows, written with their cause, claimed with a lease, and marked done with their effect."""

import datetime as dt
import logging
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from celery import current_app
from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet

from registry.core import clock
from registry.core.changes import Actor, change, log, one_at_a_time
from registry.core.refusal import Refusal
from registry.models import Installation, Job
from registry.scoring.dates import spelt

logger = logging.getLogger(__name__)

Handler = Callable[..., str]


@dataclass(frozen=True)
class _Kind:
    handler: Handler
    attempts: int
    locked: bool
    leases: int


_kinds: dict[str, _Kind] = {}
_planners: list[Callable[[], None]] = []
_broker_down_until = 0.0


def job(kind: str, *, attempts: int = 5, locked: bool = True, leases: int = 1) -> Callable[[Handler], Handler]:
    """Registers a handler, which returns its outcome in words.

    One that is not `locked` lets other changes go on, so it must bear being run twice.
    A long one takes several `leases` at once.
    """

    def register(handler: Handler) -> Handler:
        _kinds[kind] = _Kind(handler, attempts, locked, leases)
        return handler

    return register


def planner(plan: Callable[[], None]) -> Callable[[], None]:
    """Registers a function that each sweep calls to enqueue whatever has fallen due."""
    _planners.append(plan)
    return plan


def enqueue(kind: str, key: str, title: str, **arguments: Any) -> Job:
    """Does nothing new if this `kind` and `key` have been enqueued before."""
    now = clock.now()
    defaults = {"title": title[:300], "arguments": arguments, "created_at": now, "due_at": now}
    queued, new = Job.objects.get_or_create(kind=kind, key=key, defaults=defaults)
    if new:
        transaction.on_commit(lambda: _wake(queued.pk))
    return queued


def daily(kind: str, title: str) -> None:
    """Has the job enqueued once each day, by the first sweep after midnight UTC."""

    def plan() -> None:
        enqueue(kind, str(clock.today()), f"{title}, {spelt(clock.today())}")

    planner(plan)


def send(task: str, *arguments: object, **options: Any) -> bool:
    """Tries the broker once, and says whether it took the message."""
    try:
        with current_app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
            current_app.send_task(task, arguments, connection=broker, retry=False, **options)
    except Exception as fault:
        logger.warning("The broker cannot be reached (%s). Jobs wait for it.", type(fault).__name__)
        return False
    return True


def _wake(job_id: int) -> None:
    global _broker_down_until
    if time.monotonic() >= _broker_down_until and not send("registry.tasks.run_job", job_id):
        # The row is safe, and a sweep will send it. Meanwhile no page should wait on the broker.
        _broker_down_until = time.monotonic() + 10


def _due() -> QuerySet[Job]:
    return Job.objects.filter(status__in=(Job.Status.WAITING, Job.Status.RUNNING), due_at__lte=clock.now())


def sweep() -> None:
    """Asks what is due, so that a machine that was off catches up, and re-sends lost or stale jobs."""
    Installation.objects.update(swept_at=clock.now())
    for job_id in _due().order_by("due_at").values_list("pk", flat=True)[:200]:
        _wake(job_id)
    for plan in _planners:
        try:
            plan()
        except Exception:
            logger.exception("Planning failed in %s.", plan.__name__)


def run(job_id: int) -> None:
    name = _due().filter(pk=job_id).values_list("kind", flat=True).first()
    if name is None:
        return
    kind = _kinds.get(name)
    lease = clock.now() + dt.timedelta(seconds=settings.JOB_LEASE_SECONDS * (kind.leases if kind else 1))
    if not _due().filter(pk=job_id).update(status=Job.Status.RUNNING, attempts=F("attempts") + 1, due_at=lease):
        return
    claimed = Job.objects.get(pk=job_id)
    # If our lease runs out and another worker claims the job, our failure must not end its attempt.
    running = Job.objects.filter(pk=job_id, status=Job.Status.RUNNING, attempts=claimed.attempts)
    if kind is None or claimed.attempts > kind.attempts:
        outcome = "Its worker stopped each time." if kind else "This version does not know this kind of job."
        running.update(status=Job.Status.FAILED, finished_at=clock.now(), outcome=outcome)
        return
    try:
        with one_at_a_time() if kind.locked else nullcontext():
            # A slow worker whose lease ran out may have finished it while we waited for the lock.
            if Job.objects.filter(pk=job_id).exclude(status=Job.Status.DONE).exists():
                outcome = kind.handler(**claimed.arguments)
                Job.objects.filter(pk=job_id).update(status=Job.Status.DONE, finished_at=clock.now(), outcome=outcome)
    except Exception as fault:
        logger.error("Job %s (%s) failed.", job_id, claimed.kind, exc_info=not isinstance(fault, Refusal))
        outcome = str(fault) if isinstance(fault, Refusal) else f"{type(fault).__name__}: {fault}"
        if claimed.attempts >= kind.attempts:
            running.update(status=Job.Status.FAILED, finished_at=clock.now(), outcome=outcome)
        else:
            pause = dt.timedelta(seconds=settings.JOB_SWEEP_SECONDS * 2 ** (claimed.attempts - 1))
            running.update(status=Job.Status.WAITING, due_at=clock.now() + pause, outcome=outcome)
    else:
        logger.info("Job %s (%s) is done.", job_id, claimed.kind)


@change
def retry(actor: Actor, failed: Job) -> None:
    if failed.status != Job.Status.FAILED:
        raise Refusal("Only a job that has failed can be tried again.")
    Job.objects.filter(pk=failed.pk).update(status=Job.Status.WAITING, attempts=0, due_at=clock.now(), finished_at=None)
    log(actor, "job.retried", failed, f"Tried the job “{failed}” again")
    transaction.on_commit(lambda: _wake(failed.pk))
