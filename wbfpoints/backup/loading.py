"""Builds a backup's tables as they were, fills them, and brings them up to date. Only inside a transaction."""

from django.core.management import call_command
from django.db import DataError, IntegrityError, ProgrammingError

from registry.core import bulk
from registry.core.refusal import Refusal
from wbfpoints.backup import lines, schema, uploads
from wbfpoints.backup.engine import engine
from wbfpoints.backup.manifest import Say, table_member
from wbfpoints.backup.reading import Backup, damaged, newer
from wbfpoints.backup.schema import Table, quoted
from wbfpoints.database import apply_migrations, migrate_fully


def tables_of(backup: Backup) -> dict[str, Table]:
    """Refuses a backup whose tables this version cannot build. It needs no database."""
    manifest = backup.manifest
    if schema.unknown_among(manifest.migrations):
        raise newer(backup.path)
    tables = schema.tables_after(manifest.migrations)
    built = {name: sorted(table.kinds) for name, table in tables.items() if name not in manifest.left_out}
    if not built or built != {name: sorted(table.columns) for name, table in manifest.tables.items()}:
        raise Refusal(
            f"The tables in {backup.path} are not those of any version of wbfpoints up to this one. "
            "Restore it with the program that made it."
        )
    return {name: tables[name] for name in built}


def load(backup: Backup, tables: dict[str, Table], progress: Say) -> None:
    apply_migrations(schema.with_forerunners(backup.manifest.migrations).__contains__)
    with engine().loading(list(tables)):
        for table in tables.values():
            _fill(backup, table, progress)
        progress("Building the indexes. With a large ledger this takes some minutes.")
    uploads.mark_erased(tables, backup.manifest.originals)
    migrate_fully(progress)
    call_command("createcachetable", verbosity=0)


def _fill(backup: Backup, table: Table, progress: Say) -> None:
    saved, name = backup.manifest.tables[table.name], quoted(table.name)
    kinds, done = [table.kinds[column] for column in saved.columns], 0
    # A migration may have put rows here, and the backup has its own.
    bulk.execute(f"DELETE FROM {name}")
    try:
        with backup.zip.open(table_member(table.name)) as source:
            # A statement for each batch: within one COPY, the driver buffers all that a slow server has yet to take.
            for batch in lines.batches_in(source, kinds):
                engine().write(table, saved.columns, batch)
                done += len(batch)
                progress(f"Restoring {table.name}: {done:,} of {saved.rows:,} records.")
    except (DataError, IntegrityError, ProgrammingError) as fault:
        raise Refusal(
            f"This database will not take a record of the table {table.name}, so nothing was restored. "
            f"It says: {str(fault).strip()}"
        ) from fault
    except (LookupError, OverflowError, RecursionError, TypeError, ValueError) as fault:
        raise damaged(backup.path, f"its records of {table.name} cannot be read") from fault
    highest = f"MAX({quoted(table.counter)})" if table.counter else "0"
    count, last_id = bulk.fetch(f"SELECT COUNT(*), {highest} FROM {name}")[0]
    if count != saved.rows:
        raise damaged(backup.path, f"it has {count:,} records of {table.name}, but should have {saved.rows:,}")
    if table.counter:
        engine().count_on_from(table, max(saved.last_id, last_id or 0))
