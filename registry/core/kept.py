"""Answers that are kept in this process until the next change of state, so they are quick and never stale."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from registry.core.changes import latest_change

P = ParamSpec("P")
R = TypeVar("R")

_clearers: list[Callable[[], None]] = []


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
