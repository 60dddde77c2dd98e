"""Answers cached in this process until the next change of state, so that they are quick and never stale."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from registry.models import Action

P = ParamSpec("P")
R = TypeVar("R")

_caches: list[Any] = []


def until_next_change(most: int) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Caches a function's `most` latest answers, under the latest logged action. Its callers share each one."""

    def decorate(work: Callable[P, R]) -> Callable[P, R]:
        @across_changes(most)
        def as_of(latest_action: object, /, *args: Any, **kwargs: Any) -> R:
            return work(*args, **kwargs)

        @wraps(work)
        def cached(*args: P.args, **kwargs: P.kwargs) -> R:
            # With its time, since a restore gives keys out again.
            return as_of(Action.objects.values_list("pk", "at").last(), *args, **kwargs)

        return cached

    return decorate


def across_changes(most: int) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Caches answers that a change does not outdate, or that their callers bring up to date themselves."""

    def decorate(work: Callable[P, R]) -> Callable[P, R]:
        cached: Any = lru_cache(most)(work)
        _caches.append(cached)
        return wraps(work)(cached)

    return decorate


def forget_everything() -> None:
    """For when the action log has gone backwards, as it does between tests."""
    for cache in _caches:
        cache.cache_clear()
