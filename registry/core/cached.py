"""Answers cached in this process until the next change of state, so that they are quick and never stale."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from registry.core import bulk

P = ParamSpec("P")


R = TypeVar("R")


_clearers: list[Callable[[], None]] = []


_known_change: ContextVar[object] = ContextVar("known_change", default=None)


def latest_change() -> object:
    """Differs after any change of state, so whatever is kept under it is never stale."""
    if (known := _known_change.get()) is not None:
        return known
    return tuple(bulk.fetch("SELECT id, at FROM registry_action ORDER BY id DESC LIMIT 1"))


@contextmanager
def only_reading(ask: Callable[[], object] = latest_change) -> Iterator[None]:
    """Around one page that changes nothing, so that its parts need not each ask for the latest change."""
    token = _known_change.set(ask())
    try:
        yield
    finally:
        _known_change.reset(token)


def until_next_change(most: int) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Keeps a function's `most` latest answers. Its callers share each one."""

    def keep(work: Callable[P, R]) -> Callable[P, R]:
        @lru_cache(most)
        def as_of(change: object, /, *args: Any, **kwargs: Any) -> R:
            return work(*args, **kwargs)

        _clearers.append(as_of.cache_clear)
        return wraps(work)(lambda *args, **kwargs: as_of(latest_change(), *args, **kwargs))

    return keep


def across_changes(most: int) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """For an answer whose callers bring it up to date themselves."""

    def keep(work: Callable[P, R]) -> Callable[P, R]:
        kept: Any = lru_cache(most)(work)
        _clearers.append(kept.cache_clear)
        return wraps(work)(kept)

    return keep


def forget_everything() -> None:
    """For when the action log has gone backwards, as it does between tests."""
    for clear in _clearers:
        clear()
