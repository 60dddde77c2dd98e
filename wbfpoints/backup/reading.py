"""Opens a backup, and proves it whole before anything is taken from it."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from registry.core.refusal import Refusal
from wbfpoints.backup import manifest as names
from wbfpoints.backup.manifest import BLOCK, Manifest
from wbfpoints.database import Say

# All that zipfile, json and pydantic raise for bad bytes. An encrypted member gives a RuntimeError.
_BAD_BYTES = (zipfile.BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)
_LARGEST_MANIFEST = 256 * BLOCK


def newer(path: Path) -> Refusal:
    return Refusal(f"{path} was made by a newer version of wbfpoints. Please upgrade, then restore it.")


def damaged(path: Path, how: str) -> Refusal:
    return Refusal(f"{path} is damaged: {how}. Nothing was changed. Try another copy, or an earlier backup.")


@dataclass
class Backup:
    """An open backup file."""

    path: Path
    zip: zipfile.ZipFile
    manifest: Manifest

    def originals(self) -> list[str]:
        return [match["sha256"] for name in self.zip.namelist() if (match := names.UPLOAD.fullmatch(name))]

    def check(self, progress: Say) -> None:
        """Refuses it unless it holds just what its manifest says, byte for byte."""
        expected, present = self._checksums(), self.zip.namelist()
        for name in present:
            if name not in expected and name != names.MANIFEST:
                raise damaged(self.path, f"it holds {name[:200]!r}, which does not belong in a backup")
        if len(set(present)) != len(present):
            raise damaged(self.path, "it holds two files of the same name")
        if lacking := expected.keys() - set(present):
            raise damaged(self.path, f"it lacks {min(lacking)}")
        if (found := len(self.originals())) != (count := self.manifest.originals.count):
            raise damaged(self.path, f"the number of original files in it is {found:,}, but should be {count:,}")
        total, done = sum(info.file_size for info in self.zip.infolist()), 0
        for name, wanted in expected.items():
            checksum = hashlib.sha256()
            try:
                with self.zip.open(name) as member:
                    while block := member.read(BLOCK):
                        checksum.update(block)
                        done += len(block)
                        progress(f"Checking the backup: {done / total:.0%}.")
            except _BAD_BYTES as fault:
                raise damaged(self.path, f"{name} in it cannot be read") from fault
            if checksum.hexdigest() != wanted:
                raise damaged(self.path, f"{name} in it has changed since the backup was made")

    def _checksums(self) -> dict[str, str]:
        altered = self.manifest.originals.altered
        return {
            names.SECRET_KEY: self.manifest.secret_key_sha256,
            **{names.table_member(name): table.sha256 for name, table in self.manifest.tables.items()},
            **{names.upload_member(sha256): altered.get(sha256, sha256) for sha256 in self.originals()},
        }


@contextmanager
def open_backup(path: Path) -> Iterator[Backup]:
    with _open_zip(path) as archive:
        stated = _raw_manifest(path, archive)
        if isinstance(version := stated.get("version"), int) and version > names.VERSION:
            raise newer(path)
        try:
            manifest = Manifest.model_validate(stated)
        except ValueError as fault:
            raise damaged(path, "its list of contents makes no sense") from fault
        yield Backup(path, archive, manifest)


def is_backup(path: Path) -> bool:
    try:
        with _open_zip(path) as archive:
            _raw_manifest(path, archive)
    except Refusal:
        return False
    return True


def _open_zip(path: Path) -> zipfile.ZipFile:
    try:
        path.open("rb").close()
    except OSError as fault:
        raise Refusal(f"{path} cannot be opened: {fault.strerror}.") from fault
    try:
        return zipfile.ZipFile(path)
    except _BAD_BYTES as fault:
        raise Refusal(f"{path} is not a wbfpoints backup, or it is damaged or was cut short.") from fault


def _raw_manifest(path: Path, archive: zipfile.ZipFile) -> dict[str, Any]:
    """The manifest, as plain JSON: a later version's may not fit `Manifest`."""
    foreign = Refusal(f"{path} is not a wbfpoints backup.")
    if names.MANIFEST not in archive.namelist():
        raise foreign
    # zipfile unpacks other methods without a limit on memory.
    if any(info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for info in archive.infolist()):
        raise damaged(path, "it is not packed as wbfpoints packs a backup")
    try:
        with archive.open(names.MANIFEST) as member:
            stated = json.loads(member.read(_LARGEST_MANIFEST))
    except _BAD_BYTES as fault:
        raise damaged(path, "its list of contents cannot be read") from fault
    if not isinstance(stated, dict) or stated.get("format") != names.FORMAT:
        raise foreign
    return stated
