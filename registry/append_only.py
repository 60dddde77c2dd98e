"""Triggers that make a table append-only. Migrations call this, so its effect must never change.

SQLite drops a table's triggers when a migration rebuilds it: such a migration must add them again.
"""

from typing import Any

from django.db import migrations


def append_only(table: str) -> migrations.RunPython:
    message = f"{table} is append-only: its rows cannot be changed or deleted"

    def guard(apps: Any, editor: Any) -> None:
        if editor.connection.vendor == "postgresql":
            editor.execute(
                f"CREATE FUNCTION {table}_refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
                f" RAISE EXCEPTION '{message}' USING ERRCODE = 'integrity_constraint_violation'; END $$"
            )
            for verb in ("update", "delete", "truncate"):
                editor.execute(
                    f"CREATE TRIGGER {table}_no_{verb} BEFORE {verb} ON {table}"
                    f" FOR EACH STATEMENT EXECUTE FUNCTION {table}_refuse()"
                )
        else:
            for verb in ("update", "delete"):
                editor.execute(
                    f"CREATE TRIGGER {table}_no_{verb} BEFORE {verb} ON {table}"
                    f" BEGIN SELECT RAISE(ABORT, '{message}'); END"
                )

    return migrations.RunPython(guard)
