"""Limits how many requests wait to write, and for how long, so that threads are always left for readers.

On SQLite every write waits for the one lock, so whatever a request writes goes through `writing`: a change does, and
so do sessions, the cache and drafts. Jobs and commands wait as long as it takes.
"""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.core.cache.backends import db
from django.db import OperationalError, connection, transaction

from registry.core import bulk

_LOCK_NOT_AVAILABLE = "55P03"  # PostgreSQL's code


class Busy(Exception):
    """The request could not get the lock, and has saved nothing."""


@dataclass
class Writes:
    """What one request or command has done so far."""

    limited: bool
    has_place: bool = False
    saved: bool = False  # a change has been committed


_places = threading.BoundedSemaphore(settings.MOST_WRITERS)
_current: ContextVar[Writes | None] = ContextVar("writes", default=None)


@contextmanager
def tracking(*, limited: bool) -> Iterator[Writes]:
    """Notes the writes of one request, which is `limited`, or of one command."""
    writes = Writes(limited)
    token = _current.set(writes)
    try:
        yield writes
    finally:
        _current.reset(token)
        if writes.has_place:
            _places.release()


def note_saved() -> None:
    """Notes a commit. If the disk then proves to be full, nobody is told that nothing was saved."""
    if writes := _current.get():
        writes.saved = True


@contextmanager
def writing(wait: float | None = None) -> Iterator[None]:
    """A transaction that writes. Only a request's first can raise `Busy`: later ones wait, to finish what it began.

    A page that can do without the lock gives the few seconds that it will `wait`.
    """
    writes = _current.get()
    if writes is None or not writes.limited or writes.has_place:
        with transaction.atomic():
            yield
        return
    if not _places.acquire(blocking=False):
        raise Busy
    writes.has_place = True
    try:
        with waiting_at_most(wait or settings.WRITERS_WAIT_SECONDS):
            yield
    except Busy:
        # If the page goes on without the lock, its next write is still its first.
        writes.has_place = False
        _places.release()
        raise


@contextmanager
def waiting_at_most(seconds: float) -> Iterator[None]:
    """A transaction that is rolled back, with `Busy`, if it has to wait longer for a lock."""
    milliseconds = max(1, int(seconds * 1000))
    try:
        with ExitStack() as stack:
            with _sqlite_timeout(milliseconds):
                stack.enter_context(transaction.atomic())
            if connection.vendor == "postgresql":
                bulk.execute(f"SET LOCAL lock_timeout = {milliseconds}")
            yield
    except OperationalError as fault:
        if _timed_out(fault.__cause__):
            raise Busy from None
        raise


@contextmanager
def _sqlite_timeout(milliseconds: int) -> Iterator[None]:
    """Shortens SQLite's wait for the lock. It waits only as a transaction begins."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    [(usual,)] = bulk.fetch("PRAGMA busy_timeout")
    bulk.execute(f"PRAGMA busy_timeout = {milliseconds}")
    try:
        yield
    finally:
        bulk.execute(f"PRAGMA busy_timeout = {usual}")


def _timed_out(cause: BaseException | None) -> bool:
    if isinstance(cause, sqlite3.Error):
        return cause.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
    return getattr(cause, "sqlstate", "") == _LOCK_NOT_AVAILABLE


@contextmanager
def writing_for_django() -> Iterator[None]:
    """A `writing` that raises the faults which Django's cache and sessions hide: a full disk, or a lock not got."""
    faults = []

    def note_fault(execute: Callable[..., Any], *statement: Any) -> Any:
        try:
            return execute(*statement)
        except OperationalError as fault:
            faults.append(fault)
            raise

    with writing(), connection.execute_wrapper(note_fault):
        try:
            yield
        finally:
            if faults:
                raise faults[0]


class DatabaseCache(db.DatabaseCache):
    """Django's cache, within the limit. Its own would refuse a sign-in on a full disk as too many attempts."""

    add = writing_for_django()(db.DatabaseCache.add)
    set = writing_for_django()(db.DatabaseCache.set)
