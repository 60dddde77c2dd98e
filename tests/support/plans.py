"""SQLite has no statistics here, so it plans a query on a test's few rows as it would on a platform's millions."""

import re

import pytest
from django.db import connection

from registry.core import bulk

_LARGE = re.compile(r"registry_(seat|spelling|account|player|nameword)\b")
_FEW = ("seat_with_text", "account_without_id", "account_by_cut_off")
A_WHOLE_FIELD = "seat_in_order (source_id=?)"


def on_sqlite(test):
    skipped = pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL reads any small table whole")
    return pytest.mark.sqlite_is_enough(skipped(test))


def long_walks(queries, *endings):
    """Steps that read all of a table of people or seats, or all of an organiser's part, or that end so."""
    return [
        (step, sql)
        for sql in filter(_LARGE.search, queries)
        if sql.startswith(("SELECT", "UPDATE", "DELETE"))
        for *_, step in bulk.fetch(f"EXPLAIN QUERY PLAN {sql}".replace("%", "%%"))
        if _LARGE.search(step) and not any(index in step for index in _FEW)
        if step.startswith("SCAN") or step.endswith(("(organiser_id=?)", *endings))
    ]
