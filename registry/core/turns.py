"""A request's turn to write. Only a few may wait for one, and not for long, so that threads are left for readers.

It watches the statements themselves, because on SQLite every write waits for the lock: a session's too.
Jobs and commands take no `Turn`, and so wait for theirs.
"""

import re
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import OperationalError, connection

_WRITE = re.compile(r"\s*(BEGIN IMMEDIATE|INSERT|UPDATE|DELETE|SELECT pg_advisory_xact_lock)")
_LOCK_NOT_AVAILABLE = "55P03"

_places = threading.BoundedSemaphore(settings.MOST_WRITERS)


class Busy(Exception):
    """Not a database error, which Django's cache and sessions would take for something else."""


class Turn:
    """Only the first write can be refused, so a refused request has saved nothing. Later ones wait."""

    def __init__(self) -> None:
        self.placed = self.refused = False

    def __call__(self, execute: Callable[..., Any], sql: Any, *more: Any) -> Any:
        if (self.placed and not self.refused) or not _WRITE.match(str(sql)):
            return execute(sql, *more)
        if not self.refused and _places.acquire(blocking=False):
            self.placed = True
            try:
                with _impatience():
                    return execute(sql, *more)
            except OperationalError as fault:
                if not _timed_out(fault.__cause__):
                    raise
        self.refused = True
        raise Busy


@contextmanager
def taking_a_turn() -> Iterator[Turn]:
    turn = Turn()
    try:
        with connection.execute_wrapper(turn):
            yield turn
    finally:
        if turn.placed:
            _places.release()


def _timed_out(cause: BaseException | None) -> bool:
    if isinstance(cause, sqlite3.Error):
        return cause.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
    return getattr(cause, "sqlstate", "") == _LOCK_NOT_AVAILABLE


@contextmanager
def _impatience() -> Iterator[None]:
    milliseconds, driver = int(settings.WRITERS_WAIT_SECONDS * 1000), connection.connection
    if connection.vendor == "sqlite":
        (usual,) = driver.execute("PRAGMA busy_timeout").fetchone()
        shorten, restore = f"PRAGMA busy_timeout = {milliseconds}", f"PRAGMA busy_timeout = {usual}"
    else:
        shorten, restore = f"SET lock_timeout = {milliseconds}", "RESET lock_timeout"
    with connection.wrap_database_errors:
        driver.execute(shorten)
    try:
        yield
    finally:
        # A failed transaction of PostgreSQL's takes no statement, and its rollback undoes the setting.
        if connection.vendor == "sqlite" or driver.info.transaction_status.name in ("IDLE", "INTRANS"):
            with connection.wrap_database_errors:
                driver.execute(restore)
