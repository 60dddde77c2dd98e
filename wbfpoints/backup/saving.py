"""Puts a backup in a file."""

import os
from pathlib import Path

from django.db import ProgrammingError

from registry.core import last_backup
from registry.core.refusal import Refusal
from wbfpoints.backup.manifest import Manifest, Say, quiet
from wbfpoints.backup.reading import is_backup
from wbfpoints.backup.whole_file import whole_file
from wbfpoints.backup.writing import write_backup


def save_backup(path: Path, progress: Say = quiet) -> Manifest:
    """An earlier backup of that name stays until the new one is whole."""
    try:
        _check_replaceable(path)
        # Through a link, not over it: it may be what puts the backup on another disk.
        with whole_file(Path(os.path.realpath(path))) as file:
            manifest = write_backup(file, progress)
            _check_replaceable(path)
    except OSError as fault:
        raise Refusal(f"The backup cannot be written to {path}: {fault.strerror}.") from fault
    except ProgrammingError as fault:
        # Such as a user who may not read every table.
        raise Refusal(f"No backup was made, because the database refused: {str(fault).strip()}") from fault
    last_backup.note()
    return manifest


def _check_replaceable(path: Path) -> None:
    if path.is_dir():
        raise Refusal(f"{path} is a folder. Give the name of a file, such as {path / 'backup.zip'}.")
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or is_backup(path))):
        raise Refusal(f"{path} already exists and is not a wbfpoints backup, so it is left alone. Choose another name.")
