"""Watches what goes to the database, so that "nothing was saved" is said only when it is true."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.core.cache.backends import db
from django.db import DatabaseError, connection, transaction

from registry.core import disk

_WRITE = re.compile(r'\s*(INSERT(?: OR \w+)? INTO|UPDATE|DELETE FROM) "?(\w+)')
# Nobody's records. What matters about a token is also in the action log.
_SCRATCH = frozenset({"django_session", "registry_draft", "registry_token", "wbfpoints_cache"})


@dataclass
class Writes:
    saved: bool = False  # a write has been committed
    disk_fault: DatabaseError | None = None

    def __call__(self, execute: Callable[..., Any], sql: Any, params: Any, many: bool, context: Any) -> Any:
        try:
            result = execute(sql, params, many, context)
        except DatabaseError as fault:
            if disk.trouble(fault):
                self.disk_fault = fault
            raise
        write = None if self.saved else _WRITE.match(str(sql))
        # SQLite counts inserted rows only once their keys have been fetched.
        if write and write[2] not in _SCRATCH and (write[1].startswith("INSERT") or context["cursor"].rowcount):
            transaction.on_commit(self._note_commit)
        return result

    def _note_commit(self) -> None:
        self.saved = True


@contextmanager
def watching() -> Iterator[Writes]:
    with connection.execute_wrapper(writes := Writes()):
        yield writes


@contextmanager
def _raising_disk_faults() -> Iterator[None]:
    with watching() as writes, transaction.atomic():
        yield
        if writes.disk_fault:
            raise writes.disk_fault


class DatabaseCache(db.DatabaseCache):
    """Django's own hides a full disk, and signing in would then be refused as too many attempts."""

    def add(self, *args: Any, **kwargs: Any) -> bool:
        with _raising_disk_faults():
            return super().add(*args, **kwargs)

    def set(self, *args: Any, **kwargs: Any) -> None:
        with _raising_disk_faults():
            super().set(*args, **kwargs)
