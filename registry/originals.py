"""The uploads folder: each file once, under its hash."""

import hashlib
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from django.conf import settings

from registry import clock, jobs
from registry.models import Original
from registry.refusal import Refusal


def path_of(sha256: str) -> Path:
    return Path(settings.UPLOADS_FOLDER) / sha256[:2] / sha256


def keep(source: IO[bytes]) -> Original:
    """The bytes are safely on disk before the row that points at them is committed."""
    try:
        sha256, size = _write(source)
    except OSError as fault:
        raise Refusal(f"The file could not be stored: {fault.strerror}.", code="storage-failed") from fault
    return Original.objects.update_or_create(sha256=sha256, defaults={"size": size, "deleted_at": None})[0]


def note(source: IO[bytes]) -> Original:
    """Only the hash, of a file that names someone who has been erased."""
    hashed, size = hashlib.sha256(), 0
    while block := source.read(1 << 20):
        hashed.update(block)
        size += len(block)
    defaults = {"size": size, "deleted_at": clock.now()}
    return Original.objects.get_or_create(sha256=hashed.hexdigest(), defaults=defaults)[0]


def _write(source: IO[bytes]) -> tuple[str, int]:
    folder = Path(settings.UPLOADS_FOLDER)
    folder.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=folder, prefix="partial-")
    try:
        hashed, size = hashlib.sha256(), 0
        with os.fdopen(descriptor, "wb") as partial:
            while block := source.read(1 << 20):
                hashed.update(block)
                size += partial.write(block)
            partial.flush()
            os.fsync(partial.fileno())
        target = path_of(hashed.hexdigest())
        target.parent.mkdir(exist_ok=True)
        os.replace(name, target)
        sync_folder(target.parent)
    finally:
        Path(name).unlink(missing_ok=True)
    return hashed.hexdigest(), size


def sync_folder(folder: Path) -> None:
    """A new name is on disk only once its folder is."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@jobs.planner
def forget_partial_uploads() -> None:
    """A process that is killed while it stores a file leaves one, with names in it that erasure cannot find."""
    for path in Path(settings.UPLOADS_FOLDER).glob("partial-*"):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > 3600:
                path.unlink()
