"""Makes a backup, as a stream of bytes. It only reads, so the site goes on taking changes."""

import datetime as dt
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import IO

from django.conf import settings
from django.db import connection

from registry.core import bulk
from registry.core.refusal import Refusal
from wbfpoints.backup import lines, schema, uploads
from wbfpoints.backup.engine import engine
from wbfpoints.backup.manifest import MANIFEST, SECRET_KEY, Manifest, SavedTable, Say, quiet, table_member
from wbfpoints.backup.schema import Table
from wbfpoints.backup.zip_stream import ZipStream
from wbfpoints.database import pending_migrations


def write_backup(target: IO[bytes], progress: Say = quiet) -> Manifest:
    """`target` need not be able to seek. The manifest's `warnings` are for the user."""
    with closing(backup_chunks(progress)) as chunks:
        while True:
            try:
                target.write(next(chunks))
            except StopIteration as end:
                manifest: Manifest = end.value
                return manifest


def backup_chunks(progress: Say = quiet, warn: Say = quiet) -> Generator[bytes, None, Manifest]:
    """For a streamed response. Until it ends or is closed, it needs its thread's database connection to itself."""
    if not schema.database_exists():
        raise _nothing_there()
    archive, saved = ZipStream(), {}
    with bulk.snapshot():
        made_at, migrations = dt.datetime.now(dt.UTC), _migrations()
        tables = schema.tables_after(migrations)
        kept = {name: table for name, table in tables.items() if not table.scratch}
        warnings = list(_strangers(kept, known={*tables, *schema.housekeeping_tables()}))
        for name, table in kept.items():
            saved[name] = yield from _add_table(archive, table, progress)
        hashes = uploads.wanted(tables)
    originals = yield from uploads.add(archive, tables, hashes, progress)
    key_checksum = yield from archive.add(SECRET_KEY, [settings.SECRET_KEY.encode()])
    manifest = Manifest(
        made_at=made_at,
        database=connection.vendor,
        migrations=migrations,
        tables=saved,
        left_out=sorted(tables.keys() - kept.keys()),
        originals=originals,
        secret_key_sha256=key_checksum,
        warnings=[*warnings, *uploads.warnings(originals)],
    )
    for warning in manifest.warnings:
        warn(warning)
    yield from archive.add(MANIFEST, [manifest.model_dump_json(indent=1).encode()])
    yield archive.finish()
    return manifest


def _nothing_there() -> Refusal:
    return Refusal(
        f"There is nothing to back up: the database {connection.settings_dict['NAME']} has never been used. "
        "Check that WBFPOINTS_DATA and DATABASE_URL are the same as the site's."
    )


def _migrations() -> list[schema.Key]:
    pending_migrations()  # refuses a database that has one of our apps from a later version
    if not (migrations := schema.applied_migrations()):
        raise _nothing_there()
    if schema.unknown_among(migrations):
        raise Refusal("This database was written by a newer version of wbfpoints. Please upgrade.")
    return migrations


def _strangers(tables: dict[str, Table], known: set[str]) -> Iterator[str]:
    """Names whatever the database has that no migration made. Refuses if it lacks something that one did."""
    present = set(connection.introspection.table_names())
    for name in sorted(present - known):
        yield f"The table {name} is not one of wbfpoints' own, so it is not in the backup."
    for name, table in tables.items():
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


def _add_table(archive: ZipStream, table: Table, progress: Say) -> Generator[bytes, None, SavedTable]:
    count = 0

    def counted(blocks: Iterator[bytes]) -> Iterator[bytes]:
        nonlocal count
        for block in blocks:
            count += block.count(b"\n")
            progress(f"Saving {table.name}: {count:,} records so far.")
            yield block

    # Closed here if a download is dropped, so that the query ends before its transaction does.
    with closing(engine().read(table)) as rows:
        checksum = yield from archive.add(table_member(table.name), counted(lines.blocks_of(rows)))
    last_id = engine().last_id(table) if table.counter else 0
    return SavedTable(columns=list(table.kinds), rows=count, sha256=checksum, last_id=last_id)
