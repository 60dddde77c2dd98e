"""Reading and writing many rows without making a model instance of each."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from typing import Any, TypeVar

from django.db import connection, models, transaction

T = TypeVar("T")

# Well under the 32,766 parameters that SQLite takes in one statement.
CHUNK = 5_000


def chunks(items: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads inside see one moment's data, and hold up no writer. One inside another shares its moment."""
    if connection.in_atomic_block or getattr(connection.connection, "in_transaction", False):
        yield
    elif connection.vendor == "postgresql":
        with transaction.atomic():
            execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
    else:
        # Not `atomic`, which would take SQLite's write lock.
        execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            execute("ROLLBACK")


def fetch(sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())


def execute(sql: str, parameters: Sequence[Any] = ()) -> int:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return int(cursor.rowcount)


def execute_many(sql: str, rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(sql, rows)


def among(column: str, values: Sequence[int] | Sequence[str]) -> tuple[str, list[Any]]:
    """An SQL condition with its one parameter, however many the values."""
    if connection.vendor == "postgresql":
        return f"{column} = ANY(%s)", [list(values)]
    return f"{column} IN (SELECT value FROM json_each(%s))", [json.dumps(list(values))]


def next_ids(model: type[models.Model], count: int) -> range:
    """Keys for new rows, without gaps even after a rolled-back preview. Only inside a change."""
    if not count:
        return range(0)
    table = model._meta.db_table
    first = fetch(f"SELECT COALESCE(MAX(id), 0) + 1 FROM {table}")[0][0]
    if connection.vendor == "postgresql":
        fetch("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, first + count - 1])
    return range(first, first + count)


def insert(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Inserts rows of plain values. Fields that are not among `columns` get their defaults."""
    rows = list(rows)
    if not rows:
        return
    by_column = {field.attname: field for field in model._meta.concrete_fields}
    others = [f for name, f in by_column.items() if name not in columns and not f.primary_key and not f.null]
    fields = [*(by_column[name] for name in columns), *others]
    defaults = [field.get_db_prep_save(field.get_default(), connection) for field in others]
    rows = _prepared(fields[: len(columns)], rows, defaults)
    names = ", ".join(connection.ops.quote_name(field.column or "") for field in fields)
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {table} ({names}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {table} ({names}) VALUES ({', '.join(['%s'] * len(fields))})", rows)


def _prepared(fields: Sequence[Any], rows: list[Sequence[Any]], defaults: list[Any]) -> list[Sequence[Any]]:
    """The rows as the database takes them. Each distinct date is prepared once, since that is the costly part."""
    if not defaults and not any(isinstance(f, models.JSONField | models.DateField | models.TimeField) for f in fields):
        return rows
    values: list[Iterable[Any]] = list(zip(*rows, strict=True))
    for index, field in enumerate(fields):

        def prepare(value: Any, field: Any = field) -> Any:
            return field.get_db_prep_save(value, connection)

        if isinstance(field, models.JSONField):
            values[index] = map(prepare, values[index])
        elif isinstance(field, models.DateField | models.TimeField):
            values[index] = map(lru_cache(maxsize=None)(prepare), values[index])
    return list(zip(*values, *([default] * len(rows) for default in defaults), strict=True))
