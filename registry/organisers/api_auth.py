"""Whose token an API request carries, and how many requests a token may make."""

import logging
from abc import abstractmethod
from contextlib import suppress

from django.conf import settings
from django.core.cache import BaseCache, caches
from django.db import OperationalError
from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer
from ninja.throttling import BaseThrottle
from redis import RedisError

from registry.core import clock
from registry.core.changes import Actor
from registry.core.write_limit import Busy, waiting_at_most
from registry.models import Organiser, Token
from registry.organisers import tokens

logger = logging.getLogger(__name__)


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        found = tokens.find_token(token.strip())
        if found is None:
            return None
        _note_use(found)
        if not self.allows(found):
            raise HttpError(403, "This token is not for this part of the API.")
        return found

    @abstractmethod
    def allows(self, token: Token) -> bool: ...


class OrganiserToken(TokenAuth):
    def allows(self, token: Token) -> bool:
        return token.owner.organiser is not None


def actor_of(request: HttpRequest) -> Actor:
    token: Token = request.auth  # type: ignore[attr-defined]
    return Actor(f"{token.owner.name}, with the API token {token}"[:200], token.owner.user)


def organiser_for(request: HttpRequest) -> Organiser:
    organiser: Organiser = request.auth.owner.organiser  # type: ignore[attr-defined]
    return organiser


def _note_use(token: Token) -> None:
    """Once a minute. A read must not wait for a writer, or fail on a full disk: the token's next request then tries."""
    minute = clock.now().replace(second=0, microsecond=0)
    if token.used_at != minute:
        with suppress(Busy, OperationalError), waiting_at_most(0):
            Token.objects.filter(pk=token.pk).update(used_at=minute)


class TokenThrottle(BaseThrottle):
    """Counts each token's requests in this minute. Ninja's own throttles can miscount when threads share them."""

    def allow_request(self, request: HttpRequest) -> bool:
        token = getattr(request, "auth", None)
        if token is None:
            return True
        return _count(f"requests:{token.token_hash[:16]}:{clock.now():%Y%m%d%H%M}") <= settings.API_REQUESTS_A_MINUTE

    def wait(self) -> float:
        return 60 - clock.now().second


def _count(key: str) -> int:
    """In Redis, for all web processes. Without it, or for a while after it has failed, each counts for itself."""
    own = caches["process"]
    if settings.REDIS_URL and not own.get("redis-failed"):
        try:
            return _add_one(caches["redis"], key)
        except (RedisError, ValueError) as fault:
            logger.warning("Redis cannot count the API's requests (%s).", type(fault).__name__)
            own.set("redis-failed", True, timeout=30)
    return _add_one(own, key)


def _add_one(cache: BaseCache, key: str) -> int:
    cache.add(key, 0, timeout=120)
    return cache.incr(key)
