"""What differs between the databases. Rows pass between them in the form in which Django keeps them in SQLite."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from django.db import connection

from wbfpoints.backup import postgres, sqlite
from wbfpoints.backup.schema import Table


class Engine(Protocol):
    def read(self, table: Table) -> Generator[Sequence[Any], None, None]:
        """One row at a time, because a single row can hold megabytes."""

    def write(self, table: Table, columns: Sequence[str], rows: Iterable[list[Any]]) -> None: ...

    def last_id(self, table: Table) -> int: ...

    def count_on_from(self, table: Table, last_id: int) -> None: ...

    def drop(self, tables: Sequence[str]) -> None: ...

    def loading(self, tables: Sequence[str]) -> AbstractContextManager[None]:
        """Sets indexes, triggers and foreign keys aside, then puts them back and checks the rows against them."""


def engine() -> Engine:
    if connection.vendor == "postgresql":
        return postgres
    return sqlite
