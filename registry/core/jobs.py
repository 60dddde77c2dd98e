"""Jobs are rows, written with their cause, claimed with a lease, and marked done with their effect."""

import datetime as dt
import logging
from collections.abc import Callable
from contextlib import nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet

from registry.core import broker, clock, disk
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
    aside: bool


_kinds: dict[str, _Kind] = {}
_planners: list[Callable[[], None]] = []
_attempt: ContextVar[tuple[QuerySet[Job], str] | None] = ContextVar("attempt", default=None)


def job(
    kind: str, *, attempts: int = 5, locked: bool = True, leases: int = 1, aside: bool = False
) -> Callable[[Handler], Handler]:
    """Registers a handler, which returns its outcome in words.

    One that is not `locked` lets other changes go on, so it must bear being run twice.
    A long one takes several `leases` at once. One that can hang on another server runs `aside` from the others.
    """

    def register(handler: Handler) -> Handler:
        _kinds[kind] = _Kind(handler, attempts, locked, leases, aside)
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
        transaction.on_commit(lambda: broker.wake(queued.pk))
    return queued


def daily(kind: str, title: str) -> None:
    """Has the job enqueued once each day, by the first sweep after midnight UTC."""

    def plan() -> None:
        enqueue(kind, str(clock.today()), f"{title}, {spelt(clock.today())}")

    planner(plan)


def _lease(name: str) -> dt.timedelta:
    return dt.timedelta(seconds=settings.JOB_LEASE_SECONDS * (_kinds[name].leases if name in _kinds else 1))


def _pause(attempts: int) -> dt.timedelta:
    return dt.timedelta(seconds=settings.JOB_SWEEP_SECONDS * 2 ** (attempts - 1) if attempts else 0)


def unfinished() -> QuerySet[Job]:
    return Job.objects.filter(status__in=(Job.Status.WAITING, Job.Status.RUNNING))


def _aside() -> Q:
    return Q(kind__in=[name for name, kind in _kinds.items() if kind.aside])


def runs_aside(job_id: int) -> bool:
    return Job.objects.filter(_aside(), pk=job_id).exists()


def _due() -> QuerySet[Job]:
    return unfinished().filter(due_at__lte=clock.now())


def _follow_the_clock() -> None:
    """After the clock is set back, no job waits longer than its pause or its lease."""
    for ahead in list(unfinished().filter(due_at__gt=clock.now()).only("kind", "status", "attempts", "due_at")):
        latest = clock.now() + (_lease(ahead.kind) if ahead.status == Job.Status.RUNNING else _pause(ahead.attempts))
        if ahead.due_at > latest:
            Job.objects.filter(pk=ahead.pk, due_at=ahead.due_at).update(due_at=latest)


def sweep() -> None:
    """Asks what is due, so that a machine that was off catches up, and re-sends lost or stale jobs."""
    Installation.objects.update(swept_at=clock.now())
    _follow_the_clock()
    for lane in (~_aside(), _aside()):  # or a backlog of mail would crowd out the rest
        for job_id in _due().filter(lane).order_by("due_at").values_list("pk", flat=True)[:200]:
            broker.wake(job_id)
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
    lease = clock.now() + _lease(name)
    if not _due().filter(pk=job_id).update(status=Job.Status.RUNNING, attempts=F("attempts") + 1, due_at=lease):
        return
    claimed = Job.objects.get(pk=job_id)
    # If our lease runs out and another worker claims the job, our failure must not end its attempt.
    running = Job.objects.filter(pk=job_id, status=Job.Status.RUNNING, attempts=claimed.attempts)
    if kind is None or claimed.attempts > kind.attempts:
        outcome = "Its worker stopped each time." if kind else "This version does not know this kind of job."
        running.update(status=Job.Status.FAILED, finished_at=clock.now(), outcome=outcome)
        return
    token = _attempt.set((running, name))
    try:
        with one_at_a_time() if kind.locked else nullcontext():
            # A slow worker whose lease ran out may have finished it while we waited for the lock.
            if Job.objects.filter(pk=job_id).exclude(status=Job.Status.DONE).exists():
                outcome = kind.handler(**claimed.arguments)
                Job.objects.filter(pk=job_id).update(status=Job.Status.DONE, finished_at=clock.now(), outcome=outcome)
    except Exception as fault:
        logger.error("Job %s (%s) failed.", job_id, claimed.kind, exc_info=not isinstance(fault, Refusal))
        outcome = str(fault) if isinstance(fault, Refusal) else f"{type(fault).__name__}: {fault}"
        if trouble := disk.trouble(fault):
            outcome = trouble.value
        if claimed.attempts >= kind.attempts:
            running.update(status=Job.Status.FAILED, finished_at=clock.now(), outcome=outcome)
        else:
            running.update(status=Job.Status.WAITING, due_at=clock.now() + _pause(claimed.attempts), outcome=outcome)
    else:
        logger.info("Job %s (%s) is done.", job_id, claimed.kind)
    finally:
        _attempt.reset(token)


def renew_lease() -> bool:
    """For a handler that is not `locked`, between its steps. False if another worker has taken the job over."""
    if (attempt := _attempt.get()) is None:
        return True
    running, name = attempt
    return bool(running.update(due_at=clock.now() + _lease(name)))


def restart(ended: Job) -> None:
    Job.objects.filter(pk=ended.pk).update(status=Job.Status.WAITING, attempts=0, due_at=clock.now(), finished_at=None)
    transaction.on_commit(lambda: broker.wake(ended.pk))


@change
def retry(actor: Actor, failed: Job) -> None:
    if failed.status != Job.Status.FAILED:
        raise Refusal("Only a job that has failed can be tried again.")
    restart(failed)
    log(actor, "job.retried", failed, f"Tried the job “{failed}” again")
