"""The tables as a set of migrations leaves them. Today's models may be ahead of a database or a backup."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from registry.core.refusal import Refusal
from wbfpoints.database import NEWER

Key = tuple[str, str]

MIGRATIONS_TABLE = "django_migrations"

# Work in progress, which no backup holds. Only older databases have `titles.longact`.
_SCRATCH = ("sessions.session", "registry.draft", "titles.longact")
_SCRATCH_COLUMNS = ("registry.Job.private",)


@dataclass(frozen=True)
class DatabaseTable:
    """A model as some version had it."""

    model: Any

    @property
    def name(self) -> str:
        return str(self.model._meta.db_table)

    @property
    def label(self) -> str:
        return str(self.model._meta.label_lower)

    @property
    def scratch(self) -> bool:
        return self.label in _SCRATCH

    @property
    def kinds(self) -> dict[str, str]:
        """Django's name for the type of each column that a backup holds."""
        fields = self.model._meta.local_concrete_fields
        return {f.column: _kind(f) for f in fields if not f.generated and str(f) not in _SCRATCH_COLUMNS}

    @property
    def columns(self) -> set[str]:
        return {field.column for field in self.model._meta.local_concrete_fields}

    @property
    def order(self) -> str:
        return listed(field.column for field in self.model._meta.pk_fields)

    @property
    def counter(self) -> str | None:
        """The column that the database numbers by itself."""
        key = self.model._meta.pk
        return key.column if isinstance(key, models.AutoField) else None


def _kind(field: Any) -> str:
    return _kind(field.target_field) if field.is_relation else str(field.get_internal_type())


def quoted(name: str) -> str:
    return connection.ops.quote_name(name)


def listed(names: Iterable[str]) -> str:
    return ", ".join(map(quoted, names))


def applied_migrations() -> list[Key]:
    """The installed apps' migrations that the database has had. Refuses a later version's database."""
    if connection.vendor == "sqlite" and not (connection.connection or Path(connection.settings_dict["NAME"]).exists()):
        return []  # connecting would create the file
    installed = {app.label for app in apps.get_app_configs()}
    applied = sorted(key for key in MigrationRecorder(connection).applied_migrations() if key[0] in installed)
    if unknown_among(applied):
        raise Refusal(NEWER)
    return applied


def unknown_among(migrations: Iterable[Key]) -> set[Key]:
    known = MigrationLoader(None).disk_migrations
    return set(migrations) - set(known) - {key for squash in known.values() for key in squash.replaces}


def with_dependencies(migrations: Iterable[Key]) -> set[Key]:
    graph = MigrationLoader(None).graph
    return {earlier for key in migrations if key in graph.nodes for earlier in graph.forwards_plan(key)}


def tables_after(migrations: Iterable[Key]) -> dict[str, DatabaseTable]:
    loader = MigrationLoader(None)
    nodes: Any = [key for key in migrations if key in loader.graph.nodes]
    found = loader.project_state(nodes).apps.get_models(include_auto_created=True)
    tables = [DatabaseTable(model) for model in found if model._meta.managed and not model._meta.proxy]
    return {table.name: table for table in sorted(tables, key=lambda table: table.name)}


def housekeeping_tables() -> set[str]:
    """Django's tables that have no model in any app: its list of migrations, and caches."""
    caches: dict[str, Any] = settings.CACHES
    in_database = {cache["LOCATION"] for cache in caches.values() if cache["BACKEND"].endswith("DatabaseCache")}
    return {MIGRATIONS_TABLE, *in_database}
