"""Lookups by which "ecole" finds "École", on either database. Search boxes use them."""

import re
import unicodedata
from typing import Any

from django.db import models
from django.db.backends.signals import connection_created
from django.db.models import lookups

from registry.models import Event

_ACCENTS = "[\u0300-\u036f]"
# What Unicode does not take apart into a plain letter and an accent.
_PLAIN = dict(zip("łøđðıħŧς’", "loddihtσ'", strict=True)) | {"ß": "ss", "æ": "ae", "œ": "oe", "þ": "th"}
_accent, _special = re.compile(_ACCENTS), re.compile(f"[{''.join(_PLAIN)}]")


def _plain(text: str) -> str:
    return _special.sub(lambda match: _PLAIN[match[0]], _accent.sub("", unicodedata.normalize("NFKD", text)).lower())


class _Plain(models.Func):
    """A column as `_plain` gives it. Text in ASCII, as most is, is left to LIKE, which is far quicker."""

    output_field = models.TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self._unless_ascii(compiler, "LENGTH(CAST({0} AS BLOB))", "PLAIN({0})")

    def as_postgresql(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        plain = f"LOWER(REGEXP_REPLACE(NORMALIZE({{0}}, NFKD), '{_ACCENTS}', '', 'g'))"
        for letter, instead in _PLAIN.items():
            plain = f"REPLACE({plain}, '{letter}', $${instead}$$)"
        return self._unless_ascii(compiler, "OCTET_LENGTH({0})", plain)

    def _unless_ascii(self, compiler: Any, in_bytes: str, plain: str) -> Any:
        column, parameters = compiler.compile(self.source_expressions[0])
        sql = f"CASE WHEN {in_bytes} > LENGTH({{0}}) THEN {plain} ELSE {{0}} END"
        return sql.format(column), [*parameters] * 4


class _IgnoringCase(lookups.Lookup[Any]):
    def _as_plain(self, compiler: Any, connection: Any) -> Any:
        lookup = type(self)(_Plain(self.lhs), _plain(self.rhs)) if isinstance(self.rhs, str) else self
        return lookup.as_sql(compiler, connection)

    as_sqlite = as_postgresql = _as_plain


class IContains(_IgnoringCase, lookups.IContains):
    pass


class IExact(_IgnoringCase, lookups.IExact[Any]):
    pass


def _add_function(connection: Any, **signal: Any) -> None:
    if connection.vendor == "sqlite":
        connection.connection.create_function("PLAIN", 1, _plain, deterministic=True)


def register() -> None:
    connection_created.connect(_add_function)
    models.CharField.register_lookup(IContains)
    models.TextField.register_lookup(IContains)
    # Not on every field: signing in compares addresses with `iexact`, and must not take one for another.
    Event._meta.get_field("event_id").register_lookup(IExact)
