"""Caches that need no write lock: answers that last until the next change of state, and what processes share."""

import logging
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.conf import settings
from django.core.cache import BaseCache, caches
from redis import RedisError

from registry.core import bulk

logger = logging.getLogger(__name__)

P = ParamSpec("P")
R = TypeVar("R")

_caches: list[Any] = []
# With its time, since a restore gives keys out again. Raw, since the ORM took half of a cached page's time.
_LATEST_ACTION = "SELECT id, at FROM registry_action ORDER BY id DESC LIMIT 1"


def until_next_change(most: int) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Caches a function's `most` latest answers, under the latest logged action. Its callers share each one."""

    def decorate(work: Callable[P, R]) -> Callable[P, R]:
        @across_changes(most)
        def as_of(latest_action: object, /, *args: Any, **kwargs: Any) -> R:
            return work(*args, **kwargs)

        @wraps(work)
        def cached(*args: P.args, **kwargs: P.kwargs) -> R:
            return as_of(tuple(bulk.fetch(_LATEST_ACTION)), *args, **kwargs)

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
    """Empties the caches of answers. Tests need that, since the action log goes backwards between them."""
    for cache in _caches:
        cache.cache_clear()


def shared(use: Callable[[BaseCache], R]) -> R:
    """Calls `use` with Redis. Without Redis, or for a while after it has failed, it gets this process's own cache."""
    own = caches["process"]
    if settings.REDIS_URL and not own.get("redis-failed"):
        try:
            return use(caches["redis"])
        except (RedisError, ValueError) as fault:  # the second, for a URL that only Celery can read
            logger.warning("Redis cannot be used as a cache (%s).", type(fault).__name__)
            own.set("redis-failed", True, timeout=30)
    return use(own)
