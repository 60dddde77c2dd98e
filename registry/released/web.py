"""Stand-ins for retired names of the pages."""

import datetime as dt
import sqlite3
from collections.abc import Callable
from functools import cache
from typing import Any


class SharedAnswer:
    """Each caller now puts the question itself."""

    def __init__(self, ask: Callable[[], object]) -> None:
        self._ask = ask

    def __call__(self) -> object:
        return self._ask()


def read_each_date_once(**signal: Any) -> None:
    sqlite3.register_converter("date", cache(lambda stored: dt.date.fromisoformat(stored.decode())))
