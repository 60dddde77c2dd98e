"""A disk that is full or cannot be written to: seeing it coming, and telling it from other faults."""

import errno
import os
import shutil
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from django.conf import settings
from django.db import connection


class Trouble(Enum):
    """What is wrong with the disk, in words for the user."""

    FULL = "The disk is full."
    UNWRITABLE = "The disk cannot be written to: it is full, read-only or failing."


_OF_SYSTEM = {
    errno.ENOSPC: Trouble.FULL,
    errno.EDQUOT: Trouble.FULL,
    errno.EFBIG: Trouble.FULL,
    errno.EROFS: Trouble.UNWRITABLE,
}
# Not a failed fsync, after which nobody can say whether the change was saved.
_OF_SQLITE = {
    sqlite3.SQLITE_FULL: Trouble.FULL,
    sqlite3.SQLITE_IOERR_WRITE: Trouble.UNWRITABLE,
    sqlite3.SQLITE_IOERR_SHMOPEN: Trouble.UNWRITABLE,
    sqlite3.SQLITE_IOERR_SHMSIZE: Trouble.UNWRITABLE,
    sqlite3.SQLITE_READONLY: Trouble.UNWRITABLE,
    sqlite3.SQLITE_READONLY_DIRECTORY: Trouble.UNWRITABLE,
}
_POSTGRES_DISK_FULL = "53100"


def trouble(fault: BaseException | None) -> Trouble | None:
    """The trouble with the disk behind a fault, if any. Libraries wrap faults, and a rollback can fail in its turn."""
    while fault:
        if isinstance(fault, OSError):
            if fault.errno in _OF_SYSTEM:
                return _OF_SYSTEM[fault.errno]
            if "No usable temporary directory" in str(fault):  # `tempfile` could write in none
                return Trouble.UNWRITABLE
        elif found := _OF_SQLITE.get(getattr(fault, "sqlite_errorcode", 0)):
            return found
        elif getattr(fault, "sqlstate", "") == _POSTGRES_DISK_FULL:
            return Trouble.FULL
        fault = fault.__cause__ or fault.__context__
    return None


@dataclass(frozen=True)
class Room:
    """The free space on a disk, beside what we want free, and whether it can be written to."""

    free_mb: int
    wanted_mb: int
    writable: bool

    @property
    def enough(self) -> bool:
        return self.writable and self.free_mb >= self.wanted_mb


def room() -> Room:
    """The room on the fullest of our disks, found without writing. PostgreSQL does not tell of its own."""
    return min(_rooms(), key=lambda one: (one.writable, one.free_mb - one.wanted_mb))


def _rooms() -> Iterator[Room]:
    wanted = dict.fromkeys((Path(settings.UPLOADS_FOLDER), Path(settings.DATA_FOLDER)), settings.DISK_WARNING_MB)
    if connection.vendor == "sqlite" and (file := Path(connection.settings_dict["NAME"])).is_file():
        # An erasure rewrites the whole file, by way of a copy and the journal.
        wanted[file.parent] = max(settings.DISK_WARNING_MB, 2 * file.stat().st_size >> 20)
    for folder, wanted_mb in wanted.items():
        there = next(path for path in (folder, *folder.parents) if os.path.exists(path))
        yield Room(shutil.disk_usage(there).free >> 20, wanted_mb, os.access(there, os.W_OK))


def warning() -> str:
    """A sentence for the desk and the commands. Empty while there is room enough."""
    if (found := room()).enough:
        return ""
    if not found.writable:
        return "The server's disk cannot be written to, so changes may not be saved. Tell whoever runs the site."
    return (
        f"The server's disk has only {found.free_mb:,} MB free, and should have {found.wanted_mb:,} MB. "
        "Once it is full, nothing can be saved. Tell whoever runs the site."
    )
