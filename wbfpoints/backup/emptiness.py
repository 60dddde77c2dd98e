"""Whether an installation holds anything that a restore would lose."""

from django.db import connection
from django.db.models import Q

from registry.core.changes import SYSTEM
from registry.core.refusal import Refusal
from wbfpoints.backup import schema
from wbfpoints.backup.schema import Table
from wbfpoints.database import pending_migrations

# What migrating or starting the site writes by itself. A row in any other table is someone's work.
_ROUTINE_TABLES = ("auth.permission", "contenttypes.contenttype", "registry.installation", "registry.job")
_SEEDED_TABLES = ("titles.nation",)  # an edit of these shows in the action log
_ROUTINE_ROWS = {"registry.invitation": Q(email="", used_at=None), "registry.action": Q(who=SYSTEM.name, user=None)}


def need_empty() -> list[str]:
    """Refuses unless the installation is empty. Returns the tables of ours that it has."""
    if not schema.database_exists():
        return []
    pending_migrations()  # refuses a database from a later version, whose tables we cannot judge
    present = set(connection.introspection.table_names())
    tables = schema.tables_after(schema.applied_migrations())
    if used := [table for name, table in tables.items() if name in present and _holds_data(table)]:
        examples = ", ".join(str(table.model._meta.verbose_name_plural) for table in used[:4])
        raise Refusal(
            f"This installation already holds data ({examples}), and a restore never overwrites any. "
            "Restore to a new data folder (WBFPOINTS_DATA) and, on PostgreSQL, a new database (DATABASE_URL)."
        )
    return sorted(present & {*tables, *schema.housekeeping_tables()})


def _holds_data(table: Table) -> bool:
    if table.scratch or table.label in (*_ROUTINE_TABLES, *_SEEDED_TABLES):
        return False
    return bool(table.model._base_manager.exclude(_ROUTINE_ROWS.get(table.label, Q())).exists())
