"""The backup that a running site makes each day, and the folder that holds them.

The folder's index lists those that were made here, in order. No other file in the folder is ever deleted.
"""

import datetime as dt
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.core.files import locks
from django.db import DatabaseError
from pydantic import TypeAdapter

from registry.core import clock, disk, jobs, last_backup
from registry.core.originals import sync_folder, whole_file
from registry.core.refusal import Refusal
from registry.scoring.dates import spelt
from titles.privacy.erasure_list import save_list
from wbfpoints.backup import keeping, soundness
from wbfpoints.backup.archive import open_backup
from wbfpoints.backup.keeping import Daily
from wbfpoints.backup.writing import save_backup
from wbfpoints.database import quiet

logger = logging.getLogger(__name__)

KIND = "backup"
_INDEX, _LIST = ".index.json", TypeAdapter(list[Daily])
_MOST_WARNINGS = 5
_COPIES_KEPT_FOR = dt.timedelta(days=365)


def folder() -> Path:
    return Path(settings.BACKUPS_FOLDER)


def made() -> list[Daily]:
    """The daily backups that are still there as they were written, oldest first."""
    try:
        listed = _LIST.validate_json((folder() / _INDEX).read_bytes())
    except (OSError, ValueError):
        return []
    there = []
    for one in listed:
        with suppress(FileNotFoundError):
            if Path(one.name).name == one.name and (folder() / one.name).stat().st_size == one.size:
                there.append(one)
    return there


@jobs.planner
def plan_backup() -> None:
    if settings.DAILY_BACKUPS:
        latest = made()[-1:]
        if not (latest and latest[0].day == clock.today()):
            # The day alone would not do as a key: a clock that is put right can come to the same day twice.
            ask_for_backup(f"{clock.today()} after {latest[0].name if latest else 'none'}")


def ask_for_backup(key: str) -> None:
    jobs.enqueue(KIND, key, f"Make the daily backup, {spelt(clock.today())}")


@jobs.job(KIND, locked=False, apart=True)
def make_backup() -> str:
    try:
        with _alone() as unfinished:
            save_list()
            new = _make(unfinished)
    except OSError as fault:
        raise Refusal(f"The folder {folder()} cannot be used: {fault.strerror}.") from fault
    except DatabaseError as fault:
        raise Refusal(f"The database cannot be read, and may be damaged. It says: {str(fault).strip()}.") from fault
    if not new.good:
        return f"Saved {new.name}, but the records are at fault. {[*new.damage, *new.losses][0]}"
    last_backup.note()
    _delete_old_upgrade_copies()
    return f"Saved and checked {new.name}."


@contextmanager
def _alone() -> Iterator[Path]:
    """Waits for any other worker's backup, and gives a folder to work in. What a killed one left there is deleted."""
    unfinished = folder() / ".unfinished"
    folder().mkdir(exist_ok=True)
    with (folder() / ".lock").open("a") as lock:
        locks.lock(lock, locks.LOCK_EX)
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir()
        try:
            yield unfinished
        finally:
            shutil.rmtree(unfinished, ignore_errors=True)


def _make(unfinished: Path) -> Daily:
    earlier, now = made(), clock.now()
    new = Daily(name=_free_name(now), made_at=now, size=0, extent=soundness.extent(), damage=soundness.damage())
    newest_good = next((one for one in reversed(earlier) if one.good), None)
    if newest_good and newest_good.extent and new.extent:
        new.losses = soundness.losses(newest_good.extent, new.extent)
    path, expendable = unfinished / new.name, keeping.expendable(earlier, for_good=new.good)
    wanted = disk.room().wanted_mb << 20

    def spare() -> int:
        return shutil.disk_usage(unfinished).free - wanted

    def no_room() -> Refusal:
        return Refusal(f"There is no room for a backup: {wanted >> 20:,} MB must stay free for the database.")

    def keep_room(progress: str = "") -> None:
        while spare() < 0:
            if not expendable:
                raise no_room()
            logger.warning("The backup %s is deleted to make room.", expendable[0].name)
            (folder() / expendable.pop(0).name).unlink(missing_ok=True)

    # Nothing is deleted for one that would not fit anyway.
    if spare() + sum(one.size for one in expendable) < (earlier[-1].size if earlier else 0):
        raise no_room()
    new.warnings = save_backup(path, keep_room).warnings[:_MOST_WARNINGS]
    keep_room()
    try:
        with open_backup(path) as backup:
            backup.check(quiet)
    except Refusal as refusal:
        raise Refusal("The backup did not read back as it was written, so the disk may be failing.") from refusal
    new.size = path.stat().st_size
    # The index comes first, so that a crash leaves no backup that it does not know.
    with whole_file(unfinished / _INDEX) as file:
        file.write(_LIST.dump_json([*made(), new], indent=1))
    (unfinished / _INDEX).replace(folder() / _INDEX)
    path.replace(folder() / new.name)
    sync_folder(folder())
    for old in keeping.lapsed(made()):
        (folder() / old.name).unlink(missing_ok=True)
    return new


def _free_name(moment: dt.datetime) -> str:
    while (folder() / (name := f"daily-{moment:%Y-%m-%d-%H%M%S}.zip")).exists():
        moment += dt.timedelta(seconds=1)
    return name


def upgrade_copies() -> dict[Path, dt.datetime]:
    """The copies of an SQLite database that were kept from upgrades, and when each was made."""
    found = {}
    for path in sorted(Path(settings.DATA_FOLDER).glob("before-upgrade-*.sqlite3")):
        with suppress(ValueError):
            found[path] = dt.datetime.strptime(f"{path.stem}Z", "before-upgrade-%Y%m%d-%H%M%S%z")
    return found


def _delete_old_upgrade_copies() -> None:
    for path, made_at in upgrade_copies().items():
        if clock.now() - made_at > _COPIES_KEPT_FOR:
            path.unlink(missing_ok=True)
