"""Makes a backup, in a file or as a stream of bytes. It only reads, so the site goes on taking changes."""

import datetime as dt
import hashlib
import os
import stat
import time
import zipfile
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import IO, cast

from django.conf import settings
from django.db import ProgrammingError, connection

from registry.core import bulk
from registry.core.originals import path_of, whole_file
from registry.core.refusal import Refusal
from wbfpoints.backup import schema
from wbfpoints.backup.archive import (
    BLOCK,
    MANIFEST,
    SECRET_KEY,
    Manifest,
    SavedOriginals,
    SavedTable,
    blocks_of,
    is_backup,
    table_member,
    upload_member,
)
from wbfpoints.backup.engines import engine
from wbfpoints.backup.schema import DatabaseTable
from wbfpoints.database import Say, quiet


def save_backup(path: Path, progress: Say = quiet) -> Manifest:
    """Writes a backup to a file. An earlier backup of that name stays until the new one is whole."""
    writer = BackupWriter(progress)
    try:
        _check_replaceable(path)
        # Through a link, not over it: it may be what puts the backup on another disk.
        with whole_file(Path(os.path.realpath(path))) as file, closing(writer.chunks()) as chunks:
            file.writelines(chunks)
            _check_replaceable(path)
    except OSError as fault:
        raise Refusal(f"The backup cannot be written to {path}: {fault.strerror}.") from fault
    except ProgrammingError as fault:
        # Such as a user who may not read every table.
        raise Refusal(f"No backup was made, because the database refused: {str(fault).strip()}") from fault
    return writer.manifest


def _check_replaceable(path: Path) -> None:
    if path.is_dir():
        raise Refusal(f"{path} is a folder. Give the name of a file, such as {path / 'backup.zip'}.")
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or is_backup(path))):
        raise Refusal(f"{path} already exists and is not a wbfpoints backup, so it is left alone. Choose another name.")


class _Pieces(list[bytes]):
    """What the zip has written and nobody has taken yet. It cannot seek, so the zip never goes back."""

    def write(self, data: bytes) -> int:
        self.append(bytes(data))
        return len(data)

    def flush(self) -> None:
        """Does nothing: `take` hands the pieces on."""

    def take(self) -> bytes:
        taken = b"".join(self)
        self.clear()
        return taken


class BackupWriter:
    """One backup, which comes out in pieces as it is written."""

    manifest: Manifest  # once `chunks` has ended

    def __init__(self, progress: Say = quiet) -> None:
        self._progress, self._pieces = progress, _Pieces()
        self._zip = zipfile.ZipFile(cast(IO[bytes], self._pieces), "w")

    def chunks(self) -> Generator[bytes, None, None]:
        """The backup's bytes. Until it ends or is closed, it needs its thread's database connection to itself."""
        if not schema.applied_migrations():
            raise Refusal(
                f"There is nothing to back up: the database {connection.settings_dict['NAME']} has never been used. "
                "Check that WBFPOINTS_DATA and DATABASE_URL are the same as the site's."
            )
        with bulk.snapshot():
            made_at, migrations, saved = dt.datetime.now(dt.UTC), schema.applied_migrations(), {}
            tables = schema.tables_after(migrations)
            warnings = list(_not_ours(tables))
            for name, table in tables.items():
                if not table.scratch:
                    saved[name] = yield from self._add_table(table)
            hashes = []
            if "registry_original" in tables:  # not if the first migration was cut short
                files = tables["registry_original"].model._base_manager
                hashes = list(files.filter(deleted_at=None).order_by("pk").values_list("sha256", flat=True))
        originals = yield from self._add_originals(hashes, tables)
        key_checksum = yield from self._add(SECRET_KEY, [settings.SECRET_KEY.encode()])
        self.manifest = Manifest(
            made_at=made_at,
            database=connection.vendor,
            migrations=migrations,
            tables=saved,
            left_out=sorted(tables.keys() - saved.keys()),
            originals=originals,
            secret_key_sha256=key_checksum,
            erasures_folder=str(settings.BACKUPS_FOLDER),
            warnings=[*warnings, *_about_originals(originals)],
        )
        yield from self._add(MANIFEST, [self.manifest.model_dump_json(indent=1).encode()])
        self._zip.close()
        yield self._pieces.take()

    def _add(self, name: str, blocks: Iterable[bytes]) -> Generator[bytes, None, str]:
        """Adds a member to the zip, and returns its SHA-256."""
        info = zipfile.ZipInfo(name, time.gmtime()[:6])
        info.compress_type = zipfile.ZIP_DEFLATED
        info.external_attr = (stat.S_IFREG | 0o600) << 16  # private when unpacked, too
        checksum = hashlib.sha256()
        # The size is not known beforehand, and may pass the plain format's limit.
        with self._zip.open(info, "w", force_zip64=True) as member:
            for block in blocks:
                checksum.update(block)
                member.write(block)
                if self._pieces:
                    yield self._pieces.take()
        return checksum.hexdigest()

    def _add_table(self, table: DatabaseTable) -> Generator[bytes, None, SavedTable]:
        count = 0

        def counted(blocks: Iterator[bytes]) -> Iterator[bytes]:
            nonlocal count
            for block in blocks:
                count += block.count(b"\n")
                self._progress(f"Saving {table.name}: {count:,} records so far.")
                yield block

        # Closed here if a download is dropped, so that the query ends before its transaction does.
        with closing(engine().read(table)) as rows:
            checksum = yield from self._add(table_member(table.name), counted(blocks_of(rows)))
        last_id = engine().last_id(table) if table.counter else 0
        return SavedTable(columns=list(table.kinds), rows=count, sha256=checksum, last_id=last_id)

    def _add_originals(
        self, hashes: list[str], tables: dict[str, DatabaseTable]
    ) -> Generator[bytes, None, SavedOriginals]:
        """Adds the original files, after the snapshot: an erasure since then is the only good reason to lack one."""
        saved, gone = SavedOriginals(), []
        for sha256 in hashes:
            try:
                with path_of(sha256).open("rb") as file:
                    found = yield from self._add(upload_member(sha256), iter(partial(file.read, BLOCK), b""))
            except FileNotFoundError:
                gone.append(sha256)
                continue
            except OSError as fault:
                raise Refusal(f"The original file {path_of(sha256)} cannot be read: {fault.strerror}.") from fault
            saved.count += 1
            if found != sha256:
                saved.altered[sha256] = found
            self._progress(f"Saved {saved.count:,} of {len(hashes):,} original files.")
        for some in bulk.chunks(gone, 500):
            files = tables["registry_original"].model._base_manager
            erased = files.filter(sha256__in=some, deleted_at__isnull=False)
            saved.erased.update(erased.values_list("sha256", "deleted_at"))
        saved.missing = [sha256 for sha256 in gone if sha256 not in saved.erased]
        return saved


def _about_originals(saved: SavedOriginals) -> Iterator[str]:
    for sha256 in saved.missing:
        yield (
            f"The original file {sha256} was missing from the uploads folder, so it is not in the backup. "
            "Its results and points are."
        )
    for sha256 in saved.altered:
        yield f"The original file {sha256} had changed since it was uploaded. The backup holds it as it was found."
    if saved.erased:
        yield (
            "A player was erased while the backup was being made. It still holds their name, "
            "so that erasure must be repeated after a restore that lacks the list of erasures."
        )


def _not_ours(tables: dict[str, DatabaseTable]) -> Iterator[str]:
    """Names whatever the database has that no migration made. Refuses if it lacks something that one did."""
    present = set(connection.introspection.table_names())
    for name in sorted(present - tables.keys() - schema.housekeeping_tables()):
        yield f"The table {name} is not one of wbfpoints' own, so it is not in the backup."
    for name, table in tables.items():
        if table.scratch:
            continue
        columns = _columns_in(name) if name in present else set()
        if lacking := table.columns - columns:
            raise Refusal(
                f"The database is not as wbfpoints left it: the table {name} lacks {', '.join(sorted(lacking))}. "
                "A backup of it could not be restored, so none was made."
            )
        for column in sorted(columns - table.columns):
            yield f"The column {column} of the table {name} is not one of wbfpoints' own, so it is not in the backup."


def _columns_in(table: str) -> set[str]:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT * FROM {schema.quoted(table)} LIMIT 0")
        return {column[0] for column in cursor.description}
