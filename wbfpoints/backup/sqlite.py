"""The `Engine` for SQLite."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from django.db import connection

from registry.core import bulk
from wbfpoints.backup.schema import Table, listed, quoted


def read(table: Table) -> Generator[Sequence[Any], None, None]:
    # The plus changes no value, but hides the column's type, so the driver parses no dates.
    values = ", ".join(f"+{quoted(column)}" for column in table.kinds)
    sql = f"SELECT {values} FROM {quoted(table.name)} ORDER BY {table.order}"
    with connection.wrap_database_errors, closing(connection.connection.execute(sql)) as cursor:
        yield from cursor


def write(table: Table, columns: Sequence[str], rows: Iterable[list[Any]]) -> None:
    sql = f"INSERT INTO {quoted(table.name)} ({listed(columns)}) VALUES ({', '.join('?' * len(columns))})"
    with connection.wrap_database_errors:
        connection.connection.executemany(sql, rows)


def last_id(table: Table) -> int:
    found = bulk.fetch("SELECT seq FROM sqlite_sequence WHERE name = %s", [table.name])
    return int(found[0][0]) if found else 0


def count_on_from(table: Table, last_id: int) -> None:
    bulk.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table.name])
    bulk.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table.name, last_id])


def drop(tables: Sequence[str]) -> None:
    for table in tables:
        bulk.execute(f"DROP TABLE {quoted(table)}")


@contextmanager
def loading(tables: Sequence[str]) -> Iterator[None]:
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
