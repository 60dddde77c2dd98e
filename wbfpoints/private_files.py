"""Keeps our files from the machine's other users: they hold names, password hashes and links that sign someone in."""

import os
import stat
import sys
from pathlib import Path
from typing import Any

_OTHERS = stat.S_IRWXG | stat.S_IRWXO
# By name, since either folder may also hold things that are not ours.
_IN_DATA = (
    "wbfpoints.sqlite3*",
    "before-upgrade-*",
    "backups",
    "secret_key*",
    "migrate.lock",
    "partial-*",
    "mail",
    "progress",
    "uploads",
)
_IN_UPLOADS = ("[0-9a-f][0-9a-f]", "partial-*", "pending-*", "editions", "exports", "loads")


def keep_private(data: Path, uploads: Path, database: dict[str, Any]) -> None:
    """Closes our files to other users: those that are there, and all that this process makes from now on."""
    if os.name != "posix":
        return
    os.umask(_OTHERS)
    ours = [path for pattern in _IN_DATA for path in data.glob(pattern)]
    ours += [path for pattern in _IN_UPLOADS for path in uploads.glob(pattern)]
    if database["ENGINE"] == "django.db.backends.sqlite3":
        ours += [Path(f"{database['NAME']}{ending}") for ending in ("", "-wal", "-shm", "-journal")]
    for path in dict.fromkeys(ours):
        try:
            _close(path)
        except OSError as fault:
            print(
                f"Others on this machine may read {path}, and that cannot be changed: {fault.strerror}.",
                file=sys.stderr,
            )


def _close(path: Path) -> None:
    """Takes away other users' access to a file or a folder.

    A folder is closed after its contents, so one that is closed need not be gone through at each start.
    """
    try:
        mode = path.stat().st_mode
        if mode & _OTHERS:
            for inside in path.iterdir() if stat.S_ISDIR(mode) else ():
                if not inside.is_symlink():
                    _close(inside)
            path.chmod(stat.S_IMODE(mode) & ~_OTHERS)
    except (FileNotFoundError, NotADirectoryError):
        pass  # not made yet, or just deleted by another process
