"""Two settings of Python's own that the bulk work gains much from."""

import datetime as dt
import gc
import sqlite3
from functools import lru_cache
from typing import Any

from django.db.backends.signals import connection_created
from django.dispatch import receiver

# Bulk work makes millions of short-lived tuples and no cycles. By default the collector looks for some every 700.
gc.set_threshold(100_000, 10, 10)


@lru_cache(maxsize=40_000)
def _date(stored: bytes) -> dt.date:
    return dt.date.fromisoformat(stored.decode())


@receiver(connection_created)
def read_each_date_once(**signal: Any) -> None:
    """In place of Django's converter for SQLite, which parses every value anew."""
    sqlite3.register_converter("date", _date)
