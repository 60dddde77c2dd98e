"""Long work says how far it has come. Inside a request it stops before it begins, so that a job can do it."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple, TypeVar

from django.conf import settings

T = TypeVar("T")

_STALE_SECONDS = 60
_ROWS_IN_A_REQUEST = 5_000


class TooLong(Exception):
    """For a request. Whatever was changed is rolled back."""


class Step(NamedTuple):
    what: str
    percent: int


_listener: ContextVar[Callable[[Step], None]] = ContextVar("listener", default=lambda step: None)


def through(items: Sequence[T], what: str, *, long: bool) -> Iterator[T]:
    """The caller judges by size what is `long`, so the same work always takes the same way."""
    return counting(items, len(items), what, long=long)


def counting(items: Iterable[T], count: int, what: str, *, long: bool) -> Iterator[T]:
    """For `count` items that are not all in memory."""
    for done, item in enumerate(items):
        if long:
            _listener.get()(Step(what, 100 * done // count))
        yield item


def is_long(rows: int) -> bool:
    """For work on so many rows of an uploaded table."""
    return rows > _ROWS_IN_A_REQUEST


@contextmanager
def _listening(listener: Callable[[Step], None]) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def briefly() -> AbstractContextManager[None]:
    """Long work inside raises `TooLong`."""

    def stop(step: Step) -> None:
        raise TooLong

    return _listening(stop)


def _file(name: str) -> Path:
    """Not the database: nobody sees what a transaction writes there until it ends."""
    return Path(settings.DATA_FOLDER) / "progress" / name


@contextmanager
def reported(name: str) -> Iterator[None]:
    """Long work inside can be followed with `latest`, from any process."""
    path, last = _file(name), None
    path.parent.mkdir(exist_ok=True)

    def write(step: Step) -> None:
        nonlocal last
        if step != last:
            path.with_suffix(".new").write_text(json.dumps(last := step))
            path.with_suffix(".new").replace(path)

    try:
        with _listening(write):
            yield
    finally:
        path.unlink(missing_ok=True)


def latest(name: str) -> Step | None:
    """None if nothing has been reported lately."""
    try:
        fresh = time.time() - _file(name).stat().st_mtime < _STALE_SECONDS
        return Step(*json.loads(_file(name).read_text())) if fresh else None
    except FileNotFoundError:
        return None
