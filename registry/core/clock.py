"""The time, from one place, so that the demo can play out past years through the real services."""

import datetime as dt
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from zoneinfo import ZoneInfo

_pretended: ContextVar[dt.datetime | None] = ContextVar("pretended", default=None)


def now() -> dt.datetime:
    return _pretended.get() or dt.datetime.now(dt.UTC)


def today(zone: str = "UTC") -> dt.date:
    return now().astimezone(ZoneInfo(zone)).date()


@contextmanager
def pretend(moment: dt.datetime) -> Iterator[None]:
    token = _pretended.set(moment)
    try:
        yield
    finally:
        _pretended.reset(token)
