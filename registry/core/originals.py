"""The uploads folder: each file once, under its hash."""

import hashlib
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from django.conf import settings
from django.db import transaction

from registry.core import clock, disk, jobs
from registry.core.changes import one_at_a_time
from registry.core.refusal import Refusal
from registry.models import Original

_PARTIAL, _PENDING = "partial-", "pending-"


def path_of(sha256: str) -> Path:
    return Path(settings.UPLOADS_FOLDER) / sha256[:2] / sha256


def store(source: IO[bytes]) -> Original:
    """Stores a file. The bytes are safely on disk before the row that points at them is committed."""
    folder = Path(settings.UPLOADS_FOLDER)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        descriptor, name = tempfile.mkstemp(dir=folder, prefix=_PARTIAL)
        try:
            with os.fdopen(descriptor, "wb") as partial:
                sha256, size = _measure(source, partial)
                partial.flush()
                os.fsync(partial.fileno())
            # Files are deleted under the same lock, so none goes between here and its row.
            with one_at_a_time():
                _place(Path(name), sha256)
                return Original.objects.update_or_create(sha256=sha256, defaults={"size": size, "deleted_at": None})[0]
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as fault:
        if disk.trouble(fault):
            raise  # it is told as when the database meets it
        raise Refusal(f"The file could not be stored: {fault.strerror}.", code="storage-failed") from fault


def store_hash(source: IO[bytes]) -> Original:
    """Stores only the hash, for a file that names someone who has been erased."""
    sha256, size = _measure(source)
    return Original.objects.get_or_create(sha256=sha256, defaults={"size": size, "deleted_at": clock.now()})[0]


def _measure(source: IO[bytes], copy: IO[bytes] | None = None) -> tuple[str, int]:
    hashed, size = hashlib.sha256(), 0
    while block := source.read(1 << 20):
        hashed.update(block)
        size += len(block)
        if copy:
            copy.write(block)
    return hashed.hexdigest(), size


def _place(partial: Path, sha256: str) -> None:
    """Moves a finished upload to its place. A new file has an empty marker until its row is committed."""
    target, marker = path_of(sha256), partial.with_name(_PENDING + sha256)
    if not target.exists():
        marker.touch()
        target.parent.mkdir(exist_ok=True)
        sync_folder(marker.parent)
    os.replace(partial, target)
    sync_folder(target.parent)
    transaction.on_commit(lambda: marker.unlink(missing_ok=True), robust=True)


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """A file that appears whole or not at all, and that only its owner can read."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=_PARTIAL)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(name, path)
    finally:
        Path(name).unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Flushes a folder to disk, since a new file's name is not safe until then."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@jobs.planner
def forget_partial_uploads() -> None:
    """Deletes the files left by uploads that were killed or rolled back: erasure could not find the names in them.

    Lacking a row is not enough to delete a file: the folder may also hold the files of another database.
    """
    for path in _abandoned(_PARTIAL):
        path.unlink(missing_ok=True)
    for marker in _abandoned(_PENDING):
        sha256 = marker.name.removeprefix(_PENDING)
        with one_at_a_time():
            if not Original.objects.filter(sha256=sha256, deleted_at=None).exists():
                path_of(sha256).unlink(missing_ok=True)
            marker.unlink(missing_ok=True)


def _abandoned(prefix: str) -> list[Path]:
    found = []
    for path in Path(settings.UPLOADS_FOLDER).glob(f"{prefix}*"):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > 3600:
                found.append(path)
    return found
