"""The `Engine` for PostgreSQL. It needs no right beyond owning the tables."""

import datetime as dt
import json
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import connection

from registry.core import bulk
from wbfpoints.backup.schema import Table, listed, quoted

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


def _reading(kind: str) -> tuple[str, str]:
    return ("{}", "int8") if kind.endswith(("IntegerField", "AutoField")) else _READ.get(kind, ("{}::text", "text"))


def read(table: Table) -> Generator[Sequence[Any], None, None]:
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


def write(table: Table, columns: Sequence[str], rows: Iterable[list[Any]]) -> None:
    kinds = table.kinds
    durations = [index for index, column in enumerate(columns) if kinds[column] == "DurationField"]
    sql = f"COPY {quoted(table.name)} ({listed(columns)}) FROM STDIN"
    with connection.wrap_database_errors, connection.cursor() as cursor, cursor.copy(sql) as copy:
        for row in rows:
            for index in durations:
                if row[index] is not None:
                    row[index] = dt.timedelta(microseconds=row[index])
            copy.write_row(row)


def last_id(table: Table) -> int:
    sql = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
    return int(bulk.fetch(sql, [quoted(table.name), table.counter])[0][0] or 0)


def count_on_from(table: Table, last_id: int) -> None:
    sql = "SELECT setval(pg_get_serial_sequence(%s, %s), %s, %s)"
    bulk.fetch(sql, [quoted(table.name), table.counter, max(last_id, 1), last_id > 0])


def drop(tables: Sequence[str]) -> None:
    with connection.cursor() as cursor:
        # A trigger's function outlives its table, and its migration would find it in the way.
        sql = f"SELECT DISTINCT tgfoid::regprocedure::text FROM pg_trigger WHERE NOT tgisinternal AND tgrelid {_OURS}"
        cursor.execute(sql, {"tables": [quoted(table) for table in tables]})
        functions = cursor.fetchall()
        cursor.execute(f"DROP TABLE {listed(tables)}")
        for (function,) in functions:
            cursor.execute(f"DROP FUNCTION {function}")


@contextmanager
def loading(tables: Sequence[str]) -> Iterator[None]:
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
