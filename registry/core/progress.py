"""How far a running job has come, for the page that follows it.

It is in the shared cache. The job's row will not do: nobody sees what a transaction writes until it ends.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

from registry.core import cached

T = TypeVar("T")

_STALE_SECONDS = 60


class Step(NamedTuple):
    """What a running job is doing, and how much of that is done."""

    what: str
    percent: int


class _Reporter:
    """Stores one job's steps."""

    def __init__(self, job_id: int) -> None:
        self.job_id = job_id
        self.last: Step | None = None
        self.in_a_loop = False

    def report(self, step: Step | None) -> None:
        if step != self.last:
            self.last = step
            cached.shared(lambda cache: cache.set(f"progress:{self.job_id}", step and list(step), _STALE_SECONDS))


_reporter: ContextVar[_Reporter | None] = ContextVar("reporter", default=None)


def through(items: Sequence[T], what: str) -> Iterator[T]:
    """Yields the items. Inside a job, it also reports how many are done."""
    return counting(items, len(items), what)


def counting(items: Iterable[T], count: int, what: str) -> Iterator[T]:
    """Does what `through` does, for `count` items that are not all in memory. Of nested loops, the outer reports."""
    reporter = _reporter.get()
    if reporter is None or reporter.in_a_loop or count < 2:
        yield from items
        return
    reporter.in_a_loop = True
    try:
        for done, item in enumerate(items):
            reporter.report(Step(what, 100 * done // count))
            yield item
    finally:
        reporter.in_a_loop = False


@contextmanager
def reported(job_id: int) -> Iterator[None]:
    """Has `through` and `counting` report as this job's progress, inside the block."""
    reporter = _Reporter(job_id)
    token = _reporter.set(reporter)
    try:
        yield
    finally:
        _reporter.reset(token)
        reporter.report(None)


def latest(job_id: int) -> Step | None:
    """The job's latest step. None if it has reported nothing lately."""
    step = cached.shared(lambda cache: cache.get(f"progress:{job_id}"))
    return Step(*step) if step else None
