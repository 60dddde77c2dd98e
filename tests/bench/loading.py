"""`import_results`, and writing the very rows that it leaves by bare `executemany`. Run as `work` is.

Each is timed with its commits, on an empty database, and without Python's start-up.
"""
# ruff: noqa: E402 - Django must be set up before its models are imported

import json
import pickle
import sys
import time
from pathlib import Path

import django

django.setup()

from django.db import connection, transaction

from registry.core import bulk
from registry.models import Seat
from tests.bench import data
from wbfpoints import cli
from wbfpoints.database import bring_up_to_date


def load(events):
    """14 pairs an event, from five times as many players as events."""
    bring_up_to_date(print)
    Path("results.csv").write_bytes(data.skewed_table(events, 5 * events))
    sys.argv[1:] = ["import_results", "--organiser", "NEW", "results.csv", "--no-year-starts"]
    start = time.perf_counter()
    cli.main()
    taken = time.perf_counter() - start
    assert Seat.objects.count() == 2 * data.PAIRS * events
    return {"product": taken}


def _tables():
    return {table: bulk.fetch(f"SELECT * FROM {table}") for table in connection.introspection.table_names()}


def keep_rows(path):
    Path(path).write_bytes(pickle.dumps(_tables()))


def bare(path):
    """In one transaction, into each table that a new database has empty."""
    bring_up_to_date(print)
    empty = {table for table, rows in _tables().items() if not rows}
    loaded = {table: rows for table, rows in pickle.loads(Path(path).read_bytes()).items() if rows and table in empty}
    mark = "?" if connection.vendor == "sqlite" else "%s"
    start = time.perf_counter()
    with transaction.atomic():
        cursor = connection.connection.cursor()
        for table, rows in loaded.items():
            cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join([mark] * len(rows[0]))})", rows)
    return {"baseline": time.perf_counter() - start, "rows": sum(map(len, loaded.values()))}


if __name__ == "__main__":
    name, argument = sys.argv[1:]
    print(json.dumps(globals()[name](int(argument) if argument.isdigit() else argument)))
