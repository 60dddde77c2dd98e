"""Restores a backup to an empty installation, in one transaction: if it stops, the target is still empty."""

import os
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.db import DataError, IntegrityError, InternalError, ProgrammingError, connection
from django.db.migrations.exceptions import MigrationSchemaMissing

from registry.core.changes import Actor, log, one_at_a_time
from registry.core.refusal import Refusal
from registry.organisers.feed import end_all_cursors
from wbfpoints.backup import loading
from wbfpoints.backup.emptiness import need_empty
from wbfpoints.backup.engine import engine
from wbfpoints.backup.manifest import SECRET_KEY, Manifest, Say, quiet
from wbfpoints.backup.placing import place_files
from wbfpoints.backup.reading import Backup, open_backup
from wbfpoints.backup.schema import Table
from wbfpoints.database import alone


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    warnings: list[str]


def restore(actor: Actor, path: Path, progress: Say = quiet) -> Restored:
    with open_backup(path) as backup:
        tables = loading.tables_of(backup)
        need_empty()  # before the long check; it is asked again under the lock
        backup.check(progress)
        warnings = [*backup.manifest.warnings, *_key_warnings(backup)]
        try:
            _replace_everything(actor, backup, tables, progress)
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
        return Restored(backup.manifest, warnings)


def _replace_everything(actor: Actor, backup: Backup, tables: dict[str, Table], progress: Say) -> None:
    manifest = backup.manifest
    # SQLite can migrate inside a transaction only if foreign keys were switched off before it began.
    with alone(), connection.constraint_checks_disabled(), one_at_a_time():
        if unused := need_empty():
            engine().drop(unused)
        loading.load(backup, tables, progress)
        end_all_cursors()
        what = f"Restored the backup made on {manifest.when}: {manifest.contents}"
        log(actor, "backup.restored", None, what, made_at=manifest.made_at.isoformat(), database=manifest.database)
        # Before the commit, so that no record ever points at a file that is not there.
        place_files(backup, progress)


def _key_warnings(backup: Backup) -> list[str]:
    if not os.environ.get("WBFPOINTS_SECRET_KEY") or backup.zip.read(SECRET_KEY) == settings.SECRET_KEY.encode():
        return []
    return [
        "WBFPOINTS_SECRET_KEY is set to another key than the backup's, and sign-in codes work only with the backup's. "
        f"Remove that setting, or set it to the key in {Path(settings.DATA_FOLDER) / 'secret_key'}."
    ]
