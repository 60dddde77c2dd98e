"""Creates or migrates the database before a command uses it."""

import datetime as dt
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.core.files import locks
from django.core.management import call_command
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor

from registry.core import disk
from registry.core.refusal import Refusal

_OUR_APPS = ("registry", "titles", "wizard")
_LOCK = 0x574F424D  # not the one in registry.changes, so that a command can start while a change runs


def pending_migrations() -> tuple[bool, bool]:
    """Whether any migration is pending, and whether any has been applied."""
    executor = MigrationExecutor(connection)
    loader = executor.loader
    if any(key[0] in _OUR_APPS and key not in loader.disk_migrations for key in loader.applied_migrations):
        raise Refusal("This database was written by a newer version of wbfpoints. Please upgrade.")
    return bool(executor.migration_plan(loader.graph.leaf_nodes())), bool(loader.applied_migrations)


def bring_up_to_date(say: Callable[[str], None]) -> None:
    try:
        _migrate(say)
    except Exception as fault:
        if isinstance(fault, Refusal) or not (trouble := disk.trouble(fault)):
            raise
        where = f"The database in {Path(connection.settings_dict['NAME']).parent}"
        raise Refusal(
            f"{where if connection.vendor == 'sqlite' else 'The database'} cannot be made ready. {trouble.value} "
            "Nothing is lost. Put that right, then run this again."
        ) from fault


def _migrate(say: Callable[[str], None]) -> None:
    with alone():
        pending, in_use = pending_migrations()
        if not pending:
            return
        if in_use and connection.vendor == "sqlite":
            say(f"Upgrading the database. A copy of it as it was is in {_keep_copy()}.")
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def alone() -> Iterator[None]:
    """Two commands that start together must not both migrate. On PostgreSQL they may be on different machines."""
    if connection.vendor != "postgresql":
        try:
            lock = (Path(settings.DATA_FOLDER) / "migrate.lock").open("a")
        except OSError as fault:
            raise Refusal(f"The data folder {settings.DATA_FOLDER} cannot be written to: {fault.strerror}.") from None
        with lock:
            locks.lock(lock, locks.LOCK_EX)
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_LOCK])
    try:
        yield
    finally:
        # A connection that was lost has let go already.
        with suppress(Error), connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_LOCK])


def _keep_copy() -> Path:
    copy = Path(settings.DATA_FOLDER) / f"before-upgrade-{dt.datetime.now(dt.UTC):%Y%m%d-%H%M%S}.sqlite3"
    try:
        with closing(sqlite3.connect(copy)) as target:
            connection.connection.backup(target)
    except sqlite3.Error:
        copy.unlink(missing_ok=True)  # half a copy would pass for one, and keep the disk full
        raise
    return copy
