"""Background work. A job is a row, written with its cause, claimed with a lease, and marked done with its effect."""

import datetime as dt
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, NamedTuple

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import F, QuerySet

from registry.core import broker, clock, disk, progress
from registry.core.changes import Actor, change, log, one_at_a_time
from registry.core.refusal import Refusal
from registry.models import Installation, Job
from registry.scoring.dates import spelt

logger = logging.getLogger(__name__)

Handler = Callable[..., str]

MAIL = "mail"  # this kind has a queue of its own, since a mail server can hang
CHOSEN_MAIL = "chosen-mail"  # it shares that queue, and comes second
PRIVATE_KEPT_FOR = dt.timedelta(days=1)


class _Kind(NamedTuple):
    handler: Handler
    attempts: int
    locked: bool
    bind: bool
    apart: bool


_kinds: dict[str, _Kind] = {}
_planners: list[Callable[[], None]] = []


def job(
    kind: str, *, attempts: int = 5, locked: bool = True, bind: bool = False, apart: bool = False
) -> Callable[[Handler], Handler]:
    """Registers a handler. It is given the job's arguments, or with `bind` the job, and returns its outcome in words.

    One that is not `locked` lets other changes go on, so it must bear being run twice.
    One that is `apart` has a thread of its own, so that its worker goes on with other jobs.
    """

    def register(handler: Handler) -> Handler:
        _kinds[kind] = _Kind(handler, attempts, locked, bind, apart)
        return handler

    return register


def planner(plan: Callable[[], None]) -> Callable[[], None]:
    """Registers a function that each sweep calls, to enqueue whatever has fallen due or to tidy up."""
    _planners.append(plan)
    return plan


def daily(kind: str, title: str) -> None:
    """Has the job enqueued once each day, by the first sweep after midnight UTC."""

    @planner
    def plan() -> None:
        enqueue(kind, str(clock.today()), f"{title}, {spelt(clock.today())}")


def enqueue(kind: str, key: str, title: str, *, private: Any = None, **arguments: Any) -> Job:
    """Stores a job and wakes a worker at the commit. A `kind` and `key` enqueued before give that earlier job."""
    now = clock.now()
    defaults = {"title": title[:300], "arguments": arguments, "private": private, "created_at": now, "due_at": now}
    queued, new = Job.objects.get_or_create(kind=kind, key=key, defaults=defaults)
    if new:
        transaction.on_commit(lambda: wake(queued))
    return queued


def wake(due: Job) -> None:
    if due.kind in (MAIL, CHOSEN_MAIL):
        broker.send_soon("registry.tasks.send_mail")
    elif due.kind in _kinds and _kinds[due.kind].apart:
        broker.send_soon("registry.tasks.run_job_apart", due.pk)
    else:
        broker.send_soon("registry.tasks.run_job", due.pk)


def unfinished() -> QuerySet[Job]:
    return Job.objects.filter(status__in=Job.UNFINISHED)


def _due() -> QuerySet[Job]:
    return unfinished().filter(due_at__lte=clock.now()).order_by("due_at").only("kind")


def _lease_end() -> dt.datetime:
    return clock.now() + dt.timedelta(seconds=settings.JOB_LEASE_SECONDS)


def _pause_end(attempts: int) -> dt.datetime:
    return clock.now() + dt.timedelta(seconds=settings.JOB_SWEEP_SECONDS * 2 ** (attempts - 1) if attempts else 0)


def sweep() -> None:
    """Re-sends lost or stale jobs, and asks the planners what is due, so that a machine that was off catches up."""
    Installation.objects.update(swept_at=clock.now())
    _follow_the_clock()
    for due in (*_due().exclude(kind=MAIL)[:200], *_due().filter(kind=MAIL)[:1]):
        wake(due)
    for plan in _planners:
        try:
            plan()
        except Exception:
            logger.exception("Planning failed in %s.", plan.__name__)


def _follow_the_clock() -> None:
    """Brings jobs forward after the clock is set back, so that none waits longer than its pause or its lease."""
    for ahead in list(unfinished().filter(due_at__gt=clock.now()).only("status", "attempts", "due_at")):
        latest = _lease_end() if ahead.status == Job.Status.RUNNING else _pause_end(ahead.attempts)
        if ahead.due_at > latest:
            Job.objects.filter(pk=ahead.pk, due_at=ahead.due_at).update(due_at=latest)


def run_due_mail(kind: str = MAIL) -> None:
    for due in list(_due().filter(kind=kind)):
        run(due.pk)


def run(job_id: int) -> None:
    """Claims the job, if it is due, and makes one attempt at it."""
    if not _due().filter(pk=job_id).exists():  # asked first, since on SQLite any update waits for the lock
        return
    if not _due().filter(pk=job_id).update(status=Job.Status.RUNNING, attempts=F("attempts") + 1, due_at=_lease_end()):
        return
    claimed = Job.objects.get(pk=job_id)
    ours, kind = attempt_of(claimed), _kinds.get(claimed.kind)
    if kind is None or claimed.attempts > kind.attempts:
        why = "Its worker stopped each time." if kind else "This version does not know this kind of job."
        end(ours, Job.Status.FAILED, why)
        return
    try:
        with _renewing_lease(ours), progress.reported(job_id):
            _handle(claimed, kind)
    except Exception as fault:
        logger.error("Job %s (%s) failed.", job_id, claimed.kind, exc_info=not isinstance(fault, Refusal))
        if claimed.attempts >= kind.attempts:
            end(ours, Job.Status.FAILED, _in_words(fault))
        else:
            ours.update(status=Job.Status.WAITING, due_at=_pause_end(claimed.attempts), outcome=_in_words(fault))
    else:
        logger.info("Job %s (%s) is done.", job_id, claimed.kind)


def attempt_of(claimed: Job) -> QuerySet[Job]:
    """The job's row, until this attempt ends or another worker takes the job over."""
    return Job.objects.filter(pk=claimed.pk, status=Job.Status.RUNNING, attempts=claimed.attempts)


def _handle(claimed: Job, kind: _Kind) -> None:
    row = Job.objects.filter(pk=claimed.pk)
    with one_at_a_time() if kind.locked else nullcontext():
        # While we waited for the lock, it may have been called off, or finished by a worker that had seemed dead.
        if row.filter(status__in=Job.OPEN).exists():
            outcome = kind.handler(claimed) if kind.bind else kind.handler(**claimed.arguments)
            end(row, Job.Status.DONE, outcome)


@contextmanager
def _renewing_lease(ours: QuerySet[Job]) -> Iterator[None]:
    """Has a thread renew the lease. On SQLite it cannot while the job holds the lock, but nor can anyone claim it."""
    over = threading.Event()

    def renew() -> None:
        while not over.wait(settings.JOB_LEASE_SECONDS / 3):
            with suppress(Error):
                ours.update(due_at=_lease_end())
            connection.close()

    threading.Thread(target=renew, name="lease", daemon=True).start()
    try:
        yield
    finally:
        over.set()


def _in_words(fault: Exception) -> str:
    if trouble := disk.trouble(fault):
        return trouble.value
    return str(fault) if isinstance(fault, Refusal) else f"{type(fault).__name__}: {fault}"


def end(which: QuerySet[Job], status: Job.Status, outcome: str) -> int:
    """Ends the jobs among `which` that are still open, and returns how many."""
    return which.filter(status__in=Job.OPEN).update(status=status, outcome=outcome, finished_at=clock.now())


def with_private() -> QuerySet[Job]:
    return Job.objects.filter(private__isnull=False)


def forget(which: QuerySet[Job], because: str, status: Job.Status = Job.Status.REFUSED) -> None:
    """Drops the private part of these jobs, and ends any that is still open without doing it."""
    chosen = Job.objects.filter(pk__in=list(which.values_list("pk", flat=True)))
    end(chosen, status, f"Nothing was changed. {because}")
    chosen.update(private=None)


def call_off(asked: Job) -> bool:
    """Cancels the job. False if it has been done already."""
    row = Job.objects.filter(pk=asked.pk)
    with one_at_a_time():
        forget(row.filter(status__in=Job.OPEN), "It was called off.", Job.Status.CANCELLED)
        return not row.filter(status=Job.Status.DONE).exists()


@planner
def forget_old() -> None:
    old = with_private().filter(finished_at__lte=clock.now() - PRIVATE_KEPT_FOR)
    if old.exists():
        forget(old, "It had failed, and was not tried again within a day.")


def restart(ended: Job) -> None:
    Job.objects.filter(pk=ended.pk).update(status=Job.Status.WAITING, attempts=0, due_at=clock.now(), finished_at=None)
    transaction.on_commit(lambda: wake(ended))


@change
def retry(actor: Actor, failed: Job) -> None:
    if failed.status != Job.Status.FAILED:
        raise Refusal("Only a job that has failed can be tried again.")
    restart(failed)
    log(actor, "job.retried", failed, f"Tried the job “{failed}” again")
