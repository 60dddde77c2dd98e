"""A backup's zip file: its members' names, its manifest, rows as JSON Lines, and opening one and proving it whole.

Old backups must keep opening, so a new field of the manifest needs a default.
"""

import base64
import datetime as dt
import hashlib
import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Annotated, Any

from pydantic import AwareDatetime, BaseModel, Field

from registry.core.refusal import Refusal
from registry.scoring.dates import spelt
from registry.templatetags.words import number_of
from wbfpoints.database import Say

FORMAT = "wbfpoints backup"
VERSION = 1

MANIFEST = "manifest.json"
SECRET_KEY = "secret_key"
UPLOAD = re.compile(r"uploads/([0-9a-f]{2})/(?P<sha256>\1[0-9a-f]{62})")
BLOCK = 1 << 20
_LARGEST_MANIFEST = 256 * BLOCK
# All that zipfile, json and pydantic raise for bad bytes. An encrypted member gives a RuntimeError.
_BAD_BYTES = (zipfile.BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)


def table_member(table: str) -> str:
    return f"tables/{table}.jsonl"


def upload_member(sha256: str) -> str:
    return f"uploads/{sha256[:2]}/{sha256}"


class SavedTable(BaseModel):
    columns: list[str]
    rows: int
    sha256: str
    # The highest number ever given out, which a deleted row may have had.
    last_id: Annotated[int, Field(ge=0, lt=2**63)]


class SavedOriginals(BaseModel):
    """An original's name is its checksum, so only the exceptions are listed."""

    count: int = 0
    missing: list[str] = []
    altered: dict[str, str] = {}  # the checksum of what was found in its place
    erased: dict[str, AwareDatetime] = {}  # while the backup was being made


class Manifest(BaseModel):
    """A backup's list of what it holds, with the checksums and its warnings."""

    format: str = FORMAT
    version: int = VERSION
    made_at: AwareDatetime
    database: str
    migrations: list[tuple[str, str]]
    tables: dict[str, SavedTable]
    left_out: list[str]
    originals: SavedOriginals
    secret_key_sha256: str
    warnings: list[str]
    erasures_folder: str = ""  # where its site keeps the list of erasures

    @property
    def when(self) -> str:
        moment = self.made_at.astimezone(dt.UTC)
        return f"{spelt(moment.date())} at {moment:%H:%M} UTC"

    @property
    def contents(self) -> str:
        rows = sum(table.rows for table in self.tables.values())
        return f"{rows:,} records and {number_of(self.originals.count, 'original file')}"


_encode = json.JSONEncoder(
    ensure_ascii=False,
    check_circular=False,
    separators=(",", ":"),
    default=lambda value: base64.b64encode(value).decode(),
).encode


def blocks_of(rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    """One JSON array to a line, with bytes in Base64."""
    lines, size = [], 0
    for row in rows:
        line = _encode(row)
        lines.append(line)
        size += len(line)
        if size >= BLOCK:
            yield "\n".join([*lines, ""]).encode()
            lines, size = [], 0
    if lines:
        yield "\n".join([*lines, ""]).encode()


def batches_in(source: IO[bytes], kinds: Sequence[str]) -> Iterator[list[list[Any]]]:
    """The reverse of `blocks_of`. `kinds` are Django's names for the types of the columns."""
    binary = [index for index, kind in enumerate(kinds) if kind == "BinaryField"]
    while block := source.read(BLOCK) + source.readline():
        # One call for the block is several times faster than one for each line.
        rows = json.loads(b"[" + block.rstrip(b"\n").replace(b"\n", b",") + b"]")
        for index in binary:
            for row in rows:
                if row[index] is not None:
                    row[index] = base64.b64decode(row[index], validate=True)
        yield rows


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
        return [match["sha256"] for name in self.zip.namelist() if (match := UPLOAD.fullmatch(name))]

    def check(self, progress: Say) -> None:
        """Refuses the backup unless it holds just what its manifest says, byte for byte."""
        expected, present = self._checksums(), self.zip.namelist()
        for name in present:
            if name not in expected and name != MANIFEST:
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
            SECRET_KEY: self.manifest.secret_key_sha256,
            **{table_member(name): table.sha256 for name, table in self.manifest.tables.items()},
            **{upload_member(sha256): altered.get(sha256, sha256) for sha256 in self.originals()},
        }


@contextmanager
def open_backup(path: Path) -> Iterator[Backup]:
    with _open_zip(path) as archive:
        stated = _raw_manifest(path, archive)
        if isinstance(version := stated.get("version"), int) and version > VERSION:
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
    if MANIFEST not in archive.namelist():
        raise foreign
    # zipfile unpacks other methods without a limit on memory.
    if any(info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for info in archive.infolist()):
        raise damaged(path, "it is not packed as wbfpoints packs a backup")
    try:
        with archive.open(MANIFEST) as member:
            stated = json.loads(member.read(_LARGEST_MANIFEST))
    except _BAD_BYTES as fault:
        raise damaged(path, "its list of contents cannot be read") from fault
    if not isinstance(stated, dict) or stated.get("format") != FORMAT:
        raise foreign
    return stated
