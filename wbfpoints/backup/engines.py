"""What a backup does differently on each database. Rows pass in the form in which Django keeps them in SQLite."""

import datetime as dt
import json
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from django.db import connection

from registry.core import bulk
from wbfpoints.backup.schema import DatabaseTable, listed, quoted


def engine() -> "SQLite | PostgreSQL":
    return PostgreSQL() if connection.vendor == "postgresql" else SQLite()


class SQLite:
    """Reads and loads tables on SQLite."""

    def read(self, table: DatabaseTable) -> Generator[Sequence[Any], None, None]:
        """A table's rows, one at a time, because a single row can hold megabytes."""
        # The plus changes no value, but hides the column's type, so the driver parses no dates.
        values = ", ".join(f"+{quoted(column)}" for column in table.kinds)
        sql = f"SELECT {values} FROM {quoted(table.name)} ORDER BY {table.order}"
        with connection.wrap_database_errors, closing(connection.connection.execute(sql)) as cursor:
            yield from cursor

    def write(self, table: DatabaseTable, columns: Sequence[str], rows: Iterable[list[Any]]) -> None:
        sql = f"INSERT INTO {quoted(table.name)} ({listed(columns)}) VALUES ({', '.join('?' * len(columns))})"
        with connection.wrap_database_errors:
            connection.connection.executemany(sql, rows)

    def last_id(self, table: DatabaseTable) -> int:
        """The highest key ever given out."""
        found = bulk.fetch("SELECT seq FROM sqlite_sequence WHERE name = %s", [table.name])
        return int(found[0][0]) if found else 0

    def count_on_from(self, table: DatabaseTable, last_id: int) -> None:
        bulk.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table.name])
        bulk.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table.name, last_id])

    def drop(self, tables: Sequence[str]) -> None:
        for table in tables:
            bulk.execute(f"DROP TABLE {quoted(table)}")

    @contextmanager
    def loading(self, tables: Sequence[str]) -> Iterator[None]:
        """Sets indexes, triggers and foreign keys aside, then puts them back and checks the rows against them."""
        ours, parameters = bulk.among("tbl_name", tables)
        parts = bulk.fetch(
            f"SELECT type, name, sql FROM sqlite_master WHERE type IN ('index', 'trigger') AND sql NOT NULL AND {ours}",
            parameters,
        )
        for kind, name, _ in parts:
            bulk.execute(f"DROP {kind} {quoted(name)}")
        yield
        with connection.cursor() as cursor:
            for _, _, definition in parts:
                cursor.execute(definition)
        connection.check_constraints()


# For each kind of column, the expression that reads it and the type of that expression.
_READ = {
    "BinaryField": ("{}", "bytea"),
    "BooleanField": ("{}::int", "int8"),
    "DateField": ("to_char({}::timestamp, 'YYYY-MM-DD')", "text"),
    # SQLite compares times as text, and there a whole second has no fraction.
    "DateTimeField": ("replace(to_char({} AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US'), '.000000', '')", "text"),
    "TimeField": ("replace(to_char({}::interval, 'HH24:MI:SS.US'), '.000000', '')", "text"),
    "DurationField": ("(extract(epoch FROM {}) * 1000000)::bigint", "int8"),
    "FloatField": ("{}", "float8"),
    "GenericIPAddressField": ("host({})", "text"),
    "UUIDField": ("replace({}::text, '-', '')", "text"),
}

_OURS = "= ANY(%(tables)s::regclass[])"
# How to drop each part and make it again. A foreign key may need an index, so it goes first and comes back last.
_PARTS = f"""
    SELECT 1, format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname),
        format('ALTER TABLE %%s ADD CONSTRAINT %%I %%s', conrelid::regclass, conname, pg_get_constraintdef(oid))
    FROM pg_constraint WHERE contype = 'f' AND conrelid {_OURS}
    UNION ALL
    SELECT 2, format('DROP TRIGGER %%I ON %%s', tgname, tgrelid::regclass), pg_get_triggerdef(oid)
    FROM pg_trigger WHERE NOT tgisinternal AND tgrelid {_OURS}
    UNION ALL
    SELECT 3, format('DROP INDEX %%s', indexrelid::regclass), pg_get_indexdef(indexrelid)
    FROM pg_index WHERE indrelid {_OURS} AND indexrelid NOT IN (SELECT conindid FROM pg_constraint WHERE contype <> 'f')
    ORDER BY 1
"""
_FUNCTIONS = f"SELECT DISTINCT tgfoid::regprocedure::text FROM pg_trigger WHERE NOT tgisinternal AND tgrelid {_OURS}"


def _reading(kind: str) -> tuple[str, str]:
    return ("{}", "int8") if kind.endswith(("IntegerField", "AutoField")) else _READ.get(kind, ("{}::text", "text"))


class PostgreSQL:
    """The methods of `SQLite`. It needs no right beyond owning the tables."""

    def read(self, table: DatabaseTable) -> Generator[Sequence[Any], None, None]:
        kinds = table.kinds
        values = ", ".join(_reading(kind)[0].format(quoted(column)) for column, kind in kinds.items())
        sql = f"COPY (SELECT {values} FROM {quoted(table.name)} ORDER BY {table.order}) TO STDOUT"
        documents = [index for index, kind in enumerate(kinds.values()) if kind == "JSONField"]
        with connection.wrap_database_errors, connection.cursor() as cursor, cursor.copy(sql) as copy:
            copy.set_types([_reading(kind)[1] for kind in kinds.values()])
            for row in copy.rows():
                if documents:
                    row = list(row)
                    for index in documents:
                        # Spelt as Django spells it, or SQLite would not find a key with an accent.
                        row[index] = row[index] and json.dumps(json.loads(row[index]))
                yield row

    def write(self, table: DatabaseTable, columns: Sequence[str], rows: Iterable[list[Any]]) -> None:
        kinds = table.kinds
        durations = [index for index, column in enumerate(columns) if kinds[column] == "DurationField"]
        sql = f"COPY {quoted(table.name)} ({listed(columns)}) FROM STDIN"
        with connection.wrap_database_errors, connection.cursor() as cursor, cursor.copy(sql) as copy:
            for row in rows:
                for index in durations:
                    if row[index] is not None:
                        row[index] = dt.timedelta(microseconds=row[index])
                copy.write_row(row)

    def last_id(self, table: DatabaseTable) -> int:
        sql = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
        return int(bulk.fetch(sql, [quoted(table.name), table.counter])[0][0] or 0)

    def count_on_from(self, table: DatabaseTable, last_id: int) -> None:
        [(sequence,)] = bulk.fetch("SELECT pg_get_serial_sequence(%s, %s)", [quoted(table.name), table.counter])
        bulk.execute(f"ALTER SEQUENCE {sequence} RESTART")  # or a rollback would not undo what follows
        bulk.fetch("SELECT setval(%s, %s, %s)", [sequence, max(last_id, 1), last_id > 0])

    def drop(self, tables: Sequence[str]) -> None:
        with connection.cursor() as cursor:
            # A trigger's function outlives its table, and its migration would find it in the way.
            cursor.execute(_FUNCTIONS, {"tables": [quoted(table) for table in tables]})
            functions = cursor.fetchall()
            cursor.execute(f"DROP TABLE {listed(tables)}")
            for (function,) in functions:
                cursor.execute(f"DROP FUNCTION {function}")

    @contextmanager
    def loading(self, tables: Sequence[str]) -> Iterator[None]:
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL TIME ZONE 'UTC'")
            cursor.execute(_PARTS, {"tables": [quoted(table) for table in tables]})
            parts = cursor.fetchall()
            for _, removal, _ in parts:
                cursor.execute(removal)
            yield
            for _, _, definition in reversed(parts):
                cursor.execute(definition)
            cursor.execute(f"ANALYZE {listed(tables)}")
