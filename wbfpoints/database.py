"""Creates or migrates the database before a command uses it."""

import datetime as dt
import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import locks
from django.core.management import call_command
from django.db import Error, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from registry.core import disk
from registry.core.refusal import Refusal

Say = Callable[[str], None]

NEWER = "This database was written by a newer version of wbfpoints. Please upgrade."
_OUR_APPS = ("registry", "titles", "wizard")
_LOCK = 0x574F424D  # not the one in core/changes.py, so that a command can start while a change runs


def quiet(message: str) -> None:
    """A `Say` for a caller that wants no messages."""


def bring_up_to_date(say: Say, progress: Say = quiet) -> None:
    try:
        _migrate(say, progress)
    except Exception as fault:
        if isinstance(fault, Refusal) or not (trouble := disk.trouble(fault)):
            raise
        where = f"The database in {Path(connection.settings_dict['NAME']).parent}"
        raise Refusal(
            f"{where if connection.vendor == 'sqlite' else 'The database'} cannot be made ready. {trouble.value} "
            "Nothing is lost. Put that right, then run this again."
        ) from fault


def _migrate(say: Say, progress: Say) -> None:
    with migration_lock():
        executor = MigrationExecutor(connection)
        applied = executor.loader.applied_migrations
        if any(key[0] in _OUR_APPS and key not in executor.loader.disk_migrations for key in applied):
            raise Refusal(NEWER)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        if applied and connection.vendor == "sqlite":
            say(f"Upgrading the database. A copy of it as it was is in {_copy_database()}.")
        # One transaction, so that an upgrade that is stopped leaves the database as the old version had it.
        with connection.constraint_checks_disabled(), transaction.atomic():
            migrate_fully(progress if applied else quiet)


def migrate_fully(progress: Say) -> None:
    """Applies every migration. A long one cannot import our code, so it tells a logger how far it has come."""

    def tell(record: logging.LogRecord) -> bool:
        progress(record.getMessage())
        return False

    logger = logging.getLogger("wbfpoints.upgrade")
    logger.setLevel(logging.INFO)
    logger.addFilter(tell)
    try:
        apply_migrations(lambda key: True, progress)
    finally:
        logger.removeFilter(tell)
    # Nothing is left to migrate, but the command also adds the permissions of models that are new.
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def apply_migrations(wanted: Callable[[tuple[str, str]], bool], progress: Say = quiet) -> None:
    """Applies those `wanted` in the caller's transaction, before which SQLite's foreign keys must be switched off."""

    def step(action: str, *details: Any) -> None:
        if action == "apply_start":
            progress("Bringing the records up to this version.")
        elif action == "apply_success" and connection.vendor == "postgresql":
            # As a commit would: PostgreSQL alters no table that has checks waiting.
            connection.check_constraints()

    executor = MigrationExecutor(connection, step)
    targets = executor.loader.graph.leaf_nodes()
    plan = [(one, back) for one, back in executor.migration_plan(targets) if wanted((one.app_label, one.name))]
    executor.migrate(targets, plan)


@contextmanager
def migration_lock() -> Iterator[None]:
    """A lock that keeps two commands from migrating at once. On PostgreSQL they may be on different machines."""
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


def _copy_database() -> Path:
    copy = Path(settings.DATA_FOLDER) / f"before-upgrade-{dt.datetime.now(dt.UTC):%Y%m%d-%H%M%S}.sqlite3"
    # Under another name until it is whole, since half a copy would pass for one.
    partial = copy.with_name("before-upgrade-unfinished.sqlite3.tmp")
    partial.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(partial)) as target:
            connection.connection.backup(target)
        return partial.replace(copy)
    finally:
        partial.unlink(missing_ok=True)
