"""Lookups by which "école" finds "École" on SQLite, as on PostgreSQL. SQLite's LIKE ignores case only in ASCII."""

from typing import Any

from django.db import models
from django.db.backends.signals import connection_created
from django.db.models import lookups

from registry.models import Event
from registry.scoring.members import caseless


class _IgnoringCase(lookups.Lookup[Any]):
    def as_sqlite(self, compiler: Any, connection: Any) -> Any:
        if not isinstance(self.rhs, str) or self.rhs.isascii():  # LIKE alone is right, and far quicker
            return self.as_sql(compiler, connection)
        folded = models.Func(self.lhs, function="CASELESS", output_field=models.TextField())
        return type(self)(folded, caseless(self.rhs)).as_sql(compiler, connection)


class IContains(_IgnoringCase, lookups.IContains):
    pass


class IExact(_IgnoringCase, lookups.IExact[Any]):
    pass


def _add_function(connection: Any, **signal: Any) -> None:
    if connection.vendor == "sqlite":
        connection.connection.create_function("CASELESS", 1, lambda text: text and caseless(text), deterministic=True)


def register() -> None:
    connection_created.connect(_add_function)
    models.CharField.register_lookup(IContains)
    models.TextField.register_lookup(IContains)
    # Not on every field: signing in compares addresses with `iexact`, and must not take one for another.
    Event._meta.get_field("event_id").register_lookup(IExact)
