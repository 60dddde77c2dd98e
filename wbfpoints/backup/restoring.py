"""Restores a backup to an empty installation, in one transaction: if it stops, the target is still empty."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import DataError, IntegrityError, InternalError, ProgrammingError, connection
from django.db.migrations.exceptions import MigrationSchemaMissing
from django.db.models import Q

from registry.core import bulk
from registry.core.changes import Actor, log, one_at_a_time
from registry.core.originals import path_of, sync_folder, whole_file
from registry.core.refusal import Refusal
from registry.organisers.feed import end_all_cursors
from wbfpoints.backup import schema
from wbfpoints.backup.archive import (
    BLOCK,
    SECRET_KEY,
    Backup,
    Manifest,
    batches_in,
    damaged,
    newer,
    open_backup,
    table_member,
    upload_member,
)
from wbfpoints.backup.engines import engine
from wbfpoints.backup.erasures import apply_lists, finish_erasures
from wbfpoints.backup.schema import DatabaseTable, quoted
from wbfpoints.database import Say, apply_migrations, migrate_fully, migration_lock, quiet

# What migrating or starting the site writes by itself. A row in any other table is someone's work.
_ROUTINE_TABLES = ("auth.permission", "contenttypes.contenttype", "registry.installation", "registry.job")
_SEEDED_TABLES = ("titles.nation",)  # an edit of these shows in the action log
# The link for the first secretary, and its line in the action log.
_ROUTINE_ROWS = {
    "registry.invitation": Q(email="", used_at=None),
    "registry.action": Q(verb="person.invited", user=None),
}


def restore(actor: Actor, path: Path, progress: Say = quiet, erasures: Path | None = None) -> tuple[Manifest, str]:
    """Restores a backup. Returns its manifest with the restore's own warnings added, and what became of erasures."""
    with open_backup(path) as backup:
        tables = _tables_of(backup)
        _need_empty()  # before the long check; it is asked again under the lock
        backup.check(progress)
        try:
            erased = _replace_everything(actor, backup, tables, erasures, progress)
        except IntegrityError as fault:
            raise Refusal(
                f"The records in {path} do not fit together, so nothing was restored. "
                f"The database says: {str(fault).strip()}"
            ) from fault
        except (DataError, InternalError, MigrationSchemaMissing, ProgrammingError) as fault:
            # Such as a user who may not create tables, or another program's table in the way.
            raise Refusal(f"Nothing was restored, because the database refused: {str(fault).strip()}") from fault
        except OSError as fault:
            where = f" ({fault.filename})" if fault.filename else ""
            raise Refusal(
                f"Nothing was restored, because of a file that cannot be used{where}: {fault.strerror}. "
                "Put that right, then run the restore again."
            ) from fault
        if os.environ.get("WBFPOINTS_SECRET_KEY") and backup.zip.read(SECRET_KEY) != settings.SECRET_KEY.encode():
            backup.manifest.warnings.append(
                "WBFPOINTS_SECRET_KEY is set to another key than the backup's, and sign-in codes work only with the "
                f"backup's. Remove that setting, or set it to the key in {Path(settings.DATA_FOLDER) / 'secret_key'}."
            )
    finish_erasures()
    return backup.manifest, erased


def _replace_everything(
    actor: Actor, backup: Backup, tables: dict[str, DatabaseTable], erasures: Path | None, progress: Say
) -> str:
    manifest = backup.manifest
    # SQLite can migrate inside a transaction only if foreign keys were switched off before it began.
    with migration_lock(), connection.constraint_checks_disabled(), one_at_a_time():
        _make_way(manifest)
        _load(backup, tables, progress)
        end_all_cursors()
        what = f"Restored the backup made on {manifest.when}: {manifest.contents}"
        log(actor, "backup.restored", None, what, made_at=manifest.made_at.isoformat(), database=manifest.database)
        # Before the commit, so that no record ever points at a file that is not there.
        with _placing_files(backup, progress):
            progress("Applying the list of erasures.")
            folders = [backup.path.parent, *map(Path, filter(None, [manifest.erasures_folder]))]
            erased, warnings = apply_lists(actor, folders, erasures)
    manifest.warnings += warnings
    return erased


def _make_way(manifest: Manifest) -> None:
    """Drops the target's unused tables. If they are just as the backup's were, they stay, since migrating is slow."""
    unused = _need_empty()
    needed = {*manifest.tables, *manifest.left_out, *schema.housekeeping_tables()}
    if set(unused) == needed and set(schema.applied_migrations()) == set(manifest.migrations):
        for name in needed - {*manifest.tables, schema.MIGRATIONS_TABLE}:  # the others are emptied as they are filled
            bulk.execute(f"DELETE FROM {quoted(name)}")
    elif unused:
        engine().drop(unused)


def _need_empty() -> list[str]:
    """Refuses unless the installation is empty. Returns the tables of ours that it has."""
    if not (migrations := schema.applied_migrations()):
        return []
    present = set(connection.introspection.table_names())
    tables = schema.tables_after(migrations)
    if used := [table for name, table in tables.items() if name in present and _holds_data(table)]:
        examples = ", ".join(str(table.model._meta.verbose_name_plural) for table in used[:4])
        raise Refusal(
            f"This installation already holds data ({examples}), and a restore never overwrites any. "
            "Restore to a new data folder (WBFPOINTS_DATA) and, on PostgreSQL, a new database (DATABASE_URL)."
        )
    return sorted(present & {*tables, *schema.housekeeping_tables()})


def _holds_data(table: DatabaseTable) -> bool:
    if table.scratch or table.label in (*_ROUTINE_TABLES, *_SEEDED_TABLES):
        return False
    return bool(table.model._base_manager.exclude(_ROUTINE_ROWS.get(table.label, Q())).exists())


def _tables_of(backup: Backup) -> dict[str, DatabaseTable]:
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


def _load(backup: Backup, tables: dict[str, DatabaseTable], progress: Say) -> None:
    """Builds the backup's tables as they were, fills them, and brings them up to date."""
    apply_migrations(schema.with_dependencies(backup.manifest.migrations).__contains__)
    with engine().loading(list(tables)):
        for table in tables.values():
            _fill(backup, table, progress)
        progress("Building the indexes. With a large ledger this takes some minutes.")
    # Files that were erased during the backup. Each later backup would otherwise report them as lost.
    for sha256, moment in backup.manifest.originals.erased.items():
        tables["registry_original"].model._base_manager.filter(sha256=sha256).update(deleted_at=moment)
    migrate_fully(progress)
    call_command("createcachetable", verbosity=0)


def _fill(backup: Backup, table: DatabaseTable, progress: Say) -> None:
    saved, name = backup.manifest.tables[table.name], quoted(table.name)
    kinds, done = [table.kinds[column] for column in saved.columns], 0
    # A migration may have put rows here, and the backup has its own.
    bulk.execute(f"DELETE FROM {name}")
    try:
        with backup.zip.open(table_member(table.name)) as source:
            # A statement for each batch: within one COPY, the driver buffers all that a slow server has yet to take.
            for batch in batches_in(source, kinds):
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


@contextmanager
def _placing_files(backup: Backup, progress: Say) -> Iterator[None]:
    """Puts the original files in their folder, and the secret key after the block. A failure takes them away."""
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
        yield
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
