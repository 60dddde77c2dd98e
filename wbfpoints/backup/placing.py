"""Puts a backup's original files and secret key in their folders."""

import hashlib
import shutil
from contextlib import ExitStack
from pathlib import Path

from django.conf import settings

from registry.core.originals import path_of, sync_folder
from wbfpoints.backup.manifest import BLOCK, SECRET_KEY, Say, upload_member
from wbfpoints.backup.reading import Backup
from wbfpoints.backup.whole_file import whole_file


def place_files(backup: Backup, progress: Say) -> None:
    """If it fails, it takes away the files that it added."""
    with ExitStack() as undo:
        hashes = backup.originals()
        for count, sha256 in enumerate(hashes, 1):
            path = path_of(sha256)
            if not path.exists():
                undo.callback(_remove, path)
            elif _checksum(path) == sha256:
                continue  # left by an interrupted restore, or the folder is the one that was backed up
            path.parent.mkdir(parents=True, exist_ok=True)
            with backup.zip.open(upload_member(sha256)) as source, whole_file(path) as target:
                shutil.copyfileobj(source, target, BLOCK)
            progress(f"Restored {count:,} of {len(hashes):,} original files.")
        if hashes:
            sync_folder(Path(settings.UPLOADS_FOLDER))
        _place_key(backup.zip.read(SECRET_KEY))
        undo.pop_all()


def _remove(path: Path) -> None:
    if path.is_file():
        path.unlink()


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _place_key(key: bytes) -> None:
    path = Path(settings.DATA_FOLDER) / "secret_key"
    if path.exists() and (old := path.read_bytes()).strip() != key:
        # Another database may have been using this data folder, and would be locked out without it.
        with whole_file(path.with_name(f"secret_key.replaced-{_checksum(path)[:8]}")) as file:
            file.write(old)
    with whole_file(path) as file:
        file.write(key)
